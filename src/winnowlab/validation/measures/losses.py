"""Measures of how far probabilities or numbers are from the truth."""

from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import kernel, summing_helper
from winnowlab.core.method import Takes
from winnowlab.validation.measures.base import Measure, Truth, class_major, sum_rows

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


class Rmse(Measure, name="rmse"):
    """The root of the mean squared error: of the numbers, or of the probabilities, over rows and classes."""

    takes = Takes.ANY_TARGET
    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if truth.numeric:
            return np.sqrt(_mean_errors(truth, probabilities, squared=True))
        totals = np.zeros(len(probabilities))
        _add_squared_errors(class_major(probabilities), truth.y, truth.weights, totals)
        return np.asarray(np.sqrt(totals / (truth.weights.sum() * probabilities.shape[2])))


@kernel
def _add_squared_errors(by_class: Floats, y: Indices, weights: Floats, totals: Floats) -> None:
    """Each model's weighted squared error, a class at a time, so that the sums run along rows and vectorise."""
    for label in range(len(by_class)):
        for model in range(len(totals)):
            totals[model] += _squared_error(by_class[label, model], y, weights, label)


@summing_helper
def _squared_error(probabilities: Floats, y: Indices, weights: Floats, label: int) -> float:
    total = 0.0
    for row in range(len(y)):
        error = probabilities[row] - (y[row] == label)
        total += weights[row] * error * error
    return total


class LogLoss(Measure, name="log_loss"):
    """The mean negative natural logarithm of the right class's probability."""

    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        right = np.maximum(probabilities[:, np.arange(len(truth.y)), truth.y], _LEAST_PROBABILITY)
        return -sum_rows(np.log(right) * truth.weights) / float(truth.weights.sum())


class Mae(Measure, name="mae"):
    """The mean absolute error of the numbers."""

    takes = Takes.ONLY_NUMBERS
    stand_in = "auc or error"
    higher_is_better = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        return _mean_errors(truth, probabilities, squared=False)


class R2(Measure, name="r2"):
    """The share of the numbers' variance that is explained: 1 at best, 0 for their mean, and less for worse."""

    takes = Takes.ONLY_NUMBERS
    stand_in = "auc or accuracy"
    fewest_rows = 5  # The variance of fewer can be next to nothing.

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if truth.y.min() == truth.y.max():
            return np.full(len(probabilities), np.nan)
        mean = np.full((1, len(truth.y), 1), (truth.y * truth.weights).sum() / truth.weights.sum())
        return 1 - _mean_errors(truth, probabilities, squared=True) / _mean_errors(truth, mean, squared=True)


def _mean_errors(truth: Truth, predictions: Floats, *, squared: bool) -> Floats:
    totals = np.empty(len(predictions))
    _sum_errors(np.ascontiguousarray(predictions[:, :, 0]), truth.y, truth.weights, squared, totals)
    return totals / float(truth.weights.sum())


@kernel
def _sum_errors(predictions: Floats, actual: Floats, weights: Floats, squared: bool, totals: Floats) -> None:
    """Each model's weighted absolute or squared error, in one vectorised pass with no temporary array."""
    for model in range(len(totals)):
        totals[model] = _total_error(predictions[model], actual, weights, squared)


@summing_helper
def _total_error(predictions: Floats, actual: Floats, weights: Floats, squared: bool) -> float:
    total = 0.0
    for row in range(len(actual)):
        error = abs(predictions[row] - actual[row])
        total += weights[row] * error * (error if squared else 1.0)
    return total
