"""Pearson's correlation of each column with a numeric target."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import kernel, summing_helper
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.data.views.moments import Measured, overall_moments


def scaled_outcome(data: Dataset) -> Floats:
    """A numeric target, centred, and with a range of 1."""
    scaled = (data.outcome - data.outcome[0]) / (np.ptp(data.outcome) or 1.0)
    return np.asarray(scaled - np.average(scaled, weights=data.weights))


def outcome_correlations(data: Dataset) -> Floats:
    """A view: with its sign, after the mean fills the gaps. It is 0 if either side is constant.

    It means nothing for a nominal column of more than two labels: see `indicators`.
    """
    measured, values, products = data.view(overall_moments), data.values, np.empty(data.n_features)
    gaps = scaled_outcome(data)
    pulls = gaps * data.weights
    parallel_blocks(
        lambda start, stop: _multiply(values, measured, pulls, start, stop, products),
        data.n_features,
        values.cells_per_column,
    )
    lengths = np.sqrt(measured.moments.squares[0] * (gaps * pulls).sum())
    return np.asarray(np.divide(products, lengths, out=np.zeros(data.n_features), where=lengths > 0).clip(-1, 1))


@kernel
def _multiply(values: Matrix, measured: Measured, pulls: Floats, start: int, stop: int, products: Floats) -> None:
    """Each column's sum of products with the pulls.

    The pulls sum to 0, so a column needs no centring, and a sparse one's zeros, at its origin, add nothing.
    """
    for column in range(start, stop):
        cells, rows = stored_cells(values, column), stored_rows(values, column)
        scaling = 1 / measured.units[column], measured.origins[column], measured.moments.means[0, column]
        products[column] = _product(cells, rows[: len(rows) * values.sparse], pulls, *scaling)


@summing_helper
def _product(cells: Floats, rows: Indices, pulls: Floats, scale: float, origin: float, mean: float) -> float:
    """A dense column comes without `rows`."""
    total = 0.0
    for position in range(len(cells)):
        gap = cells[position] * scale - origin
        total += (gap if gap == gap else mean) * (pulls[rows[position]] if len(rows) else pulls[position])
    return total
