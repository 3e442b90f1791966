"""What ridge's solvers are given."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.data.dataset import Dataset


class Problem(NamedTuple):
    """Rows are scaled by the roots of their weights, so that plain products are weighted ones."""

    train: Dataset
    test: Dataset
    row_scales: Floats
    means: Floats  # of each target
    targets: Floats  # centred and scaled, with shape (targets, rows)
    penalty: float

    @classmethod
    def of(cls, train: Dataset, test: Dataset, targets: Floats, alpha: float) -> "Problem":
        total, scales = train.weights.sum(), np.sqrt(train.weights)
        means = (targets * train.weights).sum(axis=1) / total
        # `alpha` is for columns scaled by their deviation with n, and an Encoding's is with n - 1.
        penalty = alpha * (1 - 1 / max(total, train.n_rows, 2))
        return cls(train, test, scales, means, (targets - means[:, np.newaxis]) * scales, penalty)
