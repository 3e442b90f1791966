"""One logistic model with too many coefficients for their Hessian: Newton's steps, each by conjugate gradients."""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.data.matrix import Matrix
from winnowlab.learners.linear.algebra import factorise_each, solve_each
from winnowlab.learners.linear.design import Columns, Design
from winnowlab.learners.linear.gradients import Progress, conjugate_gradients, inner
from winnowlab.learners.linear.span import fit_in_span
from winnowlab.learners.logistic.blocks import Blocks
from winnowlab.learners.logistic.dual import separate
from winnowlab.learners.logistic.loss import RESIDUALS, RIDGE, SCORES, Rows, loss_scale, new_state, row_losses

# Newton's decrement, as a share of `loss_scale`, at which the last steps begin.
_NEARLY_THERE = 1e-7
# They end when the coefficients move by this share. Rounding can keep those of dependent columns from ever doing so,
# and therefore only a few steps are taken with a decrement that is flat.
_SETTLED, _FLAT, _MOST_FLAT_STEPS = 1e-5, 1e-13, 3
_THOROUGH, _TINY_SLOPE = 1e-2, 1e-12
_USUAL_STEPS, _MOST_STEPS, _MOST_INNER_STEPS, _MOST_HALVINGS = 15, 300, 250, 60
# Nash's rule ends the inner steps when the last one gains this share of their mean gain.
_LEAST_GAIN = 0.1
# A quadratic loses half of the decrement, and a loss that falls away exponentially 0.63 of it.
_MORE_THAN_QUADRATIC, _STRETCH = 0.55, 1.5
_MOST_SPANNED_ROWS = 1500
# With fewer rows for each coefficient, classes are often separable, and the discriminant is a poor start.
_ROWS_TO_OVERLAP = 4


def fit_large(columns: Columns, values: Matrix, rows: Rows) -> Floats:
    """Coefficients with shape (columns, classes but the reference)."""
    is_wide = len(columns.outputs) > values.n_rows

    def fit(design: Design) -> Floats:
        found = separate(design, rows) if is_wide else None
        return _Descent(design, rows).minimise() if found is None else found

    if values.n_rows < min(len(columns.dense.sources), _MOST_SPANNED_ROWS):
        return fit_in_span(columns, values, fit)
    return fit(columns.design(values))


class _Descent:
    """It keeps the rows' log-odds, so that trying another length of a step does not read the columns."""

    def __init__(self, design: Design, rows: Rows) -> None:
        self._design, self._rows = design, rows
        self._state, self._spare = new_state(rows), np.empty((2, design.n_rows))
        self._ridges = np.where(np.arange(design.n_columns) > 0, 2 * RIDGE, 0.0)[:, np.newaxis]
        self._coefficients = np.zeros((design.n_columns, len(rows.targets) - 1))
        self._coefficients[0] = rows.null_intercepts
        self._scores, self._loss = design.scores(self._coefficients), rows.null_loss

    def minimise(self) -> Floats:
        blocks = Blocks(self._design, self._rows, self._state)
        step = np.zeros_like(self._coefficients)
        if blocks.are_cheap and len(self._scores) > 1 and self._design.n_rows > _ROWS_TO_OVERLAP * step.size:
            step = _discriminant(self._design, self._rows) - self._coefficients
        self._go(step, 0.0)
        n_flat = 0
        for count in range(_MOST_STEPS):
            scale = loss_scale(self._rows, self._loss)
            step, progress, is_thorough = self._newton_step(blocks, _NEARLY_THERE * scale, count)
            n_flat += progress.gain <= _FLAT * scale
            is_settled = is_thorough and abs(step).max() <= _SETTLED * abs(self._coefficients).max()
            if is_settled or n_flat == _MOST_FLAT_STEPS:
                return self._coefficients + step
            blocks.charge(progress.n_steps, self._go(step, progress.gain))
        return self._coefficients

    def _newton_step(self, blocks: Blocks, nearly: float, count: int) -> tuple[Floats, Progress, bool]:
        """Solved roughly while there is much to gain, and else thoroughly, so that it may be taken for the last.

        Without fresh blocks, rows that conflict hide the directions in which only the ridge bends the loss. There a
        tiny slope leads far, and the inner steps gain nothing for a while before they find it.
        """
        downhill = self._design.pulls(self._state[1:, RESIDUALS]) - self._ridges * self._coefficients
        precondition, most = blocks.preconditioner(), min(blocks.patience, _MOST_INNER_STEPS)
        fewest = 0 if blocks.are_made else 2 * (count - _USUAL_STEPS)
        tiny = np.inf if blocks.are_fresh else _TINY_SLOPE * self._rows.unit

        def is_solved(progress: Progress) -> bool:
            return progress.share_left <= _THOROUGH and bool(abs(progress.residual).max() <= tiny)

        def is_enough(progress: Progress) -> bool:
            n_steps, gain, last_gain, *_ = progress
            is_slowing = gain > nearly and n_steps >= fewest and n_steps * last_gain <= _LEAST_GAIN * gain
            return is_slowing or is_solved(progress) or n_steps >= most

        step, progress = conjugate_gradients(self._hessian_times, precondition, downhill, is_enough)
        return step, progress, progress.gain <= nearly and is_solved(progress)

    def _go(self, step: Floats, decrement: float) -> float:
        """Returns the largest change of any log-odds.

        A step that overshoots is halved. One that gains more than foreseen, as where classes part, is stretched.
        """
        rows, change, trial = self._rows, self._design.scores(step), self._state[1:, SCORES]

        def loss_at(length: float) -> float:
            slopes = self._coefficients[1:] + length * step[1:]
            np.add(self._scores, np.multiply(change, length, out=trial), out=trial)
            return row_losses(rows, self._state, self._spare) + RIDGE * inner(slopes, slopes)

        length, loss = 1.0, loss_at(1.0)
        if decrement and self._loss - loss > _MORE_THAN_QUADRATIC * decrement + rows.noise:
            while (further := loss_at(_STRETCH * length)) < loss:
                length, loss = _STRETCH * length, further
            loss_at(length)
        for _ in range(_MOST_HALVINGS):
            if loss <= self._loss - 1e-4 * length * decrement + rows.noise:
                break
            length /= 2
            loss = loss_at(length)
        self._coefficients += length * step
        self._scores += np.multiply(change, length, out=change)
        self._loss = loss
        return float(max(change.max(), -change.min()))

    def _hessian_times(self, direction: Floats) -> Floats:
        change = self._design.scores(direction)
        if len(change) == 1:
            change *= self._state[1, SCORES]
        else:
            _bend(self._rows.weights, self._state, self._spare[0], change)
        return self._design.pulls(change) + self._ridges * direction


def _discriminant(design: Design, rows: Rows) -> Floats:
    """Fisher's linear discriminant: near the end, for the price of one block. It is damped, as it may be singular."""
    sums = design.pulls(rows.targets)
    sizes, means = sums[0], (sums[1:] / sums[0]).T.copy()
    within = (design.gram(rows.weights)[1:, 1:] - np.einsum("ki,kj,k->ij", means, means, sizes)) / sizes.sum()
    factor, slopes = (within + 1e-3 * np.eye(len(within)))[np.newaxis], means.copy()
    factorise_each(factor)
    solve_each(factor, means, slopes)
    found = np.vstack([np.log(sizes) - (slopes * means).sum(axis=1) / 2, slopes.T])
    return np.ascontiguousarray(found[:, 1:] - found[:, :1])


@kernel
def _bend(weights: Floats, state: Floats, means: Floats, change: Floats) -> None:
    """Turn changes of the log-odds into those of the weighted probabilities, with no matrix for each row."""
    for row in range(len(means)):
        means[row] = 0.0
    for label in range(len(change)):
        shares, own = state[label + 1, SCORES], change[label]
        for row in range(len(means)):
            means[row] += shares[row] * own[row]
    for label in range(len(change)):
        shares, own = state[label + 1, SCORES], change[label]
        for row in range(len(means)):
            own[row] = weights[row] * shares[row] * (own[row] - means[row])
