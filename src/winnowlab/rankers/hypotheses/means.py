"""Tests of means. Each gives numbers whose signs are the directions, and p-values, which are NaN where undefined."""

import numpy as np
from scipy.special import betainc, chdtrc, stdtr

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.jit import kernel
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.data.views.moments import Measured, moments_by_class, overall_moments
from winnowlab.data.views.outcome_moments import outcome_correlations, scaled_outcome
from winnowlab.rankers.hypotheses.tables import Tables

# Beyond this skewness of a gap between means, the tails of Welch's t are several times too heavy.
_MOST_SKEW = 0.15


def signs(data: Dataset) -> Floats:
    if data.target.numeric:
        return data.view(outcome_correlations)
    one = data.view(moments_by_class).moments
    rest, positive = one.rest(), data.target.positive
    return np.asarray((one.means - rest.means)[positive] * (one.weights * rest.weights > 0)[positive])


def f_test(data: Dataset) -> tuple[Floats, Floats]:
    """One-way analysis of variance, which for two classes or for numbers is the test of Pearson's correlation."""
    if data.target.numeric:
        known = data.view(overall_moments).moments.weights[0]
        return signs(data), p_of_unexplained(1 - signs(data) ** 2 / _share_of_squares(data), known, 2)
    classes = data.view(moments_by_class).moments
    pooled, n_means = classes.pooled(), (classes.weights > 0).sum(axis=0)
    return signs(data), p_of_unexplained(classes.squares.sum(axis=0) / pooled.squares, pooled.weights, n_means)


def welch_test(data: Dataset) -> tuple[Floats, Floats]:
    """With over two classes, the best of each against the rest, by Bonferroni's rule."""
    one = data.view(moments_by_class).moments
    rest, n_classes = one.rest(), (one.weights > 0).sum(axis=0)
    own, other = (side.squares / (side.weights - 1) / side.weights for side in (one, rest))
    freedom = (own + other) ** 2 / (own**2 / (one.weights - 1) + other**2 / (rest.weights - 1))
    p = 2 * stdtr(np.fmax(freedom, 1.0), -np.abs(one.means - rest.means) / np.sqrt(own + other))
    p[(one.weights <= 1) | (rest.weights <= 1)] = np.nan
    return signs(data), np.fmin.reduce(p) * np.where(n_classes > 2, n_classes, 1)


def is_skewed(data: Dataset) -> Flags:
    """Whether a column's skew carries over to the gap between the means of the smallest class and of the rest."""
    measured, cubes = data.view(overall_moments), np.empty(data.n_features)
    _sum_cubes(data.values, data.weights, measured, cubes)
    known, _, squares = (part[0] for part in measured.moments)
    share = data.class_weights[data.class_weights > 0].min() / data.weights.sum()
    carried = (1 - 2 * share) / np.sqrt(known * share * (1 - share))
    return np.asarray(np.abs(cubes) * np.sqrt(known) / squares**1.5 * carried > _MOST_SKEW)


def label_test(nominal: Dataset, by_ranks: bool) -> Floats:
    """Whether a numeric target differs among a column's labels: analysis of variance, or Kruskal and Wallis's test."""
    target = scaled_outcome(nominal)
    if by_ranks:
        levels = np.unique(nominal.outcome, return_inverse=True)[1]
        weights = np.bincount(levels, nominal.weights)
        target = ((weights.cumsum() - weights / 2) / weights.sum() - 0.5)[levels]
    tables = [Tables.tallied(nominal.codes, nominal.y, nominal.weights * target**power) for power in range(3)]
    (sizes, sums, squares), by_column = (table.counts[:, 0] for table in tables), tables[0].by_column
    known, n_labels = by_column(sizes), by_column(sizes > 0)
    of_mean = by_column(sums) ** 2 / known
    explained = (by_column(sums * sums / sizes) - of_mean) / (by_column(squares) - of_mean)
    if by_ranks:
        return np.asarray(chdtrc(n_labels - 1, (known - 1) * explained.clip(0, 1)))
    return p_of_unexplained(1 - explained, known, n_labels)


def p_of_unexplained(share: Floats, n_rows: Floats, n_means: Floats | int) -> Floats:
    """The F-test of a fit that leaves this share of the variance."""
    p = betainc((n_rows - n_means) / 2, (n_means - 1) / 2, np.clip(share, 0, 1))
    return np.where((n_rows > n_means) & (n_means > 1), p, np.nan)


def _share_of_squares(data: Dataset) -> Floats:
    """How much of a numeric target's sum of squares lies among the rows in which each column is known."""
    shares, target = np.ones(data.n_features), scaled_outcome(data)
    for column in np.flatnonzero(data.codes.has_missing & ~data.constant):
        weights = data.weights * ~np.isnan(data.column(int(column)))
        gaps = target - np.average(target, weights=weights)
        shares[column] = (weights * gaps * gaps).sum() / (data.weights * target * target).sum()
    return shares


@kernel
def _sum_cubes(values: Matrix, weights: Floats, measured: Measured, cubes: Floats) -> None:
    """The cubed distances of each column's known values from their mean. Unstored zeros come in as one term."""
    for column in range(len(cubes)):
        cells, rows = stored_cells(values, column), stored_rows(values, column)
        mean, unstored, total = measured.moments.means[0, column], measured.moments.weights[0, column], 0.0
        for position in range(len(cells)):
            gap = cells[position] / measured.units[column] - measured.origins[column] - mean
            if gap == gap:
                total += weights[rows[position]] * gap**3
                unstored -= weights[rows[position]]
        cubes[column] = total - unstored * mean**3
