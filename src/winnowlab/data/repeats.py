"""Rows and columns that repeat earlier ones. Missing values equal each other."""

import itertools
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from winnowlab.core.arrays import Flags, Ints
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix


def first_equal_rows(data: Dataset) -> Ints:
    """For each row, the first row with the same features and texts."""
    values = data.values
    rows = Matrix.from_sparse(values.to_sparse().T) if data.sparse else Matrix.from_dense(values.to_columns())
    keys = _column_keys(rows)
    return first_equal(zip(keys, *data.texts.values(), strict=True) if data.texts else keys)


def first_equal_columns(data: Dataset) -> Ints:
    """For each column, the first column with the same numbers, or the same labels, in every row."""
    keys: list[Hashable] = list(_column_keys(data.values))
    for column, labels in data.labels.items():
        numbers = data.values.take_columns(np.array([column])).to_columns()[0]
        keys[column] = tuple(np.array([*labels, None], object)[np.nan_to_num(numbers, nan=-1).astype(np.int64)])
    return first_equal(keys)


def conflicting_rows(data: Dataset, first: Ints) -> Flags:
    """Which rows have an equal of another class, given `first_equal_rows`."""
    return np.isin(first, first[data.y != data.y[first]])


def first_equal(keys: Iterable[Hashable]) -> Ints:
    """For each key, where it first occurs."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(map(seen.setdefault, keys, itertools.count()), np.int64)


def _column_keys(matrix: Matrix) -> Sequence[bytes]:
    cells = matrix.cells + 0.0  # One pattern of bits for both zeros, and one for every NaN.
    cells[np.isnan(cells)] = np.nan
    stored = np.column_stack([cells, matrix.rows]) if matrix.sparse else cells[:, None]
    raw, ends = stored.tobytes(), (matrix.starts * stored.shape[1] * stored.itemsize).tolist()
    return [raw[start:stop] for start, stop in itertools.pairwise(ends)]
