"""Whether two methods differ, from scores that come in pairs."""

import itertools
import math
import numbers
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.core.arrays import Floats, mid_ranks
from winnowlab.core.errors import InputError
from winnowlab.stats.checks import DECIMALS, as_differences, as_sample, as_table, check_alpha

_EXACT_BELOW = 50


class Wilcoxon(NamedTuple):
    statistic: float  # the sum of the ranks of the positive differences
    p: float
    exact: bool


class Pair(NamedTuple):
    a: int
    b: int
    p: float
    holm_p: float


class CorrectedT(NamedTuple):
    difference: float  # the mean of a - b
    lower: float
    upper: float
    statistic: float
    df: int
    p: float


def wilcoxon(a: ArrayLike, b: ArrayLike) -> Wilcoxon:
    """The two-sided signed-rank test, as R has it: exact for under 50 pairs without ties or zeros."""
    differences = as_differences(a, b).round(DECIMALS)
    nonzero = differences[differences != 0]
    if len(nonzero) == 0:
        return Wilcoxon(0.0, 1.0, False)
    ranks = mid_ranks(np.abs(nonzero))
    statistic = float(ranks[nonzero > 0].sum())
    smaller_sum = min(statistic, ranks.sum() - statistic)
    if len(np.unique(ranks)) == len(differences) < _EXACT_BELOW:
        return Wilcoxon(statistic, min(1.0, 2 * _exact_tail(len(ranks), int(smaller_sum))), True)
    excess = max(0.0, ranks.sum() / 2 - smaller_sum - 0.5)
    return Wilcoxon(statistic, normal_p(excess / math.sqrt(np.square(ranks).sum() / 4)), False)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjustment of a family of p-values, in the order given."""
    family = as_sample(p_values, least=0)
    if np.any((family < 0) | (family > 1)):
        raise InputError("some p-values are outside 0 to 1; give probabilities")
    order = np.argsort(family)
    adjusted = np.empty(len(family))
    adjusted[order] = np.maximum.accumulate(family[order] * np.arange(len(family), 0, -1))
    return np.minimum(adjusted, 1.0)


def wilcoxon_holm(values: ArrayLike, control: int | None = None) -> list[Pair]:
    """Wilcoxon's test of all pairs of columns, or of each column against `control`, with Holm's adjustment."""
    columns = as_table(values, least_rows=1, least_methods=2).T
    methods = range(len(columns))
    if control is None:
        pairs = list(itertools.combinations(methods, 2))
    elif isinstance(control, numbers.Integral) and control in methods:
        pairs = [(method, control) for method in methods if method != control]
    else:
        raise InputError(f"control is {control!r}; give a column's number, from 0 to {methods[-1]}")
    p_values = [wilcoxon(columns[a], columns[b]).p for a, b in pairs]
    return [Pair(a, b, p, float(held)) for (a, b), p, held in zip(pairs, p_values, holm(p_values), strict=True)]


def smallest_holm_p(n_rows: int, n_pairs: int) -> float:
    """The least that an exact test can give. If it is above alpha, there are too few rows to separate any pair."""
    return min(1.0, n_pairs * 2.0 ** (1 - n_rows))


def corrected_t_test(a: ArrayLike, b: ArrayLike, test_to_train: float, alpha: float = 0.05) -> CorrectedT:
    """Nadeau and Bengio's test of two methods' scores on the same splits of one data set.

    Give the scores of single folds. `test_to_train` is test rows over training rows: 1 / (f - 1) for f folds.
    """
    check_alpha(alpha)
    if not (isinstance(test_to_train, numbers.Real) and 0 <= test_to_train < math.inf):
        raise InputError(f"test_to_train is {test_to_train!r}; give test rows over training rows, such as 1 / 9")
    differences = as_differences(a, b, least=2)
    return t_test(float(differences.mean()), corrected_error(differences, test_to_train), len(differences) - 1, alpha)


def t_test(mean: float, error: float, df: int, alpha: float = 0.05) -> CorrectedT:
    """Of a difference whose standard error is known."""
    from scipy.special import stdtr, stdtrit

    statistic = standardised(mean, error)
    margin = error * float(stdtrit(df, 1 - alpha / 2))
    return CorrectedT(mean, mean - margin, mean + margin, statistic, df, float(2 * stdtr(df, -abs(statistic))))


def corrected_error(by_split: Floats, test_to_train: float) -> float:
    """The standard error of a mean over splits that share training rows."""
    return math.sqrt((1 / len(by_split) + test_to_train) * by_split.var(ddof=1))


def standardised(difference: float, error: float) -> float:
    """A difference in standard errors: 0 if it is mere rounding, and infinite if it never varies."""
    if round(difference, DECIMALS) == 0:
        return 0.0
    return difference / error if round(error, DECIMALS) else difference * math.inf


def normal_p(z: float) -> float:
    """Two-sided."""
    return math.erfc(abs(z) / math.sqrt(2))


def _exact_tail(n_ranks: int, most: int) -> float:
    """The share of the subsets of 1 to `n_ranks` whose sum is at most `most`."""
    ways = np.zeros(most + 1)
    ways[0] = 1
    for rank in range(1, n_ranks + 1):
        ways[rank:] += ways[:-rank]
    return float(ways.sum() / 2.0**n_ranks)
