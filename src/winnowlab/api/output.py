"""From a source and what steps made of it to columns for writing, with every unchanged cell as it went in."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from winnowlab.api.changes import Changes
from winnowlab.core.arrays import Flags, Floats
from winnowlab.data.loading.like import typed_columns
from winnowlab.data.loading.text.labels import label_numbers
from winnowlab.data.schema import Schema
from winnowlab.files.formulas import defused
from winnowlab.files.spellings import MISSING, folded
from winnowlab.files.table import Kind, Table, labelled
from winnowlab.files.writers.output import Output, number_texts

# Past this, a sparse source's cells are not fetched as text, unless a float has lost some of their digits.
_MOST_SPARSE_CELLS = 1 << 22
_EXACT_BELOW = 2.0**53


class _Column(NamedTuple):
    kind: Kind = "numeric"
    original: pl.Series | None = None
    labels: tuple[str, ...] = ()
    values: Floats | None = None  # unless they are those of a feature
    copied: bool = True  # the name, and any original, hold no text but the source's


@dataclasses.dataclass(frozen=True)
class OutputMaker:
    table: Table
    schema: Schema
    changes: Changes
    target: str | None

    def output(self, names: Sequence[str]) -> Output:
        """Each name is that of a feature after the steps, of the target, or of another column of the source."""
        after, table = self.changes.after, self.table
        others = set(names) - {*after.names, self.target}
        found = self._features() | self._others([name for name in names if name in others]) | self._target()
        columns = [found[name] for name in names]
        copied = {place for place, column in enumerate(columns) if column.copied} if self._is_delimited else set()
        return Output(
            tuple(names),
            tuple([column.kind for column in columns]),
            self._numbers(names, columns),
            labels={place: column.labels for place, column in enumerate(columns) if column.kind == "nominal"},
            originals={place: column.original for place, column in enumerate(columns) if column.original is not None},
            verbatim=copied,
            passed={place for place, name in enumerate(names) if name in others},
            target=names.index(self.target) if self.target in names else None,
            weights=None if table.weights is None else table.weights[after.row_numbers],
            decimal=self._decimal if copied else ".",
        )

    @property
    def _is_delimited(self) -> bool:
        return self.table.reading.get("format") in ("delimited", "messages")

    @property
    def _decimal(self) -> str:
        return "," if (self.table.reading.get("decimal") or self.schema.reading.get("decimal")) == "," else "."

    def _features(self) -> dict[str, _Column]:
        after, changes = self.changes.after, self.changes
        columns = {name: _Column(copied=name in changes.rewritten) for name in after.names}
        names = [name for name in changes.read if name not in changes.rewritten]
        if self.table.sparse and len(names) * self.table.n_rows > _MOST_SPARSE_CELLS:
            long = after.values.column_of_each_cell()[np.abs(after.values.cells) >= _EXACT_BELOW]
            needed = {after.names[column] for column in (*long, *after.labels)}
            names = [name for name in names if name in needed]
        for name, column, cells in zip(names, after.positions(names).tolist(), self._cells(names), strict=True):
            filled = changes.filled.get(name)
            if column in after.labels:
                columns[name] = self._nominal(cells, after.labels[column], filled, changes.values(name))
            elif self.schema.type_of(name).kind == "date":
                columns[name] = _Column("date", cells if filled is None else None)
            else:
                columns[name] = _Column(original=cells if filled is None else self._filled(cells, filled, name))
        return columns

    def _target(self) -> dict[str, _Column]:
        if self.target is None:
            return {}
        before, after = self.changes.before, self.changes.after
        if after.target.numeric:
            column = self._others([self.target])[self.target]
            if not np.array_equal(after.outcome, before.outcome):
                column = _Column(values=after.outcome)
        else:
            cells = self._cells([self.target])[0]
            column = self._nominal(cells, after.target.classes, after.y != before.y, after.y.astype(float))
        # Classes that were joined to delimited text may have come from a workbook.
        is_joined = self.table.target is not None and self.table.reading.get("format") == "delimited"
        return {self.target: column._replace(copied=column.copied and not is_joined)}

    def _others(self, names: list[str]) -> dict[str, _Column]:
        typed = typed_columns(self.table, self.schema, [self.table.names.index(name) for name in names])
        columns = {}
        for name, column, cells in zip(names, typed, self._cells(names), strict=True):
            is_text = column.doubt or (column.has_labels and column.position not in self.table.labels)
            is_text = is_text or (column.type.kind == "date" and _is_clock(cells))
            values = column.values[self.changes.after.row_numbers]
            columns[name] = _Column("text" if is_text else column.type.kind, cells, column.type.labels, values)
        return columns

    def _cells(self, names: Sequence[str]) -> list[pl.Series]:
        positions = {name: position for position, name in enumerate(self.table.names)}
        columns, rows = self.table.cells([positions[name] for name in names]), self.changes.after.row_numbers
        if np.array_equal(rows, np.arange(self.table.n_rows)):
            return columns
        return pl.DataFrame(dict(zip(names, columns, strict=True)))[rows].get_columns() if names else []

    def _nominal(self, cells: pl.Series, labels: tuple[str, ...], changed: Flags | None, new: Floats) -> _Column:
        """The known labels keep their numbers, and those that only this source has come after them."""
        texts, reading = cells.cast(pl.String), self.schema.reading
        spellings, gaps = texts.drop_nulls().unique().sort().to_list(), MISSING | folded(reading.get("missing"))
        numbers = dict(
            zip(spellings, label_numbers(spellings, labels, exact=bool(reading.get("exact_labels"))), strict=True)
        )
        unseen = [text for text, number in numbers.items() if np.isnan(number) and text.strip().lower() not in gaps]
        numbers |= {text: number for number, text in enumerate(unseen, len(labels))}
        which = texts.cast(pl.Enum(spellings)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        values = np.array([*numbers.values(), np.nan])[which]
        labels = (*labels, *unseen)
        if changed is None or not changed.any():
            return _Column("nominal", cells, labels, values)
        added = labelled(new[changed], labels)
        is_safe = all(defused(label) == label for label in added.unique())
        return _Column("nominal", _scattered(cells, changed, added), labels, np.where(changed, new, values), is_safe)

    def _filled(self, cells: pl.Series, filled: Flags, name: str) -> pl.Series:
        texts = number_texts(pl.Series(self.changes.values(name)[filled]))
        if cells.dtype == pl.String:
            mark = self.schema.type_of(name).notation or self._decimal
            return _scattered(cells, filled, texts.str.replace(".", mark, literal=True))
        if cells.dtype != pl.Duration and (merged := _scattered(cells, filled, texts)).dtype != pl.String:
            return merged
        return pl.Series(self.changes.values(name))

    def _numbers(self, names: Sequence[str], columns: list[_Column]) -> Any:
        after = self.changes.after
        own = {place: column.values for place, column in enumerate(columns) if column.values is not None}
        order, features = np.empty(len(names), np.int64), np.delete(np.arange(len(names)), list(own))
        order[features] = after.positions([names[place] for place in features.tolist()])
        order[list(own)] = after.n_features + np.arange(len(own))
        more = np.reshape(list(own.values()), (len(own), after.n_rows))
        if not after.sparse:
            return np.concatenate([after.values.to_columns(), more])[order].T
        from scipy.sparse import csc_array, hstack

        return hstack([after.values.to_sparse(), csc_array(more.T)], format="csc")[:, order]


def _is_clock(cells: pl.Series) -> bool:
    """Whether cells are times of day, which as dates would gain a day that they never had."""
    return cells.dtype == pl.String and cells.str.contains(r"^\s*\d\d?:\d\d").any()


def _scattered(cells: pl.Series, where: Flags, texts: pl.Series) -> pl.Series:
    """The cells with new values in some rows, in their own type if that holds the new values, and else as text."""
    if cells.dtype == pl.Boolean:
        typed = texts.str.to_lowercase().replace_strict(
            ["true", "1", "false", "0"], [True, True, False, False], default=None
        )
    else:
        typed = texts.cast(cells.dtype, strict=False)
    if typed.null_count():
        cells, typed = cells.cast(pl.String), texts
    places = np.where(where, len(cells) + where.cumsum() - 1, np.arange(len(cells)))
    return pl.concat([cells, typed]).gather(places)
