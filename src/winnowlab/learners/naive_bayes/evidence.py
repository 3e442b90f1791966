"""Fitting each column, and the log-likelihoods that it then gives to other values.

They are whole numbers of a small unit. Sums are then exact, so that neither threads nor a column that is taken out of
a parent can leave a trace that breaks a tie.
"""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import stored_cells, stored_rows
from winnowlab.data.views.moments import sum_powers
from winnowlab.learners.naive_bayes.columns import Batch, Classes, Runs
from winnowlab.learners.naive_bayes.strips import expand, log_of_any, log_of_narrow, narrow_below

UNITS_PER_NAT = 2.0**36
_LOG_FLOOR = math.log(1e-75)
_LEAST_DEVIATION = 1 / 6  # in steps of a column's precision
_PRECISION_OF_A_CONSTANT = 0.01
# The floor is on a density, so it would swallow every value of a column whose numbers are huge.
_MOST_PRECISION = 1e30
_REMEMBERED_STEPS = 64


class Scratch(NamedTuple):
    own_steps: Floats
    asked_steps: Floats
    cell_weights: Floats
    keys: Floats  # the labels' weights, or the steps whose units are remembered
    units: Ints

    @classmethod
    def of(cls, train: Dataset, most_asked: int) -> "Scratch":
        n_keys = max(_REMEMBERED_STEPS, train.label_counts.max(initial=0))
        own, asked, weights, keys = map(np.empty, (train.n_rows, most_asked, train.n_rows * train.sparse, n_keys))
        return cls(own, asked, weights, keys, np.empty(n_keys, np.int64))


@kernel
def add_evidence(batch: Batch, classes: Classes, asked: Runs, places: Ints, spare: Scratch, evidence: Ints) -> None:
    """Add each class's log-likelihoods of a column's asked values to its line of `evidence`, from `places[column]` on.

    A class's cells lie side by side, so fitting and weighing both vectorise.
    """
    for column in range(len(places)):
        own, rows = stored_cells(batch.cells, column), stored_rows(batch.cells, column)
        values, n_labels = asked.values[asked.starts[column] : asked.starts[column + 1]], batch.label_counts[column]
        weights = spare.cell_weights if batch.cells.sparse else classes.row_weights
        rising = batch.rising.values[batch.rising.starts[column] : batch.rising.starts[column + 1]]
        precision = 1.0 if n_labels else _precision(rising)
        # Steps count from the lowest value, so that a large offset does not swallow small differences.
        origin = np.rint(rising[0] / precision) if not n_labels and len(rising) and rising[0] == rising[0] else 0.0
        _count_steps(own, precision, origin, spare.own_steps)
        _count_steps(values, precision, origin, spare.asked_steps)
        steps, log_precision, last = spare.asked_steps[: len(values)], math.log(min(precision, _MOST_PRECISION)), 0
        for label in range(len(classes.weights)):
            first, total, unstored = last, classes.weights[label], 0.0
            last = classes.starts[label + 1]
            if batch.cells.sparse:
                last, unstored = first, total
                while last < len(rows) and rows[last] < classes.starts[label + 1]:
                    weights[last] = classes.row_weights[rows[last]]
                    last, unstored = last + 1, unstored - weights[last]
            seen, out = spare.own_steps[first:last], evidence[label, places[column] :]
            if n_labels:
                _weigh_labels(seen, weights[first:last], unstored, n_labels, steps, spare, out)
            else:
                mean, deviation = _normal_curve(seen, weights[first:last], total, unstored, -origin)
                _weigh_numbers(mean, 1 / deviation, log_precision, steps, spare, out)


@helper
def _precision(rising: Floats) -> float:
    """The mean gap. Gaps are added one by one, as the last bit decides which way values on a half are rounded."""
    total, count = 0.0, 0
    for place in range(1, len(rising)):
        gap = rising[place] - rising[place - 1]
        if gap != gap:
            break
        total, count = total + gap, count + (gap > 0)
    return total / count if count else _PRECISION_OF_A_CONSTANT


@helper
def _count_steps(values: Floats, precision: float, origin: float, steps: Floats) -> None:
    for place in range(len(values)):
        steps[place] = np.rint(values[place] / precision) - origin


@helper
def _normal_curve(steps: Floats, weights: Floats, total: float, unstored: float, zero: float) -> tuple[float, float]:
    """The mean and the deviation. Sums of whole steps are exact, and so alike for dense and sparse cells."""
    pivot, place = zero if unstored else np.nan, 0
    while pivot != pivot and place < len(steps):
        pivot, place = steps[place], place + 1
    if pivot != pivot:
        return zero, _LEAST_DEVIATION
    missing, summed, squares = sum_powers(steps, weights, 1.0, pivot)
    known = total - missing
    mean = (pivot * known + summed) / known
    shift = np.rint(mean) - pivot  # Around the step nearest to the mean, it no longer matters what the pivot was.
    summed, squares = summed - shift * known, squares - shift * (2 * summed - shift * known)
    return mean, math.sqrt(max((squares - summed * summed / known) / known, _LEAST_DEVIATION**2))


@helper
def _weigh_numbers(mean: float, width: float, log_precision: float, steps: Floats, spare: Scratch, out: Ints) -> None:
    """The density of the normal curve's mass within half a step of each value."""
    terms, reach, n_left = expand(width), narrow_below(width), 0
    for place in range(len(steps)):
        z = abs(steps[place] - mean) * width
        out[place] += _units(max(log_of_narrow(z, width, terms) - log_precision, _LOG_FLOOR) if z < reach else 0.0)
        n_left += z >= reach
    if not n_left:
        return
    # Strips are wide where a column has few values, so the same steps come again and again.
    for slot in range(_REMEMBERED_STEPS):
        spare.keys[slot] = np.nan
    for place in range(len(steps)):
        z = abs(steps[place] - mean) * width
        if z >= reach:
            slot = np.uint64(np.int64(min(abs(steps[place]), 1e15)) & (_REMEMBERED_STEPS - 1))
            if spare.keys[slot] != steps[place]:
                nats = log_of_any(z, width) - log_precision
                spare.keys[slot], spare.units[slot] = steps[place], _units(nats if nats > _LOG_FLOOR else _LOG_FLOOR)
            out[place] += spare.units[slot]


@helper
def _weigh_labels(
    own: Floats, weights: Floats, unstored: float, n_labels: int, asked: Floats, spare: Scratch, out: Ints
) -> None:
    counts, total = spare.keys, unstored + n_labels
    for label in range(n_labels):
        counts[label] = 1.0 if label else 1.0 + unstored
    for place in range(len(own)):
        if own[place] == own[place]:
            counts[np.uint32(own[place])] += weights[place]
            total += weights[place]
    for label in range(n_labels):
        spare.units[label] = _units(math.log(counts[label] / total))
    for place in range(len(asked)):
        if asked[place] == asked[place]:
            out[place] += spare.units[np.uint32(asked[place])]


@helper
def _units(nats: float) -> int:
    return int(np.rint(nats * UNITS_PER_NAT))
