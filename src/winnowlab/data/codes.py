"""Rank codes: each value replaced by its place among its column's distinct values.

A table is sorted once. Any subset of its rows gets its codes by renumbering, and they are exactly the codes that
sorting those rows alone would give, so nothing about other rows can leak through them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel, slicing_helper
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.runs import take_runs
from winnowlab.data.matrix import Matrix, stored_cells

_SORTED_CELLS = 1 << 15
_SORT_STEPS = 10
_LARGEST_KEY = np.int64(2**63 - 1)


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
    n_columns = values.n_columns
    codes = blank_codes(values._replace(cells=np.empty(len(values.cells), np.uint32)), 0)

    def encode_columns(start: int, stop: int, order: Ints) -> Floats:
        levels = np.empty(len(order) + stop - start)
        return levels[: _number_levels(values, start, stop, order, codes, levels)].copy()

    def encode_dense(start: int, stop: int) -> list[Floats]:
        step = max(1, _SORTED_CELLS // max(1, values.n_rows))
        ends = ((first, min(first + step, stop)) for first in range(start, stop, step))
        return [encode_columns(a, b, _rising(values.to_columns()[a:b])) for a, b in ends]

    if values.sparse:
        order, filled = np.empty(len(values.cells), np.int64), np.zeros(n_columns, np.int64)
        _deal_to_columns(_rising(values.cells[np.newaxis]), values.column_of_each_cell(), values.starts, filled, order)
        parts = [encode_columns(0, n_columns, order)]
    else:
        blocks = parallel_blocks(encode_dense, n_columns, values.n_rows * _SORT_STEPS)
        parts = [part for block in blocks for part in block]
    np.cumsum(codes.level_starts, out=codes.level_starts)
    return codes._replace(levels=np.concatenate([codes.levels, *parts]))


def blank_codes(matrix: Matrix, n_levels: int) -> Codes:
    n_columns = matrix.n_columns
    starts, zero_codes = np.zeros(n_columns + 1, np.int64), np.zeros(n_columns, np.uint32)
    return Codes(matrix, np.empty(n_levels), starts, zero_codes, np.zeros(n_columns, np.bool_))


def _rising(columns: Floats) -> Ints:
    """The order of each column, missing values last, column after column.

    Sorting whole numbers is several times quicker than an argsort, so each value's position takes the place of its
    last bits. The rare column in which those bits decide is sorted again.
    """
    order, is_wrong = np.empty(columns.shape, np.int64), np.empty(len(columns), np.bool_)
    mask = (1 << columns.shape[1].bit_length()) - 1
    _pack(columns, mask, order)
    order.sort()
    if _unpack(columns, mask, order, is_wrong):
        # NumPy's vectorised argsort falls back to a slow one at the first NaN. Data never holds infinity.
        order[is_wrong] = np.fmin(columns[is_wrong], np.inf).argsort()
    return order.reshape(-1)


@kernel
def _pack(columns: Floats, mask: int, keys: Ints) -> None:
    """Each value as a whole number that sorts as it does, with its position in the last bits.

    Floats compare as their bits do, once the negative ones are mirrored.
    """
    for column in range(len(columns)):
        for position in range(columns.shape[1]):
            value = columns[column, position]
            bits = np.float64(value).view(np.int64) if value == value else _LARGEST_KEY
            keys[column, position] = (bits ^ ((bits >> 63) & _LARGEST_KEY)) & ~mask | position


@kernel
def _unpack(columns: Floats, mask: int, keys: Ints, is_wrong: Flags) -> int:
    """Leave only the positions in the keys, and count the columns that they do not put in order."""
    n_wrong = 0
    for column in range(len(columns)):
        falls, last = False, -np.inf
        for place in range(columns.shape[1]):
            keys[column, place] = position = keys[column, place] & mask
            value = columns[column, np.uint64(position)]
            falls |= value < last
            last = value
        is_wrong[column] = falls
        n_wrong += falls
    return n_wrong


@kernel
def _deal_to_columns(rising: Ints, columns: Ints, starts: Ints, filled: Ints, order: Ints) -> None:
    """Turn one sort of all stored cells into an order within each column, by a counting sort."""
    for cell in rising:
        column = columns[cell]
        order[starts[column] + filled[column]] = cell - starts[column]
        filled[column] += 1


@kernel
def _number_levels(values: Matrix, start: int, stop: int, order: Ints, codes: Codes, levels: Floats) -> int:
    """Walk each column in rising order. Leaves its count of levels in `level_starts`; returns their total."""
    total = 0
    for column in range(start, stop):
        cells, numbered = stored_cells(values, column), stored_cells(codes.matrix, column)
        rising = order[values.starts[column] - values.starts[start] :]
        zero_is_owed = len(cells) < values.n_rows
        count, last = 0, -np.inf
        for place in range(len(cells) + 1):
            value = cells[np.uint64(rising[place])] if place < len(cells) else np.nan
            if zero_is_owed and not value < 0:
                zero_is_owed = False
                codes.zero_codes[column] = count
                levels[total + count] = last = 0.0
                count += 1
            if value == value:
                count += value != last
                levels[np.uint64(total + count - 1)] = last = value
                numbered[np.uint64(rising[place])] = count - 1
            elif place < len(cells):
                numbered[rising[place]] = count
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
