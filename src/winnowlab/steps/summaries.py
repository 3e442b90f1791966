"""Weighted statistics of each column's known values. Dense and sparse storage give the same bits."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows


class Summary(NamedTuple):
    """Of runs of rising values. All are NaN for an empty run."""

    lows: Floats
    highs: Floats
    means: Floats
    medians: Floats
    modes: Floats  # the smallest, if several are as common


def ranges(data: Dataset) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value; 0 if it has none."""
    values, lengths = data.values, np.diff(data.values.starts)
    ends = np.zeros((2, data.n_features))
    for extreme, found in zip((np.fmin, np.fmax), ends, strict=True):
        found[lengths > 0] = extreme.reduceat(values.cells, values.starts[:-1][lengths > 0])
        extreme(found, 0.0, out=found, where=(lengths < data.n_rows) | np.isnan(found))
    return ends[0], ends[1]


def means_and_deviations(data: Dataset, *, deviations: bool = True) -> tuple[Floats, Floats]:
    """Deviations are the population's. Both are 0 for a column with no known value.

    Unlike `data.moments`, this sums in row order: a filled-in mean that moved in its last bit could change a rank.
    """
    total, exponent = math.frexp(data.weights.sum())
    values, shares, found = data.values, np.ldexp(data.weights, -exponent), np.zeros((2, data.n_features))

    def measure(start: int, stop: int) -> None:
        _measure(values, shares, total, deviations, start, stop, found)

    parallel_blocks(measure, data.n_features, 2 * values.cells_per_column)
    return found[0], found[1]


def level_weights(data: Dataset) -> Floats:
    """The weight of the rows that hold each of `data.codes.levels`."""
    found = np.zeros(len(data.codes.levels))
    _weigh_levels(data.codes, data.weights, data.weights.sum(), found)
    return found


def summarise(levels: Floats, weights: Floats, starts: Ints) -> Summary:
    found = np.full((5, len(starts) - 1), np.nan)
    _summarise(levels, weights, starts, found)
    return Summary(*found)


@kernel
def _measure(values: Matrix, shares: Floats, total: float, spread: bool, start: int, stop: int, found: Floats) -> None:
    """Mean and deviation with no sort. Zeros, stored or not, are counted by subtraction.

    The shares sum to under 1, and gaps are in units of about the largest value, so that nothing overflows.
    """
    for column in range(start, stop):
        cells, rows = stored_cells(values, column), stored_rows(values, column)
        low, high, known, zeros, mean = np.inf, -np.inf, total, total, 0.0
        for place in range(len(cells)):
            value, share = cells[place], shares[rows[place]]
            if value != value:
                known -= share
                continue
            zeros -= share * (value != 0)
            mean += share * value
            low, high = value if value < low else low, value if value > high else high
        zeros -= total - known
        if zeros > 0:
            low, high = min(low, 0.0), max(high, 0.0)
        found[0, column] = mean = min(max(mean / known, low), high) if known else 0.0
        if spread and known:
            per_unit = math.ldexp(1.0, -max(math.frexp(max(-low, high))[1], -1000))
            squares = zeros * (mean * per_unit) ** 2
            for place in range(len(cells)):
                if abs(cells[place]) > 0:
                    squares += shares[rows[place]] * (cells[place] * per_unit - mean * per_unit) ** 2
            found[1, column] = math.sqrt(squares / known) / per_unit


@kernel
def _weigh_levels(codes: Codes, weights: Floats, total: float, found: Floats) -> None:
    """A histogram of each column's codes. The zeros of a sparse column get the weight that is left."""
    for column in range(len(codes.zero_codes)):
        cells, rows = stored_cells(codes.matrix, column), stored_rows(codes.matrix, column)
        of_column, left = found[codes.level_starts[column] : codes.level_starts[column + 1]], total
        for place in range(len(cells)):
            left -= weights[rows[place]]
            if cells[place] < len(of_column):
                of_column[cells[place]] += weights[rows[place]]
        if len(cells) < codes.matrix.n_rows:
            of_column[codes.zero_codes[column]] += left


@kernel
def _summarise(levels: Floats, weights: Floats, starts: Ints, found: Floats) -> None:
    """The fields of `Summary` for each run, in two passes, as the values are in order already."""
    for run in range(len(starts) - 1):
        first, last = starts[run], starts[run + 1] - 1
        if last < first:
            continue
        total, commonest = 0.0, first
        for level in range(first, last + 1):
            total += weights[level]
            commonest = level if weights[level] > weights[commonest] else commonest
        mean, below = 0.0, 0.0
        for level in range(first, last + 1):
            mean += levels[level] * (weights[level] / total)
            if 2 * below < total:
                found[3, run] = levels[level]
            elif 2 * below == total:
                found[3, run] = levels[level - 1] / 2 + levels[level] / 2
            below += weights[level]
        found[0, run], found[1, run] = levels[first], levels[last]
        found[2, run], found[4, run] = min(max(mean, levels[first]), levels[last]), levels[commonest]
