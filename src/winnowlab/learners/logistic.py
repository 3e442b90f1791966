"""Weka's logistic regression: standardised columns, and a ridge just large enough to keep coefficients finite."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.encoding import Encoding
from winnowlab.learners.base import Learner, SubsetPredictor
from winnowlab.learners.class_order import classes_by_first_row, renumbered
from winnowlab.learners.logistic_loss import Rows
from winnowlab.learners.logistic_newton import NewtonModels

_MOST_NEWTON_COEFFICIENTS = 1000
# Columns are made dense if they then have this many cells at most, or this many for each that is not 0.
_FEW_CELLS = 1 << 22
_MOST_GROWTH = 8
# A nominal column with more labels than this share of the rows names them, and predicts nothing.
_MOST_LABELS = 0.99


class Logistic(Learner, name="logistic"):
    """Multinomial logistic regression, with next to no penalty."""

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        everything = Moves.of([], [np.arange(train.n_features)])
        return np.ascontiguousarray(self.subset_predictor(train, test, seed)(everything)[0])

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        return _Predictor(train, test).predict

    def coefficients(self, train: Dataset) -> tuple[Encoding, Floats]:
        """On standardised columns, with shape (outputs, classes), centred so that no class is the reference."""
        from winnowlab.learners.logistic_wide import wide_coefficients

        classes, encoding = classes_by_first_row(train)[::-1], _useful_encoding(train)
        found = np.zeros((len(encoding.sources), len(classes)))
        if len(classes) > 1:
            rows = Rows.of(renumbered(train, classes), train.weights, len(classes))
            found[:, 1:] = wide_coefficients(encoding, train.values, rows)
        return encoding, found - found.mean(axis=1, keepdims=True)


class _Predictor:
    """Sends each move to the solver that suits its size."""

    def __init__(self, train: Dataset, test: Dataset) -> None:
        self._train, self._test, self._n_classes = train.values, test.values, train.n_classes
        # The first is the reference class. With over two, the penalty makes the fit depend a little on which it is.
        is_binary = train.n_classes == 2
        self._classes = np.flatnonzero(train.class_weights) if is_binary else classes_by_first_row(train)[::-1]
        self._rows = Rows.of(renumbered(train, self._classes), train.weights, len(self._classes))
        self._encoding = _useful_encoding(train)
        self._widths = np.bincount(self._encoding.sources, minlength=train.n_features)
        n_outputs = len(self._encoding.sources)
        cells = _FEW_CELLS
        if n_outputs * train.n_rows > cells:
            cells = max(cells, _MOST_GROWTH * int(np.count_nonzero(train.values.cells)))
        self._most_held = cells // train.n_rows
        self._most_fitted = min(self._most_held, _MOST_NEWTON_COEFFICIENTS // max(len(self._classes) - 1, 1))
        self._is_narrow = n_outputs <= self._most_fitted
        self._whole = self._models(self._encoding) if n_outputs <= self._most_held else None

    def predict(self, moves: Moves) -> Floats:
        if len(self._classes) == 1:
            found = np.ones((1, moves.n_moves, self._test.n_rows))
        elif self._is_narrow and self._whole:
            found = self._whole.predict(moves, len(self._encoding.sources))
        else:
            found = self._predict_wide(moves)
        if len(self._classes) == self._n_classes == 2:
            return found.transpose(1, 2, 0)
        by_class = np.zeros((self._n_classes, *found.shape[1:]))
        by_class[self._classes] = found
        return by_class.transpose(1, 2, 0)

    def _predict_wide(self, moves: Moves) -> Floats:
        """Halve the moves until their columns can be held, and each can be fitted beside its parent."""
        new_widths = self._widths.copy()
        new_widths[moves.parent] = 0
        added = np.diff(np.concatenate(([0], new_widths[moves.flips].cumsum()))[moves.starts])
        reach = int(self._widths[moves.parent].sum() + added.max(initial=0))
        if reach <= self._most_fitted and self._whole:
            return self._whole.predict(moves, reach)
        used = self._of_features(np.concatenate((moves.parent, moves.flips)))
        if reach <= self._most_fitted and len(used.sources) <= self._most_held:
            return self._models(used).predict(moves, reach)
        if moves.n_moves > 1:
            halves = moves.between(0, moves.n_moves // 2), moves.between(moves.n_moves // 2, moves.n_moves)
            return np.concatenate([self._predict_wide(half) for half in halves], axis=1)
        if len(moves.parent):
            return self._predict_wide(Moves.of([], [moves.subset(0)]))
        from winnowlab.learners.logistic_wide import wide_probabilities

        return wide_probabilities(used, self._train, self._test, self._rows)[:, np.newaxis]

    def _of_features(self, features: Ints) -> Encoding:
        return self._encoding.take(np.flatnonzero(np.isin(self._encoding.sources, features)))

    def _models(self, encoding: Encoding) -> NewtonModels:
        return NewtonModels(encoding, self._train, self._test, self._rows)


def _useful_encoding(train: Dataset) -> Encoding:
    encoding = Encoding.fit(train).varying()
    if not train.labels:
        return encoding
    n_labels = np.bincount(encoding.sources)[encoding.sources]
    return encoding.take(np.flatnonzero(n_labels <= _MOST_LABELS * max(train.n_rows, train.weights.sum())))
