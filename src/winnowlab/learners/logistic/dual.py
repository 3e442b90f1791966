"""Two classes that many columns separate: Newton's method on the rows' pulls, in place of the coefficients.

The best margins are then near 20, and a step on the coefficients widens them by about 1. In the pulls, of which the
margins are the logarithms, the problem is almost linear. Where the classes overlap it is far harder, and is given up.
"""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.learners.linear.design import Design
from winnowlab.learners.linear.gradients import Progress, inner, solve_by_rows
from winnowlab.learners.logistic.loss import RIDGE, Rows

_USUAL_MARGIN, _WIDEST_MARGIN = 20.0, 700.0
_MOST_STEPS, _MOST_INNER_STEPS = 30, 30
_SHARE_LEFT = 0.1
# A step that would make a row's pull negative shrinks it by this factor instead.
_LEAST_RATIO = 0.02
# For the gap to the least loss, as a share of the penalty.
_CONVERGED = 1e-13


def separate(design: Design, rows: Rows) -> Floats | None:
    """The best coefficients, with shape (columns, 1), or None."""
    is_second, is_real, squares = rows.targets[1:] > 0, rows.weights > 0, design.row_squares()
    signs = np.where(is_second, 1.0, -1.0)
    weights = np.where(is_real, rows.weights, 1e-100 * rows.unit) / (2 * RIDGE)
    # Each row's chance of the other class, at first as if the rows were orthogonal.
    errors = np.full(signs.shape, _USUAL_MARGIN / (squares.mean() * weights.mean()))
    for _ in range(_MOST_STEPS):
        pulls = weights * errors
        errors *= np.sqrt(pulls[~is_second].sum() / pulls[is_second].sum()) ** signs  # As the intercept demands.
        if errors.max() > 0.5:
            break
        pulls = weights * errors
        coefficients = design.pulls(signs * pulls)
        scores, slack = design.scores(coefficients), 1 / (pulls * (1 - errors))
        misses = signs * np.log(1 / errors - 1) - scores
        intercept = np.average(misses, weights=1 / (squares + slack))
        off = weights / (1 + np.exp(np.minimum(signs * (scores + intercept), _WIDEST_MARGIN))) - pulls
        if inner(off * squares, off) <= _CONVERGED * inner(signs * pulls, scores):
            coefficients[0] += intercept
            return coefficients
        step, progress = solve_by_rows(design, squares, slack, misses, _is_enough)
        if progress.share_left > _SHARE_LEFT:
            break
        errors *= np.maximum(1 + is_real * signs * step / pulls, _LEAST_RATIO)
    return None


def _is_enough(progress: Progress) -> bool:
    return progress.share_left <= _SHARE_LEFT or progress.n_steps >= _MOST_INNER_STEPS
