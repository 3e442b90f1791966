"""Evening out the classes of the training rows."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Floats, stable_order
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset, exact_weights
from winnowlab.steps.base import Step
from winnowlab.steps.edits import noted

_MOST_COPIES = 100_000_000


class Balance(Step, name="balance"):
    """Even out the classes of the training rows, by dropping rows of the larger or repeating rows of the smaller.

    Where rows are split again, a row's copies are one heavier row, so that they never land on both sides.
    """

    takes = Takes.ANYTHING

    by: Literal["under", "over"] = param(doc="undersample or oversample", default="under", kw_only=False)
    ratio: float = param(doc="the least size of a class, as a share of the largest", default=1.0, above=0, at_most=1)

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, None]:
        copies = self._copies(train, seed)
        if self.by == "under":
            return self._noted(train.take_rows(np.flatnonzero(copies)), copies), None
        heavier = train.replace(weights=exact_weights(train.weights * copies), reweighted=True)
        return self._noted(heavier, copies), None

    def prepare(self, data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset:
        if np.count_nonzero(data.class_weights) < 2:
            raise InputError(f"balance needs the classes of {data.source}; name them with --target")
        copies = self._copies(data, seed)
        if copies.sum() > max(_MOST_COPIES, data.n_rows):
            raise InputError(f"{self} would make over {_MOST_COPIES:,} rows; lower its ratio, or use balance(under)")
        copied = data.take_rows(np.arange(data.n_rows).repeat(copies.astype(np.int64)))
        return self._noted(copied.replace(weights=exact_weights(copied.weights)), copies)

    def _copies(self, data: Dataset, seed: int) -> Floats:
        """How often each row occurs afterwards. Within a class that differs by one at most, decided by lot."""
        sizes = data.class_weights
        if self.by == "under":
            goals = np.minimum(sizes, float(sizes[sizes > 0].min()) / self.ratio)
        else:
            goals = np.maximum(sizes, sizes.max() * self.ratio)
        shuffled, copies = generator(seed, "balance").permutation(data.n_rows), np.empty(data.n_rows)
        by_class = np.split(shuffled[stable_order(data.y[shuffled])], np.bincount(data.y).cumsum())
        for label in np.flatnonzero(sizes):
            rows, (whole, rest) = by_class[label], divmod(goals[label], sizes[label])
            weights = data.weights[rows]
            copies[rows] = whole + (weights.cumsum() - weights / 2 <= rest)
            copies[rows[0]] = max(copies[rows[0]], 1)
        return copies

    def _noted(self, data: Dataset, copies: Floats) -> Dataset:
        added = int(copies.sum()) - len(copies)
        change = f"added {counted(added, 'repeated row')}" if added > 0 else f"dropped {counted(-added, 'row')}"
        return noted(data, f"balance {change}.") if added else data
