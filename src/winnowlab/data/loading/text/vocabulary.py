"""Columns of text as numbers into one vocabulary, so that each spelling is looked at only once."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.data.loading.text.units import without_unit
from winnowlab.files.spellings import DATE, MISSING_NUMBER, folded, number_pattern
from winnowlab.files.table import Kind, Table


class Vocabulary:
    """The distinct cells of some columns. Working on them all at once keeps a wide table quick."""

    def __init__(self, table: Table, kinds: Mapping[int, Kind | None], missing: Sequence[str] | None) -> None:
        """`kinds` has the columns, each with what it is known to hold."""
        positions = list(kinds)
        columns = [column.cast(pl.String).alias("") for column in table.cells(positions)]
        self.units: dict[int, str] = {}
        for place, (position, kind) in enumerate(kinds.items()):
            if kind in (None, "numeric") and position in table.kinds:
                columns[place], self.units[position] = without_unit(columns[place], is_numeric=kind == "numeric")
        cells = pl.concat(columns).fill_null("")
        self.spellings = cells.unique()
        codes = cells.cast(pl.Enum(self.spellings)).to_physical().to_numpy().reshape(len(positions), -1)
        self.codes = dict(zip(positions, codes, strict=True))
        self.stripped = self.spellings.str.strip_chars()
        self.is_gap: Flags = self.stripped.str.to_lowercase().is_in([*MISSING_NUMBER, *folded(missing)]).to_numpy()
        self._numbers: dict[str, Floats] = {}

    def numbers(self, decimal: str) -> Floats:
        """What each spelling is worth with this decimal mark; NaN if it is no number."""
        if decimal not in self._numbers:
            self._numbers[decimal] = np.where(self.is_gap, np.nan, _read_numbers(self.stripped, decimal))
        return self._numbers[decimal]

    def misfits(self, position: int, decimal: str) -> Flags:
        """Which rows of a column hold neither a number nor a missing value."""
        codes = self.codes[position]
        return np.asarray(np.isnan(self.numbers(decimal)[codes]) & ~self.is_gap[codes])

    @functools.cached_property
    def is_date(self) -> Flags:
        return self.stripped.str.contains(DATE).to_numpy()

    def spelling(self, position: int, row: int) -> str:
        return str(self.stripped[int(self.codes[position][row])])[:40]

    def distinct(self, position: int) -> "Distinct":
        used, first_rows, which, counts = np.unique(self.codes[position], True, True, True)
        return Distinct(self._objects[used].tolist(), which, counts, first_rows, self.is_gap[used])

    @functools.cached_property
    def _objects(self) -> np.ndarray:
        return self.spellings.to_numpy()


class Distinct(NamedTuple):
    """The spellings of one column, in no particular order."""

    spellings: list[str]
    which: Ints  # for each row
    counts: Ints
    first_rows: Ints
    is_gap: Flags


def _read_numbers(cells: pl.Series, decimal: str) -> Floats:
    plain = cells if decimal == "." else cells.str.replace_many([",", "."], [".", ","])
    numbers = plain.cast(pl.Float64, strict=False).to_numpy().copy()
    rest = np.flatnonzero(np.isnan(numbers))
    dressed = rest[cells.gather(rest).str.contains(number_pattern(decimal)).to_numpy()]
    if len(dressed):
        bare = (
            plain.gather(dressed)
            .str.replace("^(.*)-$", "-$1")
            .str.replace_many(["\u2212", "(", "%"], ["-", "-", "e-2"])
        )
        numbers[dressed] = bare.str.replace_all("[^-+.0-9eE]", "").cast(pl.Float64, strict=False).to_numpy()
    return numbers
