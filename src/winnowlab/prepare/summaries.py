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


class Moments(NamedTuple):
    """All are 0 for a column with no known value."""

    lows: Floats
    highs: Floats
    means: Floats
    deviations: Floats  # of the population, as scikit-learn scales by


class Summary(NamedTuple):
    """Of runs of rising values. All are NaN for an empty run."""

    lows: Floats
    highs: Floats
    means: Floats
    medians: Floats
    modes: Floats  # the smallest, if several are as common


def moments(data: Dataset) -> Moments:
    values, total, found = data.values, data.weights.sum(), np.zeros((4, data.n_features))
    work_each = 3 * values.cells_per_column
    parallel_blocks(lambda a, b: _moments(values, data.weights, total, a, b, found), data.n_features, work_each)
    return Moments(*found)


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
def _moments(values: Matrix, weights: Floats, total: float, start: int, stop: int, found: Floats) -> None:
    """Range, mean and deviation with no sort. Zeros, stored or not, are counted by subtraction.

    Sums are in units of a power of two near the largest value, so that squares neither overflow nor vanish.
    """
    for column in range(start, stop):
        cells, rows = stored_cells(values, column), stored_rows(values, column)
        low, high, known, zeros = np.inf, -np.inf, total, total
        for place in range(len(cells)):
            value, weight = cells[place], weights[rows[place]]
            known -= weight if value != value else 0.0
            zeros -= weight if value != 0 else 0.0
            low = value if value < low else low
            high = value if value > high else high
        if known == 0:
            continue
        if zeros > 0:
            low, high = min(low, 0.0), max(high, 0.0)
        per_unit = math.ldexp(1.0, -max(math.frexp(max(-low, high))[1], -1000))
        mean = 0.0
        for place in range(len(cells)):
            mean += weights[rows[place]] * (cells[place] * per_unit) if abs(cells[place]) > 0 else 0.0
        mean = min(max(mean / known, low * per_unit), high * per_unit)
        squares = zeros * mean**2
        for place in range(len(cells)):
            squares += weights[rows[place]] * (cells[place] * per_unit - mean) ** 2 if abs(cells[place]) > 0 else 0.0
        found[0, column], found[1, column] = low, high
        found[2, column], found[3, column] = mean / per_unit, math.sqrt(squares / known) / per_unit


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
