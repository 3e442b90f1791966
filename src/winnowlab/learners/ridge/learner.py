"""Ridge regression, for numbers and for classes."""

import functools

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.method import Takes, param
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.base import SubsetLearner, SubsetPredictor, baseline
from winnowlab.learners.linear.by_size import BySize
from winnowlab.learners.margins import shares_of_margins
from winnowlab.learners.ridge.large import fit_slopes, predict_large
from winnowlab.learners.ridge.problem import Problem
from winnowlab.learners.ridge.subsets import HeldColumns

# Up to so many encoded columns, subsets share a factorisation; the first figure holds even with fewer rows.
_FEW_COLUMNS, _MOST_FACTORED = 128, 1024
# Above this, the matrix products of BLAS are quicker for a model by itself.
_MOST_ALONE = 256


class Ridge(SubsetLearner, name="ridge"):
    """Least squares on standardised columns, with an L2 penalty. The mean or the mode fills missing values.

    Classes are fitted as 1 against -1 for the rest. Their scores order rows, but are not calibrated.
    """

    takes = Takes.ANY_TARGET

    alpha: float = param(default=1.0, above=0, doc="The strength of the penalty.")

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        classes = np.flatnonzero(train.class_weights)
        problem = Problem.of(train, test, _targets(train, classes), self.alpha)
        solvers = functools.partial(HeldColumns.of, problem), functools.partial(predict_large, problem)
        most_factored = max(_FEW_COLUMNS, min(train.n_rows, _MOST_FACTORED))
        solver = BySize(train, Encoding.fit(train).varying(), most_factored, _MOST_ALONE, *solvers)

        def predict(moves: Moves) -> Floats:
            if train.target.numeric:
                return solver.predict(moves).transpose(1, 2, 0)
            shares = np.zeros((train.n_classes, moves.n_moves, test.n_rows)).transpose(1, 2, 0)
            if len(classes) > 1:
                shares[:, :, classes] = shares_of_margins(solver.predict(moves).transpose(1, 2, 0))
            is_blind = (len(classes) == 1) | (solver.sizes(moves) == 0)
            if is_blind.any():
                shares[is_blind] = baseline(train, test.n_rows)
            return shares

        return predict

    def coefficients(self, train: Dataset) -> tuple[Encoding, Floats]:
        """On standardised columns, with shape (outputs, one or more)."""
        encoding, targets = Encoding.fit(train).varying(), _targets(train, np.flatnonzero(train.class_weights))
        return encoding, fit_slopes(Problem.of(train, train, targets, self.alpha), encoding)


def _targets(train: Dataset, classes: Ints) -> Floats:
    """A row for each fit. Of two classes, the first is the second's mirror, and needs none."""
    if train.target.numeric:
        return train.outcome[np.newaxis]
    return np.where(train.y == (classes[1:] if len(classes) == 2 else classes)[:, np.newaxis], 1.0, -1.0)
