"""Scott-Knott: sort the methods, cut where the two sides differ most, and go on while a cut is justified."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.core.arrays import Floats, Ints, mid_ranks
from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.stats.checks import DECIMALS, as_table, check_alpha
from winnowlab.stats.effects import cliffs_delta, cliffs_magnitude, cohens_d, cohens_magnitude

EsdVariant = Literal["parametric", "parametric_all_pairs", "nonparametric"]

_TIED_CUTS = 1e-9


class DoubleScottKnott(NamedTuple):
    groups: Ints
    mean_ranks: Floats
    first_round: Ints  # data sets x methods: each method's group there, which serves as its rank


def scott_knott(values: ArrayLike, higher_is_better: bool = True, alpha: float = 0.05) -> Ints:
    """A group number for each column of rows x methods; 1 is best. NaN marks a score that a method lacks.

    Rows are repeats on one data set. For scores from several data sets, use `double_scott_knott`.
    """
    from scipy.special import chdtri

    check_alpha(alpha)
    table = as_table(values, higher_is_better, least_rows=2, least_methods=1, gaps=True)
    means, counts = np.nanmean(table, axis=0), np.count_nonzero(~np.isnan(table), axis=0)
    residual_squares, residual_df = np.nansum(np.square(table - means)), counts.sum() - len(counts)

    def differ(run: Ints) -> bool:
        if np.ptp(means[run]) <= 10.0**-DECIMALS * np.abs(means[run]).max():
            return False
        squares = len(run) * means[run].var() + residual_squares * np.mean(1 / counts[run])
        variance = squares / (len(run) + residual_df)
        statistic = math.pi / (2 * (math.pi - 2)) * _between_squares(means[run]).max() / variance
        return bool(statistic > chdtri(len(run) / (math.pi - 2), alpha))

    return _number_groups(np.argsort(-means, kind="stable"), means, differ)


def double_scott_knott(
    tables: Iterable[ArrayLike] | Mapping[str, ArrayLike], higher_is_better: bool = True, alpha: float = 0.05
) -> DoubleScottKnott:
    """Group the methods on each data set's repeats x methods, then group those groups' numbers (Xu et al. 2016)."""
    each = tables.values() if isinstance(tables, Mapping) else tables
    ranks = [scott_knott(table, higher_is_better, alpha) for table in each]
    if len(ranks) < 2:
        raise InputError(
            f"double Scott-Knott got {counted(len(ranks), 'data set')}; give 2 or more, or use scott_knott"
        )
    if len(set(map(len, ranks))) > 1:
        raise InputError("the data sets have different numbers of methods; give the same columns for each")
    first_round = np.array(ranks)
    return DoubleScottKnott(scott_knott(first_round, False, alpha), first_round.mean(axis=0), first_round)


def scott_knott_esd(values: ArrayLike, higher_is_better: bool = True, variant: EsdVariant = "parametric") -> Ints:
    """Scott-Knott with an effect size in place of the test (Tantithamthavorn et al.): a run is cut unless negligible.

    `parametric` takes Cohen's d of a run's two ends, and `parametric_all_pairs` of all its pairs. `nonparametric`
    sorts by median, cuts by Kruskal-Wallis, and takes Cliff's delta of all pairs.
    """
    if variant not in get_args(EsdVariant):
        raise unknown("variant", variant, get_args(EsdVariant))
    table = as_table(values, higher_is_better, least_rows=2, least_methods=1, gaps=True)
    samples = [column[~np.isnan(column)] for column in table.T]
    if variant == "nonparametric":
        order = np.argsort(np.nanmedian(table, axis=0), kind="stable")[::-1]
        centres = _pooled_mean_ranks(samples)
    else:
        centres = np.nanmean(table, axis=0)
        order = np.argsort(-centres, kind="stable")

    def magnitude(a: int, b: int) -> str:
        if variant == "nonparametric":
            return cliffs_magnitude(cliffs_delta(samples[a], samples[b]))
        return cohens_magnitude(cohens_d(samples[a], samples[b]))

    def differ(run: Ints) -> bool:
        compared = run[[0, -1]] if variant == "parametric" else run
        return any(magnitude(a, b) != "negligible" for a, b in itertools.combinations(compared, 2))

    return _number_groups(order, centres, differ)


def _number_groups(best_first: Ints, centres: Floats, differ: Callable[[Ints], bool]) -> Ints:
    groups = np.zeros(len(best_first), np.int64)
    runs = [best_first]
    while runs:
        run = runs.pop()
        if len(run) > 1 and differ(run):
            squares = _between_squares(centres[run])
            cut = 1 + int(np.argmax(squares >= squares.max() * (1 - _TIED_CUTS)))
            runs += [run[cut:], run[:cut]]
        else:
            groups[run] = groups.max() + 1
    return groups


def _between_squares(centres: Floats) -> Floats:
    """For each cut of a run, the sum of squares between its two sides."""
    sizes = np.arange(1, len(centres))
    excess = np.cumsum(centres - centres.mean())[:-1]
    return np.asarray(np.square(excess) * len(centres) / (sizes * sizes[::-1]))


def _pooled_mean_ranks(samples: list[Floats]) -> Floats:
    sizes = [len(sample) for sample in samples]
    owners = np.repeat(np.arange(len(samples)), sizes)
    return np.asarray(np.bincount(owners, mid_ranks(np.concatenate(samples))) / sizes)
