"""A user's own scoring function as a ranker."""

from typing import Any, ClassVar

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.export import as_arrays, weights_for
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.rankers.evidence import Evidence, Verdict
from winnowlab.validation.context import Context


class ScoringFunction(Ranker, name="function"):
    """`function(X, y)` gives a score for each column, or scores and p-values, as scikit-learn's do."""

    takes = Takes.ANY_TARGET
    univariate: ClassVar[bool] = False

    function: Any = param(kw_only=False, doc="Higher scores are better.")

    @property
    def may_test(self) -> bool:
        return True

    def scores(self, data: Dataset, context: Context) -> Floats:
        return self.rank(data, context).scores

    def rank(self, data: Dataset, context: Context) -> Ranking:
        if data.n_features == 0:
            return Ranking.of(np.zeros(0), data.constant)
        result = self.function(*as_arrays(data), **weights_for(self.function, data, self))
        scores, p = result if isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]) else (result, None)
        scores = self._by_column(scores, data)
        if n_undefined := int((np.isnan(scores) & ~data.constant).sum()):
            context.notices.append(f"{self} gave no score for {counted(n_undefined, 'column')}; those rank last.")
        evidence = None if p is None else self._evidence(self._by_column(p, data), data)
        return Ranking.of(np.where(np.isnan(scores), -np.inf, scores), data.constant, evidence)

    def _by_column(self, numbers: Any, data: Dataset) -> Floats:
        try:
            return np.array(numbers, np.float64).reshape(data.n_features)
        except (TypeError, ValueError):
            raise InputError(
                f"{self} must return one number for each of {counted(data.n_features, 'column')}"
            ) from None

    def _evidence(self, p: Floats, data: Dataset) -> Evidence:
        if ((p < 0) | (p > 1 + 1e-9)).any():
            raise InputError(f"{self} gave p-values outside 0 to 1; return scores alone, or scores and p-values")

        def with_directions() -> Verdict:
            from winnowlab.rankers.hypotheses.run import given_p

            return given_p(data, p)

        return Evidence(with_directions)

    def __repr__(self) -> str:
        inner = getattr(self.function, "func", self.function)  # functools.partial
        return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
