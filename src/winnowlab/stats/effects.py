"""Effect sizes: how far apart two unpaired samples are."""

import bisect
import math

import numpy as np
from numpy.typing import ArrayLike

from winnowlab.stats.checks import DECIMALS, as_sample

_MAGNITUDES = ("negligible", "small", "medium", "large")


def cliffs_delta(a: ArrayLike, b: ArrayLike) -> float:
    """The chance that a value of `a` is above one of `b`, less the chance that it is below."""
    first, second = as_sample(a), np.sort(as_sample(b))
    above = np.searchsorted(second, first, "left")
    below = len(second) - np.searchsorted(second, first, "right")
    return float((above - below).sum() / (len(first) * len(second)))


def cohens_d(a: ArrayLike, b: ArrayLike) -> float:
    """The difference of the means, in pooled standard deviations. Infinite for two different constants."""
    first, second = as_sample(a, least=2), as_sample(b, least=2)
    gap = float(first.mean() - second.mean())
    squares = len(first) * first.var() + len(second) * second.var()
    deviation = math.sqrt(squares / (len(first) + len(second) - 2))
    rounding = 10.0**-DECIMALS * abs(first.mean())
    if deviation <= rounding:
        return 0.0 if abs(gap) <= rounding else math.copysign(math.inf, gap)
    return gap / deviation


def cliffs_magnitude(delta: float) -> str:
    """'negligible', 'small', 'medium' or 'large', by the bounds of Romano et al. (2006)."""
    return _MAGNITUDES[bisect.bisect((0.147, 0.33, 0.474), abs(delta))]


def cohens_magnitude(d: float) -> str:
    """'negligible', 'small', 'medium' or 'large', by Cohen's bounds."""
    return _MAGNITUDES[bisect.bisect((0.2, 0.5, 0.8), abs(d))]
