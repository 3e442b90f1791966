"""The parts of a comparison's page that only some studies have."""

import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Iterator

from winnowlab.core.errors import counted, listing
from winnowlab.reports.diagnosis import conclusions, diagnosis_page
from winnowlab.reports.display import Grid
from winnowlab.reports.outline import Chart, Page, Section, Table
from winnowlab.studies.summary import (
    OPTIMISTIC,
    CollectionSummary,
    Contrast,
    DataDiagnosis,
    DataSummary,
    Place,
    Summary,
)


def with_study_parts(page: Page, summary: Summary) -> Page:
    sections = [
        Section(f"{collection.name}: overview" if collection.name else "Overview", parts, collection.name)
        for collection in summary.collections
        if (parts := list(_overview(summary, collection)))
    ]
    sentences = [contrast_sentence(contrast) for contrast in summary.contrasts]
    if summary.contrasts:
        sections.append(Section("Between the collections", list(_contrast_tables(summary))))
    if summary.credits:
        credits = [Section("Whose data it is", [f"{credit}." for credit in summary.credits])]
        page = page._replace(sections=[*page.sections, *credits])
    verdicts = [f"{_named(one, summary)}: {conclusions(one.findings)[0]}" for one in summary.diagnoses]
    if summary.diagnoses:
        table = Table("verdicts", "What each curve says", "", lambda: verdict_grid(summary))
        sections[:0] = [Section("Diagnoses", [table]), *(_diagnosis_section(one, summary) for one in summary.diagnoses)]
        verdicts.insert(0, _verdicts_sentence(summary))
        if all(len(collection.methods) == 1 for collection in summary.collections):
            page = page._replace(conclusions=())  # Nothing was compared.
    return page._replace(conclusions=[*verdicts, *page.conclusions, *sentences], sections=[*sections, *page.sections])


def contrast_sentence(contrast: Contrast) -> str:
    moved = [
        f"{shift.method} ({shift.groups[0]} to {shift.groups[1]})"
        for shift in contrast.shifts
        if shift.groups[0] != shift.groups[1]
    ]
    n_lower = sum(shift.scores[1] < shift.scores[0] for shift in contrast.shifts)
    return (
        f"From {' to '.join(contrast.collections)}, with {contrast.learner}, {contrast.measure} is lower for "
        f"{n_lower:,} of {counted(len(contrast.shifts), 'method')}. "
        + (f"The group changes for {listing(moved)}." if moved else "No method changes group.")
    )


def watched_grid(collection: CollectionSummary) -> Grid:
    rows = [
        (data.name, cell.method, cell.learner, cell.size, cell.watched, data.n_watched)
        for data in collection.data
        for cell in data.cells
        if data.n_watched
    ]
    return Grid(("Data", "Method", "Learner", "Columns kept", "Watched kept", "Of"), rows)


def verdict_grid(summary: Summary) -> Grid:
    rows = [
        (_named(one, summary), found.verdict, found.peak, len(found.ranked), found.mean_at(found.peak), found.means[-1])
        for one in summary.diagnoses
        for found in [one.findings]
    ]
    measure = summary.measures[0]
    return Grid(("Data", "Curve", "Peak", "Columns", f"{measure} at the peak", "With all"), rows)


def _named(diagnosis: DataDiagnosis, summary: Summary) -> str:
    learner = diagnosis.findings.learner * (len(summary.learners) > 1)
    return ", ".join(filter(None, (diagnosis.collection, diagnosis.data, learner)))


def _verdicts_sentence(summary: Summary) -> str:
    falling = [_named(one, summary) for one in summary.diagnoses if one.findings.suspects]
    return f"Noisy columns are suspected in {listing(falling)}." if falling else "No curve clearly falls."


def _diagnosis_section(diagnosis: DataDiagnosis, summary: Summary) -> Section:
    found, name = diagnosis.findings, _named(diagnosis, summary)
    page = diagnosis_page(found, diagnosis.data, "", ())
    parts = [
        " ".join((*page.conclusions, *found.notices)),
        *(part for section in page.sections for part in section.parts),
    ]
    if (by_split := found.by_split) is not None:
        header = ("Column", *(f"Split {number + 1}" for number in range(len(by_split))))
        rows = list(zip(found.ranked, *by_split.tolist(), strict=True))
        parts.append(Table("runs", "The scores in each split", "", lambda: Grid(header, rows), folded=True))
    return Section(name, parts, name)


def _overview(summary: Summary, collection: CollectionSummary) -> Iterator[Table | Chart]:
    measure = summary.measures[0]
    if (watched := watched_grid(collection)).rows:
        formats: tuple[str, ...] = ("", "", "", ",.1f", ",.1f")
        title = f"How many of the columns {listing(summary.watch)} each method keeps"
        yield Table("watched", title, "Means over the splits.", lambda: watched, formats)
    if len(summary.learners) > 1:
        yield Table("learners", f"{measure} with each learner", "", lambda: _by_learner(collection, measure))
    if any(method.family for method in collection.methods):
        caption = "Means over the data sets, and over a family's methods. Time is that of one selection."
        formats = ("", "", "", "", "", ",.1f", ",.1f")
        yield Table("families", "The families", caption, lambda: _by_family(collection, measure), formats)
        yield from _size_chart(collection)


def _size_chart(collection: CollectionSummary) -> Iterator[Chart]:
    from winnowlab.reports.comparison_charts import View

    for chart in dataclasses.replace(View.whole(collection, collection.standings[0]), cost="size").charts():
        yield chart._replace(title="Columns kept, by method and data set", name="columns kept")


def _by_learner(collection: CollectionSummary, measure: str) -> Grid:
    scores = {
        standing.learner: {place.method: place.score for place in standing.places}
        for standing in collection.standings
        if standing.measure == measure
    }
    rows = [(method.label, *(own.get(method.label) for own in scores.values())) for method in collection.methods]
    return Grid(("Method", *scores), rows)


def _by_family(collection: CollectionSummary, measure: str) -> Grid:
    families = {
        one.label: one.family + OPTIMISTIC * one.optimistic if one.family else one.label for one in collection.methods
    }
    members: dict[tuple[str, str], list[Place]] = defaultdict(list)
    for standing in collection.standings:
        for place in standing.places if standing.measure == measure else ():
            members[families[place.method], standing.learner].append(place)
    rows = []
    for names, places in members.items():
        means = map(statistics.fmean, zip(*((p.score, p.size, 1000 * p.seconds) for p in places), strict=True))
        rows.append((*names, len(places), sum(place.group == 1 for place in places), *means))
    return Grid(("Family", "Learner", "Methods", "In group 1", measure, "Columns", "Time (ms)"), rows)


def _contrast_tables(summary: Summary) -> Iterator[Table]:
    yield from map(_contrast_table, summary.contrasts)
    names = summary.contrasts[0].collections
    first, second = (
        {data.name: data for data in one.data} for name in names for one in summary.collections if one.name == name
    )
    rows = [_data_change(data, second[name]) for name, data in first.items() if name in second]
    if rows:
        header = ("Data", "Columns", "Rows", "Share of the rows", "Positive rows")
        title = f"How the data sets of one name change from {' to '.join(names)}"
        yield Table("data_contrast", title, "", lambda: Grid(header, rows), ("", "+,", "+,", "+.1%", "+,"))


def _data_change(old: DataSummary, new: DataSummary) -> tuple[object, ...]:
    positives = None if old.n_positive is None or new.n_positive is None else new.n_positive - old.n_positive
    return old.name, new.n_features - old.n_features, new.n_rows - old.n_rows, new.n_rows / old.n_rows - 1, positives


def _contrast_table(contrast: Contrast) -> Table:
    labels = [f"{what}, {name}" for what in ("Group", contrast.measure) for name in contrast.collections]
    rows = [(one.method, *one.groups, *one.scores, one.scores[1] - one.scores[0]) for one in contrast.shifts]
    title = f"From {' to '.join(contrast.collections)}, with {contrast.learner}"
    caption = "Each collection has its own groups, and the two may not have equally many."
    return Table("contrast", title, caption, lambda: Grid(("Method", *labels, "Change"), rows), (*[""] * 5, "+.3g"))
