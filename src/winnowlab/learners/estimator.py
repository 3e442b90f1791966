"""A scikit-learn classifier or regressor of the user's as a learner."""

from typing import Any

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.learners.scikit import ScikitLearner, weights_keyword


class Estimator(ScikitLearner, name="estimator"):
    """A scikit-learn estimator of the user's. It is copied for each fit, and seeded unless it has a seed."""

    estimator: Any = param(kw_only=False, doc="The classifier or regressor.")

    @property
    def takes(self) -> Takes:  # type: ignore[override]
        from sklearn.base import is_regressor

        takes = Takes.ONLY_NUMBERS if is_regressor(self.estimator) else Takes.ANYTHING
        return takes if weights_keyword(self.estimator) else takes & ~Takes.WEIGHTS

    def classes(self, train: Dataset) -> Ints:
        """In the order of their names, as when the user fits it."""
        return np.flatnonzero(train.class_weights)

    def make(self, class_names: list[str]) -> Any:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        for name, value in estimator.get_params().items():
            if name.endswith("class_weight") and isinstance(value, dict):
                estimator.set_params(**{name: _by_number(value, class_names)})
        return estimator

    def make_regressor(self) -> Any:
        return self.make([])

    def __repr__(self) -> str:
        return " ".join(repr(self.estimator).split())


def _by_number(by_class: dict[Any, float], class_names: list[str]) -> dict[int, float]:
    """Weights that the user keyed by class, for the numbers that stand for the classes."""

    def names(key: Any) -> set[str]:
        return {key} if isinstance(key, str) else {str(key), f"{key:g}", str(float(key)), str(key == 1)}

    by_name = {name: weight for key, weight in by_class.items() for name in names(key)}
    return {number: by_name.get(name, 1.0) for number, name in enumerate(class_names)}
