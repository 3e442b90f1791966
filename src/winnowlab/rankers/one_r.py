"""Holte's one-column rule, as a ranker."""

from typing import Literal

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.jit import helper, kernel
from winnowlab.core.method import param
from winnowlab.core.pool import parallel_blocks, parallel_map
from winnowlab.core.seeds import derive
from winnowlab.data.codes import Codes, column_levels, midpoint
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.tallies import blank_table, tally
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context
from winnowlab.validation.folds import Split, make_splits

_STEPS_PER_CELL = 10


class OneR(Ranker, name="one_r"):
    """The cross-validated accuracy of a rule that looks at this column alone."""

    folds: int = param(default=10, at_least=0, doc="Folds of the cross-validation; 0 scores on the training rows.")
    bucket: int = param(default=6, at_least=1, doc="Rows of its commonest class that an interval needs.")
    ties: Literal["commoner", "first"] = param(
        default="commoner",
        doc="Between classes with equal counts: the commoner among all rows, or, as in Weka, the one listed first.",
    )

    def check_parameters(self) -> None:
        if self.folds == 1:
            raise InputError("one_r: folds cannot be 1; give 2 or more, or 0 to score on the training rows")

    def scores(self, data: Dataset, context: Context) -> Floats:
        codes, nominal, y = data.codes, data.label_counts > 0, self._by_preference(data)

        def weigh(rows: Ints) -> tuple[Floats, Floats]:
            weights = np.bincount(rows, minlength=data.n_rows) * data.weights
            return weights, np.bincount(y, weights, data.n_classes).astype(np.float64)

        def score_fold(split: Split) -> Floats:
            task = (codes, nominal, y, *weigh(split.train), *weigh(split.test), float(self.bucket))
            correct, n_classes = np.zeros(data.n_features), data.n_classes

            def score_columns(start: int, stop: int) -> None:
                scratch = blank_table(codes, n_classes), blank_table(codes, n_classes), np.empty(n_classes)
                _count_correct(*task, start, stop, *scratch, correct)

            parallel_blocks(score_columns, data.n_features, _STEPS_PER_CELL * codes.matrix.cells_per_column)
            return correct

        splits = self._splits(data, context)
        correct = np.sum(parallel_map(score_fold, splits, "one_r"), axis=0)
        return np.asarray(correct / sum(data.weights[split.test].sum() for split in splits))

    def _splits(self, data: Dataset, context: Context) -> list[Split]:
        if self.folds == 0:
            return [Split(np.arange(data.n_rows), np.arange(data.n_rows))]
        return make_splits(data, context.folds or self.folds, seed=derive(context.seed, "one_r"))

    def _by_preference(self, data: Dataset) -> Indices:
        """The classes, renumbered so that the lower one wins a tie."""
        if self.ties == "first":
            return data.y
        first_rows = np.full(data.n_classes, data.n_rows)
        np.minimum.at(first_rows, data.y, np.arange(data.n_rows))
        return np.lexsort((first_rows, -data.class_weights)).argsort().astype(np.uint32)[data.y]


@kernel
def _count_correct(
    codes: Codes,
    nominal: Flags,
    y: Indices,
    train_weights: Floats,
    train_totals: Floats,
    test_weights: Floats,
    test_totals: Floats,
    bucket: float,
    start: int,
    stop: int,
    train: Floats,
    test: Floats,
    interval: Floats,
    correct: Floats,
) -> None:
    """Add the weight of the test rows that each column's rule gets right. Two tallies stand in for a sort."""
    for column in range(start, stop):
        height = tally(codes, column, y, train_weights, train_totals, train)
        tally(codes, column, y, test_weights, test_totals, test)
        for line in range(0 if nominal[column] else height, height + 1):
            correct[column] += test[line, _commonest(train[line])[0]]
        if not nominal[column]:
            correct[column] += _correct_in_intervals(train, test, column_levels(codes, column), bucket, interval)


@helper
def _correct_in_intervals(train: Floats, test: Floats, levels: Floats, bucket: float, interval: Floats) -> float:
    for place in range(len(interval)):
        interval[place] = 0.0
    correct, untested, previous = 0.0, 0, 0
    predicted, most = 0, 0.0
    for line in range(len(levels)):
        own_class, own_most = _commonest(train[line])
        if own_most == 0:
            continue
        if most >= bucket and own_class != predicted:
            cut = midpoint(levels[previous], levels[line])
            while untested <= previous or levels[untested] < cut:
                correct += test[untested, predicted]
                untested += 1
            for place in range(len(interval)):
                interval[place] = 0.0
        for place in range(len(interval)):
            interval[place] += train[line, place]
        predicted, most = _commonest(interval)
        previous = line
    for line in range(untested, len(levels)):
        correct += test[line, predicted]
    return correct


@helper
def _commonest(counts: Floats) -> tuple[int, float]:
    best, most = 0, counts[0]
    for place in range(1, len(counts)):
        best = place if counts[place] > most else best
        most = max(most, counts[place])
    return best, most
