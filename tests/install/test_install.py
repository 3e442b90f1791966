"""The package as a user gets it: built, installed into a new environment, and run from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, SHARED, needs_shared

pytestmark = [pytest.mark.install, pytest.mark.parametrize("origin", ["wheel", "git"], scope="module")]

_UV = (sys.executable, "-m", "uv", "--quiet")
_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"


def output_of(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def winnowlab(origin, tmp_path_factory):
    """Runs the installed command in a folder, and gives its JSON. Git installs what is committed."""
    home = tmp_path_factory.mktemp(origin)
    source, scripts = f"git+{ROOT.as_uri()}", home / "environment" / _SCRIPTS
    if origin == "wheel":  # By way of the source distribution, which is then tested too.
        output_of(*_UV, "build", ROOT, "--out-dir", home, folder=home)
        (source,) = home.glob("*.whl")
    output_of(*_UV, "venv", "--python", sys.executable, "environment", folder=home)
    pinned = ("--constraint", ROOT / "constraints.txt")
    output_of(*_UV, "pip", "install", "--python", "environment", *pinned, source, folder=home)
    found = output_of(scripts / "python", "-c", "import winnowlab; print(winnowlab.__file__)", folder=home)
    package = Path(found.strip()).parent
    assert package.is_relative_to(home)
    assert (package / "py.typed").is_file()
    _lend_kernels(package)
    return lambda folder, *words: json.loads(output_of(scripts / "winnowlab", *words, "--json", folder=folder))


def _lend_kernels(package):
    """To save compiling again. Numba takes one only if its source is the same, byte for byte."""
    checkout = ROOT / "src" / "winnowlab"
    for kernel in checkout.rglob("*.nb[ic]"):
        copy = package / kernel.relative_to(checkout)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)


def test_select_with_a_report(winnowlab, tmp_path):
    shutil.copy(ROOT / "examples" / "churn.csv", tmp_path)
    words = "select churn.csv --target left --drop exit_survey --folds 2 --report churn.html --out small.xlsx"
    assert {"plan", "support_calls"} <= set(winnowlab(tmp_path, *words.split())["selected"])
    assert "<svg" in (tmp_path / "churn.html").read_text(encoding="utf-8")
    assert winnowlab(tmp_path, "inspect", "small.xlsx")["rows"] == 500


@needs_shared
def test_a_shipped_study(winnowlab, tmp_path):
    words = "study arunadevi2016 --data Golf --data Deals -m all -m Forward --repeats 1 --out results --data-dir"
    (collection,) = winnowlab(tmp_path, *words.split(), SHARED / "data")["collections"]
    assert [data["name"] for data in collection["data"]] == ["Deals", "Golf"]
    assert "Forward" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
