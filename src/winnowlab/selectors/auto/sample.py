"""A sample of a large table's rows that is enough to choose its columns."""

import numpy as np

from winnowlab.core.arrays import places_in_class
from winnowlab.core.seeds import generator
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset

_MOST_ROWS, _FEWEST_ROWS = 20_000, 1000
# About how many stored cells a whole selection gets through in a second.
_CELLS_A_SECOND = 200_000
# Rare classes may together take up this share of the sample, on top of their own.
_ROOM_FOR_RARE = 0.25


def sampled(data: Dataset, seconds: float | None, seed: int) -> Dataset:
    """The same share of every class, but more of a rare one. The rows keep their order."""
    n_rows = _MOST_ROWS
    if seconds is not None:
        affordable = seconds * _CELLS_A_SECOND * data.n_rows / max(len(data.values.cells), 1)
        n_rows = int(min(max(affordable, _FEWEST_ROWS), n_rows))
    if data.n_rows <= n_rows:
        return data
    shuffled = generator(seed, "sample").permutation(data.n_rows)
    strata = data.strata[shuffled]
    counts = np.bincount(strata)
    quotas = np.maximum(counts * n_rows / data.n_rows, _ROOM_FOR_RARE * n_rows / np.count_nonzero(counts))
    sample = data.take_rows(np.sort(shuffled[places_in_class(strata) < quotas[strata]]))
    # With cells of its own, the sample is sorted by itself, and the whole table never is.
    return sample.replace(cells=Cells(sample.values))
