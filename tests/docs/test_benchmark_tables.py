import pkgutil

import pytest

from benchmarks import suites
from benchmarks.pages import with_section
from tests.support import ROOT


@pytest.mark.parametrize("old", ["", "old figures\n"])
def test_new_figures_leave_the_other_sections_alone(old):
    page = "<!-- a -->\n{}<!-- end -->\n## B\n<!-- b -->\n<!-- end -->\n"
    assert with_section(page.format(old), "a", "new") == page.format("new\n")


@pytest.mark.parametrize("suite", [module.name for module in pkgutil.iter_modules(suites.__path__)])
def test_each_suite_has_one_section(suite):
    assert (ROOT / "docs" / "performance.md").read_text(encoding="utf-8").count(f"<!-- {suite} -->") == 1
