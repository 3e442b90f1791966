"""From held-out predictions to an estimate with its spread."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.validation.measures.base import Measure, Truth
from winnowlab.validation.units import resamples


class HeldOut(NamedTuple):
    """What a model predicted for rows that it had not seen."""

    truth: Truth
    probabilities: Floats

    @classmethod
    def pooled(cls, folds: Sequence["HeldOut"]) -> "HeldOut":
        y = np.concatenate([fold.truth.y for fold in folds])
        weights = np.concatenate([fold.truth.weights for fold in folds])
        return cls(Truth(y, weights, folds[0].truth.positive), np.concatenate([fold.probabilities for fold in folds]))

    def for_class(self, positive: int) -> "HeldOut":
        return self._replace(truth=self.truth._replace(positive=positive))


class Estimate(NamedTuple):
    mean: float
    by_fold: Floats  # NaN where the measure is undefined
    pooled: bool


def estimate(measure: Measure, folds: Sequence[HeldOut]) -> Estimate:
    """The mean over the folds in which the measure is defined. Folds too small for it, as of one row, are pooled."""
    by_fold = np.array([measure.score(*fold) for fold in folds])
    if np.isnan(by_fold).all() or all(len(fold.truth.y) < measure.fewest_rows for fold in folds):
        return Estimate(measure.score(*HeldOut.pooled(folds)), by_fold, len(folds) > 1)
    return Estimate(float(np.nanmean(by_fold)), by_fold, False)


def spread(measure: Measure, folds: Sequence[HeldOut], units: Sequence[Ints]) -> float:
    """The standard deviation over the folds or, where the estimate rests on one set of rows, over resamples of it."""
    values = resampled(measure, folds, units)
    return deviation(estimate(measure, folds).by_fold if values is None else values)


def resampled(measure: Measure, folds: Sequence[HeldOut], units: Sequence[Ints]) -> Floats | None:
    """Scores on resamples, if the estimate rests on one set of rows. `units` has `units_of` each fold's rows."""
    _, values, pooled = estimate(measure, folds)
    is_one_set = np.count_nonzero(~np.isnan(values)) < 2 or all(np.array_equal(one, units[0]) for one in units)
    if not (pooled or is_one_set):
        return None
    judged = range(len(folds)) if pooled else [int(np.isnan(values).argmin())]
    (y, weights, positive), probabilities = HeldOut.pooled([folds[at] for at in judged])
    draws = resamples(np.concatenate([units[at] for at in judged]), 0)
    return np.array([measure.score(Truth(y[d], weights[d], positive), probabilities[d]) for d in draws])


def deviation(values: Floats) -> float:
    """The standard deviation of those that are defined."""
    values = values[~np.isnan(values)]
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan


def with_common_prior(folds: Sequence[HeldOut], kept_nothing: Sequence[bool]) -> list[HeldOut]:
    """Give the folds that kept no column one prediction, the mean of theirs.

    Their class shares lean away from their own test rows. Pooled, as in leave-one-out, that gives an AUC of 0.
    """
    priors = [fold.probabilities[0] for fold, is_empty in zip(folds, kept_nothing, strict=True) if is_empty]
    return [
        fold._replace(probabilities=np.tile(np.mean(priors, axis=0), (len(fold.truth.y), 1))) if is_empty else fold
        for fold, is_empty in zip(folds, kept_nothing, strict=True)
    ]
