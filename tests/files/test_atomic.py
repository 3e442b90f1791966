import errno
import os
import subprocess
import sys

import pytest

from winnowlab import InputError
from winnowlab.files.atomic import check_output, check_outputs, replacing, write_text
from winnowlab.files.formulas import defused


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    return tmp_path / "old.csv"


def test_replaces_the_file_behind_a_link_and_keeps_its_mode(old):
    old.chmod(0o600)
    link = old.with_name("link.csv")
    link.symlink_to(old)
    write_text(link, "new")
    assert (old.read_text(), old.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(old):
    def fill_the_disk():
        with replacing(old) as draft:
            draft.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match=r"old\.csv: No space left"):
        fill_the_disk()
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_a_killed_write_leaves_the_old_file(old):
    program = (
        "import os, sys; from winnowlab.files.atomic import replacing\n"
        "with replacing(sys.argv[1]) as draft: draft.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, old], check=False).returncode == 9
    assert old.read_text() == "old"


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_refused_under_any_name(old, link):
    other = old.with_name("other.csv")
    link(old, other)
    for output, source in [(old, old), (old, other), (other, str(old))]:
        with pytest.raises(InputError, match="is an input"):
            write_text(output, "new", [None, "builtin:wine", source])
    assert old.read_text() == "old"


def test_bad_places_are_refused_before_any_work(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [("", "is a folder"), ("no/a.csv", "no folder"), ("pipe", "pipe;"), ("a" * 999, "too long")]:
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name)
    with pytest.raises(InputError, match="two outputs"):
        check_outputs([tmp_path / "a", None, tmp_path / "." / "a"])


def test_only_formulas_are_defused():
    for text in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-x"]:
        assert defused(text) == "'" + text
    for text in ["a=b", "-1", "+1.5e-3", "-0,5", "-", "+", "", "007"]:
        assert defused(text) == text
