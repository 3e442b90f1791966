"""A comparison's page."""

from collections.abc import Iterator, Sequence

from winnowlab.core.errors import counted
from winnowlab.reports import comparison_tables as tables
from winnowlab.reports.comparison_charts import View
from winnowlab.reports.outline import Chart, Page, Section, Table
from winnowlab.studies.summary import OPTIMISTIC_WARNING, Summary

# Learners times measures times every kind would be a page that nobody reads; `.plot` draws the others.
_OF_DATA = ("folds", "chosen")
_OF_EVERY_MEASURE = ("bars", "sweep")
_OF_EVERY_LEARNER = ("scott_knott", *_OF_EVERY_MEASURE)
_FEW_DATA, _MOST_DATA_DRAWN, _ROWS_DRAWN = 3, 6, 100


def comparison_page(summary: Summary, notices: Sequence[str] = (), inputs: Sequence[object] = ()) -> Page:
    sections, warnings = [], [OPTIMISTIC_WARNING] * summary.optimistic
    if summary.failures:
        warnings.append(f"{tables.failed_tasks(summary)}; their results are left out.")
        sections.append(
            Section("Failures", [Table("failures", "What failed", "", lambda: tables.failure_grid(summary))])
        )
    conclusions = []
    for collection in summary.collections:
        for standing in collection.standings:
            if standing.measure == summary.measures[0]:
                scope = tables.scope_of(summary, collection, standing, with_measure=False)
                conclusions.append(f"{scope}: {standing.conclusion}" if scope else standing.conclusion)
            scope = tables.scope_of(summary, collection, standing, with_measure=True)
            is_headline = standing.conclusion in conclusions[:1] and standing is collection.standings[0]
            parts = list(_standing_parts(summary, View.whole(collection, standing), is_headline))
            sections.append(Section(scope or "Results", parts, scope))
        sections += _data_sections(View.whole(collection, collection.standings[0]))
    for collection in summary.collections:
        title = f"{collection.name}: data and methods" if collection.name else "Data and methods"
        sections.append(Section(title, list(tables.setup_tables(collection)), collection.name))
    sections.append(Section("The run", [_procedure(summary), tables.results_table(summary)]))
    title = summary.title or "Comparison of selection methods"
    return Page(title, conclusions, sections, summary.description, warnings, notices, inputs)


def _standing_parts(summary: Summary, view: View, is_headline: bool) -> Iterator[str | Chart | Table]:
    standing = view.standing
    if not (is_headline and standing.places):
        yield standing.conclusion
    if not standing.places:
        yield from standing.notes
        return
    yield " ".join(tables.standing_sentences(view.collection, standing, summary.alpha))
    yield tables.standing_table(standing)
    if standing.notes:
        yield " ".join(standing.notes)
    if standing is view.collection.standings[0]:
        yield from (chart for chart in view.charts() if chart.kind not in _OF_DATA)
    else:
        kinds = _OF_EVERY_LEARNER if standing.measure == summary.measures[0] else _OF_EVERY_MEASURE
        yield from (chart for chart in view.charts() if chart.kind in kinds)
    yield from tables.detail_tables(view.collection, standing)


def _data_sections(view: View) -> Iterator[Section]:
    n_drawn = min(max(_ROWS_DRAWN // len(view.collection.methods), _FEW_DATA), _MOST_DATA_DRAWN)
    collection, drawn = view.collection, view.data[:n_drawn]
    kinds = _OF_DATA if len(view.data) <= _FEW_DATA else ("chosen",)
    parts: list[str | Chart | Table] = [
        chart._replace(name=f"{data.name} {chart.kind}")
        for data in drawn
        for chart in view.on(data).charts()
        if chart.kind in kinds
    ]
    if parts and len(drawn) < len(view.data):
        parts.insert(0, f"The figures are of the first {len(drawn)} data sets; the table has all {len(view.data)}.")
    if any(cell.chosen for data in collection.data for cell in data.cells):
        parts.append(tables.chosen_table(collection, view.standing))
    if parts:
        yield Section(f"{collection.name}: by data set" if collection.name else "By data set", parts, collection.name)


def _procedure(summary: Summary) -> str:
    but = ", except where it is marked optimistic" * summary.optimistic
    return (
        f"Every method had the same splits, and selected anew on the training rows of each{but}. "
        f"Selections were made for {summary.measures[0]}. Tests are at the level {summary.alpha:g}. "
        f"{counted(summary.n_tasks, 'task')}, with seed {summary.seed} and winnowlab {summary.version}."
    )
