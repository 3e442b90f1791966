"""Row weights as fixed-point integers: sums are exact in any order, and a count's logarithm is a look-up."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper

# The total has this many bits, so any sum is also an exact float.
_BITS = 52
_MOST_TOTAL = 2.0**40
_MOST_LOGARITHMS = 1 << 20


class Scale(NamedTuple):
    shift: int  # a weight of 1 is 1 << shift
    logarithms: Floats  # log2 of 0, 1, 2, ...; the first is 0, as it is only ever multiplied by 0


def to_fixed_point(weights: Floats) -> tuple[Ints, Scale]:
    """Weights count as rows. If they average under 1, as shares do, they are scaled up to that."""
    total = float(weights.sum())
    n_copies = min(max(total, len(weights)), _MOST_TOTAL)
    shift = _BITS - math.frexp(n_copies)[1]
    fixed = np.maximum(np.rint(weights / (total / n_copies) * 2.0**shift), 1).astype(np.int64)
    whole_numbers = np.arange(min(int(n_copies) + 2, _MOST_LOGARITHMS))
    return fixed, Scale(shift, np.log2(np.maximum(whole_numbers, 1)))


@helper
def one_row(scale: Scale) -> int:
    return 1 << scale.shift


@helper
def in_rows(scale: Scale, weight: int) -> float:
    return weight / one_row(scale)


@helper
def log_rows(scale: Scale, weight: int) -> float:
    """log2 of a weight in rows."""
    whole = np.uint64(weight >> scale.shift)
    if weight & (one_row(scale) - 1) == 0 and whole < np.uint64(len(scale.logarithms)):
        return float(scale.logarithms[whole])
    return math.log2(in_rows(scale, weight))
