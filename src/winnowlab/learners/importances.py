"""How much a fitted learner leans on each column."""

from typing import Any

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import Learner
from winnowlab.learners.estimator import Estimator
from winnowlab.learners.forest.learner import Forest
from winnowlab.learners.logistic.learner import Logistic
from winnowlab.learners.ridge.learner import Ridge
from winnowlab.learners.scikit import ScikitLearner
from winnowlab.learners.svm import Svm

# A solver keeps fewer digits than a sum does, and columns in proportion must still tie.
_SOLVED_BITS = 20


def may_give_importances(learner: Learner) -> bool:
    """An outside estimator shows whether it does only once it is fitted."""
    return (
        learner.kernel == "linear"
        if isinstance(learner, Svm)
        else isinstance(learner, Forest | Logistic | Ridge | Estimator)
    )


def importances(learner: Learner, data: Dataset, seed: int) -> Floats:
    """A forest's gains, or a linear model's squared coefficients, summed over the classes and a column's labels."""
    if isinstance(learner, Forest):
        return learner.importances(data, seed)
    if isinstance(learner, ScikitLearner):
        estimator, encoding = learner.fitted(data, seed)
        by_output = np.zeros(len(encoding.sources)) if estimator is None else _of_estimator(estimator, learner)
        if len(by_output) != len(encoding.sources):
            raise InputError(f"{learner} changes the columns before it weighs them; leave out the step that does so")
    else:
        assert isinstance(learner, Logistic | Ridge)
        encoding, coefficients = learner.coefficients(data)
        by_output = (coefficients**2).sum(axis=1)
    return rounded(np.bincount(encoding.sources, by_output, data.n_features).astype(np.float64), _SOLVED_BITS)


def _of_estimator(estimator: Any, learner: Learner) -> Floats:
    if hasattr(estimator, "steps"):
        return _of_estimator(estimator.steps[-1][1], learner)
    if hasattr(estimator, "best_estimator_"):
        return _of_estimator(estimator.best_estimator_, learner)
    if hasattr(estimator, "coef_"):
        coefficients = estimator.coef_.toarray() if hasattr(estimator.coef_, "toarray") else estimator.coef_
        return np.asarray((np.atleast_2d(coefficients) ** 2).sum(axis=0))
    if hasattr(estimator, "feature_importances_"):
        return np.asarray(estimator.feature_importances_, np.float64)
    raise InputError(
        f"{learner} has neither coef_ nor feature_importances_; give rfe a learner that has, such as forest"
    )
