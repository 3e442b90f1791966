"""Scoring a nominal column by its labels, each as a column of 0 and 1."""

from collections.abc import Callable

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.data.views.encoding import Encoding


def mean_of_indicators(data: Dataset, columns: Ints, score: Callable[[Dataset], Floats]) -> Floats:
    """For some nominal columns, the mean score of their labels' 0/1 indicators, by the labels' shares of the rows.

    The mode fills the gaps.
    """
    nominal = data.take_columns(columns)
    encoding = Encoding.fit(nominal).varying()
    if len(encoding.sources) == 0:
        return np.zeros(len(columns))
    cells = Cells(Matrix.from_sparse(encoding.sparse(nominal.values)))
    scores = score(nominal.replace(cells=cells, names=("",) * len(encoding.sources), labels={}))
    # Two labels have one indicator, and its mirror would score the same.
    shares = np.where(nominal.label_counts[encoding.sources] > 2, encoding.means, 1.0)
    return np.bincount(encoding.sources, scores * shares, len(columns)).astype(np.float64)
