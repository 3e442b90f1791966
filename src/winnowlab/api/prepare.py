"""Running steps on a whole table, to keep the result."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from winnowlab.api.changes import Changes
from winnowlab.api.job import as_list, whole_number
from winnowlab.api.written import Written, passed_columns
from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import counted
from winnowlab.core.pool import threads
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.layout import DROPPED, NO_TARGET
from winnowlab.data.loading.load import LoadOptions, load_with_table
from winnowlab.data.loading.reload import schema_of, target_table
from winnowlab.files.atomic import PathLike
from winnowlab.files.names import names_with
from winnowlab.files.options import as_names
from winnowlab.files.table import Table
from winnowlab.files.write import write_table
from winnowlab.steps.base import Step
from winnowlab.steps.edits import noted
from winnowlab.steps.run import run_all

if TYPE_CHECKING:
    import polars as pl

    from winnowlab.files.writers.output import Output


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """A table after steps that saw all of its rows. To estimate a model, give the steps to `evaluate` instead."""

    data: Dataset
    columns: tuple[str, ...]  # the features, the target, and the columns that were only carried along
    _before: Dataset
    _table: Callable[[], Table]
    _inputs: tuple[object, ...]

    @property
    def notices(self) -> tuple[str, ...]:
        return self.data.notices

    def to_frame(self) -> pl.DataFrame:
        return self._output().frame()

    def write(self, path: PathLike) -> Written:
        """In the format that the ending names, with the cells that no step changed as they went in."""
        notices = write_table(self._output(), path, self._inputs)
        return Written(os.fspath(path), self.data.n_rows, self.columns, (*self.notices, *notices))

    def __repr__(self) -> str:
        shape = f"{counted(self.data.n_rows, 'row')}, {counted(len(self.columns), 'column')}"
        return f"<Prepared {self.data.source!r}: {shape}>"

    def _output(self) -> Output:
        from winnowlab.api.output import OutputMaker

        target = None if self.data.target is NO_TARGET else self.data.target.name
        schema, changes = self._before.schema or schema_of(self._before), Changes.between(self._before, self.data)
        return OutputMaker(self._table(), schema, changes, target).output(self.columns)


def prepare(
    data: Any,
    steps: Any = (),
    *,
    passed: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    **options: Unpack[LoadOptions],
) -> Prepared:
    """Run steps, in the order given, on all rows. A target is needed only by `balance` and for label noise.

    Columns that are set aside, such as an id, are carried along. `passed` also keeps some that a step used up.
    """
    resolved: list[Step] = [resolve(step, Step) for step in as_list(steps)]
    source = data.replace(source_rows=None) if isinstance(data, Dataset) else data
    with threads(jobs):
        before, table = load_with_table(source, needs_target=False, **options)
        after = run_all(resolved, before, whole_number("seed", seed), as_names(options.get("keep")))
    if before.target is NO_TARGET and resolved:
        after = noted(after, "No target is named, so the steps took every column for a feature; --target spares one.")
    if isinstance(data, np.ndarray) or hasattr(data, "tocsc"):
        table = _detached(table, before, options.keys() <= {"target"})
    names, name = table.names, before.target.name
    if before.target is not NO_TARGET and (name not in names or name in before.names):
        names = names_with(names, name)
        target = dataclasses.replace(before.target, name=names[-1])
        before, after = before.replace(target=target), after.replace(target=target)
    columns, whole = _columns(names, before, after, passed), functools.partial(_with_target, table, before)
    inputs = table.source, options.get("labels")
    return Prepared(after.replace(schema=schema_of(after)), columns, before, whole, inputs)


def _detached(table: Table, data: Dataset, is_as_given: bool) -> Table:
    """The caller may change an array before an output is asked for. Mostly, the Dataset already holds a copy."""
    if is_as_given and table.numbers.dtype == np.float64 and table.numbers.shape == (data.n_rows, data.n_features):
        return table.replace(numbers=data.values.to_sparse() if data.sparse else data.values.to_columns().T)
    return table.replace(numbers=table.numbers.copy())


def _with_target(table: Table, data: Dataset) -> Table:
    """A target that came as a vector becomes a column. That copies the table, so it waits for an output."""
    if data.target is NO_TARGET or data.target.name in table.names:
        return table
    values = np.full(table.n_rows, np.nan)
    values[data.row_numbers] = data.actual
    return table.with_column(target_table(data.target, values), 0)


def _columns(names: Sequence[str], before: Dataset, after: Dataset, passed: Sequence[str]) -> tuple[str, ...]:
    """In the source's order. New columns come last, but before a target that was last."""
    gone, new = {*before.texts, *(one.name for one in before.bystanders if one.reason == DROPPED)}, []
    if after.names != before.names:
        known = set(names)
        gone, new = (gone | set(before.names)) - set(after.names), [name for name in after.names if name not in known]
    gone -= {*after.texts, *passed_columns(passed, names, after.names, before.names)}
    old = [name for name in names if name not in gone] if gone else list(names)
    last = [old.pop()] if old and old[-1] == after.target.name else []
    return (*old, *new, *last)
