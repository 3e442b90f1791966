"""Weka's logistic regression: standardised columns, and a ridge just large enough to keep coefficients finite."""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.base import SubsetLearner, SubsetPredictor
from winnowlab.learners.class_order import classes_by_first_row, renumbered
from winnowlab.learners.linear.by_size import BySize
from winnowlab.learners.linear.design import Columns
from winnowlab.learners.logistic.large import fit_large
from winnowlab.learners.logistic.loss import Rows, probabilities_of
from winnowlab.learners.logistic.newton import NewtonModels

# Up to so many coefficients a whole Hessian is quickest: always, for a model by itself, and from a parent's fit.
_FEW_COEFFICIENTS, _MOST_ALONE, _MOST_FROM_PARENT = 100, 250, 1000
# A nominal column with more labels than this share of the rows names them, and predicts nothing.
_MOST_LABELS = 0.99


class Logistic(SubsetLearner, name="logistic"):
    """Multinomial logistic regression, with next to no penalty."""

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        # The first is the reference class. With over two, the penalty makes the fit depend a little on which it is.
        n_classes, known, asked = train.n_classes, train.values, test.values
        classes = np.flatnonzero(train.class_weights) if n_classes == 2 else classes_by_first_row(train)[::-1]
        rows = Rows.of(renumbered(train, classes), train.weights, len(classes))

        def hold(encoding: Encoding) -> NewtonModels:
            return NewtonModels(encoding, known, asked, rows)

        def predict_large(encoding: Encoding) -> Floats:
            columns = Columns.of(encoding, known)
            return probabilities_of(columns.scores(asked, fit_large(columns, known, rows)))

        limits = _newton_limits(train.n_rows, len(classes))
        solver = BySize(train, _useful_encoding(train), *limits, hold, predict_large)

        def predict(moves: Moves) -> Floats:
            found = solver.predict(moves) if len(classes) > 1 else np.ones((1, moves.n_moves, asked.n_rows))
            if len(classes) == n_classes == 2:
                return found.transpose(1, 2, 0)
            by_class = np.zeros((n_classes, *found.shape[1:]))
            by_class[classes] = found
            return by_class.transpose(1, 2, 0)

        return predict

    def coefficients(self, train: Dataset) -> tuple[Encoding, Floats]:
        """On standardised columns, with shape (outputs, classes), centred so that no class is the reference."""
        classes, encoding = classes_by_first_row(train)[::-1], _useful_encoding(train)
        found = np.zeros((len(encoding.sources), len(classes)))
        if len(classes) > 1:
            rows = Rows.of(renumbered(train, classes), train.weights, len(classes))
            columns = Columns.of(encoding, train.values)
            found[:, 1:] = columns.slopes(fit_large(columns, train.values, rows))
        return encoding, found - found.mean(axis=1, keepdims=True)


def _newton_limits(n_rows: int, n_classes: int) -> tuple[int, int]:
    """In outputs, with a parent and without. A Hessian has a block for each pair of classes."""
    n_fits = max(n_classes - 1, 1)
    alone = _MOST_ALONE // n_fits
    return min(max(alone, _MOST_FROM_PARENT // n_fits**2), max(n_rows, _FEW_COEFFICIENTS // n_fits)), alone


def _useful_encoding(train: Dataset) -> Encoding:
    encoding = Encoding.fit(train).varying()
    if not train.labels:
        return encoding
    n_labels = np.bincount(encoding.sources)[encoding.sources]
    return encoding.take(np.flatnonzero(n_labels <= _MOST_LABELS * max(train.n_rows, train.weights.sum())))
