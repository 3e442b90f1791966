"""What every writer takes, and the forms of its columns that several formats share."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

import numpy as np
import polars as pl

from winnowlab.core.arrays import Flags, Floats
from winnowlab.files.table import HoldsNumbers, Kind, labelled

_BLOCK_CELLS = 1 << 23
# What a number would lose: the zeros of 007, and the plus of a telephone number.
_CODE = r"^-?0\d|^\+\d+$"
_LONG_WHOLE_NUMBER = r"^-?\d{16,}$"


@dataclasses.dataclass(frozen=True, eq=False)
class Output(HoldsNumbers):
    """Columns to write: what each cell means and, where nothing changed it, how it went in."""

    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    numbers: Any  # as in a Table; a text column has no meaning here
    labels: Mapping[int, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # of the nominal columns
    originals: Mapping[int, pl.Series] = dataclasses.field(default_factory=dict)  # text columns must have them
    verbatim: Set[int] = frozenset()  # the columns whose name and originals are copied from delimited text
    passed: Set[int] = frozenset()  # those that are neither features nor the target
    target: int | None = None
    weights: Floats | None = None  # that no column holds
    decimal: str = "."  # the mark in the verbatim columns

    def of_kind(self, kind: Kind) -> list[int]:
        return [position for position, own in enumerate(self.kinds) if own == kind]

    def dates(self, position: int) -> pl.Series:
        microseconds = pl.Series(np.round(self.column_numbers(position) * 1e6), nan_to_null=True)
        return microseconds.cast(pl.Int64).cast(pl.Datetime("us"))

    def as_given(self) -> dict[int, pl.Series]:
        """Every column that is more than its numbers: the originals, and else labels and dates."""
        columns = {
            at: labelled(self.column_numbers(at), self.labels[at]) for at in self.labels if at not in self.originals
        }
        return {at: self.dates(at) for at in self.of_kind("date")} | columns | dict(self.originals)

    def typed(self) -> dict[int, pl.Series]:
        """`as_given` for formats that have types: text becomes numbers and dates, where that loses nothing."""
        columns = self.as_given()
        written = self.written_numbers()
        if written:
            columns |= self._typed_numbers(written)
        for position, cells in columns.items():
            if cells.dtype == pl.String and self.kinds[position] == "date":
                columns[position] = self.dates(position)
            elif cells.dtype == pl.String and self.kinds[position] == "nominal":
                columns[position] = cells.set(pl.Series(np.isnan(self.column_numbers(position))), None)
        return columns

    def frame(self) -> pl.DataFrame:
        return pl.concat(self.blocks(self.typed()))

    def written_numbers(self) -> dict[int, pl.Series]:
        """The numeric columns that came as text, without spaces around, and null where missing."""
        written = {at: cells for at, cells in self.originals.items() if cells.dtype == pl.String}
        written = {at: cells for at, cells in written.items() if self.kinds[at] == "numeric"}
        missing = pl.Series(np.isnan(self.end_to_end(list(written))))
        return together(written, lambda cells: cells.str.strip_chars().set(missing, None))

    def end_to_end(self, positions: list[int]) -> Floats:
        block = self.numbers[:, positions]
        return np.asarray((block.toarray() if self.sparse else block).ravel(order="F"))

    def blocks(
        self, columns: Mapping[int, pl.Series], convert: Callable[[pl.Series], pl.Series] = lambda numbers: numbers
    ) -> Iterator[pl.DataFrame]:
        """Frames of a few rows each, so that sparse data is never dense whole. Other columns come from `numbers`."""
        others = [position for position in range(len(self.names)) if position not in columns]
        numbers = self.numbers[:, others].tocsr() if self.sparse else self.numbers[:, others]
        height = max(1, _BLOCK_CELLS // len(others) if others else self.n_rows)
        for start in range(0, max(1, self.n_rows), height):
            block = numbers[start : start + height]
            flat = pl.Series((block.toarray() if self.sparse else block).ravel(order="F"), nan_to_null=True)
            cells = dict(zip(others, _cut(convert(flat), len(others)), strict=True))
            cells |= {position: column.slice(start, height) for position, column in columns.items()}
            yield pl.DataFrame({name: cells[position] for position, name in enumerate(self.names)})

    def _typed_numbers(self, written: dict[int, pl.Series]) -> dict[int, pl.Series]:
        cells, numbers = pl.concat(written.values()), self.end_to_end(list(written))
        wholes = cells.cast(pl.Int64, strict=False)

        def in_any_row(found: pl.Series) -> Flags:
            return np.asarray(found.fill_null(False).to_numpy().reshape(len(written), self.n_rows).any(axis=1))

        has_code, is_long = in_any_row(cells.str.contains(_CODE)), in_any_row(cells.str.contains(_LONG_WHOLE_NUMBER))
        # 1.000 is a thousand in some files, so a whole number must also be the one that was read.
        not_whole = in_any_row(cells.is_not_null() & wholes.cast(pl.Float64).ne_missing(pl.Series(numbers)))
        as_whole, as_float = _cut(wholes, len(written)), _cut(pl.Series(numbers, nan_to_null=True), len(written))
        typed = {}
        for place, (position, as_text) in enumerate(written.items()):
            if has_code[place] or (is_long[place] and not_whole[place]):
                typed[position] = as_text
            else:
                typed[position] = as_float[place] if not_whole[place] else as_whole[place]
        return typed


def number_texts(numbers: pl.Series) -> pl.Series:
    """The shortest texts that read back as the numbers."""
    return numbers.cast(pl.String).str.strip_suffix(".0")


def together(columns: Mapping[int, pl.Series], change: Callable[[pl.Series], pl.Series]) -> dict[int, pl.Series]:
    """`change` of each column, in one call: a call for each would dominate on a wide table."""
    return dict(zip(columns, _cut(change(pl.concat(columns.values())), len(columns)), strict=True)) if columns else {}


def lost_weights(output: Output, format_name: str) -> list[str]:
    return [] if output.weights is None else [f"{format_name} cannot hold the row weights, so they are left out."]


def _cut(cells: pl.Series, n_columns: int) -> list[pl.Series]:
    height = len(cells) // max(1, n_columns)
    return [cells.slice(start, height) for start in itertools.islice(itertools.count(0, height), n_columns)]
