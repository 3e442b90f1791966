"""What every reader gives: the cells of a source, as it holds them."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.frozen import Replaceable
from winnowlab.files.names import names_with

if TYPE_CHECKING:
    import polars as pl

# "written" is text whose meaning the source leaves open: labels, dates, free text, or numbers such as 1.234,5.
CellKind = Literal["nominal", "boolean", "date", "text", "written"]
# What a column holds, once that is settled.
Kind = Literal["numeric", "nominal", "date", "text"]


class HoldsNumbers:
    """What a table that is read and one that is written have in common."""

    numbers: Any

    @property
    def n_rows(self) -> int:
        return int(self.numbers.shape[0])

    @property
    def sparse(self) -> bool:
        return not isinstance(self.numbers, np.ndarray)

    def column_numbers(self, position: int) -> Floats:
        column = self.numbers[:, [position]].toarray()[:, 0] if self.sparse else self.numbers[:, position]
        return np.asarray(column, np.float64)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Table(HoldsNumbers, Replaceable):
    """Every column of a source, the target included. Nothing is guessed yet about what a cell means."""

    source: str
    names: tuple[str, ...]
    # Rows x columns, a NumPy array or a SciPy CSC array, never to be changed. NaN is missing. A nominal
    # cell is its label's number and a date is seconds since 1970. Text has no meaning here.
    numbers: Any
    kinds: Mapping[int, CellKind] = dataclasses.field(default_factory=dict)  # of all but plain numbers
    labels: Mapping[int, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # as the source declares
    originals: Callable[[Sequence[int]], list[pl.Series]] | None = None  # if `numbers` does not tell all
    line_of: Callable[[int], int] | None = None  # a row's line in the file
    target: int | None = None  # the column that the format implies
    weights: Floats | None = None
    named: bool = True  # False if the names are made up: c1, c2, ...
    unnamed: frozenset[int] = frozenset()  # the columns that the header leaves blank
    bare: bool = False  # a plain matrix, in which every column is meant as a feature
    textual: bool = False  # numbers were typed as text, so that their notation is open
    reading: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # the options as given or guessed
    notices: tuple[str, ...] = ()

    def cells(self, positions: Sequence[int]) -> list[pl.Series]:
        """These columns as the source holds them: strings as written from text, else in their own types."""
        if self.originals:
            return self.originals(positions)
        import polars as pl

        block = self.numbers[:, list(positions)]
        columns = (block.toarray() if self.sparse else block).T
        return [
            labelled(column, self.labels[position]) if position in self.labels else pl.Series(column, nan_to_null=True)
            for position, column in zip(positions, columns, strict=True)
        ]

    def place(self, row: int, position: int | None = None) -> str:
        """Where a row or a cell is, for a message."""
        line = f"line {self.line_of(row)}" if self.line_of else f"row {row + 1}"
        return f"{self.source}, {line}" + ("" if position is None else f", column {self.names[position]!r}")

    def with_column(self, other: Table, position: int, rows: Ints | None = None) -> Table:
        """Add a column of another table at the end. `rows` gives the other's row for each of ours, or -1."""
        order = np.arange(self.n_rows) if rows is None else rows
        column = np.where(order < 0, np.nan, other.column_numbers(position)[order])[:, None]
        if self.sparse:
            from scipy.sparse import csc_array, hstack

            numbers: Any = hstack([self.numbers, csc_array(column)], format="csc")
        else:
            numbers = np.concatenate([self.numbers, column], axis=1)
        last = len(self.names)

        def originals(positions: Sequence[int]) -> list[pl.Series]:
            import polars as pl

            own = iter(self.cells([at for at in positions if at != last]))
            indices = pl.Series(order).replace(-1, None)
            return [other.cells([position])[0].gather(indices) if at == last else next(own) for at in positions]

        return self.replace(
            names=names_with(self.names, other.names[position]),
            numbers=numbers,
            kinds={**self.kinds, **({last: other.kinds[position]} if position in other.kinds else {})},
            labels={**self.labels, **({last: other.labels[position]} if position in other.labels else {})},
            originals=originals,
        )


def labelled(label_numbers: Floats, labels: Sequence[str]) -> pl.Series:
    """The labels that the numbers stand for, and null for NaN."""
    import polars as pl

    return pl.Series(values=labels, dtype=pl.String).gather(pl.Series(label_numbers, nan_to_null=True).cast(pl.UInt32))


@functools.lru_cache(maxsize=2)
def default_names(count: int) -> tuple[str, ...]:
    return tuple([f"c{number}" for number in range(1, count + 1)])


def number_text(value: float) -> str:
    """The shortest text that reads back as the number, and no `.0`."""
    return repr(float(value) + 0.0).removesuffix(".0")
