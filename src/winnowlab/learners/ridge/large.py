"""One ridge model on more columns than subsets can share a factor of."""

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.data.views.encoding import Encoding
from winnowlab.data.views.standardised import Standardised
from winnowlab.learners.linear.algebra import LEAST_PIVOT
from winnowlab.learners.linear.design import Columns, Design
from winnowlab.learners.linear.gradients import Progress, conjugate_gradients, inner
from winnowlab.learners.ridge.problem import Problem

_LARGEST_SIDE = 5000  # of a matrix that is solved whole: 200 MB
_SMALL_SIDE, _STEPS_TO_ITERATE, _FAIR_PENALTY = 500, 10_000, 0.5
_SHARE_LEFT, _MOST_STEPS = 1e-10, 50_000


def predict_large(problem: Problem, encoding: Encoding) -> Floats:
    """Shape (targets, test rows)."""
    columns = Columns.of(encoding, problem.train.values)
    return columns.scores(problem.test.values, columns.with_intercepts(_fit(problem, encoding, columns), problem.means))


def fit_slopes(problem: Problem, encoding: Encoding) -> Floats:
    """Shape (outputs, targets)."""
    return _fit(problem, encoding, Columns.of(encoding, problem.train.values))


def _fit(problem: Problem, encoding: Encoding, columns: Columns) -> Floats:
    """By the smaller of the two systems: that of the columns, or that of the rows."""
    n_rows, n_outputs = problem.train.n_rows, len(encoding.sources)
    if n_outputs == 0:
        return np.empty((0, len(problem.means)))
    if _iterating_pays(problem, min(n_rows, n_outputs)):
        return columns.slopes(_iterate(problem, columns.design(problem.train.values), n_rows < n_outputs))
    table, targets = Standardised.of(problem.train, encoding, problem.row_scales), problem.targets.T
    if n_rows < n_outputs:
        return table.combine_rows(_solve_whole(table.row_products(), problem.penalty, targets))
    return _solve_whole(table.products(table), problem.penalty, table.combine_rows(targets))


def _iterating_pays(problem: Problem, side: int) -> bool:
    """Solving whole takes the side's cube. Iteration visits only cells that are not 0, but needs a fair penalty."""
    if side <= _LARGEST_SIDE and (side <= _SMALL_SIDE or problem.penalty <= _FAIR_PENALTY):
        return False
    visits = np.count_nonzero(problem.train.values.cells) * len(problem.targets) * _STEPS_TO_ITERATE
    return bool(side > _LARGEST_SIDE or visits < side**3)


def _solve_whole(products: Floats, penalty: float, right: Floats) -> Floats:
    products[np.diag_indices(len(products))] += max(penalty, LEAST_PIVOT * products.diagonal().max())
    return np.asarray(np.linalg.solve(products, right))


def _iterate(problem: Problem, design: Design, by_rows: bool) -> Floats:
    """The design's coefficients, of which the intercepts may be wrong."""
    filling = 0, design.n_rows - problem.train.n_rows
    weights = np.pad(problem.train.weights, filling, constant_values=1e-100 * problem.train.weights.min())
    targets = np.pad(problem.targets / problem.row_scales, ((0, 0), filling))[:, np.newaxis]
    if by_rows:
        squares, slack = design.row_squares(), problem.penalty / weights[np.newaxis]
        return np.hstack([design.pulls(_solve_by_rows(design, squares, slack, own)) for own in targets])
    penalties = np.where(np.arange(design.n_columns) > 0, problem.penalty, 0.0)[:, np.newaxis]

    def times(direction: Floats) -> Floats:
        return design.pulls(design.scores(direction) * weights) + penalties * direction

    rights = (design.pulls(own * weights) for own in targets)
    return np.hstack([conjugate_gradients(times, np.copy, right, _is_enough)[0] for right in rights])


def _solve_by_rows(design: Design, squares: Floats, slack: Floats, right: Floats) -> Floats:
    """Factors of the rows, summing to 0, for which `scores(pulls(factors)) + slack * factors` is `right` + a constant.

    Rows among many columns are nearly orthogonal, so their `squares` make a good preconditioner.
    """
    eases = 1 / (squares + slack)
    shares = eases / eases.sum()

    def precondition(residual: Floats) -> Floats:
        residual -= inner(residual, shares)  # The constant takes this up. Left in, it would swamp the rest.
        return residual * eases

    return conjugate_gradients(lambda v: design.scores(design.pulls(v)) + slack * v, precondition, right, _is_enough)[0]


def _is_enough(progress: Progress) -> bool:
    return progress.share_left <= _SHARE_LEFT or progress.n_steps >= _MOST_STEPS
