"""Extremes, medians and modes of known values, by column or by bin. Dense and sparse storage give the same bits."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.data.dataset import Dataset


class Summary(NamedTuple):
    """Of runs of rising values. All are NaN for an empty run."""

    lows: Floats
    highs: Floats
    means: Floats
    medians: Floats
    modes: Floats  # the smallest, if several are as common


def ranges(data: Dataset) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value; 0 if it has none."""
    values, lengths = data.values, np.diff(data.values.starts)
    ends = np.zeros((2, data.n_features))
    for extreme, found in zip((np.fmin, np.fmax), ends, strict=True):
        found[lengths > 0] = extreme.reduceat(values.cells, values.starts[:-1][lengths > 0])
        extreme(found, 0.0, out=found, where=(lengths < data.n_rows) | np.isnan(found))
    return ends[0], ends[1]


def summarise(levels: Floats, weights: Floats, starts: Ints) -> Summary:
    found = np.full((5, len(starts) - 1), np.nan)
    _summarise(levels, weights, starts, found)
    return Summary(*found)


@kernel
def _summarise(levels: Floats, weights: Floats, starts: Ints, found: Floats) -> None:
    """The fields of `Summary` for each run, in two passes, as the values are in order already."""
    for run in range(len(starts) - 1):
        first, last = starts[run], starts[run + 1] - 1
        if last < first:
            continue
        total, commonest = 0.0, first
        for level in range(first, last + 1):
            total += weights[level]
            commonest = level if weights[level] > weights[commonest] else commonest
        mean, below = 0.0, 0.0
        for level in range(first, last + 1):
            mean += levels[level] * (weights[level] / total)
            if 2 * below < total:
                found[3, run] = levels[level]
            elif 2 * below == total:
                found[3, run] = levels[level - 1] / 2 + levels[level] / 2
            below += weights[level]
        found[0, run], found[1, run] = levels[first], levels[last]
        found[2, run], found[4, run] = min(max(mean, levels[first]), levels[last]), levels[commonest]
