"""Logistic regression by Newton's method, for many subsets of the columns, each started from their parent's fit.

Coefficients lie column after column, the intercepts first, with one for each class but the reference.
"""

import functools
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.subsets import Moves
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.linear.algebra import aligned_zeros, combine, dot, factorise, gram, project, solve
from winnowlab.learners.logistic.loss import (
    RESIDUALS,
    RIDGE,
    SCORES,
    Rows,
    curvatures,
    loss_scale,
    new_state,
    row_losses,
)
from winnowlab.learners.softmax import softmax

# Both are for Newton's decrement, which is twice the loss that a step expects to save, as shares of `loss_scale`.
_CONVERGED = 1e-15
_NEARLY_QUADRATIC = 1e-3
_MOST_STEPS = 300
_MOST_HALVINGS = 60
_MANY_ROWS, _SAMPLE_STEP = 30_000, 23  # A prime step is unlikely to keep time with an order in the rows.
_MOST_VARIANCE = 1.0  # of a coefficient, given the later ones


class _Work(NamedTuple):
    parent_state: Floats
    state: Floats
    spare: Floats  # (2, rows)
    block: Floats  # the Hessian for one pair of classes
    hessian: Floats
    coefficients: Floats
    trial: Floats
    downhill: Floats
    step: Floats
    columns: Ints

    @classmethod
    def of(cls, rows: Rows, width: int, n_test_rows: int) -> "_Work":
        size = width * (len(rows.targets) - 1)
        by_row = new_state(rows), new_state(rows), aligned_zeros(2, max(len(rows.weights), n_test_rows))
        matrices = np.empty((width + 2, width + 2)), np.empty((size, size))
        return cls._make((*by_row, *matrices, *np.empty((4, size)), np.empty(width, np.int64)))


class NewtonModels:
    """Standardised columns of the training and test rows, ready for fitting subsets of them."""

    def __init__(self, encoding: Encoding, train: Matrix, test: Matrix, rows: Rows) -> None:
        n_columns = len(encoding.sources) + 1
        self._train, self._test = aligned_zeros(n_columns, len(rows.weights)), np.empty((n_columns, test.n_rows))
        for values, table in ((train, self._train), (test, self._test)):
            table[0] = 1
            encoding.columns(values, True, table[1:])
        self._rows = rows
        self._firsts = encoding.sources.searchsorted(np.arange(train.n_columns + 1)) + 1

    def predict(self, moves: Moves, most_columns: int) -> Floats:
        """Shape (classes, moves, test rows). No parent and move together have over `most_columns` outputs."""
        work = _Work.of(self._rows, most_columns + 1, self._test.shape[1])
        if len(moves.parent):
            self._fit_anew(moves.parent, work)
            return self._fit(self._train, self._test, self._rows, work.coefficients.copy(), moves, work)
        if len(self._rows.weights) < _MANY_ROWS:
            return self._fit(self._train, self._test, self._rows, self._rows.null_intercepts, moves, work)
        return np.concatenate([self._fit_anew(moves.subset(move), work) for move in range(moves.n_moves)], axis=1)

    def _fit_anew(self, subset: Ints, work: _Work) -> Floats:
        """On many rows, the fit to a sample saves most steps, if it leaves no coefficient in doubt."""
        start, moves = self._rows.null_intercepts, Moves.of([], [subset])
        if len(self._rows.weights) >= _MANY_ROWS and len(subset) and (sample := self._sample):
            table, rows = sample
            trial = _Work.of(rows, len(work.columns), 0)
            self._fit(table, np.empty((len(table), 0)), rows, rows.null_intercepts, moves, trial)
            size = len(start) * (1 + np.diff(self._firsts)[subset].sum())
            if size > len(start) and trial.hessian.diagonal()[:size].max() ** 2 * rows.unit < _MOST_VARIANCE:
                start, moves = trial.coefficients, Moves.of(subset, [[]])
        return self._fit(self._train, self._test, self._rows, start, moves, work)

    @functools.cached_property
    def _sample(self) -> tuple[Floats, Rows] | None:
        """Some rows' columns and classes, or None if they lack a class."""
        places = np.flatnonzero(self._rows.weights[::_SAMPLE_STEP]) * _SAMPLE_STEP
        y, n_classes = self._rows.targets[:, places].argmax(axis=0), len(self._rows.targets)
        if not np.bincount(y, minlength=n_classes).all():
            return None
        rows = Rows.of(y, self._rows.weights[places], n_classes)
        table = aligned_zeros(len(self._train), len(rows.weights))
        table[:, : len(places)] = self._train.take(places, axis=1)
        return table, rows

    def _fit(self, train: Floats, test: Floats, rows: Rows, start: Floats, moves: Moves, work: _Work) -> Floats:
        """From the parent's coefficients. Those of the last move are left in the work."""
        out = np.empty((len(rows.targets), moves.n_moves, test.shape[1]))
        _fit_moves(train, test, self._firsts, rows, work, start, *moves, out)
        return out


@kernel
def _fit_moves(
    train: Floats,
    test: Floats,
    firsts: Ints,
    rows: Rows,
    work: _Work,
    parent_coefficients: Floats,
    parent: Ints,
    flips: Ints,
    starts: Ints,
    out: Floats,
) -> None:
    """Fit each move's subset, and write its test rows' probabilities.

    A move's first step takes the rows' slopes and curvatures from the parent, so it costs no evaluation.
    """
    stride, parent_state = len(out) - 1, work.parent_state
    n_parent, _ = _arrange(firsts, parent, flips[:0], parent_coefficients, stride, work)
    parent_loss = _loss(train, work.columns[:n_parent], work.coefficients, rows, parent_state, work.spare)
    for move in range(len(starts) - 1):
        flipped = flips[starts[move] : starts[move + 1]]
        n_kept, n_all = _arrange(firsts, parent, flipped, parent_coefficients, stride, work)
        if n_kept == 1:  # Exactly the shares, so that folds with equal ones tie.
            for label in range(stride + 1):
                for row in range(test.shape[1]):
                    out[label, move, row] = rows.shares[label]
            continue
        columns = work.columns[:n_kept]
        _downhill(train, columns, parent_state, work)
        _newton_step(train, work.columns[:n_all], n_kept, rows, parent_state, work)
        if n_kept < n_all:
            # Without some columns the parent's fit may be wild, so the way to fall back is toward the null model.
            for place in range(n_kept * stride):
                null = rows.null_intercepts[place] if place < stride else 0.0
                work.step[place] += work.coefficients[place] - null
                work.coefficients[place], work.downhill[place] = null, 0.0
        _descend(train, columns, rows, rows.null_loss if n_kept < n_all else parent_loss, work)
        for label in range(stride):
            combine(test, columns, work.coefficients[label:], stride, out[label + 1, move])
        for row in range(test.shape[1]):
            out[0, move, row] = 0.0
        softmax(out, move, work.spare)


@kernel
def _arrange(firsts: Ints, parent: Ints, flipped: Ints, inherited: Floats, stride: int, work: _Work) -> tuple[int, int]:
    """List a move's columns and their starting coefficients: the kept, the new, and last those that it takes out.

    Returns how many it has, without and with the last kind.
    """
    work.columns[0], count, n_kept = 0, 1, 0
    for label in range(stride):
        work.coefficients[label] = inherited[label]
    for kind in range(3):
        own, others = (flipped, parent) if kind == 1 else (parent, flipped)
        n_kept, source = count, stride
        for feature in own:
            is_in_both = False
            for other in others:
                is_in_both |= other == feature
            for column in range(firsts[feature], firsts[feature + 1]):
                if is_in_both == (kind == 2):
                    work.columns[count] = column
                    for label in range(stride):
                        work.coefficients[count * stride + label] = 0.0 if kind == 1 else inherited[source + label]
                    count += 1
                source += stride
    return n_kept, count


@kernel
def _loss(table: Floats, columns: Ints, coefficients: Floats, rows: Rows, state: Floats, spare: Floats) -> float:
    """The penalised loss of these coefficients. The same pass leaves in `state` all that the next step needs."""
    stride = len(state) - 1
    for label in range(stride):
        combine(table, columns, coefficients[label:], stride, state[label + 1, SCORES])
    slopes = coefficients[stride : len(columns) * stride]
    return row_losses(rows, state, spare) + RIDGE * dot(slopes, slopes)


@helper
def _downhill(table: Floats, columns: Ints, state: Floats, work: _Work) -> None:
    stride = len(state) - 1
    for label in range(stride):
        project(table, columns, state[label + 1, RESIDUALS], stride, work.downhill[label:])
    for place in range(stride, len(columns) * stride):
        work.downhill[place] -= 2 * RIDGE * work.coefficients[place]


@kernel
def _newton_step(table: Floats, columns: Ints, n_kept: int, rows: Rows, state: Floats, work: _Work) -> None:
    """The step to the bottom of the loss's quadratic model, where the columns after `n_kept` are held at 0."""
    stride, hessian = len(state) - 1, work.hessian
    size = n_kept * stride
    for first in range(stride):
        for second in range(first + 1):
            weights = state[1, SCORES] if stride == 1 else work.spare[0, : len(rows.weights)]
            if stride > 1:
                curvatures(rows.weights, state, first + 1, second + 1, weights)
            gram(table, columns, weights, work.block)
            for i in range(len(columns)):
                for j in range(i + 1):
                    hessian[i * stride + first, j * stride + second] = work.block[i, j]
                    hessian[i * stride + second, j * stride + first] = work.block[i, j]
    for place in range(stride, size):
        hessian[place, place] += 2 * RIDGE
    for leaving in range(size, len(columns) * stride):
        for place in range(size):
            work.downhill[place] += hessian[leaving, place] * work.coefficients[leaving]
    factorise(hessian, size)
    solve(hessian, work.downhill, work.step[:size])


@helper
def _descend(table: Floats, columns: Ints, rows: Rows, loss: float, work: _Work) -> None:
    """From coefficients with this loss, and a first step, go to the minimum. A step that overshoots is halved."""
    size = len(columns) * (len(work.state) - 1)
    coefficients, step = work.coefficients[:size], work.step[:size]
    for _ in range(_MOST_STEPS):
        expected, length, loss_before = dot(step, work.downhill), 1.0, loss
        for _ in range(_MOST_HALVINGS):
            for place in range(size):
                work.trial[place] = coefficients[place] + length * step[place]
            loss = _loss(table, columns, work.trial, rows, work.state, work.spare)
            if loss <= loss_before - 1e-4 * length * expected + rows.noise:
                break
            length /= 2
        else:
            return
        for place in range(size):
            coefficients[place] = work.trial[place]
        _downhill(table, columns, work.state, work)
        scale = loss_scale(rows, loss)
        if length == 1 and expected < _NEARLY_QUADRATIC * scale:
            # Near the end the last Hessian still serves, and the decrements fall at a rate that tells the next.
            solve(work.hessian, work.downhill, step)
            left = dot(step, work.downhill)
            if left * left <= _CONVERGED * scale * max(expected, left):
                for place in range(size):
                    coefficients[place] += step[place]
                return
        _newton_step(table, columns, len(columns), rows, work.state, work)
