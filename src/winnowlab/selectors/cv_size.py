"""Choosing how many of a ranking's columns to keep, by cross-validation with the ranking made in each fold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.pool import parallel_map
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.repeats import first_equal_rows
from winnowlab.selectors.base import SizeCurve
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Split, make_splits
from winnowlab.validation.measures import Auc, Truth

_SMALL_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 24, 32, 48)
# How many chance deviations the best AUC must clear. It is above the usual 1.64 because the best of many sizes
# is tested, and because folds share training rows, which widens the spread of their mean.
_CLEAR_OF_CHANCE = 2.75


class _Fold(NamedTuple):
    scores: Floats  # for each size, higher being better
    aucs: Floats
    chance_variance: float  # of an AUC on this fold's rows


def cross_validated_size(
    data: Dataset, order_of: Callable[[Dataset, Context], Ints], fewest: int, most: int, n_folds: int, context: Context
) -> tuple[int, SizeCurve | None, str]:
    """The size, the curve that it was read from, and the reason in words."""
    if most == fewest:
        return most, None, "no other column varies"
    sizes = candidate_sizes(max(fewest, 1), most)

    def validate(split: Split) -> _Fold:
        inner = context.within("size", split.repeat, split.fold)
        train, test = data.take_rows(split.train), data.take_rows(split.test)
        order = order_of(train, inner)
        prefixes = Moves.of([], [order[:size] for size in sizes])
        probabilities = context.learner.subset_predictor(train, test, inner.seed)(prefixes)
        truth = Truth.of(test)
        scores = context.measure.sign * context.measure.score_each(truth, probabilities)
        return _Fold(scores, Auc().score_each(truth, probabilities), _chance_variance(test, probabilities[-1]))

    data = _with_copies_grouped(data) if isinstance(context.folds, int | None) else data
    can_split = data.n_rows > 1 and (data.groups is None or np.ptp(data.groups) > 0)
    splits = make_splits(data, context.folds or n_folds, seed=context.seed) if can_split else []
    folds = parallel_map(validate, splits, "choosing the size")
    folds = [fold for fold in folds if not np.isnan([fold.scores, fold.aucs]).any()]
    chance = np.sqrt(sum(fold.chance_variance for fold in folds)) / max(len(folds), 1)
    if len(folds) < 2 or _CLEAR_OF_CHANCE * chance >= 0.5:
        return most, None, "there are too few rows to tell which can go"
    scores = np.array([fold.scores for fold in folds])
    curve = SizeCurve(sizes, context.measure.sign * scores.mean(axis=0), _standard_errors(scores))
    if np.mean([fold.aucs for fold in folds], axis=0).max() - 0.5 < _CLEAR_OF_CHANCE * chance:
        return fewest, curve, "no column helps, as no number of them predicts better than chance"
    losses = scores[:, [scores.mean(axis=0).argmax()]] - scores
    as_good = losses.mean(axis=0) <= _standard_errors(losses)
    return int(sizes[as_good.argmax()]), curve, "the fewest that cross-validate as well as the best number"


def candidate_sizes(fewest: int, most: int) -> Ints:
    """Every small size, and then ever wider steps."""
    doubling = (1 << power for power in range(6, most.bit_length()))
    return np.unique(np.clip([fewest, *_SMALL_SIZES, *doubling, most], fewest, most))


def _with_copies_grouped(data: Dataset) -> Dataset:
    """Where columns outnumber the distinct rows, equal rows are no coincidence: a copy must not test its original."""
    if data.groups is not None or data.time is not None:
        return data
    originals = first_equal_rows(data)
    n_distinct = int((originals == np.arange(data.n_rows)).sum())
    return data.replace(groups=originals) if n_distinct < data.n_rows and n_distinct <= data.n_features else data


def _standard_errors(by_fold: Floats) -> Floats:
    return np.asarray(by_fold.std(axis=0, ddof=1) / np.sqrt(len(by_fold)))


def _chance_variance(test: Dataset, probabilities: Floats) -> float:
    """Mann and Whitney's variance of the AUC of predictions that know nothing of the class."""
    counts = np.bincount(test.y)
    counts, n_rows = counts[counts > 0], test.n_rows
    if len(counts) < 2:
        return np.nan
    by_class = (n_rows + 1) / (12 * counts * (n_rows - counts))
    variance = float((counts / n_rows) ** 2 @ by_class) * len(counts) / (len(counts) - 1)
    if test.groups is None:
        return variance
    # Moulton's factor: rows of a group count as fewer, as far as they share both class and prediction.
    label = test.y[0]
    groups = np.unique(test.groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    hits, predicted = (test.y == label) - np.mean(test.y == label), probabilities[:, label]
    predicted = predicted - predicted.mean()
    class_factor = (np.bincount(groups, hits) ** 2).sum() / (hits @ hits)
    shared = (np.bincount(groups, predicted) ** 2 / sizes).sum() / max(predicted @ predicted, 1e-300)
    return variance * float(1 + max(class_factor - 1, 0) * shared)
