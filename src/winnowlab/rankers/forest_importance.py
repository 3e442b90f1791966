"""Ranking by a forest."""

from typing import ClassVar

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.learners.forest.learner import Forest
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context


class ForestImportance(Ranker, name="forest_importance"):
    """A forest's gain from each column, measured out of bag, so that having many values earns nothing."""

    takes: ClassVar[Takes] = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    forest: Forest = param(default=Forest(), kw_only=False, doc="The forest to grow, such as `forest(trees=500)`.")

    def scores(self, data: Dataset, context: Context) -> Floats:
        return self.forest.importances(data, context.seed)
