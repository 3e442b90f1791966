"""How alike the subsets are that several runs of a selector chose. Input is runs x features, 1 where chosen."""

import itertools
import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted
from winnowlab.stats.checks import as_numbers, check_alpha
from winnowlab.stats.paired import normal_p, standardised


class Stability(NamedTuple):
    value: float  # 1 for identical subsets, about 0 for random ones
    lower: float
    upper: float
    variance: float
    undefined: str | None = None  # why the numbers are NaN, if they are


def stability(selected: ArrayLike, alpha: float = 0.05) -> Stability:
    """The index of Nogueira, Sechidis and Brown (2018), for subsets of any sizes.

    The interval assumes independent runs. Folds overlap, and make a selector look more stable than it is.
    """
    check_alpha(alpha)
    chosen = _as_selections(selected)
    n_runs = len(chosen)
    by_feature, by_run, share = chosen.mean(axis=0), chosen.mean(axis=1), chosen.mean()
    if share in (0, 1):
        reason = f"every run chose {'all the features' if share else 'no feature'}"
        return Stability(math.nan, math.nan, math.nan, math.nan, reason)
    by_chance = share * (1 - share)
    value = float(1 - n_runs / (n_runs - 1) * np.mean(by_feature * (1 - by_feature)) / by_chance)
    agreement = (chosen * by_feature).mean(axis=1) - by_run * share
    influence = (agreement + value / 2 * (2 * by_run * share - by_run - share + 1)) / by_chance
    variance = float(4 * influence.var() / n_runs)
    margin = NormalDist().inv_cdf(1 - alpha / 2) * math.sqrt(variance)
    return Stability(value, value - margin, value + margin, variance)


def stability_of_names(subsets: Sequence[Sequence[str]], n_features: int) -> Stability:
    """For runs that list their features. Where each has its own, more than `n_features` may be named in all."""
    places = {name: place for place, name in enumerate(dict.fromkeys(itertools.chain(*subsets)))}
    chosen = np.zeros((len(subsets), max(len(places), n_features)), np.bool_)
    for row, names in zip(chosen, subsets, strict=True):
        row[[places[name] for name in names]] = True
    return stability(chosen)


def compare_stability(a: Stability, b: Stability) -> float:
    """The two-sided p-value of two selectors being equally stable."""
    return normal_p(standardised(b.value - a.value, math.sqrt(a.variance + b.variance)))


def kuncheva(selected: ArrayLike) -> float:
    """Kuncheva's index, averaged over all pairs of runs. It needs subsets of one size, where it equals Nogueira's."""
    chosen = _as_selections(selected)
    if np.ptp(chosen.sum(axis=1)):
        raise InputError("Kuncheva's index needs subsets of one size; use stability, which takes any sizes")
    return stability(chosen).value


def jaccard(selected: ArrayLike) -> float:
    """Intersection over union, averaged over all pairs of runs. It is not corrected for chance."""
    chosen = _as_selections(selected)
    first, second = np.triu_indices(len(chosen), 1)
    sizes = chosen.sum(axis=1)
    shared = (chosen @ chosen.T)[first, second]
    either = sizes[first] + sizes[second] - shared
    return float(np.divide(shared, either, out=np.ones(len(shared)), where=either > 0).mean())


def _as_selections(selected: ArrayLike) -> Floats:
    wanted = "a table of runs x features, with 1 where a run chose a feature and 0 elsewhere"
    chosen = as_numbers(selected, 2, wanted)
    if chosen.shape[1] == 0 or np.any((chosen != 0) & (chosen != 1)):
        raise InputError(f"the values are not 0 and 1; give {wanted}")
    if len(chosen) < 2:
        raise InputError(f"the table has {counted(len(chosen), 'run')}; give at least 2")
    return chosen
