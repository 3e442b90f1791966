"""How data was read, and what looks wrong in it."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import counted, listing
from winnowlab.core.forks import needs_polars
from winnowlab.core.frames import frame_of_rows
from winnowlab.data.dataset import Dataset
from winnowlab.data.giveaways import giveaway_notices, giveaways
from winnowlab.data.loading.layout import DROPPED, NO_TARGET, Layout
from winnowlab.data.loading.load import LoadOptions, lay_out, load
from winnowlab.data.repeats import conflicting_rows, first_equal_columns, first_equal_rows, repeated_rows
from winnowlab.files.readers.dialect import delimiter_name
from winnowlab.reports.display import MOST_LISTED, Block, Grid, Shown


class ColumnReport(NamedTuple):
    name: str
    kind: str | None  # None for a column that was not read
    role: str  # "feature", or why it is not one
    missing: int | None
    distinct: int | None
    remark: str = ""


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Inspection(Shown):
    source: str
    rows: int
    features: int
    reading: Mapping[str, Any]  # the reading options, as given or guessed
    columns: tuple[ColumnReport, ...]  # every column of the source
    target: str | None
    task: str | None  # "classes" or "numbers"
    classes: Mapping[str, int]  # the rows of each
    numbers: Mapping[str, float]  # a numeric target's extremes, median, mean and standard deviation
    positive: str | None
    constant: tuple[str, ...]
    duplicates: Mapping[str, str]  # the earlier column that each one equals
    giveaways: tuple[str, ...]
    repeated_rows: int  # with the features and the target of an earlier row
    conflicting_rows: int  # with the features of a row of another class
    notices: tuple[str, ...] = ()

    def to_frame(self) -> Any:
        """A row for each column of the source."""
        return frame_of_rows(ColumnReport._fields, self.columns)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"columns": [column._asdict() for column in self.columns]}

    def blocks(self) -> Iterator[Block]:
        target = f"target {self.target} ({self.task})" if self.target else "no target"
        yield f"{self.source}: {counted(self.rows, 'row')}, {counted(self.features, 'feature')}, {target}."
        if self.reading:
            yield f"Read with {' '.join(_as_option(name, value) for name, value in self.reading.items())}"
        listed = self._listed()
        yield Grid(("Column", "Kind", "Role", "Missing", "Distinct", ""), listed)
        if len(listed) < len(self.columns):
            yield f"And {counted(len(self.columns) - len(listed), 'more column')}; --json or .to_frame() has them all."
        if self.classes:
            rows = [
                (label, count, f"{count / self.rows:.1%}", "positive" if label == self.positive else "")
                for label, count in self.classes.items()
            ]
            yield Grid(("Class", "Rows", "Share", ""), rows[:MOST_LISTED])
        if self.numbers:
            yield Grid(("Target", *map(str.capitalize, self.numbers)), [(self.target, *self.numbers.values())])
        yield f"Constant columns: {listing(self.constant) or 'none'}."
        yield f"Duplicate columns: {listing(f'{copy} = {first}' for copy, first in self.duplicates.items()) or 'none'}."
        yield f"Rows that repeat an earlier row: {self.repeated_rows:,}."
        if self.classes:
            yield f"Rows that equal a row of another class: {self.conflicting_rows:,}."

    def _listed(self) -> list[ColumnReport]:
        """The columns in their order; of a wide table, those with something to say before the others."""
        is_plain = [column.role == "feature" and not column.remark and not column.missing for column in self.columns]
        rank = np.array(is_plain) + np.array([column.role == "feature" for column in self.columns], np.int64)
        return [self.columns[position] for position in np.sort(rank.argsort(kind="stable")[:MOST_LISTED])]


@needs_polars
def inspect(data: Any, **options: Unpack[LoadOptions]) -> Inspection:
    """Tell how data is read, and find constant and duplicate columns and repeated and conflicting rows.

    Args:
        data: Whatever `read` takes, or a Dataset. It needs no target.
        options: The options of `read`.
    """
    read, layout = (
        (load(data, **options), None) if isinstance(data, Dataset) else lay_out(data, needs_target=False, **options)
    )
    names, has_target = read.names, read.target != NO_TARGET
    constant = [names[column] for column in np.flatnonzero(read.constant)]
    first_columns = first_equal_columns(read)
    copies = np.flatnonzero((first_columns != np.arange(read.n_features)) & ~read.constant)
    duplicates = {names[column]: names[first_columns[column]] for column in copies}
    telling = [names[column] for column in giveaways(read)]
    remarks = {
        **{copy: f"equals {first}" for copy, first in duplicates.items()},
        **dict.fromkeys(constant, "constant"),
        **dict.fromkeys(telling, "gives the target away"),
    }
    first_rows = first_equal_rows(read)
    sizes = np.bincount(read.y, minlength=read.n_classes).tolist()
    return Inspection(
        source=read.source,
        rows=read.n_rows,
        features=read.n_features,
        reading=read.schema.reading if read.schema else {},
        columns=_column_reports(read, layout, remarks),
        target=read.target.name if has_target else None,
        task=read.target.task if has_target else None,
        classes=dict(zip(read.target.classes, sizes, strict=True)) if has_target and not read.target.numeric else {},
        numbers=_summary(read.outcome) if read.target.numeric else {},
        positive=read.target.positive_class if has_target else None,
        constant=tuple(constant),
        duplicates=duplicates,
        giveaways=tuple(telling),
        repeated_rows=int(repeated_rows(read, first_rows).sum()),
        conflicting_rows=int(conflicting_rows(read, first_rows).sum()),
        notices=(*read.notices, *giveaway_notices(read)),
    )


def _summary(values: Floats) -> dict[str, float]:
    figures = values.min(), np.median(values), values.max(), values.mean(), values.std(ddof=1)
    return dict(zip(("least", "median", "most", "mean", "deviation"), map(float, figures), strict=True))


def _column_reports(data: Dataset, layout: Layout | None, remarks: Mapping[str, str]) -> tuple[ColumnReport, ...]:
    missing, distinct = data.gap_counts.tolist(), data.codes.level_counts.tolist()
    reports = []
    for column, name in enumerate(data.names):
        is_date = data.schema is not None and data.schema.type_of(name).kind == "date"
        kind = "nominal" if column in data.labels else "date" if is_date else "numeric"
        reports.append(ColumnReport(name, kind, "feature", missing[column], distinct[column], remarks.get(name, "")))
    for name, position, reason in data.bystanders:
        report = ColumnReport(name, None, reason, None, None)
        if layout and reason != DROPPED:
            other = layout.column(position)
            kind = other.type.kind if reason != "target" else "numeric" if data.target.numeric else "nominal"
            report = ColumnReport(
                name, kind, reason, len(other.values) - len(other.known), len(np.unique(other.identities))
            )
        is_groups = data.schema is not None and data.schema.roles.get("groups") == name and reason != "groups"
        reports.insert(position, report._replace(remark="the groups" if is_groups else ""))
    return tuple(reports)


def _as_option(name: str, value: Any) -> str:
    option = f"--{name.replace('_', '-')}"
    if isinstance(value, bool):
        return option if value else f"--no-{option[2:]}"
    if isinstance(value, tuple):
        return " ".join(f"{option} {item!r}" for item in value)
    text = delimiter_name(value) if name == "delimiter" else str(value)
    return f"{option} {text if text.replace('_', '').isalnum() else repr(text)}"
