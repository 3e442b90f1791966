"""Ridge regression, for numbers and for classes."""

import functools

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.method import Takes, param
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.encoding import Encoding
from winnowlab.learners.base import Learner, SubsetPredictor, baseline
from winnowlab.learners.margins import shares_of_margins
from winnowlab.learners.ridge_solvers import HeldColumns, Problem, fit_coefficients, predict_wide

# Up to so many encoded columns, subsets share a factorisation; the first figure holds even with fewer rows.
_FEW_COLUMNS, _MOST_FACTORED = 128, 1024
# Columns are made dense if they then have this many cells at most, or this many for each that is not 0.
_FEW_CELLS = 1 << 22
_MOST_GROWTH = 8


class Ridge(Learner, name="ridge"):
    """Least squares on standardised columns, with an L2 penalty. The mean or the mode fills missing values.

    Classes are fitted as 1 against -1 for the rest. Their scores order rows, but are not calibrated.
    """

    takes = Takes.ANY_TARGET

    alpha: float = param(default=1.0, above=0, doc="The strength of the penalty.")

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        everything = Moves.of([], [np.arange(train.n_features)])
        return np.ascontiguousarray(self.subset_predictor(train, test, seed)(everything)[0])

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        return _Predictor(train, test, self.alpha).predict

    def coefficients(self, train: Dataset) -> tuple[Encoding, Floats]:
        """On standardised columns, with shape (outputs, one or more)."""
        encoding = Encoding.fit(train).varying()
        return encoding, fit_coefficients(Problem.of(train, train, _targets(train), self.alpha), encoding)


class _Predictor:
    """Sends each move to the solver that suits its size."""

    def __init__(self, train: Dataset, test: Dataset, alpha: float) -> None:
        self._classes = np.flatnonzero(train.class_weights)
        self._problem = Problem.of(train, test, _targets(train), alpha)
        self._encoding = Encoding.fit(train).varying()
        self._widths = np.bincount(self._encoding.sources, minlength=train.n_features)
        cells = _FEW_CELLS
        if len(self._encoding.sources) * train.n_rows > cells:
            cells = max(cells, _MOST_GROWTH * int(np.count_nonzero(train.values.cells)))
        self._most_held = cells // train.n_rows
        self._most_factored = min(self._most_held, max(_FEW_COLUMNS, min(train.n_rows, _MOST_FACTORED)))

    def predict(self, moves: Moves) -> Floats:
        train, test = self._problem.train, self._problem.test
        if train.target.numeric:
            return self._fitted(moves).transpose(1, 2, 0)
        shares = np.zeros((moves.n_moves, test.n_rows, train.n_classes))
        if len(self._classes) > 1:
            shares[:, :, self._classes] = shares_of_margins(self._fitted(moves).transpose(1, 2, 0))
        is_blind = (len(self._classes) == 1) | (self._changes(moves).sum(axis=0) + self._width(moves.parent) == 0)
        shares[is_blind] = baseline(train, test.n_rows)
        return shares

    @functools.cached_property
    def _whole(self) -> HeldColumns:
        return HeldColumns.of(self._problem, self._encoding)

    def _fitted(self, moves: Moves) -> Floats:
        """Shape (targets, moves, rows). Halve the moves until their columns can be held, and each be factored."""
        n_outputs = len(self._encoding.sources)
        if n_outputs <= self._most_factored:
            return self._whole.predict(moves, n_outputs)
        reach = self._width(moves.parent) + int(self._changes(moves)[0].max(initial=0))
        if reach <= self._most_factored and n_outputs <= self._most_held:
            return self._whole.predict(moves, reach)
        used = self._encoding.take(np.flatnonzero(np.isin(self._encoding.sources, [*moves.parent, *moves.flips])))
        if reach <= self._most_factored and len(used.sources) <= self._most_held:
            return HeldColumns.of(self._problem, used).predict(moves, reach)
        if moves.n_moves > 1:
            halves = moves.between(0, moves.n_moves // 2), moves.between(moves.n_moves // 2, moves.n_moves)
            return np.concatenate([self._fitted(half) for half in halves], axis=1)
        if len(moves.parent):
            return self._fitted(Moves.of([], [moves.subset(0)]))
        return predict_wide(self._problem, used)[:, np.newaxis]

    def _width(self, features: Ints) -> int:
        return int(self._widths[features].sum())

    def _changes(self, moves: Moves) -> Ints:
        """For each move, the encoded columns that it adds, and those that it removes, negated."""
        signed = self._widths.copy()
        signed[moves.parent] *= -1
        steps = np.append(0, signed[moves.flips])
        return np.diff(np.cumsum([steps.clip(min=0), steps.clip(max=0)], axis=1)[:, moves.starts])


def _targets(train: Dataset) -> Floats:
    """A row for each fit. Of two classes, the first is the second's mirror, and needs none."""
    if train.target.numeric:
        return train.outcome[np.newaxis]
    classes = np.flatnonzero(train.class_weights)
    return np.where(train.y == (classes[1:] if len(classes) == 2 else classes)[:, np.newaxis], 1.0, -1.0)
