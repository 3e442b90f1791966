"""The automatic selectors that one could pick instead of `auto`. Forests have 100 trees, and searches 5 folds."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.quality_tasks import Select

_SIZES = (5, 10, 20, 50, 100, 300, 1000)


class Peer(NamedTuple):
    title: str
    package: str
    select: Select


def all_columns(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    return np.arange(X.shape[1])


def k_best(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    sizes = sorted({min(size, X.shape[1]) for size in _SIZES})
    model = make_pipeline(SelectKBest(), RandomForestClassifier(random_state=seed))
    search = GridSearchCV(model, {"selectkbest__k": sizes}, scoring="roc_auc", cv=_folds(seed))
    with warnings.catch_warnings(action="ignore"):  # Constant columns have no F.
        return search.fit(X, y).best_estimator_[0].get_support(indices=True)


def l1_logistic(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    model = LogisticRegressionCV(l1_ratios=[1], solver="liblinear", scoring="roc_auc", cv=_folds(seed))
    with warnings.catch_warnings(action="ignore"):  # The weakest penalties do not converge.
        model.set_params(random_state=seed).fit(StandardScaler(with_mean=not issparse(X)).fit_transform(X), y)
    return np.flatnonzero(model.coef_)


def rfecv(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    search = RFECV(RandomForestClassifier(random_state=seed), step=0.05, scoring="roc_auc", cv=_folds(seed))
    return search.fit(X, y).get_support(indices=True)


def boruta_py(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    """With the depth that its manual advises. It takes no sparse matrix."""
    from boruta import BorutaPy

    X = X.astype(np.float32)
    search = BorutaPy(RandomForestClassifier(max_depth=5), n_estimators=100, random_state=seed)
    return np.flatnonzero(search.fit(X.toarray() if issparse(X) else X, y).support_)


def _folds(seed: int) -> StratifiedKFold:
    return StratifiedKFold(5, shuffle=True, random_state=seed)


PEERS = (
    Peer("All columns", "scikit-learn", all_columns),
    Peer("`RFECV` with a forest, 5% a step", "scikit-learn", rfecv),
    Peer("`SelectKBest`, with k from a grid search", "scikit-learn", k_best),
    Peer("L1 logistic regression, cross-validated", "scikit-learn", l1_logistic),
    Peer("BorutaPy", "boruta", boruta_py),
)
