"""Rows of text cells, from a delimited file or a sheet, held as one long column."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import polars as pl

from winnowlab.core.arrays import Flags, Ints
from winnowlab.files.readers.heading import SAMPLED_ROWS, Row

_SAMPLED_CELLS = 200_000


@dataclasses.dataclass(frozen=True)
class Grid:
    cells: pl.Series  # row after row; an empty cell is an empty string
    lengths: Ints
    lines: Ints | None  # where each row starts in the file

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[int, Row]]) -> Self:
        """From each row's line and cells, a batch at a time, as Python's strings are large."""
        parts, lengths, lines = [], [], []
        batch: list[str] = []
        for line, row in rows:
            batch += row or [""]
            lengths.append(len(row) or 1)
            lines.append(line)
            if len(batch) > _SAMPLED_CELLS:
                parts.append(pl.Series(batch, dtype=pl.String))
                batch = []
        cells = pl.concat([*parts, pl.Series(batch, dtype=pl.String)], rechunk=True)
        return cls(cells, np.array(lengths, np.int64), np.array(lines, np.int64))

    @classmethod
    def of_columns(cls, columns: Sequence[pl.Series]) -> "Grid":
        n_rows = len(columns[0])
        cells = pl.concat([column.cast(pl.String).alias("") for column in columns], rechunk=True).fill_null("")
        return cls(cells, np.full(len(columns), n_rows), None).transposed()

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    def head(self, most: int = SAMPLED_ROWS) -> list[list[str]]:
        """The first rows; fewer of a wide table."""
        count = self._sample_size(most)
        spans = zip(self.starts[:count].tolist(), self.lengths[:count].tolist(), strict=True)
        return [self.cells.slice(start, length).to_list() for start, length in spans]

    def tail(self, most: int) -> list[list[str]]:
        return self.from_row(max(0, len(self.lengths) - self._sample_size(most))).head(most)

    def _sample_size(self, most: int) -> int:
        return min(most, max(8, _SAMPLED_CELLS // int(self.lengths.max(initial=1))))

    def from_row(self, row: int) -> "Grid":
        lines = None if self.lines is None else self.lines[row:]
        return Grid(self.cells[int(self.lengths[:row].sum()) :], self.lengths[row:], lines)

    def without_last(self, count: int) -> "Grid":
        end = len(self.lengths) - count
        lines = None if self.lines is None else self.lines[:end]
        return Grid(self.cells[: int(self.lengths[:end].sum())], self.lengths[:end], lines)

    def without_empty_rows(self) -> "Grid":
        if not len(self.lengths) or not is_blank(self.cells.gather(self.starts)).any():
            return self
        is_kept = np.logical_or.reduceat(~is_blank(self.cells), self.starts)
        lines = None if self.lines is None else self.lines[is_kept]
        return Grid(self.cells.filter(np.repeat(is_kept, self.lengths)), self.lengths[is_kept], lines)

    def with_width(self, width: int) -> "Grid":
        """Every row cut or padded to this width."""
        if (self.lengths == width).all():
            return self
        places = np.arange(width)
        picks = np.where(places < self.lengths[:, None], self.starts[:, None] + places, len(self.cells))
        cells = pl.concat([self.cells, pl.Series(self.cells.name, [""])]).gather(picks.ravel())
        return Grid(cells, np.full(len(self.lengths), width), self.lines)

    def transposed(self) -> "Grid":
        n_rows, width = len(self.lengths), int(self.lengths[0])
        order = np.arange(n_rows * width, dtype=np.uint32).reshape(n_rows, width).T.ravel()
        return Grid(self.cells.gather(order), np.full(width, n_rows), None)

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        """Columns of a grid whose rows are equally long, with null for an empty cell."""
        n_rows = len(self.lengths)
        cells = self.cells.gather((np.asarray(positions, np.int64)[:, None] + self.starts).ravel())
        cells = cells.scatter((cells == "").arg_true(), None).rechunk()
        return [cells.slice(number * n_rows, n_rows) for number in range(len(positions))]


def is_blank(cells: pl.Series) -> Flags:
    return (cells.str.strip_chars() == "").fill_null(True).to_numpy()
