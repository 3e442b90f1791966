"""A comparison's tables, and the sentences that go with its standings."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from winnowlab.core.errors import counted
from winnowlab.reports.display import Grid
from winnowlab.reports.outline import Table
from winnowlab.studies.export import result_columns
from winnowlab.studies.summary import Cell, CollectionSummary, DataSummary, Standing, Summary


def scope_of(summary: Summary, collection: CollectionSummary, standing: Standing, with_measure: bool) -> str:
    """Whatever tells a standing from the others."""
    learner = standing.learner * (len(summary.learners) > 1)
    measure = standing.measure * (with_measure and len(summary.measures) > 1)
    return ", ".join(filter(None, (collection.name, learner, measure)))


def failed_tasks(summary: Summary) -> str:
    return f"{sum(failure.n_tasks for failure in summary.failures):,} of {counted(summary.n_tasks, 'task')} failed"


def standing_sentences(collection: CollectionSummary, standing: Standing, alpha: float) -> Iterator[str]:
    data = [one for one in collection.data if one.name in standing.data]
    task = f"positive: {data[0].positive}" if len(data) == 1 and data[0].positive is not None else data[0].task
    where = f"{data[0].name if len(data) == 1 else counted(len(data), 'data set')} ({task})"
    validations = list(dict.fromkeys(one.validation for one in data))
    how = validations[0] if len(validations) == 1 else "each with its own splits"
    yield f"{standing.learner} on {where}, {how}." + (standing.grouping and f" Groups by {standing.grouping}.")
    if test := standing.omnibus:
        yield (
            f"Friedman p = {test.p:.2g}, Iman-Davenport p = {test.f_p:.2g}; "
            f"Nemenyi's critical difference is {test.critical_difference:.2f} ranks."
        )
    if standing.pairs:
        n_differing = sum(pair.holm_p < alpha for pair in standing.pairs)
        yield f"Pairs that differ: {n_differing:,} of {len(standing.pairs):,}, by {standing.pair_test}."


def standing_table(standing: Standing) -> Table:
    header = ("Group", "Method", standing.measure, "Mean rank", "Columns", "Stability", "Time (ms)")
    rows = [(p.group, p.method, p.score, p.mean_rank, p.size, p.stability, 1000 * p.seconds) for p in standing.places]
    caption = (
        f"{'Means over the data sets. ' * (len(standing.data) > 1)}"
        f"{'Higher' if standing.higher_is_better else 'Lower'} {standing.measure} is better. Stability is Nogueira's "
        "index: 1 if every split chose the same columns, and about 0 for chance. Time is that of one selection."
    )
    formats = ("", "", "", ".2f", ",.1f", ".2f", ",.2f")
    return Table("standing", "The methods in order", caption, lambda: Grid(header, rows), formats)


def detail_tables(collection: CollectionSummary, standing: Standing) -> Iterator[Table]:
    def by_data() -> Grid:
        means = {(name, cell.method): cell.scores[standing.measure].mean for name, cell in _cells(collection, standing)}
        rows = [(p.method, *(means[name, p.method] for name in standing.data)) for p in standing.places]
        return Grid(("Method", *standing.data), rows)

    def groups() -> Grid:
        rows = []
        for group, members in itertools.groupby(standing.places, lambda place: place.group):
            methods, ranks = zip(*((place.method, place.mean_group) for place in members), strict=True)
            spread = statistics.stdev(ranks) if len(ranks) > 1 else None
            rows.append((group, "; ".join(methods), statistics.median(ranks), statistics.fmean(ranks), spread))
        return Grid(("Group", "Methods", "Median", "Mean", "sd"), rows)

    def pairs() -> Grid:
        header = ("First", "Second", "Data", "Difference", "From", "To", "p", "Holm's p", "Cliff's delta", "Cohen's d")
        rows = [
            (
                one.first,
                one.second,
                one.data or "all",
                *one.difference,
                one.p,
                one.holm_p,
                one.cliffs_delta,
                one.cohens_d,
            )
            for one in sorted(standing.pairs, key=lambda pair: pair.p)
        ]
        return Grid(header, rows)

    if len(standing.data) > 1:
        yield Table("scores", f"{standing.measure} on each data set", "", by_data, folded=True)
        caption = "Of the methods' mean groups in the first round."
        yield Table("groups", "The groups", caption, groups, ("", "", ".2f", ".2f", ".2f"), folded=True)
    if standing.pairs:
        caption = (
            f"By {standing.pair_test}. A difference is the first less the second; a t-test also gives its interval."
        )
        formats = ("", "", "", "+.3g", "+.3g", "+.3g", ".2g", ".2g", ".2f", ".2f")
        yield Table("pairs", "Every pair", caption, pairs, formats, folded=True)


def chosen_table(collection: CollectionSummary, standing: Standing) -> Table:
    def grid() -> Grid:
        cells = _cells(collection, standing)
        rows = [(name, cell.method, *share) for name, cell in cells for share in cell.chosen.items()]
        return Grid(("Data", "Method", "Column", "Share of splits"), rows)

    return Table("chosen", "Every chosen column", "", grid, ("", "", "", ".0%"), folded=True)


def setup_tables(collection: CollectionSummary) -> Iterator[Table]:
    header = ("Data", "Rows", "Columns", "Target", "Positive", "Splits", "Steps")
    rows = [
        (d.name, d.n_rows, d.n_features, d.target, _positive(d), d.validation, ", ".join(d.steps))
        for d in collection.data
    ]
    yield Table("data", f"Data sets{collection.name and ': '}{collection.name}", "", lambda: _filled(header, rows))
    methods = [(m.label, m.text, m.family, ", ".join(m.steps)) for m in collection.methods]
    title = f"Methods{collection.name and ': '}{collection.name}"
    yield Table("methods", title, "", lambda: _filled(("Label", "Method", "Family", "Steps"), methods), folded=True)


def _positive(data: DataSummary) -> str:
    return (
        (data.positive or "") if data.n_positive is None else f"{data.positive} ({data.n_positive / data.n_rows:.1%})"
    )


def results_table(summary: Summary) -> Table:
    def grid() -> Grid:
        columns = result_columns(summary)
        return _filled(list(columns), list(zip(*columns.values(), strict=True)))

    return Table("results", "Every result", "A row for each data set, method and learner.", grid, folded=True)


def failure_grid(summary: Summary) -> Grid:
    rows = [(one.collection, one.data, one.method, one.learner, one.n_tasks, one.error) for one in summary.failures]
    return _filled(("Collection", "Data", "Method", "Learner", "Tasks", "Error"), rows)


def _cells(collection: CollectionSummary, standing: Standing) -> list[tuple[str, Cell]]:
    return [(data.name, cell) for data in collection.data for cell in data.cells if cell.learner == standing.learner]


def _filled(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Grid:
    """Without the columns in which every text is empty."""
    kept = [column for column in range(len(header)) if any(row[column] != "" for row in rows)]
    return Grid([header[column] for column in kept], [[row[column] for column in kept] for row in rows])
