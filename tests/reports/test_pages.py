"""Each report, as a browser shows it."""

import pytest

from tests.reports.browser import needs_chromium, running_browser
from tests.reports.samples import AWKWARD, crowded_summary, results
from winnowlab.reports.comparison import comparison_page
from winnowlab.reports.write import write_report

pytestmark = needs_chromium

OF_DATA = [f"data-{number}-{kind}" for number in (1, 2, 3) for kind in ("folds", "chosen")]
FIGURES = {
    "rank": ["fisher-scores", "info_gain-scores"],
    "select": ["scores", "size", "folds", "chosen"],
    "search": ["scores", "path"],
    "evaluate": ["folds", "chosen"],
    "diagnose": ["curve", "scores"],
    "compare": ["scott_knott", "critical_difference", "bars", "boxes", "sweep", "size", "time", *OF_DATA],
    "optimistic": ["scott_knott", "bars", "size", "time", "data-folds", "data-chosen"],
}
# The texts of a figure that stick out of it, or cover one another.
MISPLACED = """{
    const frame = e.getBoundingClientRect(), texts = [...e.querySelectorAll("text")].filter(t => t.textContent.trim());
    const boxes = texts.map(text => text.getBoundingClientRect());
    const shared = (a, b, from, to) => (Math.min(a[to], b[to]) - Math.max(a[from], b[from])) / (a[to] - a[from]);
    const cover = (a, b) => a !== b && shared(a, b, "left", "right") > 0.2 && shared(a, b, "top", "bottom") > 0.2;
    const outside = a => a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1
        || a.bottom > frame.bottom + 1;
    return texts.filter((_, i) => outside(boxes[i]) || boxes.some(b => cover(boxes[i], b))).map(t => t.textContent);
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with running_browser(tmp_path_factory.mktemp("profile")) as running:
        yield running


def check_page(browser, path):
    for width in (360, 1200):
        browser.open(path, width)
        assert browser.errors == []
        assert browser.requests == [path.as_uri()]
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
    assert browser.each("script, img, b, iframe", "e.tagName") == []
    assert browser.each("h1 + #conclusion", "e.getBoundingClientRect().top < 200 && e.innerText.length > 20") == [True]
    assert all(browser.each("figure", "e.querySelector('svg').getBoundingClientRect().height > 80"))
    assert [texts for texts in browser.each("figure svg", MISPLACED) if texts] == []
    ids = browser.each("[id]", "e.id")
    assert len(ids) == len(set(ids))
    assert all(browser.each("use", "!!document.querySelector(e.href.baseVal)"))


@pytest.mark.parametrize("name", FIGURES)
def test_a_report_opens_offline_with_every_figure(browser, tmp_path, name):
    check_page(browser, results()[name].report(tmp_path / "report.html"))
    assert browser.each("figure", "e.id") == [f"figure-{figure}" for figure in FIGURES[name]]
    assert "<script>" in browser.each("td", "e.textContent")
    assert "<script>" in browser.each("svg text", "e.textContent")
    if name in ("rank", "select", "diagnose"):
        assert set(AWKWARD) <= set(browser.each("svg text", "e.textContent"))
    assert ("(optimistic)" in browser.evaluate("document.body.textContent")) == (name == "optimistic")
    if name == "optimistic":
        assert "no estimate of performance" in browser.each("header .warning", "e.innerText")[0]
        assert all("(optimistic)" in text and "too high" in text for text in browser.each("svg", "e.textContent"))


def test_many_methods_with_long_names_stay_legible(browser, tmp_path):
    check_page(browser, write_report(comparison_page(crowded_summary(n_data=5)), tmp_path / "report.html"))
    assert all("(optimistic)" in text for text in browser.each("svg", "e.textContent"))
    for figure in ("scott_knott", "critical_difference", "bars", "size", "time", "pc0-chosen"):
        texts = browser.each(f"#figure-{figure} text", "e.textContent")
        assert len({text for text in texts if text.startswith("wrapper")}) == 32


def test_the_checks_see_errors_requests_and_misplaced_text(browser, tmp_path):
    page = tmp_path / "bad.html"
    svg = '<svg><text y="20">one</text><text y="22">two</text><text y="60">fine</text><text y="0">out</text></svg>'
    page.write_text(f'<script>broken()</script><img src="other.png">{svg}')
    browser.open(page)
    assert any("broken" in str(error) for error in browser.errors)
    assert (tmp_path / "other.png").as_uri() in browser.requests
    assert browser.each("svg", MISPLACED) == [["one", "two", "out"]]
