"""A user's own scoring function as a ranker."""

from typing import Any, ClassVar

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.export import as_arrays, weights_for
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context


class ScoringFunction(Ranker, name="function"):
    """`function(X, y)` gives a score for each column, or scores and p-values, as scikit-learn's do."""

    takes = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    function: Any = param(kw_only=False, doc="Higher scores are better.")

    def scores(self, data: Dataset, context: Context) -> Floats:
        result = self.function(*as_arrays(data), **weights_for(self.function, data, self))
        if isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]):
            result = result[0]
        try:
            scores = np.array(result, np.float64).reshape(data.n_features)
        except (TypeError, ValueError):
            raise InputError(
                f"{self} must return one number for each of {counted(data.n_features, 'column')}"
            ) from None
        if n_undefined := int((np.isnan(scores) & ~data.constant).sum()):
            context.notices.append(f"{self} gave no score for {counted(n_undefined, 'column')}; those rank last.")
        return np.where(np.isnan(scores), -np.inf, scores)

    def __repr__(self) -> str:
        inner = getattr(self.function, "func", self.function)  # functools.partial
        return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
