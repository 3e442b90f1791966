"""Each column's weight, mean and spread in each class, without a sort, and without overflow or cancellation."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel, summing_helper
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.data.views.means import inverse_size

_ONE, _SIGN = np.uint64(1), np.uint64(63)
_INFINITY = np.float64(np.inf).view(np.uint64) << _ONE
# Adding this wraps the keys of NaN around to the smallest.
_AROUND = ~_INFINITY + _ONE


class Moments(NamedTuple):
    """Of the known values, by column, or by class and column. Where there are none, all three are 0."""

    weights: Floats
    means: Floats
    squares: Floats  # the weighted sum of squared distances from the mean

    def merged(self, other: "Moments") -> "Moments":
        weights, gaps = self.weights + other.weights, other.means - self.means
        shares = np.divide(other.weights, weights, out=np.zeros_like(weights), where=weights > 0)
        between = gaps * gaps * shares * self.weights
        return Moments(weights, self.means + gaps * shares, self.squares + other.squares + between)

    def pooled(self) -> "Moments":
        """Over all classes."""
        return functools.reduce(Moments.merged, map(Moments, *self))

    def rest(self) -> "Moments":
        """For each class, over all the others. They are merged, since taking one from the whole would cancel."""
        classes = list(map(Moments, *self))
        if len(classes) <= 2:
            return Moments(*(part[::-1] for part in self))
        below = list(itertools.accumulate(classes[:-1], Moments.merged))
        above = list(itertools.accumulate(classes[:0:-1], Moments.merged))[::-1]
        others = [above[0], *map(Moments.merged, below, above[1:]), below[-1]]
        return Moments(*map(np.stack, zip(*others, strict=True)))


class Measured(NamedTuple):
    """The moments are those of `x / units - origins`, which lies between -4 and 4."""

    moments: Moments  # classes x columns
    origins: Floats  # 0 if the column has a 0
    units: Floats  # powers of two


def moments_by_class(data: Dataset) -> Measured:
    """A view."""
    return _measure(data.values, data.y, data.weights, data.class_weights)


def overall_moments(data: Dataset) -> Measured:
    """A view, in which all rows are of one class."""
    return _measure(data.values, np.zeros_like(data.y), data.weights, data.weights.sum(keepdims=True))


class _Sorted(NamedTuple):
    """Scratch: one column's stored cells, class after class."""

    positions: Indices
    weights: Floats
    values: Floats
    starts: Ints
    unstored: Floats  # each class's weight in the cells that a sparse column leaves out
    pivots: Floats  # each class's value nearest to 0


def _measure(values: Matrix, y: Indices, weights: Floats, class_weights: Floats) -> Measured:
    n_classes, n_columns = len(class_weights), values.n_columns
    measured = Measured(Moments(*np.empty((3, n_classes, n_columns))), np.empty(n_columns), np.empty(n_columns))

    def measure_columns(start: int, stop: int) -> None:
        by_row = np.empty(len(y), np.uint32), np.empty(len(y)), np.empty(len(y))
        scratch = _Sorted(*by_row, np.empty(n_classes + 2, np.int64), np.empty(n_classes), np.empty(n_classes))
        _measure_columns(values, y, weights, class_weights, start, stop, scratch, measured)

    parallel_blocks(measure_columns, n_columns, values.cells_per_column)
    return measured


@kernel
def _measure_columns(
    values: Matrix,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    start: int,
    stop: int,
    by: _Sorted,
    out: Measured,
) -> None:
    """Each class's weight, mean and squares in each column.

    A class's cells are put side by side, so that its sums vectorise. Dense columns all share one order.
    """
    for column in range(start, stop):
        cells = stored_cells(values, column)
        if values.sparse or column == start:
            _sort_by_class(stored_rows(values, column), y, weights, class_weights, by)
        if len(class_weights) > 1:
            for place in range(len(cells)):
                by.values[place] = cells[by.positions[place]]
            cells = by.values
        origin, scale = _find_pivots(cells, by)
        out.origins[column], out.units[column] = origin * scale, 1 / scale
        for group in range(len(class_weights)):
            first, last, pivot = by.starts[group], by.starts[group + 1], by.pivots[group] * scale
            missing, total, squares = sum_powers(cells[first:last], by.weights[first:last], scale, pivot)
            known = class_weights[group] - missing
            out.moments.weights[group, column] = known
            # Dividing last keeps whole numbers exact, so that columns with equal counts tie exactly.
            out.moments.means[group, column] = ((pivot - origin * scale) * known + total) / known if known else 0.0
            out.moments.squares[group, column] = max(0.0, squares * known - total * total) / known if known else 0.0


@helper
def _sort_by_class(rows: Indices, y: Indices, weights: Floats, class_weights: Floats, by: _Sorted) -> None:
    for group in range(len(by.starts)):
        by.starts[group] = 0
    for row in rows:
        by.starts[y[row] + 2] += 1
    for group in range(len(class_weights)):
        by.starts[group + 2] += by.starts[group + 1]
        by.unstored[group] = class_weights[group]
    for position in range(len(rows)):
        group, weight = y[rows[position]], weights[rows[position]]
        place = by.starts[group + 1]
        by.positions[place], by.weights[place] = position, weight
        by.starts[group + 1] += 1
        by.unstored[group] -= weight


@helper
def _find_pivots(cells: Floats, by: _Sorted) -> tuple[float, float]:
    """Also gives the whole column's value nearest to 0, and a power of two that brings its largest to 1 or more."""
    nearest_of_all, farthest_of_all = _INFINITY, np.uint64(0)
    for group in range(len(by.pivots)):
        nearest, farthest = _extremes(cells[by.starts[group] : by.starts[group + 1]])
        nearest = np.uint64(0) if by.unstored[group] > 0 else nearest
        by.pivots[group] = _value_of(nearest)
        nearest_of_all, farthest_of_all = min(nearest_of_all, nearest), max(farthest_of_all, farthest)
    return _value_of(nearest_of_all), 2 * inverse_size(_value_of(farthest_of_all))


@helper
def _extremes(values: Floats) -> tuple[np.uint64, np.uint64]:
    """With the sign bit moved last, floats compare by size as whole numbers do, whose extremes vectorise."""
    nearest, farthest = _INFINITY, _AROUND
    for position in range(len(values)):
        word = np.float64(values[position]).view(np.uint64)
        key = (word << _ONE) | (word >> _SIGN)
        nearest, farthest = min(nearest, key), max(farthest, key + _AROUND)
    return nearest, farthest - _AROUND


@helper
def _value_of(key: np.uint64) -> float:
    return float(np.uint64((key >> _ONE) | (key << _SIGN)).view(np.float64)) if key < _INFINITY else 0.0


@summing_helper
def sum_powers(values: Floats, weights: Floats, scale: float, pivot: float) -> tuple[float, float, float]:
    """The weight of the missing values, and the sums of the others' distances from the pivot and of their squares."""
    missing, total, squares = 0.0, 0.0, 0.0
    for position in range(len(values)):
        gap, weight = values[position] * scale - pivot, weights[position]
        is_known = gap == gap
        gap = gap if is_known else 0.0
        missing += 0.0 if is_known else weight
        total += weight * gap
        squares += weight * gap * gap
    return missing, total, squares
