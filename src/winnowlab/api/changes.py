"""What steps did to the columns that were read."""

import itertools
from typing import NamedTuple, Self

import numpy as np

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.errors import listing
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix


class Changes(NamedTuple):
    before: Dataset  # as read, with the rows of `after`
    after: Dataset
    read: list[str]  # the features of `after` that came from the source
    rewritten: set[str]  # those of them in which a known value changed
    filled: dict[str, Flags]  # for those in which only gaps were filled, the rows

    @classmethod
    def between(cls, before: Dataset, after: Dataset) -> Self:
        if not np.array_equal(before.row_numbers, after.row_numbers):
            before = before.take_rows(before.row_numbers.searchsorted(after.row_numbers))
        known = set(before.names)
        read = [name for name in after.names if name in known]
        old, new = (data.take_columns(data.positions(read)) for data in (before, after))
        rewritten = _with_changed_values(old.values, new.values)
        filled = np.flatnonzero(~rewritten & (new.gap_counts < old.gap_counts)).tolist()
        gaps = {read[column]: np.isnan(old.column(column)) for column in filled}
        return cls(before, after, read, set(itertools.compress(read, rewritten)), gaps)

    def notices(self) -> list[str]:
        changed = [name for name in self.read if name in self.rewritten or name in self.filled]
        return [f"Steps changed values in {listing(changed)}."] if changed else []

    def values(self, name: str) -> Floats:
        return self.after.column(int(self.after.positions([name])[0]))


def _with_changed_values(old: Matrix, new: Matrix) -> Flags:
    """Which columns differ in a cell that is known in both."""
    if not (old.sparse or new.sparse):
        was, now = old.to_columns(), new.to_columns()
        return np.asarray(((was < now) | (was > now)).any(axis=1))
    differences = (old.to_sparse() - new.to_sparse()).tocoo()
    return np.bincount(differences.col[np.abs(differences.data) > 0], minlength=old.n_columns) > 0
