"""How each column is scaled, and how far apart two of its values are."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Indices, Ints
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
_TINY = np.finfo(float).tiny


class Source(NamedTuple):
    """A data set's values where they lie, so that a fold of dense rows need not be copied."""

    values: Matrix
    places: Indices  # of its cells among a column's stored ones; a sparse column has only the first few

    @classmethod
    def of(cls, data: Dataset) -> "Source":
        values, rows = data.cells.origin()
        return cls(values, np.arange(values.n_rows, dtype=np.uint32) if rows is None else rows.astype(np.uint32))


def range_axes(train: Dataset, test: Dataset | None = None) -> Axes:
    """Axes on which each numeric column of the training rows spans 1. The test rows only say where gaps are."""
    axes, known, label_counts = np.empty(train.n_features, AXIS), Source.of(train), train.label_counts
    asked = Source(known.values, known.places[:0]) if test is None else Source.of(test)
    work_each = min(known.values.cells_per_column, train.n_rows) / 2
    parallel_blocks(lambda start, stop: _span(known, asked, label_counts, start, stop, axes), len(axes), work_each)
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
def position(value: Lanes, origin: float, scale: float) -> Lanes:
    """Of a value, or lanes of them. A missing one stays so."""
    return greater(-FARTHEST, lesser(FARTHEST, (value - origin) * scale))


@kernel
def _span(train: Source, test: Source, label_counts: Ints, start: int, stop: int, axes: Axes) -> None:
    """Some columns' axes, from one pass over their cells that selects and never branches."""
    for column in range(start, stop):
        cells, nominal, missing = stored_cells(train.values, column), label_counts[column] > 0, False
        low, high = (0.0, 0.0) if len(cells) < train.values.n_rows else (np.inf, -np.inf)
        for cell in range(_count_stored(train, cells)):
            value = cells[train.places[cell]]
            low, high = lesser(value, low), greater(value, high)
            missing |= value != value
        cells = stored_cells(test.values, column)
        for cell in range(_count_stored(test, cells)):
            missing |= np.isnan(cells[test.places[cell]])
        varies = high / 2 - low / 2 > _TINY and not nominal
        low, high = (low, high) if varies else (0.0, 1.0)
        # The origin is the point of the range that is nearest to 0, so that sparse columns keep their zeros.
        axis, origin, scale = axes[column], min(max(low, 0.0), high), 0.5 / (high / 2 - low / 2)
        axis["origin"], axis["scale"], axis["middle"] = (
            origin,
            scale * (varies or nominal),
            (low - origin) * scale + 0.5,
        )
        axis["gap"], axis["nominal"], axis["plain"] = 1.0, nominal, not (nominal or missing)


@helper
def _count_stored(source: Source, cells: Floats) -> int:
    return min(len(cells), len(source.places)) if source.values.sparse else len(source.places)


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
