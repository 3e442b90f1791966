"""Products of a table's encoded and standardised columns, without filling the zeros of sparse ones."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding

_MOST_DENSE_LABELS = 32
_CACHED_CELLS, _FEWEST_ROWS = 1 << 16, 1024


class _Block(NamedTuple):
    """Some of the outputs. Their values are `cells`, less the outer product of `offsets` and the row scales."""

    outputs: Ints
    cells: Any  # outputs x rows, in a NumPy or a SciPy array
    offsets: Floats


class Standardised(NamedTuple):
    """Stands for a matrix of outputs x rows, in a dense block and a sparse one that is centred only in products."""

    blocks: tuple[_Block, ...]
    row_scales: Floats

    @classmethod
    def of(cls, data: Dataset, encoding: Encoding, row_scales: Floats) -> "Standardised":
        offsets = encoding.means / encoding.deviations
        # An output whose mean exceeds its deviation is more than half full, and centring it late would cancel.
        is_dense = (np.abs(offsets) > 1) | (not data.sparse) & (
            data.label_counts[encoding.sources] <= _MOST_DENSE_LABELS
        )
        dense, sparse, blocks = np.flatnonzero(is_dense), np.flatnonzero(~is_dense), []
        if len(dense):
            columns = encoding.take(dense).columns(data.values, standardise=True)
            if (row_scales != 1).any():
                columns *= row_scales
            blocks.append(_Block(dense, columns, np.zeros(len(dense))))
        if len(sparse):
            packed = encoding.take(sparse).sparse(data.values, scaled=True)
            packed.data *= row_scales[packed.indices]
            blocks.append(_Block(sparse, packed.T, offsets[sparse]))
        return cls(tuple(blocks), row_scales)

    @classmethod
    def to_length_one(cls, data: Dataset, encoding: Encoding) -> "Standardised":
        """Of the rows that the encoding was fitted on, scaled so that `products` are weighted correlations."""
        total = data.weights.sum()
        n_rows = max(total, data.n_rows, 2)
        return cls.of(data, encoding, np.sqrt(data.weights / total * n_rows / (n_rows - 1)))

    @property
    def n_outputs(self) -> int:
        return sum(len(block.outputs) for block in self.blocks)

    def take(self, outputs: Ints) -> "Standardised":
        if len(outputs) == self.n_outputs and (np.diff(outputs) == 1).all():
            return self
        blocks = []
        for block in self.blocks:
            places = np.minimum(block.outputs.searchsorted(outputs), len(block.outputs) - 1)
            found = np.flatnonzero(block.outputs[places] == outputs)
            if len(found):
                blocks.append(_Block(found, block.cells[places[found]], block.offsets[places[found]]))
        return self._replace(blocks=tuple(blocks))

    def covariances(self, weights: Floats) -> tuple[Floats, Floats]:
        """Of a matrix with equal row scales: the outputs' means under these weights, and their centred products.

        Dense cells are weighted some rows at a time, so that they stay in the cache.
        """
        is_dense = all(isinstance(block.cells, np.ndarray) for block in self.blocks)
        step = max(_CACHED_CELLS // self.n_outputs, _FEWEST_ROWS) if is_dense else len(weights)
        sums, products, offsets = np.zeros(self.n_outputs), np.zeros((self.n_outputs,) * 2), np.zeros(self.n_outputs)
        for start in range(0, len(weights), step):
            roots, blocks = np.sqrt(weights[start : start + step]), []
            for outputs, cells, own_offsets in self.blocks:
                weighted = (cells[:, start : start + step] if is_dense else cells) * roots
                blocks.append(_Block(outputs, weighted, np.zeros(len(outputs))))
                sums[outputs] += weighted @ roots
                offsets[outputs] = own_offsets * self.row_scales[0]
            part = Standardised(tuple(blocks), roots)
            products += part.products(part)
        means = sums / weights.sum()
        return means - offsets, products - np.outer(sums, means)

    def condensed(self, shares: Floats, response: Floats) -> tuple["Standardised", Floats]:
        """Two rows for each output and for the response, whose covariances are those of all rows under these shares."""
        gaps = response - shares @ response
        across, own = self.combine_rows((gaps * shares)[:, np.newaxis]), shares @ gaps**2
        sizes, directions = np.linalg.eigh(np.block([[self.covariances(shares)[1], across], [across.T, own]]))
        half = directions * np.sqrt(sizes.clip(min=0) * len(sizes))
        cells = np.hstack((half, -half))
        block = _Block(np.arange(self.n_outputs), cells[:-1], np.zeros(self.n_outputs))
        return Standardised((block,), np.ones(cells.shape[1])), cells[-1]

    def products(self, other: "Standardised") -> Floats:
        """Outputs x the other's outputs. Both must be of the rows that the encoding was fitted on."""
        result = np.empty((self.n_outputs, other.n_outputs))
        for first, second in itertools.product(self.blocks, other.blocks):
            part = _filled(first.cells @ second.cells.T)
            if first.offsets.any() and second.offsets.any():
                part -= np.outer(first.offsets * (self.row_scales @ self.row_scales), second.offsets)
            if part.shape == result.shape:
                return part
            result[np.ix_(first.outputs, second.outputs)] = part
        return result

    def row_products(self) -> Floats:
        """Rows x rows."""
        result = np.zeros((len(self.row_scales), len(self.row_scales)))
        for _, cells, offsets in self.blocks:
            result += _filled(cells.T @ cells)
            if offsets.any():
                centring = np.outer(cells.T @ offsets - (offsets @ offsets) / 2 * self.row_scales, self.row_scales)
                result -= centring + centring.T
        return result

    def combine_rows(self, factors: Floats) -> Floats:
        """The matrix times rows x k factors."""
        parts = []
        for _, cells, offsets in self.blocks:
            parts.append(cells @ factors)
            if offsets.any():
                parts[-1] -= np.outer(offsets, self.row_scales @ factors)
        if len(parts) == 1:
            return np.asarray(parts[0])
        result = np.empty((self.n_outputs, factors.shape[1]))
        for block, part in zip(self.blocks, parts, strict=True):
            result[block.outputs] = part
        return result

    def combine_outputs(self, factors: Floats) -> Floats:
        """The transpose times outputs x k factors."""
        parts = []
        for outputs, cells, offsets in self.blocks:
            own = factors if len(self.blocks) == 1 else factors[outputs]
            parts.append(cells.T @ own)
            if offsets.any():
                parts[-1] -= np.outer(self.row_scales, offsets @ own)
        return sum(parts[1:], parts[0]) if parts else np.zeros((len(self.row_scales), factors.shape[1]))


def _filled(product: Any) -> Floats:
    return np.asarray(product if isinstance(product, np.ndarray) else product.toarray())
