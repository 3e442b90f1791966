"""Supervised discretisation by Fayyad and Irani's rule of minimum description length.

Bins are `Codes` with fewer levels, so whatever reads rank codes reads bins. A numeric column's levels are its bins'
upper limits: the cuts, and then infinity. A nominal column keeps the labels that its rows have.
"""

import math

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes, blank_codes, column_levels, join_levels, midpoint
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells
from winnowlab.data.views.tallies import blank_table, run_entropy, tabulate_logs, tally

# Cuts whose entropies agree to this many bits a row are equal but for rounding.
_TIE = 1e-13
_STEPS_PER_CELL = 20


def mdl_bins(data: Dataset) -> Codes:
    """A view: the bins of Weka's evaluators, which charge a cut for the choice among distinct values."""
    return _discretise(data, charge_rows=False)


def published_mdl_bins(data: Dataset) -> Codes:
    """A view: the bins of the paper and of Weka's Discretize filter, which charge for the choice among rows."""
    return _discretise(data, charge_rows=True)


def _discretise(data: Dataset, charge_rows: bool) -> Codes:
    codes, nominal = data.codes, data.label_counts > 0
    class_weights, logs = data.class_weights, tabulate_logs(data.weights)
    bins = blank_codes(codes.matrix._replace(cells=np.empty_like(codes.matrix.cells)), 0)

    def bin_columns(start: int, stop: int) -> Floats:
        table = blank_table(codes, data.n_classes)
        ends, limits = np.empty(len(table), np.int64), np.empty(codes.level_starts[stop] - codes.level_starts[start])
        task = (codes, nominal, data.y, data.weights, class_weights, logs, charge_rows)
        return limits[: _bin_columns(*task, start, stop, table, ends, np.empty(len(table), np.uint32), bins, limits)]

    limits = parallel_blocks(bin_columns, data.n_features, _STEPS_PER_CELL * codes.matrix.cells_per_column)
    return join_levels(bins, limits)._replace(has_missing=codes.has_missing)


@kernel
def _bin_columns(
    codes: Codes,
    nominal: Flags,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    logs: Floats,
    charge_rows: bool,
    start: int,
    stop: int,
    table: Floats,
    ends: Ints,
    bin_of: Indices,
    bins: Codes,
    limits: Floats,
) -> int:
    """Cut each column on its tally, not its rows. Leaves its count of bins in `level_starts`; returns their total."""
    total = 0
    for column in range(start, stop):
        levels = column_levels(codes, column)
        if nominal[column] or len(levels) == 0:
            count = len(levels)
            for level in range(count):
                bin_of[level], limits[total + level] = level, levels[level]
        else:
            _accumulate(table, tally(codes, column, y, weights, class_weights, table))
            count = _cut(table, levels, logs, charge_rows, ends, bin_of, limits[total:])
        bin_of[len(levels)] = count
        _write_bins(codes, column, bin_of, bins)
        bins.level_starts[column + 1] = count
        total += count
    return total


@helper
def _write_bins(codes: Codes, column: int, bin_of: Indices, bins: Codes) -> None:
    """Give each of a column's cells the bin of its code."""
    coded, binned = stored_cells(codes.matrix, column), stored_cells(bins.matrix, column)
    for position in range(len(coded)):
        binned[position] = bin_of[coded[position]]
    bins.zero_codes[column] = bin_of[codes.zero_codes[column]]


@helper
def _accumulate(table: Floats, height: int) -> None:
    """Make each line the sum of the lines before it, so that any run of levels is a difference of two lines."""
    for place in range(table.shape[1]):
        before = 0.0
        for line in range(height + 1):
            table[line, place], before = before, before + table[line, place]


@helper
def _cut(
    before: Floats, levels: Floats, logs: Floats, charge_rows: bool, ends: Ints, bin_of: Indices, limits: Floats
) -> int:
    """Split the lowest open run of levels until it is a bin, and go on upwards. `ends` stacks the open runs."""
    count, low, depth = 0, 0, 0
    ends[0] = len(levels)
    while depth >= 0:
        high = ends[depth]
        middle = _best_cut(before, low, high, logs)
        if middle > low and _pays(before, low, middle, high, logs, charge_rows):
            depth += 1
            ends[depth] = middle
            continue
        for level in range(low, high):
            bin_of[np.uint64(level)] = count
        limits[count] = midpoint(levels[high - 1], levels[high]) if depth else np.inf
        count, low, depth = count + 1, high, depth - 1
    return count


@helper
def _best_cut(before: Floats, low: int, high: int, logs: Floats) -> int:
    """The first level above the cut that leaves the least entropy, or `low` if no cut gains anything."""
    least, weight, _ = run_entropy(before, low, high, logs)
    best, margin = low, _TIE * weight
    to_beat = least - margin
    if before.shape[1] == 2 and len(logs):
        return _best_cut_by_counts(before, low, high, logs, to_beat, margin)
    for middle in range(low + 1, high):
        bits = run_entropy(before, low, middle, logs)[0] + run_entropy(before, middle, high, logs)[0]
        if bits < to_beat:
            to_beat, best = bits - margin, middle
    return best


@helper
def _best_cut_by_counts(before: Floats, low: int, high: int, logs: Floats, to_beat: float, margin: float) -> int:
    """The same for two classes and whole weights, where a cut's entropy is six look-ups and needs no inner loop."""
    first_low, second_low = int(before[low, 0]), int(before[low, 1])
    first_high, second_high = int(before[high, 0]), int(before[high, 1])
    best = low
    for middle in range(low + 1, high):
        first, second = int(before[np.uint64(middle), 0]), int(before[np.uint64(middle), 1])
        bits = _bits(first - first_low, second - second_low, logs) + _bits(
            first_high - first, second_high - second, logs
        )
        if bits < to_beat:
            to_beat, best = bits - margin, middle
    return best


@helper
def _bits(first: int, second: int, logs: Floats) -> float:
    return float(logs[np.uint64(first + second)] - (logs[np.uint64(first)] + logs[np.uint64(second)]))


@helper
def _pays(before: Floats, low: int, middle: int, high: int, logs: Floats, charge_rows: bool) -> bool:
    bits, weight, classes = run_entropy(before, low, high, logs)
    lower_bits, lower_weight, lower_classes = run_entropy(before, low, middle, logs)
    upper_bits, upper_weight, upper_classes = run_entropy(before, middle, high, logs)
    choices = max(weight - 1, 1.0) if charge_rows else high - low - 1.0
    # This is log2(3^classes - 2), in a form that does not overflow.
    cost = math.log2(choices) + classes * math.log2(3.0) + math.log2(1 - 2 * 3.0**-classes)
    cost += lower_classes * lower_bits / lower_weight + upper_classes * upper_bits / upper_weight
    return bool(bits - lower_bits - upper_bits > cost - classes * bits / weight)
