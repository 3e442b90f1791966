"""How each column is scaled, and how far apart two of its values are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import Lanes, choose, greater, lesser
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, expand_column, stored_cells

Axes = NDArray[np.void]  # one AXIS for each column

AXIS = np.dtype(
    [
        ("origin", float),  # a value lies at (value - origin) * scale
        ("scale", float),
        ("middle", float),  # of the scaled range
        ("gap", float),  # how far a missing label is from any other
        ("nominal", bool),
        ("plain", bool),  # numeric and complete: a subtraction gives the difference
    ],
    align=True,
)
# Test values are held within this many ranges, so that sums of their squares fit a float32.
FARTHEST = 1e15


def range_axes(train: Dataset, test: Dataset | None = None) -> Axes:
    """Axes on which each numeric column of the training rows spans 1. The test rows only say where gaps are."""
    lows, highs, has_missing = _extremes(train.values)
    if test is not None:
        has_missing |= _extremes(test.values)[2]
    nominal = train.label_counts > 0
    varies = (highs / 2 - lows / 2 > np.finfo(float).tiny) & ~nominal
    lows, highs = np.where(varies, lows, 0.0), np.where(varies, highs, 1.0)
    scales = 0.5 / (highs / 2 - lows / 2)
    axes = np.empty(train.n_features, AXIS)
    # The point of the range that is nearest to 0, so that sparse columns keep their zeros.
    axes["origin"] = origins = np.minimum(np.maximum(lows, 0.0), highs)
    axes["scale"] = scales * (varies | nominal)
    axes["middle"] = (lows - origins) * scales + 0.5
    axes["gap"], axes["nominal"], axes["plain"] = 1.0, nominal, ~(nominal | has_missing)
    return axes


def relief_axes(data: Dataset) -> Axes:
    """Range axes on which a missing label is as far from another as two labels drawn evenly are."""
    axes = range_axes(data)
    axes["gap"] = 1 - 1 / np.maximum(data.label_counts, 1)
    return axes


def standard_axes(data: Dataset) -> tuple[Axes, Floats]:
    """Axes on which each numeric column has a variance of 1, and the means that must stand in for its gaps."""
    axes, means = range_axes(data), np.full(data.n_features, np.nan)
    _standardise(data.values, axes, np.empty(data.n_rows), means)
    return axes, means


@helper
def difference(a: Lanes, b: Lanes, axis: Any) -> Lanes:
    """Of two scaled values, or lanes of them."""
    return label_difference(a, b, axis["gap"]) if axis["nominal"] else number_difference(a, b, axis["middle"])


@helper
def label_difference(a: Lanes, b: Lanes, gap: Lanes) -> Lanes:
    apart = abs(a - b)
    return choose(apart == apart, lesser(apart, 1.0), gap)


@helper
def number_difference(a: Lanes, b: Lanes, middle: Lanes) -> Lanes:
    """A missing number lies at the end of the range that is farther away."""
    apart = abs(a - b)
    return choose(apart == apart, apart, choose(a == a, abs(a - middle), 0.5) + choose(b == b, abs(b - middle), 0.5))


@helper
def term(a: float, b: float, axis: Any, squared: bool) -> float:
    """What one axis adds to an exact distance."""
    apart: float = abs(a - b) if axis["plain"] else difference(a, b, axis)
    return apart * apart if squared else apart


@helper
def position(value: float, origin: float, scale: float) -> float:
    scaled = (value - origin) * scale
    return FARTHEST if scaled > FARTHEST else -FARTHEST if scaled < -FARTHEST else scaled


def _extremes(values: Matrix) -> tuple[Floats, Floats, Flags]:
    """Each column's least and greatest known value, and whether it has a missing one."""
    count = values.n_columns
    found = np.empty(count), np.empty(count), np.empty(count, np.bool_)
    work_each = len(values.cells) / max(count, 1) / 2
    parallel_blocks(lambda start, stop: _find_extremes(values, start, stop, *found), count, work_each)
    return found


@kernel
def _find_extremes(values: Matrix, start: int, stop: int, lows: Floats, highs: Floats, has_missing: Flags) -> None:
    """Each column's least and greatest value and whether it has a gap, in one pass that selects and never branches."""
    for column in range(start, stop):
        cells = stored_cells(values, column)
        low, high = (0.0, 0.0) if len(cells) < values.n_rows else (np.inf, -np.inf)
        missing = False
        for value in cells:
            low, high = lesser(value, low), greater(value, high)
            missing |= value != value
        lows[column], highs[column], has_missing[column] = low, high, missing


@kernel
def _standardise(values: Matrix, axes: Axes, column: Floats, means: Floats) -> None:
    """Rescale range axes to a variance of 1, and find the means. Within a range of 1, no sum overflows or cancels."""
    for number in range(len(axes)):
        axis = axes[number]
        if axis["nominal"]:
            continue
        expand_column(values, number, 0.0, column)
        count, total, squares = 0, 0.0, 0.0
        for value in column:
            if value == value:
                count, total = count + 1, total + position(value, axis["origin"], axis["scale"])
        mean = total / max(count, 1)
        for value in column:
            if value == value:
                squares += (position(value, axis["origin"], axis["scale"]) - mean) ** 2
        means[number], axis["plain"] = axis["origin"], True
        if squares > 0:
            means[number] += mean / axis["scale"]
            axis["scale"] /= np.sqrt(squares / count)
