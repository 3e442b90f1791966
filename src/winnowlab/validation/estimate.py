"""From held-out predictions to an estimate with its spread."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.seeds import generator
from winnowlab.validation.measures import Measure, Truth

_RESAMPLES = 200


class HeldOut(NamedTuple):
    """What a model predicted for rows that it had not seen."""

    truth: Truth
    probabilities: Floats

    @classmethod
    def pooled(cls, folds: Sequence["HeldOut"]) -> "HeldOut":
        y, weights, probabilities = (
            np.concatenate(part) for part in zip(*((t.y, t.weights, p) for t, p in folds), strict=True)
        )
        return cls(Truth(y, weights, folds[0].truth.positive), probabilities)


class Estimate(NamedTuple):
    mean: float
    std: float  # over the folds; over resamples of the rows where there is one test set, or the folds are pooled
    by_fold: Floats  # NaN where the measure is undefined
    pooled: bool


def estimate(measure: Measure, folds: Sequence[HeldOut], seed: int = 0) -> Estimate:
    """The mean over the folds in which the measure is defined. Folds too small for it, as of one row, are pooled."""
    by_fold = np.array([measure.score(*fold) for fold in folds])
    defined = by_fold[~np.isnan(by_fold)]
    pooled = len(folds) > 1 and (len(defined) == 0 or all(len(fold.truth.y) == 1 for fold in folds))
    if len(defined) > 1 and not pooled:
        return Estimate(float(defined.mean()), float(defined.std(ddof=1)), by_fold, False)
    rows = HeldOut.pooled(folds) if pooled else folds[int(np.isnan(by_fold).argmin())]
    return Estimate(measure.score(*rows), _resampled_std(measure, rows, seed), by_fold, pooled)


def _resampled_std(measure: Measure, rows: HeldOut, seed: int) -> float:
    (y, weights, positive), probabilities = rows
    rng = generator(seed, "spread")
    draws = (rng.integers(len(y), size=len(y)) for _ in range(_RESAMPLES))
    values = np.array([measure.score(Truth(y[d], weights[d], positive), probabilities[d]) for d in draws])
    values = values[~np.isnan(values)]
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan
