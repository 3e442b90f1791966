"""Relief and ReliefF: columns that differ between near rows of different classes, and not between those of one."""

from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context


class ReliefF(Ranker, name="relieff"):
    """How much more a column differs from a row's nearest rows of other classes than from those of its own.

    Distance is Manhattan, on range-scaled columns. Equal distances go to the lower row. For numbers it is RReliefF:
    how much more a column differs between near rows, the more their numbers do.
    """

    takes = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    neighbors: int = param(default=10, at_least=1, doc="How many nearest rows of each class are compared.")
    weight_by_distance: bool = param(default=False, doc="Weigh the neighbour of rank r by exp(-(r / sigma)^2).")
    sigma: float = param(default=2.0, above=0, doc="How many ranks matter, with weight_by_distance.")
    sample: int | None = param(default=None, at_least=1, doc="Average over this many random rows, not over all.")

    def cost(self, data: Dataset) -> Quadratic | None:
        return None if self.sample else Quadratic.of_distances(data, option="sample")

    def scores(self, data: Dataset, context: Context) -> Floats:
        from winnowlab.learners.nearest.shortlist import places_filled
        from winnowlab.rankers.relief_sums import regression_relief, relief_sums

        rows = np.arange(data.n_rows)
        if self.sample is not None and self.sample < data.n_rows:
            rows = generator(context.seed, self.name).choice(rows, self.sample, replace=False)
        ranks = np.arange(min(self.neighbors, places_filled(data.weights).sum()))
        with np.errstate(over="ignore"):
            pulls = np.exp(-((ranks / self.sigma) ** 2)) if self.weight_by_distance else np.ones(len(ranks))
        weights = data.weights[rows]
        if data.target.numeric:
            return regression_relief(data, rows, weights, pulls, self.name)
        return relief_sums(data, data.y.astype(np.int64), rows, weights, pulls, self.name) / float(weights.sum())


class Relief(Ranker, name="relief"):
    """How much more a column differs from a row's nearest row of another class than from its nearest of the same.

    The score is the mean over the rows. A row that is alone in its class is skipped.
    """

    stand_in = "relieff"
    univariate: ClassVar[bool] = False

    iterations: int | None = param(
        default=None, at_least=1, doc="How many rows are drawn, with replacement. By default each row is used once."
    )

    def cost(self, data: Dataset) -> Quadratic | None:
        return None if self.iterations else Quadratic.of_distances(data, option="iterations")

    def scores(self, data: Dataset, context: Context) -> Floats:
        from winnowlab.learners.nearest.shortlist import places_filled
        from winnowlab.rankers.relief_sums import relief_sums

        weights = data.weights
        if self.iterations is not None:
            chances = np.full(data.n_rows, 1 / data.n_rows)
            weights = weights * generator(context.seed, self.name).multinomial(self.iterations, chances)
        has_hit = np.bincount(data.y, places_filled(data.weights))[data.y] > 1
        rows = np.flatnonzero(has_hit & (weights > 0))
        sums = np.zeros(data.n_features)
        if len(rows) == 0:
            return sums
        # With two classes, one split serves both: each is the other's "all other classes".
        by_class = [rows] if data.n_classes == 2 else [rows[data.y[rows] == own] for own in np.unique(data.y[rows])]
        for members in by_class:
            sides = (data.y != data.y[members[0]]).astype(np.int64)
            sums += relief_sums(data, sides, members, weights[members], np.ones(1), self.name)
        return sums / float(weights[rows].sum())
