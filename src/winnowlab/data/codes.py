"""Rank codes: each value replaced by its place among its column's distinct values.

A table is sorted once. Any subset of its rows gets its codes by renumbering, and they are exactly the codes that
sorting those rows alone would give, so nothing about other rows can leak through them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel, slicing_helper
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.runs import take_runs
from winnowlab.data.matrix import Matrix, batches, stored_cells
from winnowlab.data.sorting import Rising, sort_columns

_SORT_STEPS = 10


class Codes(NamedTuple):
    """In a column with L levels, known values have the codes 0 to L - 1, and a missing one has the code L."""

    matrix: Matrix
    levels: Floats  # each column's distinct known values, rising, column after column
    level_starts: Ints
    zero_codes: Indices  # the code of the cells that a sparse column leaves out
    has_missing: Flags

    @property
    def level_counts(self) -> Ints:
        return np.diff(self.level_starts)

    def take_columns(self, columns: Ints) -> Codes:
        positions, starts = take_runs(self.level_starts, columns)
        cells = self.matrix.take_columns(columns)
        return Codes(cells, self.levels[positions], starts, self.zero_codes[columns], self.has_missing[columns])

    def take_dense_rows(self, rows: Ints) -> Codes:
        n_columns = self.matrix.n_columns
        room = int(np.minimum(self.level_counts, len(rows)).sum()) + 1
        taken = blank_codes(Matrix.from_columns(np.empty((n_columns, len(rows)), np.uint32)), room)
        renumbered = np.empty(self.level_counts.max(initial=0) + 1, np.uint32)
        _renumber(self, rows.astype(np.uint32), renumbered, taken)
        return taken._replace(levels=taken.levels[: taken.level_starts[-1]])


@slicing_helper
def column_levels(codes: Codes, column: int) -> Floats:
    return codes.levels[codes.level_starts[column] : codes.level_starts[column + 1]]


@helper
def midpoint(lower: float, upper: float) -> float:
    """A cut between two levels: at least the lower and below the upper, even if they are huge or adjacent floats."""
    middle = lower / 2 + upper / 2
    return middle if lower <= middle < upper else lower


def encode(values: Matrix) -> Codes:
    codes = blank_codes(values._replace(cells=np.empty(len(values.cells), np.uint32)), 0)

    def encode_columns(start: int, stop: int) -> Floats:
        levels, count = np.empty(values.starts[stop] - values.starts[start] + stop - start), 0
        for first, batch in batches(values, None, start, stop):
            count += _number_levels(sort_columns(batch), first, first + batch.n_columns, codes, levels[count:])
        return levels[:count]

    return join_levels(codes, parallel_blocks(encode_columns, values.n_columns, values.cells_per_column * _SORT_STEPS))


def join_levels(codes: Codes, pieces: Sequence[Floats]) -> Codes:
    """Finish blank codes whose `level_starts` hold each column's count, given the levels in pieces."""
    np.cumsum(codes.level_starts, out=codes.level_starts)
    room = pieces[0].base  # A lone piece needs no copy, unless it would keep much room alive.
    fills_its_room = len(pieces) == 1 and (room is None or 2 * pieces[0].size > room.size)
    return codes._replace(levels=pieces[0] if fills_its_room else np.concatenate(pieces))


def blank_codes(matrix: Matrix, n_levels: int) -> Codes:
    n_columns = matrix.n_columns
    starts, zero_codes = np.zeros(n_columns + 1, np.int64), np.zeros(n_columns, np.uint32)
    return Codes(matrix, np.empty(n_levels), starts, zero_codes, np.zeros(n_columns, np.bool_))


@kernel
def _number_levels(rising: Rising, start: int, stop: int, codes: Codes, levels: Floats) -> int:
    """Walk each column in rising order. Leaves its count of levels in `level_starts`; returns their total."""
    total = 0
    for column in range(start, stop):
        numbered, first = stored_cells(codes.matrix, column), codes.matrix.starts[column] - codes.matrix.starts[start]
        values, positions = rising.values[first:], rising.positions[first:]
        zero_is_owed = len(numbered) < codes.matrix.n_rows
        count, last = 0, -np.inf
        for place in range(len(numbered) + 1):
            value = values[place] if place < len(numbered) else np.nan
            if zero_is_owed and not value < 0:
                zero_is_owed = False
                codes.zero_codes[column] = count
                levels[total + count] = last = 0.0
                count += 1
            if value == value:
                count += value != last
                levels[np.uint64(total + count - 1)] = last = value
                numbered[np.uint64(positions[place])] = count - 1
            elif place < len(numbered):
                numbered[positions[place]] = count
                codes.has_missing[column] = True
        codes.level_starts[column + 1] = count
        total += count
    return total


@kernel
def _renumber(source: Codes, rows: Indices, renumbered: Indices, taken: Codes) -> None:
    """Gather the rows' codes, and close the gaps left by levels that none of them has."""
    total = 0
    for column in range(len(source.zero_codes)):
        old, new = stored_cells(source.matrix, column), stored_cells(taken.matrix, column)
        levels = column_levels(source, column)
        for code in range(len(levels) + 1):
            renumbered[code] = 0
        for position in range(len(rows)):
            new[position] = old[rows[position]]
            renumbered[new[position]] = 1
        count = 0
        for code in range(len(levels)):
            is_present = renumbered[code]
            taken.levels[total + count] = levels[code]
            renumbered[code] = count
            count += is_present
        taken.has_missing[column] = renumbered[len(levels)] == 1
        renumbered[len(levels)] = count
        for position in range(len(rows)):
            new[position] = renumbered[new[position]]
        total += count
        taken.level_starts[column + 1] = total
