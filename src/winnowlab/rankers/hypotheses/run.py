"""Running a ranker's test on every column, over the rows in which the column is known."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints, are_whole
from winnowlab.data.dataset import Dataset, exact_weights
from winnowlab.data.views.outcome_moments import scaled_outcome
from winnowlab.rankers.evidence import Hypothesis, Verdict
from winnowlab.rankers.hypotheses import means, ranks
from winnowlab.rankers.hypotheses.tables import Tables

_OF_NUMBERS = {
    Hypothesis.MEANS: means.f_test,
    Hypothesis.WELCH: means.welch_test,
    Hypothesis.SPEARMAN: ranks.spearman_test,
    Hypothesis.KENDALL: ranks.kendall_test,
}
_BY_RANKS = (Hypothesis.SPEARMAN, Hypothesis.KENDALL)


def run_test(hypothesis: Hypothesis, data: Dataset) -> Verdict:
    """A nominal column has no mean or rank, so it is tested by its table, or by the target's mean for each label."""
    data = data.view(_as_observations)
    tables, nominal = data.view(Tables.of), data.label_counts > 0
    with np.errstate(all="ignore"):
        if hypothesis not in _OF_NUMBERS:
            signs, p = means.signs(data), np.maximum(tables.test(hypothesis is Hypothesis.G), tables.least_p())
        else:
            signs, p = _OF_NUMBERS[hypothesis](data)
            if hypothesis is Hypothesis.WELCH:
                # A class that happens to miss a column's rare large values seems to have little variance too.
                p = np.where(tables.has_majority() | means.is_skewed(data), np.maximum(p, means.f_test(data)[1]), p)
            if nominal.any() and data.target.numeric:
                p[nominal] = means.label_test(data.take_columns(np.flatnonzero(nominal)), hypothesis in _BY_RANKS)
            elif nominal.any():
                p[nominal] = tables.test(by_likelihood=False)[nominal]
            p = np.where(nominal | tables.has_majority(), np.maximum(p, tables.least_p()), p)
    return _tidy(data, signs, p)


def given_p(data: Dataset, p: Floats) -> Verdict:
    """For p-values from outside, with the direction of the means."""
    return _tidy(data, means.signs(data), p)


def _tidy(data: Dataset, signs: Floats, p: Floats) -> Verdict:
    has_direction = (data.label_counts == 0) & ~data.constant & (data.n_classes <= 2)
    directions: Ints = np.sign(np.nan_to_num(signs) * has_direction).astype(np.int64)
    return Verdict(directions, np.where(data.constant, 1.0, np.fmin(p, 1.0)))


def _as_observations(data: Dataset) -> Dataset:
    """A view, whose weights sum to the number of independent observations that the rows are worth.

    Whole weights are counts, unless a step made them. Others are divided by Kish's design effect, and rows in groups by
    the design effect of a column that is constant within each group, which is the worst case.
    """
    weights = data.weights
    are_counts = not data.reweighted and are_whole(weights)
    if are_counts and data.groups is None:
        return data
    groups = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    as_counts = by_row = by_group = 0.0
    for target in [scaled_outcome(data)] if data.target.numeric else [data.y == c for c in np.unique(data.y)]:
        gaps = target - np.average(target, weights=weights)
        as_counts += (weights * gaps * gaps).sum()
        by_row += ((weights * gaps) ** 2).sum()
        by_group += 0.0 if groups is None else (np.bincount(groups, weights * gaps) ** 2).sum()
    variance = max(as_counts if are_counts else by_row, by_group)
    return data.replace(weights=exact_weights(weights * (as_counts / variance))) if variance else data
