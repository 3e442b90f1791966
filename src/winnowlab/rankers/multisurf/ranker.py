"""MultiSURF (Urbanowicz, Olson, Schmitt, Meeker and Moore, 2018): Relief without a number of neighbours to choose."""

from typing import ClassVar

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context


class MultiSurf(Ranker, name="multisurf"):
    """How much more a column differs from a row's near rows of other classes than from those of its own.

    A row is near if its distance is half a standard deviation below the mean; distances are those of `relieff`.
    With a numeric target, two rows are of one class if they differ by less than its standard deviation.
    """

    takes = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    sample: int | None = param(default=None, at_least=1, doc="Average over this many random rows, not over all.")

    def cost(self, data: Dataset) -> Quadratic | None:
        return None if self.sample else Quadratic.of_distances(data, effort=3, option="sample")

    def scores(self, data: Dataset, context: Context) -> Floats:
        from winnowlab.rankers.multisurf.means import mean_differences

        if self.sample is None or self.sample >= data.n_rows:
            return mean_differences(data, data.n_rows, self.name)
        shuffled = data.take_rows(generator(context.seed, self.name).permutation(data.n_rows))
        return mean_differences(shuffled, self.sample, self.name)
