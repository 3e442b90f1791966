"""Logistic regression on too many columns for a Hessian: Newton's steps by conjugate gradients, on sparse cells."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csc_array, hstack
from scipy.special import softmax

from winnowlab.core.arrays import Flags, Floats
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.logistic.loss import RESIDUALS, RIDGE, SCORES, Rows, loss_scale, new_state, row_losses

_CONVERGED = 1e-12
_MOST_STEPS = 200
_MOST_INNER_STEPS = 250
_MOST_HALVINGS = 60
_LEAST_GAIN = 0.1


def wide_probabilities(encoding: Encoding, train: Matrix, test: Matrix, rows: Rows) -> Floats:
    """Shape (classes, test rows)."""
    coefficients = _minimise(_design(encoding, train, len(rows.weights)), rows)
    scores = _design(encoding, test, test.n_rows) @ coefficients
    return np.asarray(softmax(np.vstack([np.zeros(test.n_rows), scores.T]), axis=0))


def wide_coefficients(encoding: Encoding, train: Matrix, rows: Rows) -> Floats:
    """On standardised columns, with shape (outputs, classes but the reference)."""
    coefficients = _minimise(_design(encoding, train, len(rows.weights)), rows)[1:]
    return np.asarray(coefficients[_is_far(encoding).argsort(kind="stable").argsort()])


def _is_far(encoding: Encoding) -> Flags:
    return abs(encoding.means) > encoding.deviations


def _design(encoding: Encoding, values: Matrix, n_rows: int) -> Any:
    """A sparse matrix: ones, and the columns in units of their deviations.

    The intercept is not penalised, so centring changes no probability. It is done only for the precision of columns
    that lie far from 0, most of whose cells are stored anyway.
    """
    is_far = _is_far(encoding)
    near, far = encoding.take(np.flatnonzero(~is_far)), encoding.take(np.flatnonzero(is_far))
    scaled = near.sparse(values, scaled=True)
    design: Any = csc_array(
        hstack([csc_array(np.ones((values.n_rows, 1))), scaled, csc_array(far.columns(values, True).T)])
    )
    design.resize((n_rows, design.shape[1]))
    return design


def _minimise(design: Any, rows: Rows) -> Floats:
    """Coefficients with shape (columns, classes but the reference)."""
    state, spare = new_state(rows), np.empty((2, len(rows.weights)))
    ridge = np.where(np.arange(design.shape[1]) > 0, RIDGE, 0.0)[:, np.newaxis]
    by_row, by_column, squares = design.tocsr(), design.T, design.power(2).T

    def loss_at(coefficients: Floats) -> float:
        state[1:, SCORES] = (by_row @ coefficients).T
        return row_losses(rows, state, spare) + _inner(ridge * coefficients, coefficients)

    def hessian_times(direction: Floats) -> Floats:
        change = by_row @ direction
        if len(state) > 2:
            change -= (change * state[1:, SCORES].T).sum(axis=1, keepdims=True)
            change *= rows.weights[:, np.newaxis]
        return np.asarray(by_column @ (change * state[1:, SCORES].T) + 2 * ridge * direction)

    coefficients = np.zeros((design.shape[1], len(state) - 1))
    coefficients[0] = rows.null_intercepts
    loss = loss_at(coefficients)
    for _ in range(_MOST_STEPS):
        downhill = by_column @ state[1:, RESIDUALS].T - 2 * ridge * coefficients
        bends = state[1:, SCORES] if len(state) == 2 else rows.weights * state[1:, SCORES] * (1 - state[1:, SCORES])
        step = _conjugate_gradients(hessian_times, squares @ bends.T + 2 * RIDGE, downhill)
        expected, loss_before = _inner(step, downhill), loss
        for _ in range(_MOST_HALVINGS):
            loss = loss_at(coefficients + step)
            if loss <= loss_before - 1e-4 * _inner(step, downhill) + rows.noise:
                break
            step /= 2
        coefficients += step
        if expected <= _CONVERGED * loss_scale(rows, loss):
            break
    return coefficients


def _conjugate_gradients(times: Callable[[Floats], Floats], diagonal: Floats, right: Floats) -> Floats:
    """Solve roughly: stop at a step that adds little to the expected gain, by Nash's rule."""
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual / diagonal
    size, gain = _inner(residual, direction), 0.0
    for count in range(1, _MOST_INNER_STEPS + 1):
        image = times(direction)
        bend = _inner(direction, image)
        if bend <= 0:
            break
        length = size / bend
        solution += length * direction
        gain += length * size
        if count * length * size <= _LEAST_GAIN * gain:
            break
        residual -= length * image
        scaled = residual / diagonal
        size, size_before = _inner(residual, scaled), size
        direction = scaled + size / size_before * direction
    return solution


def _inner(a: Floats, b: Floats) -> float:
    """Not by BLAS, whose last bits depend on its threads."""
    return float(np.einsum("ij,ij->", a, b))
