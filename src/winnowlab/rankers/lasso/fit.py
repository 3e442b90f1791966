"""One L1-penalised linear or logistic model, moved from penalty to penalty by proximal Newton steps.

Steps are taken on a working set of columns, by coordinate descent on their weighted products. Those are few, so
the many sweeps that correlated columns need never touch the rows.
"""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.ties import rounded
from winnowlab.data.views.standardised import Standardised

# A model is fitted when no column's pull is off by more than this share of the penalty.
_TOLERANCE = 1e-5
_MOST_STEPS, _MOST_HALVINGS, _MOST_JUMPS, _SWEEPS_PER_JUMP = 50, 30, 100, 100
_STEPS_PER_CURVATURE = 4
_LEAST_CURVATURE = 1e-6
# Columns that correlate this well are copies, between which the lasso has no way to choose.
_COPY = 1 - 1e-10
_MOST_ADMITTED = 256


class LassoFit:
    """It minimises the mean of half the squared error, or of the log loss, plus the penalty times the L1 norm."""

    def __init__(self, design: Standardised, response: Floats, shares: Floats, logistic: bool) -> None:
        self._design, self._response, self._shares, self._logistic = design, response, shares, logistic
        mean = float(shares @ response)
        self._linear = np.full(len(response), np.log(mean / (1 - mean)) if logistic else mean)
        self._working, self._is_copy = np.zeros(0, np.int64), np.zeros(design.n_outputs, np.bool_)
        self._columns, self._products = design.take(self._working), np.zeros((0, 0))
        self.coefficients = np.zeros(design.n_outputs)
        self.pulls = self._pulls()  # the size of the loss's slope in each coefficient

    def move_to(self, penalty: float) -> None:
        self._admit(penalty)
        while len(self._working):
            self._solve(penalty)
            self.pulls = self._pulls()
            if not self._admit(penalty):
                return

    def overshoots(self, outputs: Ints) -> Floats:
        """By how much the pulls on these columns would exceed the penalty, had the model to do without them."""
        if len(outputs) == 0:
            return np.zeros(0)
        in_use = np.flatnonzero(self.coefficients[self._working])
        products = self._products[np.ix_(in_use, in_use)]
        inflations = np.zeros(len(self.coefficients))
        inflations[self._working[in_use]] = np.linalg.inv(_regular(products)).diagonal()
        return np.asarray(np.abs(self.coefficients[outputs] / inflations[outputs]))

    def _predicted(self, linear: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh(linear / 2) if self._logistic else linear

    def _residuals(self) -> Floats:
        return self._shares * (self._response - self._predicted(self._linear))

    def _pulls(self) -> Floats:
        return np.abs(self._design.combine_rows(self._residuals()[:, np.newaxis])[:, 0]) * ~self._is_copy

    def _admit(self, penalty: float) -> bool:
        """Add the columns that pull harder than the penalty to the working set, but only the first of any copies."""
        pulls = self.pulls.copy()
        pulls[self._working] = 0.0
        new = np.flatnonzero(pulls > penalty * (1 + _TOLERANCE))
        if len(new) == 0:
            return False
        new = np.sort(new[np.argsort(-rounded(pulls[new]), kind="stable")[:_MOST_ADMITTED]])
        if len(new) > 1:
            centred = self._design.take(new).reweighted(self._shares)
            is_copy = np.triu(np.abs(centred.products(centred)) > _COPY, 1).any(axis=0)
            self._is_copy[new[is_copy]], self.pulls[new[is_copy]], new = True, 0.0, new[~is_copy]
        self._working = np.union1d(self._working, new)
        self._columns, self._products = self._design.take(self._working), np.zeros((0, 0))
        return True

    def _solve(self, penalty: float) -> None:
        """The intercept is solved for apart, which centring the columns under the rows' curvatures allows."""
        for step in range(_MOST_STEPS):
            if len(self._products) == 0 or (self._logistic and step % _STEPS_PER_CURVATURE == 0):
                self._measure_curvature()
            residuals, old = self._residuals(), self.coefficients[self._working]
            shift = residuals.sum() / self._curvatures.sum()
            slopes = self._columns.combine_rows((residuals - shift * self._curvatures)[:, np.newaxis])[:, 0]
            new = old.copy()
            off = _minimise(self._products, slopes, penalty, _TOLERANCE * penalty / 4, new)
            if max(off, abs(residuals.sum())) <= _TOLERANCE * penalty:
                return
            change = self._columns.combine_outputs((new - old)[:, np.newaxis])[:, 0]
            change += shift - (self._curvatures @ change) / self._curvatures.sum()
            length = self._step_length(change, old, new, penalty) if self._logistic else 1.0
            self._linear += length * change
            self.coefficients[self._working] = new if length == 1 else old + length * (new - old)

    def _measure_curvature(self) -> None:
        predicted = self._predicted(self._linear)
        bend = np.maximum(predicted * (1 - predicted), _LEAST_CURVATURE) if self._logistic else 1.0
        self._curvatures = self._shares * bend
        centred = self._columns.reweighted(self._curvatures)
        self._products = centred.products(centred)

    def _step_length(self, change: Floats, old: Floats, new: Floats, penalty: float) -> float:
        def cost(length: float) -> float:
            linear = self._linear + length * change
            losses = np.log1p(np.exp(-np.abs(linear))) + np.maximum(linear, 0.0) - self._response * linear
            return float(self._shares @ losses + penalty * np.abs(old + length * (new - old)).sum())

        if np.abs(change).max() < 0.1:  # The curvature hardly changes over so short a step.
            return 1.0
        before = cost(0.0)
        return next((0.5**halvings for halvings in range(_MOST_HALVINGS) if cost(0.5**halvings) <= before), 0.0)


def _regular(products: Floats) -> Floats:
    return products + 1e-10 * np.diag(products.diagonal())


def _minimise(products: Floats, slopes: Floats, penalty: float, tolerance: float, coefficients: Floats) -> float:
    """Minimise the penalised quadratic in place. Returns how far off it was.

    Descent crawls along nearly dependent columns, so it now and then jumps towards the minimum for the present signs.
    """
    first_off, off = _descend(products, slopes, penalty, tolerance, coefficients)
    for _ in range(_MOST_JUMPS):
        if off <= tolerance:
            break
        used = np.flatnonzero(coefficients)
        now = coefficients[used]
        jump = np.linalg.solve(_regular(products[np.ix_(used, used)]), slopes[used] - penalty * np.sign(now))
        jump /= np.max(-jump / now, initial=1.0)  # No further than the first change of sign.
        coefficients[used] += jump
        slopes -= jump @ products[used]
        _, off = _descend(products, slopes, penalty, tolerance, coefficients)
    return first_off


@kernel
def _descend(
    products: Floats, slopes: Floats, penalty: float, tolerance: float, coefficients: Floats
) -> tuple[float, float]:
    """Cyclic soft thresholding. Returns how far off the first and the last sweep found the slopes."""
    first_off = off = 0.0
    for sweep in range(_SWEEPS_PER_JUMP):
        off = 0.0
        for column in range(len(slopes)):
            own, curvature = products[column], products[column, column]
            pull = slopes[column] + curvature * coefficients[column]
            best = np.copysign(max(abs(pull) - penalty, 0.0), pull) / curvature
            move, coefficients[column] = best - coefficients[column], best
            if move != 0:
                off = max(off, abs(move) * curvature)
                for other in range(len(slopes)):
                    slopes[other] -= move * own[other]
        first_off = first_off if sweep else off
        if off <= tolerance:
            break
    return first_off, off
