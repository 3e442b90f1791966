"""What steps did to the columns that were read."""

from typing import NamedTuple, Self

import numpy as np

from winnowlab.core.arrays import Flags, Floats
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
        old, new = (data.values.take_columns(data.positions(read)) for data in (before, after))
        rewritten, filled = set(), {}
        for place in _differing_columns(old, new):
            was, now = (_column(values, place) for values in (old, new))
            if ((was != now) & ~np.isnan(was)).any():
                rewritten.add(read[place])
            elif (gaps := np.isnan(was) & ~np.isnan(now)).any():
                filled[read[place]] = gaps
        return cls(before, after, read, rewritten, filled)

    def values(self, name: str) -> Floats:
        return _column(self.after.values, int(self.after.positions([name])[0]))


def _differing_columns(old: Matrix, new: Matrix) -> list[int]:
    """A missing value differs from everything."""
    if old.sparse or new.sparse:
        return list(np.unique((old.to_sparse() - new.to_sparse()).nonzero()[1]).tolist())
    return list(np.flatnonzero((old.to_columns() != new.to_columns()).any(axis=1)).tolist())


def _column(values: Matrix, column: int) -> Floats:
    return np.asarray(values.take_columns(np.array([column])).to_columns()[0])
