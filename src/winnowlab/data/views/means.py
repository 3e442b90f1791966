"""Each column's mean and deviation, for filling gaps and for scaling.

Unlike `moments`, this sums in row order, so that dense and sparse storage give the same bits: a filled-in mean that
moved in its last bit could change a rank.
"""

import math

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows

_LEAST_EXPONENT = -1000
_SMALLEST, _LARGEST = float(np.finfo(np.float64).smallest_subnormal), float(np.finfo(np.float64).max)


def means_and_deviations(data: Dataset, *, deviations: bool = True) -> tuple[Floats, Floats]:
    """Of the known values, as a population. Both are 0 for a column that has none."""
    values, total, found = data.values, data.weights.sum(), np.zeros((2, data.n_features))

    def measure(start: int, stop: int) -> None:
        _measure(values, data.weights, total, deviations, start, stop, found)

    parallel_blocks(measure, data.n_features, 2 * values.cells_per_column)
    return found[0], found[1]


@kernel
def _measure(values: Matrix, weights: Floats, total: float, spread: bool, start: int, stop: int, found: Floats) -> None:
    """Means in `found[0]` and, if asked, deviations in `found[1]`, from the stored cells alone and with no sort."""
    for column in range(start, stop):
        found[0, column], known, zeros, largest = column_mean(values, column, weights, total)
        if spread and known:
            found[1, column] = column_deviation(values, column, weights, found[0, column], zeros, largest, known)


@helper
def column_mean(values: Matrix, column: int, weights: Floats, total: float) -> tuple[float, float, float, float]:
    """The mean, the weight of the known values, that of the zeros, stored or not, and the largest size of a value."""
    cells, rows = stored_cells(values, column), stored_rows(values, column)
    low, high, shrink = np.inf, -np.inf, inverse_size(total)
    summed = nonzero = missing = 0.0
    for place in range(len(cells)):
        value, weight = cells[place], weights[rows[place]]
        if value == value:
            low, high = value if value < low else low, value if value > high else high
            summed += weight * shrink * value
            nonzero += weight * (value != 0)
        else:
            missing += weight
    known, zeros = total - missing, total - missing - nonzero
    if zeros > 0:
        low, high = min(low, 0.0), max(high, 0.0)
    return min(max(summed / (known * shrink), low), high) if known else 0.0, known, zeros, max(-low, high, 0.0)


@helper
def column_deviation(
    values: Matrix, column: int, weights: Floats, mean: float, zeros: float, largest: float, divisor: float
) -> float:
    """The root of the squared distances from the mean over `divisor`. It is finite, and 0 only for a constant."""
    cells, rows = stored_cells(values, column), stored_rows(values, column)
    shrink = inverse_size(largest)
    squares = zeros * (mean * shrink) ** 2
    for place in range(len(cells)):
        value = cells[place]
        squares += weights[rows[place]] * ((value * shrink - mean * shrink) ** 2 if abs(value) > 0 else 0.0)
    return min(max(math.sqrt(squares / divisor) / shrink, _SMALLEST), _LARGEST) if squares else 0.0


@helper
def inverse_size(value: float) -> float:
    """A power of two that brings the value near 1. Multiplying by it is exact, and sums then cannot overflow."""
    exponent = max(int(np.float64(abs(value)).view(np.int64) >> 52) - 1022, _LEAST_EXPONENT) if value else 0
    # The largest values need a power that is subnormal, and so has no exponent of its own.
    return float(np.int64((1025 - exponent) << 52).view(np.float64) / 4)
