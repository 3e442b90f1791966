"""One layout for dense and sparse cells, so that a kernel is written once for both."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel, slicing_helper
from winnowlab.core.runs import take_runs
from winnowlab.data.turning import turned

if TYPE_CHECKING:
    from scipy.sparse import csc_array

_CELLS_IN_THE_CACHE = 1 << 16


class Matrix(NamedTuple):
    """Stored cells, column after column. A sparse column leaves out its zeros; a dense one leaves out nothing.

    The cells are values (NaN if missing, a label's number if nominal), or codes that stand for values.
    """

    cells: NDArray[Any]
    rows: Indices  # each cell's row, rising in a column; if dense, 0 to n_rows - 1 once for all columns
    starts: Ints  # where each column begins in `cells`, and where the last one ends
    n_rows: int
    sparse: bool

    @classmethod
    def from_columns(cls, columns: NDArray[Any]) -> Matrix:
        """Wrap an array of shape (columns, rows), which the caller gives up."""
        n_columns, n_rows = columns.shape
        starts = np.arange(n_columns + 1) * n_rows
        return cls(columns.reshape(-1), _every_row(n_rows), starts, n_rows, False)

    @classmethod
    def from_dense(cls, values: ArrayLike) -> Matrix:
        """Copy an array of shape (rows, columns)."""
        return cls.from_columns(turned(np.asarray(values))[0])

    @classmethod
    def from_sparse(cls, values: Any) -> Matrix:
        """Copy any SciPy sparse matrix."""
        packed = values.astype(np.float64).tocsc()
        packed.sum_duplicates()
        packed.eliminate_zeros()
        rows, starts = packed.indices.astype(np.uint32), packed.indptr.astype(np.int64)
        return cls(packed.data, rows, starts, packed.shape[0], True)

    @property
    def n_columns(self) -> int:
        return len(self.starts) - 1

    @property
    def cells_per_column(self) -> float:
        """At least 1: a measure of the work in a column."""
        return 1 + len(self.cells) / max(1, self.n_columns)

    def to_sparse(self) -> csc_array[np.float64]:
        from scipy.sparse import csc_array

        if not self.sparse:
            return csc_array(self.to_columns().T)
        layout = (self.cells, self.rows.view(np.int32), self.starts)
        return csc_array(layout, shape=(self.n_rows, self.n_columns))

    def to_columns(self) -> Floats:
        """Values with shape (columns, rows). Take a few columns of a sparse matrix first."""
        if not self.sparse:
            return self.cells.reshape(self.n_columns, self.n_rows)
        columns = np.zeros((self.n_columns, self.n_rows))
        columns[self.column_of_each_cell(), self.rows] = self.cells
        return columns

    def column_of_each_cell(self) -> Ints:
        return np.repeat(np.arange(self.n_columns), np.diff(self.starts))

    def take_rows(self, rows: Ints) -> Matrix:
        if not self.sparse:
            return Matrix.from_columns(self.to_columns().take(rows, axis=1))
        if (rows[1:] <= rows[:-1]).any():
            return Matrix.from_sparse(self.to_sparse().tocsr()[rows])
        new_rows = np.full(self.n_rows, -1)
        new_rows[rows] = np.arange(len(rows))
        taken = Matrix(np.empty_like(self.cells), np.empty_like(self.rows), np.zeros_like(self.starts), len(rows), True)
        count = _sift(self, new_rows, taken)
        return taken._replace(cells=taken.cells[:count].copy(), rows=taken.rows[:count].copy())

    def take_columns(self, columns: Ints) -> Matrix:
        if not self.sparse:
            return Matrix.from_columns(self.to_columns().take(columns, axis=0))
        positions, starts = take_runs(self.starts, columns)
        return Matrix(self.cells[positions], self.rows[positions], starts, self.n_rows, True)


class Runs(NamedTuple):
    """Some values of each column."""

    values: Floats
    starts: Ints


def batches(matrix: Matrix, rows: Ints | None, start: int, stop: int) -> Iterator[tuple[int, Matrix]]:
    """These rows, or all, of as many columns at a time as stay in the cache. Each batch comes with its first column."""
    height = matrix.cells_per_column if matrix.sparse or rows is None else len(rows)
    step = max(1, int(_CELLS_IN_THE_CACHE // max(1, height)))
    for first in range(start, stop, step):
        starts = matrix.starts[first : min(first + step, stop) + 1]
        stored = slice(starts[0], starts[-1])
        own_rows = matrix.rows[stored] if matrix.sparse else matrix.rows
        batch = Matrix(matrix.cells[stored], own_rows, starts - starts[0], matrix.n_rows, matrix.sparse)
        yield first, batch if rows is None else batch.take_rows(rows)


@functools.lru_cache(4)
def _every_row(n_rows: int) -> Indices:
    """Shared, as making it anew would cost as much as a column does."""
    return np.arange(n_rows, dtype=np.uint32)


@slicing_helper
def run_of(runs: Runs, column: int) -> Floats:
    return runs.values[runs.starts[column] : runs.starts[column + 1]]


@slicing_helper
def stored_cells(matrix: Matrix, column: int) -> NDArray[Any]:
    return matrix.cells[matrix.starts[column] : matrix.starts[column + 1]]


@slicing_helper
def stored_rows(matrix: Matrix, column: int) -> Indices:
    start = matrix.starts[column] if matrix.sparse else 0
    return matrix.rows[start : start + matrix.starts[column + 1] - matrix.starts[column]]


@kernel
def _sift(matrix: Matrix, new_rows: Ints, taken: Matrix) -> int:
    """Keep the cells whose rows have a new number. Each is written, and only those are counted, so nothing branches."""
    count = 0
    for column in range(len(matrix.starts) - 1):
        cells, rows = stored_cells(matrix, column), stored_rows(matrix, column)
        for place in range(len(cells)):
            taken.cells[count], taken.rows[count] = cells[place], new_rows[rows[place]]
            count += new_rows[rows[place]] >= 0
        taken.starts[column + 1] = count
    return count


@helper
def expand_column(matrix: Matrix, column: int, zero: float, out: NDArray[Any]) -> None:
    """Write a whole column to `out`, with `zero` in the rows that are not stored."""
    cells, rows = stored_cells(matrix, column), stored_rows(matrix, column)
    if matrix.sparse:
        for row in range(matrix.n_rows):
            out[row] = zero
    for position in range(len(cells)):
        out[rows[position]] = cells[position]
