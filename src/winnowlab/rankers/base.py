"""What a ranker supplies: a score for each column. Order, ties and constant columns are derived here."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.method import Method
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.validation.context import Context


class Ranking(NamedTuple):
    scores: Floats  # in column order
    order: Ints  # the best column first
    constant: Flags

    @classmethod
    def of(cls, scores: Floats, constant: Flags) -> "Ranking":
        """Ties go to the lower column. Constant columns score 0, and come after all others."""
        scores = np.where(constant, 0.0, scores)
        return cls(scores, np.lexsort((-rounded(scores), constant)), constant)


class Ranker(Method, ABC, kind="ranker"):
    stand_in: ClassVar[str] = "correlation, mic or forest_importance"
    uses_classes: ClassVar[bool] = True
    # Whether a column's score is the same whatever the other columns are.
    univariate: ClassVar[bool] = True

    @abstractmethod
    def scores(self, data: Dataset, context: Context) -> Floats:
        """Higher is better. Infinity is allowed; NaN is not, except for a constant column."""

    def rank(self, data: Dataset, context: Context) -> Ranking:
        scores = self.scores(data, context) if data.n_features else np.zeros(0)
        return Ranking.of(scores, data.constant)
