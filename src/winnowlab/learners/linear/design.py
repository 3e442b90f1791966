"""The columns of one large linear model, and their products with a few vectors.

Which columns are held sparse depends on their values alone, and no product uses BLAS. So neither the storage of the
data nor the number of threads changes a bit, which an iterative solver would magnify.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.lanes import WIDTH, load, multiply_add, padded, store
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.linear.algebra import aligned_zeros, cross

# A stored cell of a sparse column takes about as long as this many cells of a dense one.
_SPARSE_COST = 8
# And in SciPy's product of sparse matrices, a pair of cells as long as this many of those.
_PAIR_COST = 10
# Dense cells that stay in the cache, and the columns that are read side by side.
_PART_CELLS, _STREAMS = 1 << 17, 16


class Design(NamedTuple):
    """Coefficients have the shape (columns, k), and values (k, rows). Rows of zeros fill the last lanes."""

    table: Floats  # dense columns x rows; the first is all ones
    rest: Any = None  # rows x sparse columns, by rows
    turned: Any = None  # its transpose, which SciPy is slow to make

    @property
    def n_rows(self) -> int:
        return int(self.table.shape[1])

    @property
    def n_columns(self) -> int:
        return len(self.table) + (0 if self.rest is None else int(self.rest.shape[1]))

    @property
    def cost(self) -> int:
        """Of a product with one vector, in dense cells."""
        return self.table.size + (0 if self.rest is None else _SPARSE_COST * int(self.rest.nnz))

    @property
    def gram_cost(self) -> float:
        """As `cost`."""
        pairs = 0 if self.rest is None else self.rest.nnz * (self.rest.nnz / self.n_rows * _PAIR_COST + len(self.table))
        return float(self.table.size * len(self.table) / 2 + _SPARSE_COST * pairs)

    def scores(self, coefficients: Floats) -> Floats:
        """Each row's sum of its cells times the coefficients."""
        out = aligned_zeros(coefficients.shape[1], self.n_rows)
        add_combinations(self.table, coefficients, False, out)
        if self.rest is not None:
            out += (self.rest @ coefficients[len(self.table) :]).T
        return out

    def pulls(self, values: Floats) -> Floats:
        """Each column's sum of its cells times the values."""
        dense = products_of(self.table, np.ascontiguousarray(values), self.table[0])
        return dense.copy() if self.rest is None else np.vstack([dense, self.turned @ values.T])

    def row_squares(self) -> Floats:
        """Without the ones."""
        squares = np.einsum("ij,ij->j", self.table[1:], self.table[1:])
        return np.asarray(squares if self.rest is None else squares + self._squared() @ np.ones(self.rest.shape[1]))

    def rough_diagonal(self, weights: Floats) -> Floats:
        """The columns' weighted squares. Dense columns, which are standardised, are taken to be like the ones."""
        dense = np.tile(weights.sum(axis=1), (len(self.table), 1))
        return dense if self.rest is None else np.vstack([dense, self._squared().T @ weights.T])

    def gram(self, weights: Floats) -> Floats:
        """The columns' weighted products, in the lower triangle."""
        dense = products_of(self.table, self.table, weights)
        if self.rest is None:
            return dense
        weighted = self.turned * weights
        across = weighted @ self.table.T
        return np.block([[dense, across.T], [across, (weighted @ self.rest).toarray()]])

    def _squared(self) -> Any:
        return type(self.rest)((self.rest.data**2, self.rest.indices, self.rest.indptr), self.rest.shape)


class Columns(NamedTuple):
    """Encoded columns in units of their deviations, the dense ones first.

    Sparse ones are not centred, which changes only the intercept, as that is not penalised.
    """

    dense: Encoding
    sparse: Encoding
    outputs: Ints  # the place of each in the encoding

    @classmethod
    def of(cls, encoding: Encoding, train: Matrix) -> "Columns":
        # Centring a column that lies far from 0 keeps its precision. Only uneven weights make a sparse one so.
        is_far = abs(encoding.means) > encoding.deviations
        is_dense = is_far | (encoding.nonzeros(train) * _SPARSE_COST > train.n_rows)
        dense, sparse = np.flatnonzero(is_dense), np.flatnonzero(~is_dense)
        return cls(encoding.take(dense), encoding.take(sparse), np.concatenate((dense, sparse)))

    def design(self, values: Matrix) -> Design:
        table = aligned_zeros(1 + len(self.dense.sources), padded(values.n_rows))
        table[0, : values.n_rows] = 1
        self.dense.columns(values, True, table[1:])
        if len(self.sparse.sources) == 0:
            return Design(table)
        rest: Any = self.sparse.sparse(values, scaled=True)
        rest.resize((table.shape[1], rest.shape[1]))
        rest = rest.tocsr()
        return Design(table, rest, rest.T)

    def scores(self, values: Matrix, coefficients: Floats) -> Floats:
        """Those of `design`, which is not made whole for one product."""
        out, start = aligned_zeros(coefficients.shape[1], padded(values.n_rows)), 1
        for table in self.dense_parts(values):
            add_combinations(table, coefficients[start:], False, out)
            start += len(table)
        out = out[:, : values.n_rows] + coefficients[0, :, np.newaxis]
        if len(self.sparse.sources):
            out += np.asarray(self.sparse.sparse(values, scaled=True) @ coefficients[start:]).T
        return out

    def dense_parts(self, values: Matrix) -> Iterator[Floats]:
        """The dense columns, a few at a time. Each part overwrites the one before."""
        n_dense, n_rows = len(self.dense.sources), padded(values.n_rows)
        step = max(_STREAMS, _PART_CELLS // max(n_rows, 1))
        room = aligned_zeros(min(step, n_dense), n_rows)
        for start in range(0, n_dense, step):
            part = self.dense.take(slice(start, start + step))
            yield part.columns(values, True, room[: len(part.sources)])

    def with_intercepts(self, slopes: Floats, means: Floats) -> Floats:
        """The coefficients of a model that has these slopes, and these scores where every column has its mean."""
        ordered = slopes[self.outputs]
        shifts = np.einsum("i,ij->j", self.sparse.means / self.sparse.deviations, ordered[len(self.dense.sources) :])
        return np.vstack([means - shifts, ordered])

    def slopes(self, coefficients: Floats) -> Floats:
        """Without the intercepts, and in the encoding's order."""
        slopes = np.empty_like(coefficients[1:])
        slopes[self.outputs] = coefficients[1:]
        return slopes


def products_of(table: Floats, other: Floats, weights: Floats) -> Floats:
    """Weighted, of each line of one with each of the other; of a table with itself, only the lower triangle."""
    out = np.empty((len(table) + 2, len(other) + 2))
    _cross(table, np.arange(len(table)), other, np.arange(len(other)), weights, other is table, out)
    return out[:-2, :-2]


@kernel
def _cross(table: Floats, lines: Ints, other: Floats, others: Ints, weights: Floats, lower: bool, out: Floats) -> None:
    """`cross`, for Python to call."""
    cross(table, lines, other, others, weights, lower, out)


@kernel
def add_combinations(table: Floats, factors: Floats, lower: bool, out: Floats) -> None:
    """out += factors.T @ table, perhaps only in and near its `lower` triangle.

    Lanes of four lines of `out` stay in registers, so each loaded cell serves four sums.
    """
    last = len(out) - 1
    for first in range(0, len(table), _STREAMS):
        for row in range(0, out.shape[1], WIDTH):
            for a in range(row if lower else 0, len(out), 4):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                of_a, of_b, of_c, of_d = load(out[a], row), load(out[b], row), load(out[c], row), load(out[d], row)
                for column in range(first, min(first + _STREAMS, len(table))):
                    cells, own = load(table[column], row), factors[column]
                    of_a, of_b = multiply_add(cells, own[a], of_a), multiply_add(cells, own[b], of_b)
                    of_c, of_d = multiply_add(cells, own[c], of_c), multiply_add(cells, own[d], of_d)
                store(out[a], row, of_a)
                store(out[b], row, of_b)
                store(out[c], row, of_c)
                store(out[d], row, of_d)
