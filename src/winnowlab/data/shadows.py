"""Shadows: shuffled copies of columns, which have the same values and say nothing of the target."""

import numpy as np

from winnowlab.core.arrays import Ints, by_first_appearance
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix


def with_shadows(data: Dataset, copied: Ints, rng: np.random.Generator) -> Dataset:
    """The data's columns, and after them a shadow of each column in `copied`. The rows of a group move together.

    Two random orders of the rows are laid side by side, and each shadow turns one of them by a step of its own.
    So each shuffle is uniform, and yet costs only the stored cells.
    """
    (sources, starts), (destinations, _) = _shuffled_rows(data, rng), _shuffled_rows(data, rng)
    turns = starts[np.resize(rng.permutation(len(starts)), len(copied))]
    both = data.take_columns(np.concatenate((np.arange(data.n_features), copied)))
    values = both.values
    if values.sparse:
        first = values.starts[data.n_features]
        places = sources.argsort()[values.rows[first:]] - np.repeat(turns, np.diff(values.starts[data.n_features :]))
        values.rows[first:] = destinations[places]
        values = Matrix.from_sparse(values.to_sparse())
    else:
        shadows, places = values.to_columns()[data.n_features :], destinations.argsort()
        twice = np.tile(sources, 2)
        for shadow, turn in zip(shadows, turns.tolist(), strict=True):
            shadow[:] = shadow.take(twice[turn:].take(places))
    return both.replace(cells=Cells(values))


def _shuffled_rows(data: Dataset, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows, group by group in a random order, and where each group starts."""
    units = np.arange(data.n_rows) if data.groups is None else by_first_appearance(data.groups)
    places = rng.permutation(units.max() + 1)[units]
    sizes = np.bincount(places)
    return places.argsort(kind="stable"), sizes.cumsum() - sizes
