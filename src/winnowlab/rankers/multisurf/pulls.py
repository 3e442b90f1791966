"""From a row's distances to all rows, to what its difference from each counts for."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel, summing_helper
from winnowlab.data.dataset import Dataset
from winnowlab.learners.nearest.shortlist import places_filled

# What is within this share of a limit is on it but for rounding, and so not below it.
_TIE = 2.0**-36


class Rows(NamedTuple):
    targets: Floats
    reach: float  # rows whose targets differ by less are of one class
    weights: Floats
    copies: Floats  # the weight that a row has as its own neighbour

    @classmethod
    def of(cls, data: Dataset) -> "Rows":
        targets, weights, reach = data.actual.astype(np.float64), data.weights, 0.5
        if data.target.numeric:
            targets = (targets - targets[0]) / (np.ptp(targets) or 1.0)
            n_rows, gaps = max(weights.sum(), data.n_rows, 2), targets - np.average(targets, weights=weights)
            reach = math.sqrt(np.average(gaps * gaps, weights=weights) * n_rows / (n_rows - 1)) * (1 - _TIE) or 1.0
        return cls(targets, reach, weights, weights - weights / places_filled(weights))


@kernel
def turn_to_pulls(rows: Rows, first: int, last: int, others: Floats, lines: Floats, by_row: Floats) -> None:
    """Overwrite the lines of the rows from `first` to `last`, and add each pair's pull to both its rows' sums.

    The near rows of other classes share the row's weight, and those of its own class share minus that.
    `others` comes as a copy of the weights.
    """
    targets, reach = rows.targets, rows.reach
    for query in range(first, last):
        line, target, weight = lines[query - first], targets[query], rows.weights[query]
        others[query] = rows.copies[query]
        limit = _near_limit(line, others)
        hits, misses = _near_weights(line, others, limit, targets, target, reach)
        of_hit, of_miss = -weight / hits if hits else 0.0, weight / misses if misses else 0.0
        for row in range(len(others)):
            pull = others[row] * (of_hit if abs(targets[row] - target) < reach else of_miss)
            line[row] = pull = pull if line[row] < limit else 0.0
            by_row[row] += pull
        by_row[query] += hits * of_hit + misses * of_miss
        others[query] = weight


@summing_helper
def _near_limit(distances: Floats, weights: Floats) -> float:
    total, summed, squares = 0.0, 0.0, 0.0
    for row in range(len(weights)):
        total += weights[row]
        summed += weights[row] * distances[row]
    mean = summed / total
    for row in range(len(weights)):
        squares += weights[row] * (distances[row] - mean) * (distances[row] - mean)
    return mean - math.sqrt(squares / total) / 2 - _TIE * (1 + mean)


@summing_helper
def _near_weights(
    distances: Floats, weights: Floats, limit: float, targets: Floats, target: float, reach: float
) -> tuple[float, float]:
    """Of the hits and of the misses. Sums of weights are exact, and so is their difference."""
    near, hits = 0.0, 0.0
    for row in range(len(weights)):
        weight = weights[row] * (distances[row] < limit)
        near += weight
        hits += weight * (abs(targets[row] - target) < reach)
    return hits, near - hits
