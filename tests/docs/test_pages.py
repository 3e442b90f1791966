import re
import shlex
from pathlib import Path

import pytest

from tools.catalog_page import PAGE, page
from winnowlab.cli.app import run

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL)


def test_the_catalog_page_is_what_make_docs_writes():
    assert PAGE.read_text(encoding="utf-8") == page()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(name, "python"):
        exec(block, names)
    assert names["selection"].names


def test_the_readme_shows_what_its_first_command_prints(capsys):
    command, *shown = blocks("README.md", "console")[0].splitlines()
    assert run(shlex.split(command)[2:]) == 0
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()] == shown
