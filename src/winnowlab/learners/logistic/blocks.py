"""The preconditioner of a large logistic model: each class's own block of the Hessian, or only their diagonals."""

import functools

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.learners.linear.algebra import factorise_each, solve_each
from winnowlab.learners.linear.design import Design
from winnowlab.learners.linear.gradients import Linear
from winnowlab.learners.logistic.loss import RIDGE, SCORES, Rows

_MOST_CELLS = 1 << 24
# Inner steps: what even fresh blocks need, and the price up to which they are made at once.
_FEW_STEPS, _CHEAP = 3, 20
# An inner step's time outside its products, in cells. And fewer vectors than these take as long as these.
_OVERHEAD, _FEWEST_VECTORS = 1e6, 4


class Blocks:
    """They are made, and made anew, once the inner steps that they might have saved have cost as much as they do."""

    def __init__(self, design: Design, rows: Rows, state: Floats) -> None:
        self._design, self._weights, self._shares = design, rows.weights, state[:, SCORES]
        n_fits, side = len(state) - 1, design.n_columns
        n_blocks = 1 if n_fits == 1 else n_fits + 1
        work = n_blocks * (design.gram_cost + side**3 / 2) if n_blocks * side**2 <= _MOST_CELLS else np.inf
        self._price = work / (2 * max(n_fits, _FEWEST_VECTORS) * design.cost + _OVERHEAD)
        self._wasted, self._drift = _CHEAP, np.inf
        self._factors: Floats | None = None
        self.are_cheap = self._price <= _CHEAP

    @property
    def are_made(self) -> bool:
        return self._factors is not None

    @property
    def are_fresh(self) -> bool:
        """Whether no row's curvature has changed by more than a small factor since they were made."""
        return self._drift <= 1

    @property
    def patience(self) -> float:
        """The inner steps after which new blocks would be the better way on."""
        return np.inf if self._drift == 0 else max(self._price - self._wasted + _FEW_STEPS, _CHEAP)

    def charge(self, n_steps: int, change: float) -> None:
        """Count a step's inner steps, and its largest change of any log-odds."""
        self._wasted += max(n_steps - _FEW_STEPS, 0)
        self._drift += change

    def preconditioner(self) -> Linear:
        """For the model that the state now holds."""
        design = self._design
        if self._wasted >= self._price:
            self._factors = np.array([design.gram(weights) for weights in self._curvatures()])
            self._wasted, self._drift = 0, 0.0
            np.einsum("kii->ki", self._factors)[:] += 2 * RIDGE
            factorise_each(self._factors)
        if self._factors is not None:
            return functools.partial(_by_class, functools.partial(_solve, self._factors))
        # Among more columns than rows, unequal scales would lead out of the rows' span, in which the model lies.
        curvatures, is_wide = self._curvatures(), design.n_columns > design.n_rows
        diagonal = curvatures.sum() if is_wide else design.rough_diagonal(curvatures).T
        inverse = 1 / (diagonal + 2 * RIDGE)
        return functools.partial(_by_class, lambda right: np.multiply(right, inverse, out=right))

    def _curvatures(self) -> Floats:
        return self._shares[1:] if len(self._shares) == 2 else self._weights * self._shares * (1 - self._shares)


def _by_class(solve: Linear, residual: Floats) -> Floats:
    """With over two classes the reference has its turn too, which moves all others alike. That saves most steps."""
    if residual.shape[1] == 1:
        return solve(residual.T.copy()).T
    right = np.empty((residual.shape[1] + 1, len(residual)))
    right[1:] = residual.T
    right[0] = right[1:].sum(axis=0)
    moves = solve(right)
    return np.ascontiguousarray((moves[1:] + moves[0]).T)


def _solve(factors: Floats, right: Floats) -> Floats:
    solve_each(factors, right, right)
    return right
