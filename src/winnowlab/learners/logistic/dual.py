"""Classes that many columns separate: Newton's method on the rows' pulls, in place of the coefficients.

A row pulls away from each other class by its chance of that class. The best margins are near 20, and a step on the
coefficients widens them by about 1. In the pulls, of which the margins are the logarithms, the problem is almost
linear. Where the classes overlap it is far harder, and is given up.

Pulls, chances and margins have the shape (classes, rows), with 0 under a row's own class.
"""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel
from winnowlab.learners.linear.design import Design
from winnowlab.learners.linear.gradients import Progress, conjugate_gradients, inner
from winnowlab.learners.logistic.loss import RIDGE, Rows, probabilities_of

_USUAL_MARGIN = 20.0
_MOST_STEPS, _MOST_INNER_STEPS, _MOST_ROUNDS = 40, 30, 1000
_BALANCED = 1e-13
_SHARE_LEFT = 0.1
# A step that would make a pull negative shrinks it by this factor instead.
_LEAST_RATIO = 0.02
# For the gap to the least loss, as a share of the penalty.
_CONVERGED = 1e-13


def separate(design: Design, rows: Rows) -> Floats | None:
    """The best coefficients, with shape (columns, classes but the reference), or None."""
    pairs, squares = _Pairs(rows), design.row_squares()
    weights = np.where(rows.weights > 0, rows.weights, rows.unit) / (2 * RIDGE)
    # At first as if the rows were orthogonal.
    errors = pairs.others * _USUAL_MARGIN / (squares.mean() * weights.mean() * (len(rows.targets) - 1))
    for _ in range(_MOST_STEPS):
        errors *= pairs.balancing(weights * errors)
        if errors.sum(axis=0).max() > 0.5:
            break
        pulls, rights = weights * errors, 1 - errors.sum(axis=0)
        coefficients = design.pulls(residuals := pairs.residuals(pulls))
        scores, system = design.scores(coefficients), _System(design, pairs, squares, pulls, 1 / (weights * rights))
        misses = pairs.others * np.log(rights / (errors + (1 - pairs.others))) - pairs.margins(scores)
        intercepts = system.intercepts(misses)
        off = pairs.residuals(pairs.others * weights * probabilities_of(scores + intercepts) - pulls)
        if inner(off * squares, off) <= _CONVERGED * inner(residuals, scores):
            coefficients[0] += intercepts[:, 0]
            return coefficients
        step, progress = conjugate_gradients(system.times, system.precondition, misses, _is_enough)
        if progress.share_left > _SHARE_LEFT:
            break
        errors = np.maximum(errors + step / weights, _LEAST_RATIO * errors)
    return None


class _Pairs:
    """Of a row and a class that is not its own."""

    def __init__(self, rows: Rows) -> None:
        self.own = (rows.targets > 0).astype(np.float64)
        self.others = (rows.weights > 0) - self.own

    def residuals(self, pulls: Floats) -> Floats:
        """What multiplies each row in the coefficients of each class but the reference."""
        return np.asarray(self.own[1:] * pulls.sum(axis=0) - pulls[1:])

    def margins(self, scores: Floats) -> Floats:
        """How far the own class's log-odds lie above each other's. It is the transpose of `residuals`."""
        margins = self.others * (self.own[1:] * scores).sum(axis=0)
        margins[1:] -= self.others[1:] * scores
        return np.asarray(margins)

    def between_classes(self, values: Floats) -> Floats:
        """Their sum over the rows of each class."""
        return np.asarray(np.einsum("ai,bi->ab", self.own, values))

    def balancing(self, pulls: Floats) -> Floats:
        """Factors by which each class pulls as much as it is pulled, as the intercepts demand."""
        flows, scales = self.between_classes(pulls), np.ones(len(pulls))
        _balance(flows, scales)
        return np.asarray(np.outer(scales, (self.own / scales[:, np.newaxis]).sum(axis=0)))


class _System:
    """How a change of the pulls changes the misses. Rows are nearly orthogonal, so their own blocks precondition it."""

    def __init__(self, design: Design, pairs: _Pairs, squares: Floats, pulls: Floats, own_slack: Floats) -> None:
        self._design, self._pairs, self._own_slack = design, pairs, own_slack
        self._slack = pairs.others / (pulls + (1 - pairs.others))
        # A row's block is a diagonal plus a constant, and so is inverted by Sherman and Morrison's formula.
        self._eases = pulls.copy()
        self._eases[1:] /= 1 + pulls[1:] * squares
        self._shared = 1 / (1 / (own_slack + squares * (1 - pairs.own[0])) + self._eases.sum(axis=0))
        spread = self._eases - pairs.own * self._eases.sum(axis=0)
        flows = pairs.between_classes(self._eases)
        by_class = np.diag((flows + flows.T).sum(axis=0)) - flows - flows.T
        self._of_intercepts = np.linalg.inv((by_class - np.einsum("ai,bi->ab", spread * self._shared, spread))[1:, 1:])

    def times(self, pulls: Floats) -> Floats:
        margins = self._pairs.margins(self._design.scores(self._design.pulls(self._pairs.residuals(pulls))))
        return np.asarray(margins + self._slack * pulls + self._pairs.others * (self._own_slack * pulls.sum(axis=0)))

    def intercepts(self, misses: Floats) -> Floats:
        """Those that take up most of the misses, in a column."""
        unbalanced = self._pairs.residuals(self._ease(misses)).sum(axis=1)
        return np.asarray((self._of_intercepts * unbalanced).sum(axis=1, keepdims=True))

    def precondition(self, residual: Floats) -> Floats:
        residual -= self._pairs.margins(self.intercepts(residual))  # Left in, their part would swamp the rest.
        return self._ease(residual)

    def _ease(self, misses: Floats) -> Floats:
        return np.asarray(self._eases * (misses - self._shared * (self._eases * misses).sum(axis=0)))


@kernel
def _balance(flows: Floats, scales: Floats) -> None:
    """Osborne's iteration: scale each class in turn, until every line of the scaled flows sums as its column does."""
    for _ in range(_MOST_ROUNDS):
        change = 0.0
        for label in range(len(scales)):
            outward = inward = 0.0
            for other in range(len(scales)):
                outward += flows[label, other] * scales[other]
                inward += flows[other, label] / scales[other]
            scale = np.sqrt(outward / inward)
            change, scales[label] = max(change, abs(scale / scales[label] - 1)), scale
        if change < _BALANCED:
            return


def _is_enough(progress: Progress) -> bool:
    return progress.share_left <= _SHARE_LEFT or progress.n_steps >= _MOST_INNER_STEPS
