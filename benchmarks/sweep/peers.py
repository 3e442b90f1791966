"""The peers that run in Python, each on one thread and from the arrays. `praznik` and `weka_peers` have the others."""

from collections.abc import Callable
from typing import Any, NamedTuple

import fast_select
import mrmr
import numpy as np
import pandas as pd
import skrebate
from boruta import BorutaPy
from mlxtend.feature_selection import ExhaustiveFeatureSelector, SequentialFeatureSelector
from scipy import stats
from sklearn import decomposition, ensemble, linear_model, neighbors, neural_network, preprocessing, svm
from sklearn import feature_selection as selection
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearnex import decomposition as intel_decomposition
from sklearnex import ensemble as intel_ensemble
from sklearnex import linear_model as intel_linear_model
from sklearnex import neighbors as intel_neighbors
from sklearnex import svm as intel_svm

from benchmarks.sweep.jobs import INNER_FOLDS, OUTER_FOLDS, SEARCHED_SIZE
from benchmarks.sweep.shapes import N_PLANTED, Table
from winnowlab.core.method import Takes
from winnowlab.rankers.base import USUAL_DEPTH

TWO, NUMBERS, SPARSE, MISSING = Takes.CLASSES, Takes.NUMERIC_TARGET, Takes.SPARSE, Takes.MISSING
CLASSES = TWO | Takes.MANY_CLASSES
ANY = CLASSES | NUMBERS
LABELS = CLASSES | Takes.NOMINAL

_SKLEARN, _INTEL = "scikit-learn", "scikit-learn-intelex"
_SCORINGS = {
    TWO: {
        "accuracy": "accuracy",
        "auc": "roc_auc",
        "balanced_accuracy": "balanced_accuracy",
        "f_measure": "f1",
        "log_loss": "neg_log_loss",
        "mcc": "matthews_corrcoef",
        "pr_auc": "average_precision",
        "precision": "precision",
        "recall": "recall",
    },
    NUMBERS: {"mae": "neg_mean_absolute_error", "r2": "r2", "rmse": "neg_root_mean_squared_error"},
}


class Peer(NamedTuple):
    method: str  # ours, as text
    name: str
    takes: Takes
    run: Callable[[Table], Any]
    needs: Takes = Takes(0)  # without these traits it would do other work than ours

    def suits(self, traits: Takes) -> bool:
        return traits in self.takes and self.needs in traits


def depth(t: Table) -> int:
    return min(USUAL_DEPTH, t.X.shape[1])


def _forest(module: Any, t: Table) -> Any:
    if t.numeric:
        return module.RandomForestRegressor(max_features=1 / 3, n_jobs=1, random_state=0)
    return module.RandomForestClassifier(n_jobs=1, random_state=0)


def _eliminate(module: Any, t: Table) -> list[int]:
    """scikit-learn's RFE drops a fixed count in a round, so this loop drops our share."""
    left, dropped = np.arange(t.X.shape[1]), []
    while len(left) > 1:
        order = left[_forest(module, t).fit(t.X[:, left], t.y).feature_importances_.argsort()]
        count = max(1, len(left) // 10)
        left, dropped = order[count:], [*dropped, *order[:count]]
    return [*dropped, *left][-N_PLANTED:]


def _boruta(module: Any, t: Table) -> list[int]:
    forest = _forest(module, t)
    return list(np.flatnonzero(BorutaPy(forest, n_estimators=100, alpha=0.01, random_state=0).fit(t.X, t.y).support_))


def _lasso(t: Table) -> np.ndarray:
    path = linear_model.lasso_path(preprocessing.scale(t.X), t.y - t.y.mean(), eps=1e-4, alphas=88)[1]
    return (path != 0).sum(axis=1)


def _mrmr_by_f(t: Table) -> list[int]:
    choose = mrmr.mrmr_regression if t.numeric else mrmr.mrmr_classif
    return choose(pd.DataFrame(t.X), pd.Series(t.y), depth(t), n_jobs=1, show_progress=False)[:N_PLANTED]


def _fast_select(kind: Any, t: Table, **options: int) -> np.ndarray:
    limit = 20 if Takes.NOMINAL in t.traits else 0
    return kind(1, discrete_limit=limit, backend="cpu", n_jobs=1, **options).fit(t.X, t.y).feature_importances_


def _skrebate(kind: Any, t: Table, **options: int) -> np.ndarray:
    return kind(1, multiclass_threshold=20, **options).fit(t.X, t.y).feature_importances_


def _quick_learner(t: Table) -> Any:
    if t.numeric:
        return make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge())
    return CategoricalNB(min_categories=t.X.max() + 1) if Takes.NOMINAL in t.traits else GaussianNB()


def _estimate(t: Table, *steps: Any, scoring: str | None = None) -> float:
    folds = cross_val_score(make_pipeline(*steps), t.X, t.y, cv=OUTER_FOLDS, scoring=scoring, error_score="raise")
    return float(folds.mean())


def _standard(t: Table) -> Any:
    return preprocessing.StandardScaler(with_mean=SPARSE not in t.traits)


def _knn(module: Any, t: Table) -> float:
    scaler = preprocessing.MaxAbsScaler() if SPARSE in t.traits else preprocessing.MinMaxScaler()
    return _estimate(t, scaler, (module.KNeighborsRegressor if t.numeric else module.KNeighborsClassifier)(1))


def _logistic(module: Any, t: Table) -> float:
    return _estimate(t, _standard(t), module.LogisticRegression(C=5e7))


def _ridge(module: Any, t: Table) -> float:
    return _estimate(t, _standard(t), module.Ridge() if t.numeric else module.RidgeClassifier())


def _svm(module: Any, t: Table) -> float:
    return _estimate(t, _standard(t), (module.SVR if t.numeric else module.SVC)(gamma="auto"))


def _mlp(t: Table) -> float:
    kind = neural_network.MLPRegressor if t.numeric else neural_network.MLPClassifier
    return _estimate(
        t, _standard(t), kind(hidden_layer_sizes=(32,), solver="lbfgs", alpha=1.0, max_iter=100, random_state=0)
    )


def _components(module: Any, t: Table) -> int:
    return int(module.PCA(0.95).fit(preprocessing.scale(t.X)).n_components_)


def _stepwise(t: Table, direction: str) -> list[int]:
    options = {"n_features_to_select": SEARCHED_SIZE, "direction": direction, "cv": INNER_FOLDS}
    return list(selection.SequentialFeatureSelector(_quick_learner(t), **options).fit(t.X, t.y).get_support(True))


def _mlxtend_stepwise(t: Table, **options: bool) -> list[int]:
    search = SequentialFeatureSelector(_quick_learner(t), SEARCHED_SIZE, cv=INNER_FOLDS, **options)
    return list(search.fit(t.X, t.y).k_feature_idx_)


def _exhaustive(t: Table) -> list[int]:
    options = {"scoring": "r2" if t.numeric else "accuracy", "cv": INNER_FOLDS, "print_progress": False}
    return list(ExhaustiveFeatureSelector(_quick_learner(t), 1, SEARCHED_SIZE, **options).fit(t.X, t.y).best_idx_)


def _words(t: Table) -> Any:
    return CountVectorizer(lowercase=False, binary=True, max_features=1000).fit_transform(t.texts["text"])


def _both(method: str, takes: Takes, run: Callable[[Any, Table], Any], plain: Any, intel: Any) -> list[Peer]:
    """scikit-learn-intelex hands sparse data and gaps back to scikit-learn."""
    dense = takes & ~(SPARSE | MISSING)
    return [
        Peer(method, _SKLEARN, takes, lambda t: run(plain, t)),
        Peer(method, _INTEL, dense, lambda t: run(intel, t)),
    ]


_TREES = ANY | SPARSE | MISSING
PEERS = [
    Peer("correlation", _SKLEARN, TWO | NUMBERS | SPARSE, lambda t: abs(selection.r_regression(t.X, t.y))),
    Peer("fisher", _SKLEARN, CLASSES | SPARSE, lambda t: selection.f_classif(t.X, t.y)[0]),
    Peer("fisher", _SKLEARN, NUMBERS, lambda t: selection.f_regression(t.X, t.y)[0]),
    Peer("variance", _SKLEARN, _TREES, lambda t: selection.VarianceThreshold(1e-300).fit(t.X).variances_),
    Peer("variation", "SciPy", ANY, lambda t: abs(stats.variation(t.X))),
    Peer("welch_t", "SciPy", TWO, lambda t: abs(stats.ttest_ind(t.X[t.y == 0], t.X[t.y == 1], equal_var=False)[0])),
    Peer("spearman", "SciPy", TWO | NUMBERS, lambda t: abs(stats.spearmanrho(t.X, t.y[:, np.newaxis]).statistic)),
    Peer("kendall", "SciPy", TWO | NUMBERS, lambda t: abs(stats.kendalltau(t.X, t.y[:, np.newaxis], axis=0)[0])),
    Peer(
        "info_gain",
        _SKLEARN,
        LABELS | SPARSE,
        lambda t: selection.mutual_info_classif(t.X, t.y, discrete_features=Takes.NOMINAL in t.traits or "auto"),
    ),
    Peer("lasso", _SKLEARN, NUMBERS, _lasso),
    Peer("relief", "fast-select", TWO | Takes.NOMINAL, lambda t: _fast_select(fast_select.ReliefF, t, n_neighbors=1)),
    Peer("relieff", "fast-select", LABELS, lambda t: _fast_select(fast_select.ReliefF, t, n_neighbors=10)),
    Peer("multisurf", "fast-select", LABELS, lambda t: _fast_select(fast_select.MultiSURF, t)),
    Peer("relieff", "skrebate", ANY | MISSING, lambda t: _skrebate(skrebate.ReliefF, t, n_neighbors=10)),
    Peer("multisurf", "skrebate", ANY | MISSING, lambda t: _skrebate(skrebate.MultiSURF, t)),
    Peer(
        "mrmr",
        "fast-select",
        LABELS,
        lambda t: list(fast_select.mRMR(depth(t), backend="cpu").fit(t.X, t.y).top_features_[:N_PLANTED]),
        Takes.NOMINAL,
    ),
    Peer("mrmr(f)", "mrmr", ANY, _mrmr_by_f),
    *_both(
        "forest_importance",
        _TREES,
        lambda module, t: _forest(module, t).fit(t.X, t.y).feature_importances_,
        ensemble,
        intel_ensemble,
    ),
    *_both("rfe", _TREES, _eliminate, ensemble, intel_ensemble),
    Peer("boruta", "BorutaPy", ANY, lambda t: _boruta(ensemble, t)),
    *_both("pca", ANY, _components, decomposition, intel_decomposition),
    *_both("forest", _TREES, lambda module, t: _estimate(t, _forest(module, t)), ensemble, intel_ensemble),
    *_both("knn", ANY | SPARSE, _knn, neighbors, intel_neighbors),
    *_both("logistic", CLASSES | SPARSE, _logistic, linear_model, intel_linear_model),
    *_both("svm", ANY | SPARSE, _svm, svm, intel_svm),
    Peer("ridge", _SKLEARN, ANY | SPARSE, lambda t: _ridge(linear_model, t)),
    Peer("ridge", _INTEL, NUMBERS, lambda t: _ridge(intel_linear_model, t)),
    Peer("mlp", _SKLEARN, ANY | SPARSE, _mlp),
    Peer("naive_bayes", _SKLEARN, LABELS, lambda t: _estimate(t, _quick_learner(t))),
    Peer("forward", _SKLEARN, LABELS | NUMBERS, lambda t: _stepwise(t, "forward")),
    Peer("backward", _SKLEARN, LABELS | NUMBERS, lambda t: _stepwise(t, "backward")),
    Peer("floating", "mlxtend", LABELS | NUMBERS, lambda t: _mlxtend_stepwise(t, floating=True)),
    Peer("exhaustive", "mlxtend", LABELS | NUMBERS, _exhaustive),
    Peer("impute", _SKLEARN, ANY | MISSING, lambda t: SimpleImputer(strategy="median").fit_transform(t.X)),
    Peer("scale", _SKLEARN, ANY | MISSING, lambda t: preprocessing.StandardScaler().fit_transform(t.X)),
    Peer("scale(range)", _SKLEARN, ANY | MISSING, lambda t: preprocessing.MinMaxScaler().fit_transform(t.X)),
    Peer("words", _SKLEARN, TWO | SPARSE, _words, SPARSE),
    *(
        Peer(measure, _SKLEARN, takes, lambda t, scoring=scoring: _estimate(t, _quick_learner(t), scoring=scoring))
        for takes, scorings in _SCORINGS.items()
        for measure, scoring in scorings.items()
    ),
]
