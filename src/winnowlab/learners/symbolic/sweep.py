"""Running sums of class weights along a column, for some of the rows. Every cut is then a subtraction.

Rows are summed into their codes' places, so nothing is ever sorted.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Indices, Ints, Words
from winnowlab.core.bits import trailing_zeros
from winnowlab.core.jit import helper
from winnowlab.data.codes import Codes, column_levels
from winnowlab.data.matrix import stored_cells, stored_rows

# With more levels than this for each row, marking the rows' levels is quicker than visiting them all.
_LEVELS_PER_ROW = 2


class Sweep(NamedTuple):
    """Tables have one line for each level and one place for each class, and are flat."""

    # The caller sets these. Where the data is sparse, the weights of all other rows must be 0.
    classes: Indices
    weights: Ints
    totals: Ints
    # The result: line i of `below` sums the rows whose codes come before `present[i]`.
    present: Indices
    below: Ints
    # All zeros between sweeps.
    by_code: Ints
    marks: Words

    @classmethod
    def blank(cls, classes: Indices, n_classes: int, most_levels: int) -> "Sweep":
        weights, totals = np.zeros(len(classes), np.int64), np.zeros(n_classes, np.int64)
        below, by_code = np.zeros((2, (most_levels + 1) * n_classes), np.int64)
        present, marks = np.empty(most_levels + 1, np.uint32), np.zeros(most_levels // 64 + 1, np.uint64)
        return cls(classes, weights, totals, present, below, by_code, marks)


@helper
def sweep_column(sweep: Sweep, codes: Codes, column: int, rows: Indices, n_classes: int) -> int:
    """Returns how many levels the rows have; that line of `below` sums all whose value is known."""
    cells, n_levels = stored_cells(codes.matrix, column), len(column_levels(codes, column))
    if codes.matrix.sparse:
        _sum_sparse(sweep, cells, stored_rows(codes.matrix, column), n_levels, codes.zero_codes[column], n_classes)
    else:
        for row in rows:
            sweep.by_code[_at(cells[row], sweep.classes[row], n_classes)] += sweep.weights[row]
    for place in range(n_classes):
        sweep.by_code[_at(n_levels, place, n_classes)] = 0
    if not codes.matrix.sparse and n_levels > _LEVELS_PER_ROW * len(rows):
        n_present = _list_by_marking(sweep, cells, rows, n_levels)
    else:
        n_present = _list_by_weight(sweep, n_levels, n_classes)
    for place in range(n_classes):
        running = 0
        for line in range(n_present):
            position = _at(sweep.present[line], place, n_classes)
            running += sweep.by_code[position]
            sweep.by_code[position], sweep.below[_at(line + 1, place, n_classes)] = 0, running
    return n_present


@helper
def weight_between(sweep: Sweep, start: int, stop: int, place: int, n_classes: int) -> int:
    """A class's weight in the lines from `start` to `stop`."""
    weight: int = sweep.below[_at(stop, place, n_classes)]
    return weight - sweep.below[_at(start, place, n_classes)] if start else weight


@helper
def _at(line: int, place: int, n_classes: int) -> np.uint64:
    """Unsigned, which spares the check for negative positions."""
    return np.uint64(line * n_classes + place)


@helper
def _sum_sparse(sweep: Sweep, cells: Indices, rows: Indices, n_levels: int, zero: int, n_classes: int) -> None:
    """The zeros get what the stored cells leave of the totals."""
    for position in range(len(cells)):
        row = rows[position]
        sweep.by_code[_at(cells[position], sweep.classes[row], n_classes)] += sweep.weights[row]
    for place in range(n_classes):
        rest = sweep.totals[place]
        for code in range(n_levels + 1):
            rest -= sweep.by_code[_at(code, place, n_classes)]
        sweep.by_code[_at(zero, place, n_classes)] += rest


@helper
def _list_by_weight(sweep: Sweep, n_levels: int, n_classes: int) -> int:
    n_present = 0
    for code in range(n_levels):
        seen = 0
        for place in range(n_classes):
            seen |= sweep.by_code[_at(code, place, n_classes)]
        sweep.present[np.uint64(n_present)] = code
        n_present += seen != 0
    return n_present


@helper
def _list_by_marking(sweep: Sweep, cells: Indices, rows: Indices, n_levels: int) -> int:
    for row in rows:
        sweep.marks[cells[row] >> np.uint64(6)] |= np.uint64(1) << (cells[row] & np.uint64(63))
    n_present = 0
    for block in range(n_levels // 64 + 1):
        marks, sweep.marks[block] = sweep.marks[block], 0
        while marks:
            code = block * 64 + trailing_zeros(marks)
            sweep.present[np.uint64(n_present)] = code
            n_present += code < n_levels
            marks &= marks - np.uint64(1)
    return n_present
