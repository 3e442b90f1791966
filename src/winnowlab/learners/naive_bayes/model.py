"""Fitting a normal curve to each numeric column and class, and counting the labels of nominal ones."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints, stable_order
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, Runs, batches, run_of, stored_cells, stored_rows
from winnowlab.data.views.moments import sum_powers

_LEAST_VARIANCE = 1 / 36  # in steps of a column's precision
_PRECISION_OF_A_CONSTANT = 0.01
_STEPS_FOR_A_CELL = 10


class Model(NamedTuple):
    """A number is rounded to a whole step of its column's precision."""

    precisions: Floats
    origins: Floats  # Steps count from the lowest value, so that a large offset does not swallow small differences.
    means: Floats  # columns x classes
    variances: Floats
    label_starts: Ints
    label_shares: Floats  # classes x the labels of all columns


class _Classes(NamedTuple):
    """The training rows, class after class, so that a class's sums vectorise."""

    starts: Ints
    weights: Floats
    row_weights: Floats


def fit(train: Dataset) -> Model:
    order, (source, rows) = stable_order(train.y), train.cells.origin()
    rows, label_starts = order if rows is None else rows[order], np.append(0, train.label_counts.cumsum())
    class_starts = train.y[order].searchsorted(np.arange(train.n_classes + 1, dtype=np.uint32))
    classes = _Classes(class_starts, train.class_weights, train.weights[order])
    precisions, origins = np.ones(train.n_features), np.zeros(train.n_features)
    means, variances = np.ones((2, train.n_features, train.n_classes))
    model = Model(precisions, origins, means, variances, label_starts, np.ones((train.n_classes, label_starts[-1])))

    def fit_columns(start: int, stop: int) -> None:
        spare = np.empty((1 + train.sparse, train.n_rows))
        for first, cells in batches(source, rows, start, stop):
            _fit(cells, _rising(train, first, cells), first, classes, spare, model)

    cells_each = source.cells_per_column if train.sparse else train.n_rows
    parallel_blocks(fit_columns, train.n_features, cells_each * _STEPS_FOR_A_CELL)
    return model


def _rising(train: Dataset, first: int, cells: Matrix) -> Runs:
    """Each numeric column's values. Sorting dense ones without their rows takes a third of the time of coding them."""
    if train.sparse:
        return Runs(train.codes.levels, train.codes.level_starts[first:])
    is_needless = train.label_counts[first : first + cells.n_columns].all()
    return Runs(cells.cells if is_needless else np.sort(cells.to_columns()).ravel(), cells.starts)


@kernel
def _fit(cells: Matrix, rising: Runs, first_column: int, classes: _Classes, spare: Floats, model: Model) -> None:
    """Each column from its stored cells. Those that a sparse one leaves out weigh what their class has left."""
    for place in range(len(cells.starts) - 1):
        column, values, rows = first_column + place, stored_cells(cells, place), stored_rows(cells, place)
        labels, steps = model.label_starts[column : column + 2], spare[0]
        weights, last = spare[-1] if cells.sparse else classes.row_weights, 0
        if labels[0] == labels[1]:
            model.precisions[column], model.origins[column] = _precision_and_origin(run_of(rising, place))
        count_steps(values, model, column, steps)
        for label in range(len(classes.weights)):
            first, last, unstored = last, classes.starts[label + 1], 0.0
            if cells.sparse:
                last, unstored = first, classes.weights[label]
                while last < len(rows) and rows[last] < classes.starts[label + 1]:
                    weights[last] = classes.row_weights[rows[last]]
                    last, unstored = last + 1, unstored - weights[last]
            own, own_weights = steps[first:last], weights[first:last]
            if labels[0] < labels[1]:
                _share_labels(own, own_weights, unstored, model.label_shares[label, labels[0] : labels[1]])
            else:
                curve = _normal_curve(own, own_weights, classes.weights[label], unstored, -model.origins[column])
                model.means[column, label], model.variances[column, label] = curve


@helper
def count_steps(values: Floats, model: Model, column: int, steps: Floats) -> None:
    precision, origin = model.precisions[column], model.origins[column]
    for place in range(len(values)):
        steps[place] = np.rint(values[place] / precision) - origin


@helper
def _precision_and_origin(rising: Floats) -> tuple[float, float]:
    """The mean gap. Gaps are added one by one, as the last bit decides which way values on a half are rounded."""
    total, count = 0.0, 0
    for place in range(1, len(rising)):
        gap = rising[place] - rising[place - 1]
        if gap != gap:
            break
        total, count = total + gap, count + (gap > 0)
    precision = total / count if count else _PRECISION_OF_A_CONSTANT
    return precision, np.rint(rising[0] / precision) if len(rising) and rising[0] == rising[0] else 0.0


@helper
def _normal_curve(steps: Floats, weights: Floats, total: float, unstored: float, zero: float) -> tuple[float, float]:
    """The mean and the variance. Sums of whole steps are exact, and so alike for dense and sparse cells."""
    pivot, place = zero if unstored else np.nan, 0
    while pivot != pivot and place < len(steps):
        pivot, place = steps[place], place + 1
    if pivot != pivot:
        return zero, _LEAST_VARIANCE
    missing, summed, squares = sum_powers(steps, weights, 1.0, pivot)
    known = total - missing
    mean = (pivot * known + summed) / known
    shift = np.rint(mean) - pivot  # Around the step nearest to the mean, it no longer matters what the pivot was.
    summed, squares = summed - shift * known, squares - shift * (2 * summed - shift * known)
    return mean, max((squares * known - summed * summed) / (known * known), _LEAST_VARIANCE)


@helper
def _share_labels(labels: Floats, weights: Floats, unstored: float, shares: Floats) -> None:
    """Each label starts with a count of 1."""
    shares[0] += unstored
    total = unstored + len(shares)
    for place in range(len(labels)):
        if labels[place] == labels[place]:
            shares[np.uint32(labels[place])] += weights[place]
            total += weights[place]
    for label in range(len(shares)):
        shares[label] /= total
