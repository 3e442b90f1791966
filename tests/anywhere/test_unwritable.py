"""File modes do not bind root, so a folder is made unwritable by putting a file in its place."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import winnowlab as wl
from winnowlab.core.jit import kernel
from winnowlab.core.kernel_cache import private_folder

_SETTINGS = ("NUMBA_", "XDG_", "MPL", "WINNOWLAB_")


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_it_runs_and_compiles_once_where_only_the_temporary_folder_is_writable(tmp_path):
    package, temporary, home = tmp_path / "site" / "winnowlab", tmp_path / "temporary", tmp_path / "home"
    shutil.copytree(Path(wl.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for marker in package.rglob("__init__.py"):
        marker.with_name("__pycache__").touch()
    home.touch()
    temporary.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
    environment |= {"PYTHONPATH": str(package.parent), "TMPDIR": str(temporary)}

    def rank(*options):
        command = [sys.executable, "-m", "winnowlab", "rank", "builtin:wine", "-m", "variance", "--json", *options]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["scores"]

    installed = files_in(package)
    assert rank("--report", "ranks.html") == wl.rank("builtin:wine", "variance").to_json()["scores"]
    assert "<svg" in (tmp_path / "ranks.html").read_text(encoding="utf-8")
    kernels = {path: time for path, time in files_in(temporary).items() if path.suffix == ".nbc"}
    assert kernels
    rank()
    assert {path: time for path, time in files_in(temporary).items() if path.suffix == ".nbc"} == kernels
    assert files_in(package) == installed


def double(number):
    return 2 * number


@pytest.mark.parametrize("step", ["tempfile.TemporaryFile", "numba.core.caching.IndexDataCacheFile.save"])
def test_a_kernel_runs_where_no_folder_is_writable_or_the_disk_is_full(step, monkeypatch):
    refused = []

    def refuse(*_, **__):
        refused.append(step)
        raise OSError

    monkeypatch.setattr(step, refuse)
    assert kernel(double)(21) == 42
    assert refused


@pytest.mark.skipif(sys.platform == "win32", reason="each user has a temporary folder")
@pytest.mark.parametrize("fault", ["open to others", "a link", "another's"])
def test_kernels_are_never_taken_from_a_folder_that_is_not_private(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = private_folder()
    if fault == "open to others":
        folder.chmod(0o777)
    elif fault == "a link":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    else:
        other = os.getuid() + 1
        monkeypatch.setattr(os, "getuid", lambda: other)
    with pytest.raises(PermissionError):
        private_folder()
