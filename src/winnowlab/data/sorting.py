"""Sorting many columns, each with the positions of its values."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.data.matrix import Matrix

LAST_KEY = np.int64(2**63 - 1)


class Rising(NamedTuple):
    """Column after column, with missing values last."""

    values: Floats
    positions: Ints  # within the column


def sort_columns(values: Matrix) -> Rising:
    if not values.sparse:
        return _sorted(values.to_columns())
    by_column = Rising(np.empty(len(values.cells)), np.empty(len(values.cells), np.int64))
    ends = values.starts[:-1].copy()
    _deal_to_columns(_sorted(values.cells[np.newaxis]), values.column_of_each_cell(), values.starts, ends, by_column)
    return by_column


def _sorted(columns: Floats) -> Rising:
    """Sorting whole numbers is several times quicker than an argsort, so a value's position replaces its last bits."""
    keys, values = np.empty(columns.shape, np.int64), np.empty(columns.shape)
    is_wrong, mask = np.empty(len(columns), np.bool_), (1 << columns.shape[1].bit_length()) - 1
    _pack(columns, mask, keys)
    keys.sort()
    if _unpack(columns, mask, keys, values, is_wrong):
        # NumPy's vectorised argsort falls back to a slow one at the first NaN. Data never holds infinity.
        keys[is_wrong] = np.fmin(columns[is_wrong], np.inf).argsort()
        values[is_wrong] = np.take_along_axis(columns[is_wrong], keys[is_wrong], axis=1)
    return Rising(values.reshape(-1), keys.reshape(-1))


@kernel
def _pack(columns: Floats, mask: int, keys: Ints) -> None:
    """Each value's key, with its position in the last bits."""
    for column in range(len(columns)):
        for position in range(columns.shape[1]):
            keys[column, position] = sort_key(columns[column, position]) & ~mask | position


@helper
def sort_key(value: float) -> np.int64:
    """A whole number that sorts as the value does, and NaN last: its bits, mirrored if it is negative."""
    return _mirrored(np.float64(value).view(np.int64) if value == value else LAST_KEY)


@helper
def value_of(key: np.int64) -> float:
    return float(np.int64(_mirrored(key)).view(np.float64))


@helper
def _mirrored(bits: np.int64) -> np.int64:
    return bits ^ ((bits >> 63) & LAST_KEY)


@kernel
def _unpack(columns: Floats, mask: int, keys: Ints, values: Floats, is_wrong: Flags) -> int:
    """Leave only the positions in the keys, and fetch their values. Counts the columns that are left out of order."""
    n_wrong = 0
    for column in range(len(columns)):
        cells, positions, rising = columns[column], keys[column], values[column]
        falls, last = False, -np.inf
        for place in range(len(cells)):
            positions[place] = position = positions[place] & mask
            rising[place] = value = cells[np.uint64(position)]
            falls, last = falls | (value < last), value
        is_wrong[column] = falls and not _mend(rising, positions)
        n_wrong += is_wrong[column]
    return n_wrong


@helper
def _mend(values: Floats, positions: Ints) -> bool:
    """Order the few values that differ only in their last bits, by insertion. It gives up if they are many."""
    moves_left = len(values)
    for start in range(1, len(values)):
        place = start
        while place and values[place] < values[place - 1]:
            values[place], values[place - 1] = values[place - 1], values[place]
            positions[place], positions[place - 1] = positions[place - 1], positions[place]
            place, moves_left = place - 1, moves_left - 1
        if moves_left < 0:
            return False
    return True


@kernel
def _deal_to_columns(rising: Rising, columns: Ints, starts: Ints, ends: Ints, by_column: Rising) -> None:
    """Turn one sort of all stored cells into an order within each column, by a counting sort."""
    for place, cell in enumerate(rising.positions):
        column = columns[cell]
        by_column.values[ends[column]], by_column.positions[ends[column]] = rising.values[place], cell - starts[column]
        ends[column] += 1
