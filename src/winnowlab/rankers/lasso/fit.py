"""One L1-penalised linear or logistic model, moved from penalty to penalty by proximal Newton steps.

Steps are taken on a working set of columns, by coordinate descent on their weighted products. Those are few, so
the many sweeps that correlated columns need never touch the rows.
"""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.ties import rounded
from winnowlab.data.views.standardised import Standardised
from winnowlab.learners.linear.algebra import dot
from winnowlab.learners.logistic.loss import two_class_losses

# A model is fitted when no column's pull is off by more than this share of the penalty.
_TOLERANCE = 1e-5
_MOST_STEPS, _MOST_HALVINGS, _MOST_JUMPS, _SWEEPS_PER_JUMP = 50, 30, 100, 100
# The curvature is measured anew after a step that leaves more than this share of the way.
_SLOW = 0.03
_LEAST_CURVATURE = 1e-6
# Columns that correlate this well are copies, between which the lasso has no way to choose.
_COPY = 1 - 1e-10
_MOST_ADMITTED = 256
_BLOCK_ROWS = 1024


class LassoFit:
    """It minimises the mean of half the squared error, or of the log loss, plus the penalty times the L1 norm."""

    def __init__(self, design: Standardised, response: Floats, shares: Floats, logistic: bool) -> None:
        self._design, self._response, self._shares, self._logistic = design, response, shares, logistic
        mean = float(shares @ response)
        self._linear = np.full(len(response), np.log(mean / (1 - mean)) if logistic else mean)
        self._residuals, self._bends = np.empty(len(response)), shares.copy()
        self._loss = self._try(self._linear, 0.0)
        self._working, self._is_copy = np.zeros(0, np.int64), np.zeros(design.n_outputs, np.bool_)
        self._columns, self._products = design.take(self._working), np.zeros((0, 0))
        self.coefficients = np.zeros(design.n_outputs)
        self._slopes = self._slopes_of(design)  # downhill, in each coefficient

    @property
    def pulls(self) -> Floats:
        return np.asarray(np.abs(self._slopes) * ~self._is_copy)

    def move_to(self, penalty: float) -> None:
        self._admit(penalty)
        while len(self._working):
            self._solve(penalty)
            if self._columns is not self._design:
                self._slopes = self._slopes_of(self._design)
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

    def _slopes_of(self, columns: Standardised) -> Floats:
        return columns.combine_rows(self._residuals[:, np.newaxis])[:, 0]

    def _admit(self, penalty: float) -> bool:
        """Add the columns that pull harder than the penalty to the working set, but only the first of any copies."""
        is_new = (np.abs(self._slopes) > penalty * (1 + _TOLERANCE)) & ~self._is_copy
        is_new[self._working] = False
        new = np.flatnonzero(is_new)
        if len(new) == 0:
            return False
        new = np.sort(new[np.argsort(-rounded(abs(self._slopes[new])), kind="stable")[:_MOST_ADMITTED]])
        if len(new) > 1:
            is_copy = np.triu(np.abs(self._design.take(new).covariances(self._shares)[1]) > _COPY, 1).any(axis=0)
            self._is_copy[new[is_copy]], new = True, new[~is_copy]
        self._working = np.union1d(self._working, new)
        self._columns, self._products = self._design.take(self._working), np.zeros((0, 0))
        return True

    def _solve(self, penalty: float) -> None:
        """The intercept is solved for apart, which centring the columns under the rows' curvatures allows."""
        off = before = np.inf
        for _ in range(_MOST_STEPS):
            if len(self._products) == 0 or (self._logistic and off > _SLOW * before):
                curvatures = np.maximum(self._bends, _LEAST_CURVATURE * self._shares)
                self._weight, (self._centres, self._products) = curvatures.sum(), self._columns.covariances(curvatures)
                off = np.inf
            total, old = self._residuals.sum(), self.coefficients[self._working]
            slopes, new = self._slopes[self._working] - total * self._centres, old.copy()
            before, off = off, _minimise(self._products, slopes, penalty, _TOLERANCE * penalty / 4, new)
            if max(off, abs(total)) <= _TOLERANCE * penalty:
                return
            change = self._columns.combine_outputs((new - old)[:, np.newaxis])[:, 0]
            change += total / self._weight - self._centres @ (new - old)
            self.coefficients[self._working] = self._go(change, old, new, penalty)
            self._slopes[self._working] = self._slopes_of(self._columns)

    def _go(self, change: Floats, old: Floats, new: Floats, penalty: float) -> Floats:
        """Halve a step until it costs no more than standing still. Returns the coefficients that it reaches."""
        limit, length = (self._loss + penalty * np.abs(old).sum()) * (1 + 1e-12), 1.0
        for _ in range(_MOST_HALVINGS):
            self._loss = self._try(change, length)
            if not self._logistic or self._loss + penalty * np.abs(new).sum() <= limit:
                break
            length, new = length / 2, (old + new) / 2
        self._linear += np.multiply(change, length, out=change)
        return new

    def _try(self, change: Floats, length: float) -> float:
        """Set the rows' residuals and bends to those some way along a step. Returns the log loss, if that is in use."""
        if self._logistic:
            rows = self._response, self._shares, self._bends, self._residuals
            return _log_loss(self._linear, change, length, *rows, np.empty(_BLOCK_ROWS))
        self._residuals = self._shares * (self._response - self._linear - length * change)
        return 0.0


@kernel
def _log_loss(
    linear: Floats,
    change: Floats,
    length: float,
    response: Floats,
    shares: Floats,
    bends: Floats,
    residuals: Floats,
    losses: Floats,
) -> float:
    """`two_class_losses` of the moved log-odds, in blocks of rows that stay in the cache."""
    loss = 0.0
    for start in range(0, len(linear), len(losses)):
        scores, own_linear, own_change = bends[start : start + len(losses)], linear[start:], change[start:]
        for row in range(len(scores)):
            scores[row] = own_linear[row] + length * own_change[row]
        two_class_losses(response[start:], shares[start:], scores, residuals[start:], losses)
        loss += dot(losses[: len(scores)], shares[start:])
    return loss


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
