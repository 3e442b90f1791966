"""Linear links between columns and the target, for any kind of either."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.correlations import Correlations, correlations

# Sums of products differ in their last digits by storage and by library. That must not order equal columns.
_DECIMALS = 10


class LinearView(NamedTuple):
    """Standardised columns beside the target: a column of numbers, or one for each class."""

    columns: Correlations
    targets: Floats  # rows x one or more, not yet centred or weighted

    @classmethod
    def of(cls, data: Dataset) -> "LinearView":
        if not data.target.numeric:
            return cls(data.view(correlations), np.eye(data.n_classes)[data.y])
        return cls(data.view(correlations), data.outcome[:, np.newaxis] / max(np.abs(data.outcome).max(), 1e-300))

    def take(self, columns: Ints) -> "LinearView":
        return self._replace(columns=self.columns.take(columns))

    def strengths(self) -> Floats:
        """The share of the target's variance that each column explains by itself."""
        return self.by_column(self.links())

    def links(self) -> Floats:
        """Outputs x targets: their correlations, if the targets are taken together to have a variance of 1."""
        scales = self.columns.outputs.row_scales
        centred = (self.targets - np.average(self.targets, axis=0, weights=scales**2)) * scales[:, np.newaxis]
        return self.columns.outputs.combine_rows(centred / max(np.sqrt((centred**2).sum()), 1e-300))

    def by_column(self, by_output: Floats) -> Floats:
        """Sums of squares, in which having many labels earns a column little."""
        widths = np.diff(self.columns.starts)
        squares = (by_output**2).sum(axis=1) * self.columns.parts
        return np.round(np.bincount(np.repeat(np.arange(len(widths)), widths), squares, len(widths)), _DECIMALS)
