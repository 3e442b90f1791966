"""Cross-validating the first columns of an order that is made anew from each fold's training rows."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.pool import parallel_map
from winnowlab.core.subsets import Moves
from winnowlab.data.copies import with_copies_grouped
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import baseline
from winnowlab.learners.forest.learner import Forest
from winnowlab.searches.budget import BudgetSpent
from winnowlab.validation.chance import Chance, combined, deviations_from_chance
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Split, is_dealt, make_splits
from winnowlab.validation.measures.base import Truth

Result = TypeVar("Result")

# The default forest is thinned to about this many trees times rows, as more rows steady a score as more trees do.
_TREE_ROWS, _FEWEST_TREES = 30_000, 20
# Further folds are not needed once this many rows of every class have been tested.
_ENOUGH_TESTED = 600
_BATCHES = 5


class Trials:
    """The folds on which sizes are tried. Past the deadline, any further work raises `BudgetSpent`."""

    def __init__(self, data: Dataset, n_folds: int, context: Context, deadline: float = math.inf) -> None:
        plan = context.folds or n_folds
        self.data = with_copies_grouped(data) if is_dealt(plan) else data
        self._context, self._deadline = context, deadline
        self._learner = thinned(data) if context.learner == Forest() else context.learner
        self.splits = _splits(self.data, n_folds, context) if data.n_rows > 1 else []
        batches = [(batch, self._tested(batch)) for batch in _batches(self.data, self.splits)]
        self._batches = [(batch, test) for batch, test in batches if self._is_judged(test)]
        self.chance = Chance.on([test for _, test in self._batches])

    @property
    def are_possible(self) -> bool:
        return len(self._batches) > 1 and self.chance.can_be_beaten

    @property
    def sign(self) -> float:
        return self._context.measure.sign

    def check_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise BudgetSpent

    def on_training_rows(self, make: Callable[[Dataset, Context], Result]) -> list[Result]:
        def in_fold(split: Split) -> Result:
            self.check_time()
            return make(self.data.take_rows(split.train), self._within(split))

        return parallel_map(in_fold, self.splits, "ranking in each fold")

    def run(self, orders: Sequence[Ints], sizes: Sequence[int]) -> tuple[Floats, list[float]]:
        """Given each fold's order: scores (sizes x folds, higher being better), and each size's lead over chance."""
        predictions = parallel_map(
            lambda fold: self._predict(self.splits[fold], orders[fold], sizes), range(len(orders)), "trying sizes"
        )
        scores, deviations = [], []
        for batch, test in self._batches:
            by_size = np.concatenate([predictions[fold] for fold in batch], axis=1)
            scores.append(self.sign * self._context.measure.score_each(Truth.of(test), by_size))
            deviations.append([deviations_from_chance(test, predicted) for predicted in by_size])
        return np.transpose(scores), [combined(by_fold) for by_fold in zip(*deviations, strict=True)]

    def blind_score(self) -> float:
        """The mean score without any column."""
        blind = [(Truth.of(test), baseline(self.data, test.n_rows)) for _, test in self._batches]
        return self.sign * float(np.mean([self._context.measure.score(*one) for one in blind]))

    def _predict(self, split: Split, order: Ints, sizes: Sequence[int]) -> Floats:
        needed = np.sort(order[: max(sizes)])
        data = self.data if len(needed) == self.data.n_features else self.data.take_columns(needed)
        train, test = data.take_rows(split.train), data.take_rows(split.test)
        predict, predictions = self._learner.subset_predictor(train, test, self._within(split).seed), []
        for size in sizes:
            self.check_time()
            predictions.append(predict(Moves.of([], [needed.searchsorted(np.sort(order[:size]))]))[0])
        return np.array(predictions)

    def _within(self, split: Split) -> Context:
        return self._context.within("size", split.repeat, split.fold)

    def _tested(self, batch: Iterable[int]) -> Dataset:
        return self.data.take_rows(np.concatenate([self.splits[fold].test for fold in batch]))

    def _is_judged(self, test: Dataset) -> bool:
        return bool(np.ptp(test.actual)) and self._context.measure.is_defined(Truth.of(test), test.n_classes)


def thinned(data: Dataset, effort: float = 1.0) -> Forest:
    """A forest that is large enough to compare columns or sizes on so many rows."""
    return Forest(trees=round(effort * min(max(_TREE_ROWS / data.n_rows, _FEWEST_TREES), Forest().trees)))


def _splits(data: Dataset, n_folds: int, context: Context) -> list[Split]:
    """The user's folds, or as many of ours as a steady score needs. In time those are the latest."""
    if context.folds:
        return make_splits(data, context.folds, seed=context.seed)
    splits = make_splits(data, n_folds, seed=context.seed)
    if len(splits) < 2:  # An early fold of an estimate in time may span too few times.
        splits = make_splits(data.replace(time=None), n_folds, seed=context.seed)
    counts = np.bincount(data.y)
    rarest = data.n_rows / 2 if data.target.numeric else counts[counts > 0].min()
    return splits[-max(math.ceil(n_folds * _ENOUGH_TESTED / rarest), 3) :]


def _batches(data: Dataset, splits: Sequence[Split]) -> list[list[int]]:
    """The folds that are scored together: each by itself, unless they test single rows."""
    if any(len(split.test) > 1 for split in splits):
        return [[fold] for fold in range(len(splits))]
    by_target = np.argsort([data.actual[split.test[0]] for split in splits], kind="stable")
    return [by_target[first::_BATCHES].tolist() for first in range(min(_BATCHES, len(splits)))]
