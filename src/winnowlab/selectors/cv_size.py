"""Choosing how many of a ranking's columns to keep, by cross-validation with the ranking made in each fold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.selectors.base import SizeCurve
from winnowlab.selectors.trials import Trials
from winnowlab.validation.chance import CLEAR_OF_CHANCE, has_evident_column
from winnowlab.validation.context import Context

TOO_FEW_ROWS = "there are too few rows to tell which can go"
_SMALL_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 24, 32, 48)
# Twice the columns must add this share of the best score's lead over no columns: 0.001 on an AUC of 0.9.
_PRICE_OF_DOUBLING = 0.0025


class Tried(NamedTuple):
    """How the first columns of an order did."""

    sizes: Ints
    scores: Floats  # sizes x folds, higher being better
    blind_score: float  # without any column
    beats_chance: bool

    @classmethod
    def of(cls, trials: Trials, orders: list[Ints], sizes: Ints) -> "Tried":
        scores, deviations = trials.run(orders, sizes.tolist())
        return cls(sizes, scores, trials.blind_score(), max(deviations) >= CLEAR_OF_CHANCE)

    @property
    def worth(self) -> Floats:
        """Each size's mean score, less the price of its columns."""
        means = self.scores.mean(axis=1)
        return rounded(means - _PRICE_OF_DOUBLING * max(means.max() - self.blind_score, 0.0) * np.log2(self.sizes))

    def curve(self, sign: float) -> SizeCurve:
        return SizeCurve(self.sizes, sign * self.scores.mean(axis=1), standard_errors(self.scores))


def cross_validated_size(
    data: Dataset, order_of: Callable[[Dataset, Context], Ints], fewest: int, most: int, n_folds: int, context: Context
) -> tuple[int, SizeCurve | None, str]:
    """The size, the curve that it was read from, and the reason in words."""
    if most == fewest:
        return most, None, "no other column varies"
    trials = Trials(data, n_folds, context)
    if not trials.are_possible:
        return most, None, TOO_FEW_ROWS
    tried = Tried.of(trials, trials.on_training_rows(order_of), candidate_sizes(max(fewest, 1), most))
    size, why = size_without_signal(trials, tried, fewest, most, context.seed) or (
        int(tried.sizes[tried.worth.argmax()]),
        "more would add next to nothing in cross-validation",
    )
    return size, tried.curve(trials.sign), why


def size_without_signal(trials: Trials, tried: Tried, fewest: int, most: int, seed: int) -> tuple[int, str] | None:
    """None if the columns know something of the target. Else all stay or all go, by how much that finding means."""
    if tried.beats_chance or has_evident_column(trials.data, seed):
        return None
    if trials.chance.is_telling:
        return fewest, "no column helps, as no number of them predicts better than chance"
    return most, TOO_FEW_ROWS


def candidate_sizes(fewest: int, most: int) -> Ints:
    """Every small size, and then ever wider steps."""
    doubling = (1 << power for power in range(6, most.bit_length()))
    return np.unique(np.clip([fewest, *_SMALL_SIZES, *doubling, most], fewest, most))


def standard_errors(by_fold: Floats) -> Floats:
    """Of the means over the last axis."""
    return np.asarray(by_fold.std(axis=-1, ddof=1) / np.sqrt(by_fold.shape[-1]))
