"""Extremes, medians and modes of known values, by column or by bin. Dense and sparse storage give the same bits."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells
from winnowlab.data.sorting import LAST_KEY, sort_key, value_of


class Summary(NamedTuple):
    """Of runs of rising values. All are NaN for an empty run."""

    lows: Floats
    highs: Floats
    means: Floats
    medians: Floats
    modes: Floats  # the smallest, if several are as common


def ranges(data: Dataset) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value; 0 if it has none."""
    lows, highs = np.empty(data.n_features), np.empty(data.n_features)
    _find_ranges(data.values, lows, highs)
    return lows + 0.0, highs + 0.0  # Sparse storage has no -0.


@kernel
def _find_ranges(values: Matrix, lows: Floats, highs: Floats) -> None:
    """Both extremes in one pass, as whole numbers that sort as the values do, since only theirs vectorise."""
    for column in range(len(lows)):
        cells = stored_cells(values, column)
        low, above = (np.int64(0), np.int64(1)) if len(cells) < values.n_rows else (LAST_KEY, -LAST_KEY)
        for place in range(len(cells)):
            # Adding 1 wraps the key of NaN around to the first. The compiler takes it that signed sums never wrap.
            key = sort_key(cells[place])
            low, above = min(low, key), max(above, np.int64(np.uint64(key) + np.uint64(1)))
        lows[column], highs[column] = (value_of(low), value_of(above - 1)) if low < above else (0.0, 0.0)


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
