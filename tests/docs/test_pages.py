import re
import shlex
import shutil
import tomllib

import pytest

from tests.support import ROOT
from tools import shown_output
from tools.catalog_page import PAGE, page
from winnowlab.catalog.resolve import resolve
from winnowlab.cli.app import make_app
from winnowlab.core.method import Method
from winnowlab.reports.canvas import FORMATS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Their commands take minutes or need a cluster, so they are only parsed; tests/studies runs such work in small.
_LONG_RUNS = {"papers.md", "performance.md", "quality.md", "studies.md"}


def each(pages):
    return pytest.mark.parametrize("path", pages, ids=lambda path: path.name)


def blocks(path):
    return re.findall(r"^```(\w+)\n(.*?)^```", path.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)}


def test_the_catalog_page_is_what_make_docs_writes():
    assert PAGE.read_text(encoding="utf-8") == page()


@each([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in PAGES[0].read_text(encoding="utf-8")] == []


@each([path for path in PAGES if blocks(path) and path.name != "adding-a-method.md"])  # test_new_ranker.py has that.
def test_examples_run_in_order_and_print_what_is_shown(path, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for slow in ("pdf", "png"):
        monkeypatch.delitem(FORMATS, slow)
    names = {"__name__": "__main__"}
    for language, text in blocks(path):
        commands = re.findall(r"^(?:\$ )?(winnowlab .*)", text, re.MULTILINE)
        if language == "python":
            exec(text, names)
        elif language == "toml":
            assert tomllib.loads(text)
        elif language == "console" and path in shown_output.PAGES:
            assert shown_output.transcript(commands[0]) == text, "make docs rewrites it"
        elif path.name in _LONG_RUNS:
            for command in commands:
                make_app().parse_args(shlex.split(command, comments=True)[1:], exit_on_error=False)
        else:
            for command in commands:
                shown_output.transcript(command)


def test_the_counterparts_of_other_tools_exist():
    text = (ROOT / "docs" / "coming-from.md").read_text(encoding="utf-8")
    tables = re.findall(r"(?ms)^\| (?:Weka|scikit-learn|RapidMiner) \| winnowlab \|\n(.*?)\n\n", text)
    methods = re.findall(r"`([^`]+)`", "".join(re.findall(r"[^|]*\|$", "\n".join(tables), re.MULTILINE)))
    assert len(tables) == 3
    assert all(resolve(method, Method) for method in methods if not method.startswith("-"))
