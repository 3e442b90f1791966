"""The training rows as naive Bayes reads them: class after class, and a few columns at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints, stable_order
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix

_CELLS_IN_THE_CACHE = 1 << 17


class Runs(NamedTuple):
    """Some values of each column."""

    values: Floats
    starts: Ints


class Classes(NamedTuple):
    starts: Ints  # where each one's rows begin
    weights: Floats
    row_weights: Floats


class Batch(NamedTuple):
    """Columns that follow each other."""

    first: int
    cells: Matrix
    rising: Runs  # every known value at least once; missing ones come last
    label_counts: Ints


class Training:
    def __init__(self, train: Dataset) -> None:
        self._train, order = train, stable_order(train.y)
        starts = train.y[order].searchsorted(np.arange(train.n_classes + 1, dtype=np.uint32))
        self.classes = Classes(starts, train.class_weights, train.weights[order])
        self._source, rows = train.cells.origin()
        self._rows = order if rows is None else rows[order]
        self.cells_per_column = self._source.cells_per_column if train.sparse else train.n_rows

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """Sorting a dense column's values, without their rows, takes a third of the time that coding it would."""
        train = self._train
        step = max(1, stop - start if train.sparse else _CELLS_IN_THE_CACHE // train.n_rows)
        for first in range(start, stop, step):
            last = min(first + step, stop)
            cells, label_counts = (
                self._source.between(first, last).take_rows(self._rows),
                train.label_counts[first:last],
            )
            if train.sparse:
                rising = Runs(train.codes.levels, train.codes.level_starts[first : last + 1])
            else:
                rising = Runs(cells.cells if label_counts.all() else np.sort(cells.to_columns()).ravel(), cells.starts)
            yield Batch(first, cells, rising, label_counts)
