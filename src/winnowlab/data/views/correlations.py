"""How alike two columns are, from 0 to 1: their absolute correlation, after the mean or the mode fills the gaps.

Between nominal columns it is Tschuprow's T, and the same formula serves for a nominal and a numeric one. With two
labels that is the usual correlation. It is 1 for a renamed copy, and small for a column of identifiers.
"""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.pool import parallel_map
from winnowlab.core.runs import take_runs
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding
from winnowlab.data.views.standardised import Standardised

_DECIMALS = 12
_CELLS_AT_ONCE = 1 << 21


class Correlations(NamedTuple):
    """Some columns of a Dataset, ready to be compared with others of the same one."""

    outputs: Standardised
    starts: Ints  # where each column's outputs begin; a constant column has none
    parts: Floats  # what each output's squared correlations count for

    def take(self, columns: Ints) -> "Correlations":
        outputs, starts = take_runs(self.starts, columns)
        return Correlations(self.outputs.take(outputs), starts, self.parts[outputs])

    def against(self, other: "Correlations") -> Floats:
        """These columns x the other's, rounded so that copies reach 1 and equals tie. A constant column has 0."""
        alike = self.outputs.products(other.outputs)
        if self._is_plain() and other._is_plain():
            np.abs(alike, out=alike)
        else:
            alike = np.sqrt(other._sum_by_column(self._sum_by_column(alike * alike).T).T)
        return np.round(alike, _DECIMALS, out=alike)

    def with_column(self, column: int) -> Floats:
        """How alike each of these columns and one of them are."""
        return self.against(self.take(np.array([column])))[:, 0]

    def nearest(self, other: "Correlations") -> tuple[Ints, Floats]:
        """For each column, the place of the other's that is most like it (the first of equals), and how alike.

        If the other is this very object, no column is compared with itself.
        """
        n_columns = len(self.starts) - 1
        places, strengths = np.full(n_columns, -1), np.zeros(n_columns)

        def search(batch: Ints) -> None:
            alike = (self if len(batch) == n_columns else self.take(batch)).against(other)
            if other is self:
                alike[np.arange(len(batch)), batch] = 0.0
            places[batch] = alike.argmax(axis=1)
            strengths[batch] = alike[np.arange(len(batch)), places[batch]]

        if len(other.starts) > 1:
            parallel_map(search, self.batches(other))
        return places, strengths

    def batches(self, other: "Correlations") -> list[Ints]:
        """Runs of these columns whose correlations with the other's take little memory."""
        batch_of = self.starts[:-1] * len(other.parts) // _CELLS_AT_ONCE
        return np.split(np.arange(len(batch_of)), np.flatnonzero(np.diff(batch_of)) + 1)

    def _is_plain(self) -> bool:
        return bool((np.diff(self.starts) == 1).all())

    def _sum_by_column(self, squares: Floats) -> Floats:
        sums, varying = np.zeros((len(self.starts) - 1, squares.shape[1])), np.flatnonzero(np.diff(self.starts))
        sums[varying] = np.add.reduceat(squares * self.parts[:, np.newaxis], self.starts[varying])
        return sums


def correlations(data: Dataset) -> Correlations:
    """A view."""
    encoding = Encoding.fit(data).varying()
    widths = np.bincount(encoding.sources, minlength=data.n_features)
    free_labels = widths[encoding.sources] - 1
    parts = np.where(free_labels > 0, (1 - encoding.means) / np.sqrt(np.maximum(free_labels, 1)), 1.0)
    return Correlations(Standardised.to_length_one(data, encoding), np.append(0, widths.cumsum()), parts)


def with_outcome(data: Dataset) -> Floats:
    """How alike each column and a numeric target are."""
    target = data.replace(cells=Cells(Matrix.from_dense(data.outcome[:, np.newaxis])), names=("",), labels={})
    return data.view(correlations).against(correlations(target))[:, 0]


def most_alike(data: Dataset, kept: Ints) -> tuple[Ints, Floats]:
    """For every column, the kept column most like it, and how alike. It is -1 where none is alike at all.

    A kept column gets the most alike of the other kept ones.
    """
    every = data.view(correlations)
    among = every.take(kept)
    places, strengths = np.empty(data.n_features, np.int64), np.empty(data.n_features)
    dropped = np.setdiff1d(np.arange(data.n_features), kept)
    places[dropped], strengths[dropped] = every.take(dropped).nearest(among)
    places[kept], strengths[kept] = among.nearest(among)
    return np.where(strengths > 0, np.append(kept, -1)[places], -1), strengths
