"""Whether methods differ, judged by their ranks within each row (Demšar 2006)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.core.arrays import Floats, mid_ranks
from winnowlab.stats.checks import as_sample, as_table, check_alpha


class Friedman(NamedTuple):
    statistic: float
    df: int
    p: float
    mean_ranks: Floats


class ImanDavenport(NamedTuple):
    statistic: float  # infinite if all rows rank alike
    df1: int
    df2: int
    p: float


def friedman(values: ArrayLike, higher_is_better: bool = True) -> Friedman:
    """Friedman's test of rows x methods, corrected for ties."""
    from scipy.special import chdtrc

    ranks = _ranks_in_rows(values, higher_is_better)
    n_rows, n_methods = ranks.shape
    df = n_methods - 1
    statistic = n_rows * df * _concordance(ranks)
    return Friedman(statistic, df, float(chdtrc(df, statistic)), ranks.mean(axis=0))


def iman_davenport(values: ArrayLike) -> ImanDavenport:
    """The F form of Friedman's test, which is less conservative."""
    from scipy.special import fdtrc

    ranks = _ranks_in_rows(values, True)
    n_rows, n_methods = ranks.shape
    concordance = _concordance(ranks)
    statistic = (n_rows - 1) * concordance / (1 - concordance) if concordance < 1 else math.inf
    df1, df2 = n_methods - 1, (n_methods - 1) * (n_rows - 1)
    return ImanDavenport(statistic, df1, df2, float(fdtrc(df1, df2, statistic)))


def nemenyi(values: ArrayLike, alpha: float = 0.05) -> float:
    """The critical difference: two methods differ if their mean ranks are further apart than this."""
    from scipy.stats import studentized_range

    check_alpha(alpha)
    n_rows, n_methods = as_table(values, least_rows=2, least_methods=2).shape
    quantile = float(studentized_range.ppf(1 - alpha, n_methods, np.inf))
    return quantile * math.sqrt(n_methods * (n_methods + 1) / (12 * n_rows))


def nemenyi_cliques(mean_ranks: ArrayLike, critical_difference: float) -> list[list[int]]:
    """The bars of a critical-difference diagram: each longest run of methods, best first, that do not differ."""
    ranks = as_sample(mean_ranks)
    order = np.argsort(ranks, kind="stable")
    stops = np.searchsorted(ranks[order], ranks[order] + critical_difference, "right")
    reaches_further = np.diff(stops, prepend=0) > 0
    return [
        order[start:stop].tolist() for start, stop in enumerate(stops) if reaches_further[start] and stop > start + 1
    ]


def _ranks_in_rows(values: ArrayLike, higher_is_better: bool) -> Floats:
    return np.array([mid_ranks(-row) for row in as_table(values, higher_is_better, least_rows=2, least_methods=2)])


def _concordance(ranks: Floats) -> float:
    """Kendall's W: the share of the ranks' variance that lies between methods. Ties need no term of their own."""
    centred = ranks - (ranks.shape[1] + 1) / 2
    total = len(ranks) * np.square(centred).sum()
    return float(np.square(centred.sum(axis=0)).sum() / total) if total else 0.0
