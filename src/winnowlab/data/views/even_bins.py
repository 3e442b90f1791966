"""Bins of about equal weight, cut without a look at the target.

Supervised bins leave a column uncut if it tells the target only together with another, and spoil a test on them.
"""

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices
from winnowlab.core.jit import helper, kernel, slicing_helper
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.cells import Cells
from winnowlab.data.codes import Codes, blank_codes, join_levels
from winnowlab.data.counting import looks_countable
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, Runs, batches, run_of, stored_cells
from winnowlab.data.views.tallies import level_weights

# A numeric column with no more distinct values than this is taken to be binned already.
FEW_VALUES = 10
_STEPS_FOR_A_CELL = 10
_MOST_COMPARED = 16
_ROWS_AT_ONCE = 2048


def even_bins(data: Dataset, n_bins: int) -> Codes:
    """A bin's level is its greatest value. Nominal columns keep their labels."""
    return _binned(data.cells, data.label_counts > 0, data.weights, n_bins)


def target_bins(data: Dataset, n_bins: int) -> Indices:
    """Each row's class, or the bin of its number."""
    if not data.target.numeric:
        return data.y
    outcome = Cells(Matrix.from_dense(data.outcome[:, np.newaxis]))
    return _binned(outcome, np.zeros(1, np.bool_), data.weights, n_bins).matrix.cells


def _binned(cells: Cells, is_nominal: Flags, weights: Floats, n_bins: int) -> Codes:
    """Where every cell is stored and weighs 1, sorting the values without their rows is enough to place the cuts."""
    values = cells.values
    codes = cells.codes if values.sparse or (weights != 1).any() or looks_countable(values) else None
    is_binned = codes is not None and (is_nominal | (codes.level_counts <= FEW_VALUES)).all()
    of_levels = level_weights(codes, weights) if codes and not is_binned else np.empty(0)
    bins = blank_codes(values._replace(cells=np.empty(len(values.cells), np.uint32)), 0)

    def bin_columns(start: int, stop: int) -> Floats:
        limits, count = np.empty(values.starts[stop] - values.starts[start] + stop - start), 0
        below = np.arange(values.n_rows + 1.0)
        for first, batch in batches(values, None, start, stop):
            if codes:
                rising = Runs(codes.levels, codes.level_starts[first : first + batch.n_columns + 1])
            else:
                rising = Runs(np.sort(batch.to_columns()).ravel(), batch.starts)
            count += _bin_columns(values, first, rising, of_levels, is_nominal, n_bins, below, bins, limits[count:])
        return limits[:count]

    if codes and is_binned:
        bin_columns(0, min(1, values.n_columns))  # So that a later table of other values compiles nothing.
        return codes
    limits = parallel_blocks(bin_columns, values.n_columns, values.cells_per_column * _STEPS_FOR_A_CELL)
    return join_levels(bins, limits)


@kernel
def _bin_columns(
    values: Matrix,
    first_column: int,
    rising: Runs,
    weights: Floats,
    is_nominal: Flags,
    n_bins: int,
    below: Floats,
    bins: Codes,
    limits: Floats,
) -> int:
    """Find each column's limits among its rising values, and compare its cells with those.

    `below` holds the weight before each value; without `weights`, it is 0, 1, 2 and so on. Leaves the counts of bins
    in `level_starts`, and returns their total.
    """
    total = 0
    for place in range(len(rising.starts) - 1):
        column, known = first_column + place, _without_missing(run_of(rising, place))
        if len(weights):
            for at, weight in enumerate(weights[rising.starts[place] : rising.starts[place + 1]]):
                below[at + 1] = below[at] + weight
        count = _list_distinct(known, len(known) if is_nominal[column] else FEW_VALUES + 1, limits[total:])
        if count > FEW_VALUES and not is_nominal[column]:
            count = _cut(known, below, n_bins, limits[total:])
        own, binned = limits[total : total + count], stored_cells(bins.matrix, column)
        cells = stored_cells(values, column)
        for at in range(0, len(cells), _ROWS_AT_ONCE):
            bins.has_missing[column] |= _place(cells[at : at + _ROWS_AT_ONCE], own, binned[at:])
        bins.zero_codes[column] = _count_below(own, 0.0) if len(binned) < values.n_rows else 0
        bins.level_starts[column + 1] = count
        total += count
    return total


@slicing_helper
def _without_missing(rising: Floats) -> Floats:
    return rising[: _count_below(rising, np.inf)]


@helper
def _count_below(rising: Floats, value: float) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low


@helper
def _list_distinct(rising: Floats, most: int, out: Floats) -> int:
    count = 0
    for place in range(len(rising)):
        if place == 0 or rising[place] != rising[place - 1]:
            out[count], count = rising[place], count + 1
            if count == most:
                break
    return count


@helper
def _cut(rising: Floats, below: Floats, n_bins: int, limits: Floats) -> int:
    """A value goes to the bin that its middle falls in, so a common one does not swallow its rare neighbours.

    Only a value that lies across a border needs a look.
    """
    count, known, low, high = 0, below[len(rising)], 0, 0
    for border in range(1, n_bins):
        across = _count_below(below[1 : len(rising)], known * border / n_bins)
        if across >= high:
            low, high = across, across + 1
            while low and rising[low - 1] == rising[across]:
                low -= 1
            while high < len(rising) and rising[high] == rising[across]:
                high += 1
        end = low if int((below[low] + (below[high] - below[low]) / 2) / known * n_bins) >= border else high
        if 0 < end < len(rising) and (count == 0 or limits[count - 1] < rising[end - 1]):
            limits[count], count = rising[end - 1], count + 1
    limits[count] = rising[-1]
    return count + 1


@helper
def _place(cells: Floats, limits: Floats, binned: Indices) -> bool:
    """Each cell's bin, and whether any is missing. A few limits are each compared with all cells, which vectorises."""
    n_missing = 0
    for row in range(len(cells)):
        binned[row] = 0 if cells[row] == cells[row] else len(limits)
        n_missing += cells[row] != cells[row]
    if len(limits) <= _MOST_COMPARED:
        for limit in limits[:-1]:
            for row in range(len(cells)):
                binned[row] += np.uint32(cells[row] > limit)
    else:
        for row in range(len(cells)):
            binned[row] += _count_below(limits, cells[row])
    return n_missing > 0
