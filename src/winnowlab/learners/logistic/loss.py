"""What logistic regression minimises, row by row.

Class 0 is the reference, whose log-odds are 0. Each of the others has a coefficient for each column.
"""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import padded
from winnowlab.learners.linear.algebra import aligned_zeros, dot
from winnowlab.learners.softmax import exp_of_negative, polynomial, softmax

RIDGE = 1e-8
# Weights are scaled down to this mean. Beside heavier ones the ridge would be lost in rounding.
_HEAVIEST = 1e5
SCORES, RESIDUALS = range(2)
_ATANH_SERIES = tuple(2 / power for power in range(21, 0, -2))


class Rows(NamedTuple):
    """The training rows' classes and weights."""

    targets: Floats  # (classes, rows): a row's weight under its own class, and else 0
    weights: Floats
    shares: Floats  # the best model without columns
    null_intercepts: Floats
    null_loss: float
    unit: float  # a row's mean weight, which is the scale of losses
    noise: float  # the rounding error of a loss

    @classmethod
    def of(cls, y: Ints, weights: Floats, n_classes: int) -> "Rows":
        """Every class must have a row. Rows of no weight fill the last vector, so that no loop has a slow tail."""
        weights = weights * min(1.0, _HEAVIEST / weights.mean())
        room = aligned_zeros(n_classes + 1, padded(len(y)))
        room[y, np.arange(len(y))] = room[-1, : len(y)] = weights
        sizes = np.bincount(y, weights)
        total = float(sizes.sum())
        shares, intercepts = sizes / total, np.log(sizes[1:] / sizes[0])
        loss = -float((sizes * np.log(shares)).sum())
        return cls(room[:-1], room[-1], shares, intercepts, loss, total / len(y), 1e-14 * total)


@kernel
def loss_scale(rows: Rows, loss: float) -> float:
    """What tolerances are shares of: a row's weight, or the whole loss where the classes are all but separated."""
    return min(rows.unit, loss + 1e-7 * rows.unit)


def new_state(rows: Rows) -> Floats:
    """Room for what is known of each row under one model, with shape (classes, 2, rows); see `row_losses`."""
    return aligned_zeros(len(rows.targets), 2, len(rows.weights))


@kernel
def row_losses(rows: Rows, state: Floats, spare: Floats) -> float:
    """The negative log-likelihood of the log-odds in state[1:, SCORES].

    In their place it leaves the probabilities, or with two classes the rows' second derivatives. The loss's
    downhill slopes go to state[1:, RESIDUALS].
    """
    if len(state) == 2:
        two_class_losses(rows.targets[1], rows.weights, state[1, SCORES], state[1, RESIDUALS], spare[0])
        return dot(rows.weights, spare[0])
    n_rows, loss = len(rows.weights), 0.0
    # Each row's own score is taken from its largest, as sums of the two over all rows would cancel.
    own = state[0, RESIDUALS]
    for row in range(n_rows):
        state[0, SCORES, row] = own[row] = 0.0
    for label in range(1, len(state)):
        for row in range(n_rows):
            own[row] += state[label, SCORES, row] * (rows.targets[label, row] > 0)
    softmax(state, SCORES, spare)
    for row in range(n_rows):
        loss += rows.weights[row] * (spare[0, row] - own[row] + math.log(spare[1, row]))
    for label in range(1, len(state)):
        for row in range(n_rows):
            state[label, RESIDUALS, row] = rows.targets[label, row] - rows.weights[row] * state[label, SCORES, row]
    return loss


@helper
def two_class_losses(targets: Floats, weights: Floats, scores: Floats, residuals: Floats, losses: Floats) -> None:
    """One pass that vectorises, with ln(1 + x) as 2 atanh(x / (2 + x)). Scores become the rows' curvatures."""
    for row in range(len(scores)):
        sign = 1.0 if targets[row] > 0 else -1.0
        margin = sign * scores[row]
        odds = exp_of_negative(-abs(margin))
        larger, ratio = 1 / (1 + odds), odds / (2 + odds)
        smaller = odds * larger
        residuals[row] = sign * weights[row] * (smaller if margin > 0 else larger)
        scores[row] = weights[row] * smaller * larger
        losses[row] = ratio * polynomial(_ATANH_SERIES, ratio * ratio) + (0.0 if margin > 0 else -margin)


@helper
def curvatures(weights: Floats, state: Floats, first: int, second: int, out: Floats) -> None:
    """With over two classes: each row's second derivative in the log-odds of two of them."""
    of_first, of_second = state[first, SCORES], state[second, SCORES]
    for row in range(len(out)):
        out[row] = weights[row] * of_first[row] * ((first == second) - of_second[row])


def probabilities_of(scores: Floats) -> Floats:
    """Shape (classes, rows), from the log-odds of all classes but the reference."""
    logs = np.vstack([np.zeros(scores.shape[1]), scores])
    odds = np.exp(logs - logs.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
