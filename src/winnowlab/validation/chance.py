"""Whether predictions know more of the target than chance does, by a rank test that serves classes and numbers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, mid_ranks
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.linear import LinearView

# How many chance deviations predictions must clear. The best of many models is tested, on folds that share training
# rows, so noise clears even this about once in 50 tables.
CLEAR_OF_CHANCE = 3.25
# Unless perfect predictions would clear the bar by this factor, good ones often miss it, and a miss means nothing.
_ROOM_FOR_ERRORS = 1.5
_SHUFFLES = 99


def deviations_from_chance(test: Dataset, predictions: Floats) -> float:
    """The covariance of the target and the predictions' ranks, in units of its spread over shuffles of the rows.

    For two classes that is Mann and Whitney's z, and for numbers Spearman's. It is NaN if the target does not vary.
    """
    weights = test.weights[:, np.newaxis] / test.weights.sum()
    actual = _target_columns(test)
    if not np.ptp(actual, axis=0).any():
        return np.nan
    actual = weights * (actual - (weights * actual).sum(axis=0))
    ranks = np.column_stack([_centred_ranks(column) for column in predictions.T])
    free_rows = max(test.n_rows / _group_factor(test, actual, ranks) - 1, 0.0)
    spread = np.sqrt((_products(actual) * _products(ranks)).sum())
    return float((actual * ranks).sum() / spread * np.sqrt(free_rows)) if spread > 0 else 0.0


def combined(deviations: Sequence[float]) -> float:
    """Those of several folds as one, by Stouffer's rule."""
    known = [one for one in deviations if not np.isnan(one)]
    return sum(known) / math.sqrt(max(len(known), 1))


class Chance(NamedTuple):
    """How much the test can say, given its rows."""

    at_best: float  # the deviations from chance of perfect predictions

    @classmethod
    def on(cls, tests: Sequence[Dataset]) -> "Chance":
        def at_best(test: Dataset) -> float:
            perfect = _target_columns(test).argsort(axis=0, kind="stable").argsort(axis=0)
            return deviations_from_chance(test, perfect.astype(np.float64))

        return cls(combined([at_best(test) for test in tests]))

    @property
    def can_be_beaten(self) -> bool:
        return self.at_best >= CLEAR_OF_CHANCE

    @property
    def is_telling(self) -> bool:
        """Whether a failure to beat chance means that there is nothing to find."""
        return self.at_best >= _ROOM_FOR_ERRORS * CLEAR_OF_CHANCE


def has_evident_column(data: Dataset, seed: int) -> bool:
    """Whether some column follows the target more closely than any follows it in many shuffles (Westfall and Young).

    That finds a lone weak column, which a model misses among noise. It needs rows that may be shuffled freely.
    """
    if data.groups is not None or data.time is not None:
        return False
    linear, rng = LinearView.of(data), generator(seed, "shuffles")
    best = linear.strengths().max()
    shuffled = (linear._replace(targets=rng.permutation(linear.targets)) for _ in range(_SHUFFLES))
    return all(one.strengths().max() < best for one in shuffled)


def _target_columns(data: Dataset) -> Floats:
    if data.target.numeric:
        return _centred_ranks(data.outcome)[:, np.newaxis]
    return np.eye(data.n_classes)[data.y]


def _centred_ranks(values: Floats) -> Floats:
    return mid_ranks(values) - (len(values) + 1) / 2


def _products(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ri,rj->ij", columns, columns))


def _group_factor(test: Dataset, actual: Floats, ranks: Floats) -> float:
    """Moulton's factor: rows of a group count as fewer, as far as they share both target and prediction."""
    if test.groups is None or not ranks.any():
        return 1.0
    groups = np.unique(test.groups, return_inverse=True)[1]

    def squared_sums(columns: Floats) -> Floats:
        return np.asarray(sum(np.bincount(groups, column) ** 2 for column in columns.T) / (columns**2).sum())

    return float(1 + max(squared_sums(actual).sum() - 1, 0) * (squared_sums(ranks) / np.bincount(groups)).sum())
