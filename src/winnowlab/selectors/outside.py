"""A scikit-learn selector as one of ours."""

from typing import Any

import numpy as np

from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.export import as_arrays, weights_for
from winnowlab.learners.scikit import seeded
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns
from winnowlab.validation.context import Context


class OutsideSelector(SelectionMethod, name="selector"):
    """It is copied for each fit, and seeded unless it has a seed."""

    takes = Takes.ANY_TARGET

    selector: Any = param(kw_only=False, doc="An object with `fit` and `get_support`.")

    def choose(self, data: Dataset, context: Context) -> Choice:
        from sklearn.base import clone

        selector = seeded(clone(self.selector), context.seed)
        groups = {"groups": data.groups} if data.groups is not None and hasattr(selector, "cv") else {}
        selector.fit(*as_arrays(data), **groups, **weights_for(selector.fit, data, self))
        name, forced = type(selector).__name__, forced_columns(data, context)
        reasons = np.where(selector.get_support(), f"kept by {name}", f"dropped by {name}").astype(object)
        reasons[forced] = FORCED
        columns = np.union1d(np.flatnonzero(selector.get_support()), forced)
        scores = getattr(selector, "scores_", None)
        scores = np.array(scores, np.float64) if np.shape(scores) == (data.n_features,) else None  # type: ignore[arg-type]
        return Choice(columns, reasons.tolist(), scores, f"{self} kept {len(columns)}.")

    def __repr__(self) -> str:
        return " ".join(repr(self.selector).split())
