"""Rows and columns that repeat earlier ones. Missing values equal each other."""

import itertools
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints, Words
from winnowlab.core.jit import helper, kernel
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows

_HASHED_COLUMNS = 32  # of dense rows, which is enough to tell most apart
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def first_equal_rows(data: Dataset) -> Ints:
    """For each row, the first row with the same features and texts."""
    first, hashes = np.arange(data.n_rows), np.zeros(data.n_rows, np.uint64)
    _hash_rows(data.values, data.n_features if data.sparse else min(data.n_features, _HASHED_COLUMNS), hashes)
    if not len(rows := _shortlist(hashes)):
        return first
    values = data.values.take_rows(rows)
    turned = Matrix.from_sparse(values.to_sparse().T) if data.sparse else Matrix.from_dense(values.to_columns())
    keys = zip(_column_keys(turned), *(texts[rows] for texts in data.texts.values()), strict=True)
    first[rows] = rows[_first_equal(keys)]
    return first


def first_equal_columns(data: Dataset) -> Ints:
    """For each column, the first column with the same numbers, or the same labels, in every row."""
    first, hashes = np.arange(data.n_features), np.empty(data.n_features, np.uint64)
    _hash_columns(data.values, hashes)
    hashes[list(data.labels)] = 0  # The same labels may be numbered differently.
    columns = _shortlist(hashes)
    keys: list[Hashable] = list(_column_keys(data.values.take_columns(columns)))
    for place in np.flatnonzero(data.label_counts[columns]).tolist():
        labels, numbers = data.labels[columns[place]], data.column(columns[place])
        keys[place] = tuple(np.array([*labels, None], object)[np.nan_to_num(numbers, nan=-1).astype(np.int64)])
    first[columns] = columns[_first_equal(keys)]
    return first


def conflicting_rows(data: Dataset, first: Ints) -> Flags:
    """Which rows have an equal of another class, given `first_equal_rows`. Numbers that differ are no conflict."""
    return np.isin(first, first[data.y != data.y[first]])


def repeated_rows(data: Dataset, first: Ints) -> Flags:
    """Which rows have the features and the target of an earlier one, given `first_equal_rows`."""
    if np.array_equal(first, np.arange(data.n_rows)):
        return np.zeros(data.n_rows, np.bool_)
    values, targets = np.unique(data.actual, return_inverse=True)
    is_repeat = np.ones(data.n_rows, np.bool_)
    is_repeat[np.unique(first * len(values) + targets, return_index=True)[1]] = False
    return is_repeat


def _first_equal(keys: Iterable[Hashable]) -> Ints:
    """For each key, where it first occurs."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(map(seen.setdefault, keys, itertools.count()), np.int64)


def _shortlist(hashes: Words) -> Ints:
    """The rows or columns that may have an equal. In most tables, few do."""
    if np.diff(np.sort(hashes)).all():  # A plain sort is several times quicker than one that keeps the rows.
        return np.zeros(0, np.int64)
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.flatnonzero(counts[inverse] > 1)


@kernel
def _hash_rows(values: Matrix, n_columns: int, hashes: Words) -> None:
    """Mix each stored cell into its row's hash. For dense columns, the loop vectorises."""
    for column in range(n_columns):
        cells, rows = stored_cells(values, column), stored_rows(values, column)
        if values.sparse:
            for place in range(len(cells)):
                hashes[rows[place]] = _mixed(hashes[rows[place]] + np.uint64(column), cells[place])
        else:
            for row in range(len(cells)):
                hashes[row] = _mixed(hashes[row], cells[row])


@kernel
def _hash_columns(values: Matrix, hashes: Words) -> None:
    """The sum of each stored cell's hash with its row. Unlike a chain of hashes, a sum vectorises."""
    for column in range(len(hashes)):
        cells, rows, total = stored_cells(values, column), stored_rows(values, column), np.uint64(0)
        for place in range(len(cells)):
            digest = _mixed(_mixed(np.uint64(rows[place]), cells[place]), 0.0)
            total += digest ^ (digest >> np.uint64(32))
        hashes[column] = total


@helper
def _mixed(digest: np.uint64, value: float) -> np.uint64:
    """Both zeros count as one value, and so do all NaNs."""
    bits = np.float64(value + 0.0 if value == value else np.inf).view(np.uint64)
    return np.uint64((digest ^ (digest >> np.uint64(32)) ^ bits) * _ODD_MULTIPLIER)


def _canonical(cells: Floats) -> Floats:
    """With one pattern of bits for both zeros, and one for every NaN."""
    cells = cells + 0.0
    cells[np.isnan(cells)] = np.nan
    return cells


def _column_keys(matrix: Matrix) -> Sequence[bytes]:
    cells = _canonical(matrix.cells)
    stored = np.column_stack([cells, matrix.rows]) if matrix.sparse else cells[:, None]
    raw, ends = stored.tobytes(), (matrix.starts * stored.shape[1] * stored.itemsize).tolist()
    return [raw[start:stop] for start, stop in itertools.pairwise(ends)]
