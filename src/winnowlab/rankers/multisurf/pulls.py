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
def turn_to_pulls(rows: Rows, first: int, last: int, others: Floats, lines: Floats) -> None:
    """Overwrite the lines of the rows from `first` to `last`. `others` comes as a copy of the weights."""
    for query in range(first, last):
        line, target, weight = lines[query - first][: len(others)], rows.targets[query], rows.weights[query]
        others[query] = rows.copies[query]
        limit = _near_limit(line, others)
        _weigh_near(line, others, limit, rows.targets, target, rows.reach, weight)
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
def _weigh_near(
    line: Floats, weights: Floats, limit: float, targets: Floats, target: float, reach: float, own_weight: float
) -> None:
    """The near rows of other classes share a pull of 1, and those of the same class one of -1."""
    hits, misses = 0.0, 0.0
    for row in range(len(weights)):
        weight, is_hit = weights[row], abs(targets[row] - target) < reach
        line[row] = near = weight if line[row] < limit else 0.0
        hits += near if is_hit else 0.0
        misses += 0.0 if is_hit else near
    of_hit, of_miss = -own_weight / hits if hits else 0.0, own_weight / misses if misses else 0.0
    for row in range(len(weights)):
        line[row] *= of_hit if abs(targets[row] - target) < reach else of_miss
