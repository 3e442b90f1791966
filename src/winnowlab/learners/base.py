"""What a learner supplies: class probabilities, or numbers, for test rows, given training rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Method
from winnowlab.core.seeds import generator
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic, forecast

# Probabilities with shape (moves, test rows, classes). For a numeric target the one "class" holds the predictions.
SubsetPredictor = Callable[[Moves], Floats]


class Learner(Method, ABC, kind="learner"):
    """Fitting and predicting are one call, so a learner may skip all work that no test row needs."""

    stand_in: ClassVar[str] = "ridge or forest"

    @abstractmethod
    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        """Shape (test rows, classes), or (test rows, 1) for numbers, from at least one column.

        It never reads the test rows' target.
        """

    def cost(self, train: Dataset) -> Quadratic | None:
        """Only for a learner that compares pairs of rows, so that a long run is foretold."""
        return None

    def foretell(self, train: Dataset, n_test_rows: int) -> None:
        """Warn if fitting to these rows, and predicting so many others, will take long."""

        def fit_and_predict(rows: Dataset) -> None:
            n_asked = max(1, rows.n_rows * n_test_rows // train.n_rows)
            asked = generator(0, "asked").integers(train.n_rows, size=n_asked)
            self.predict(rows, train.take_rows(asked), 0)

        if cost := self.cost(train):
            forecast(self, cost, train, fit_and_predict)

    def predict(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        """`probabilities`, or the baseline where there is no column to learn from."""
        if train.n_features == 0:
            return baseline(train, test.n_rows)
        return self.probabilities(train, test, seed)

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        """`predict` for many subsets of the columns. A `SubsetLearner` shares work among them."""

        def refit_each(moves: Moves) -> Floats:
            subsets = map(moves.subset, range(moves.n_moves))
            return np.array([self.predict(train.take_columns(s), test.take_columns(s), seed) for s in subsets])

        return refit_each


class SubsetLearner(Learner):
    """A learner that is written for many subsets at once, of which all columns are just one."""

    @abstractmethod
    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor: ...

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        everything = Moves.of([], [np.arange(train.n_features)])
        return np.ascontiguousarray(self.subset_predictor(train, test, seed)(everything)[0])


def baseline(train: Dataset, n_rows: int) -> Floats:
    """What is predicted without any column: the classes' shares, or the mean of the numbers."""
    if train.target.numeric:
        return np.full((n_rows, 1), np.average(train.outcome, weights=train.weights))
    return np.tile(train.class_weights / train.weights.sum(), (n_rows, 1))
