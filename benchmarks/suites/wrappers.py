"""Wrappers beside scikit-learn's SequentialFeatureSelector and Weka's WrapperSubsetEval, and on two threads.

All use 5 folds and AUC. Our time is that of a whole selection from the arrays, with every sort and copy.

scikit-learn gets our folds, averages over them as we then do, and gets its columns scaled beforehand, off the clock.
Forward adds 6 columns and backward removes 12, so both sides score the same number of subsets. Its naive Bayes is a
plain Gaussian and its kNN breaks ties in another way, so the subsets may differ; their scores must be close.

Weka's whole best-first search would take hours. It scores subsets drawn at random from those that our search
scored, for some seconds, with one cross-validation each; the figures are for one subset and fold.

To run a part: `python -c "from benchmarks.suites.wrappers import *; print(beside_weka('c45', 'PC4'))"`.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

import winnowlab as wl
from benchmarks.harness import Result, clock, on_two_threads, race, require_same_work, table, timed
from winnowlab.data.loading.load import load
from winnowlab.selectors.base import Choice
from winnowlab.validation.folds import make_splits

TABLES = ("PC4", "JM1", "JDT")
_TALL = "random 50,000 x 20"
_FOLDS, _ADDED, _REMOVED = 5, 6, 12
_OURS = {"knn": "knn(k=10)"}
_STEPWISE_TARGETS = {
    "naive_bayes": {"forward": 500, "backward": 100},
    "logistic": {"forward": 150, "backward": 50},
    "knn": {"forward": 50, "backward": 20},
}
_WEKA = {
    "naive_bayes": (50, "bayes.NaiveBayes"),
    "logistic": (50, "functions.Logistic"),
    "knn": (50, "lazy.IBk", "-K", "10"),
    "c45": (10, "trees.J48"),
    "ripper": (10, "rules.JRip"),
}
_WEKA_SECONDS, _FEWEST_WEKA_SUBSETS = 2.0, 5


def run() -> Iterator[Result]:
    for learner in _STEPWISE_TARGETS:
        for search in ("forward", "backward"):
            yield from (beside_scikit_learn(learner, search, name) for name in TABLES)
    for learner in _WEKA:
        yield from (beside_weka(learner, name) for name in TABLES)
    for learner in _WEKA:
        yield from (beside_one_thread(learner, name) for name in TABLES)
    yield from (beside_one_thread(learner, _TALL) for learner in ("naive_bayes", "logistic"))


def select(X: np.ndarray, y: np.ndarray, learner: str, options: str, jobs: int = 1) -> Choice:
    learner = _OURS.get(learner, learner)
    return wl.select(X, f"wrapper({options})", target=y, learner=learner, measure="auc", jobs=jobs).choice


def beside_scikit_learn(learner: str, search: str, name: str) -> Result:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.model_selection import cross_val_score

    X, y = table(name)
    k = _ADDED if search == "forward" else X.shape[1] - _REMOVED
    _warm_up(X, y, learner)
    ours = timed(lambda: select(X, y, learner, f"search={search}, k={k}, pool=False"))
    estimator, scaled = _scikit_learn_model(learner, X)
    protocol = {"scoring": "roc_auc", "cv": [split[:2] for split in make_splits(load(X, target=y), _FOLDS)]}
    selector = SequentialFeatureSelector(estimator, n_features_to_select=k, direction=search, **protocol)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        our_score = cross_val_score(estimator, scaled[:, ours.result.columns], y, **protocol).mean()
        peer = timed(lambda: selector.fit(scaled, y))
        peer_score = cross_val_score(estimator, selector.transform(scaled), y, **protocol).mean()
    n_subsets = sum(X.shape[1] - step for step in range(_ADDED if search == "forward" else _REMOVED))
    require_same_work(len(ours.result.trace) >= n_subsets and len(ours.result.columns) == k, "fewer subsets")
    if learner == "logistic":  # The one model that is the same on both sides, and so shows that the folds are.
        trace = ours.result.trace
        require_same_work(abs(trace.scores[trace.path[-1]] - our_score) < 2e-3, "other folds or another model")
    require_same_work(abs(our_score - peer_score) < 0.03, f"AUCs of {our_score:.3f} and {peer_score:.3f}")
    work, target = f"{learner}, {search} to {k} of {X.shape[1]}", _target(_STEPWISE_TARGETS[learner][search], name)
    return race(work, name, ours.seconds, "scikit-learn", peer.seconds, target)


def beside_weka(learner: str, name: str) -> Result:
    from benchmarks import weka

    X, y = table(name)
    _warm_up(X, y, learner)
    ours = timed(lambda: select(X, y, learner, "search=best_first"))
    trace = ours.result.trace
    target, classifier, *options = _WEKA[learner]
    flags = ["-F", str(_FOLDS), "-T", "-1", "-E", "auc", "-B", f"weka.classifiers.{classifier}", "--", *options]
    evaluator = weka.make("weka.attributeSelection.WrapperSubsetEval", *flags)

    def merit(columns: np.ndarray) -> float:
        bits = weka.java("java.util.BitSet")()
        for column in columns.tolist():
            bits.set(column)
        return float(evaluator.evaluateSubset(bits))

    evaluator.buildEvaluator(weka.instances(X[::5], y[::5]))
    weka.timed_warm(lambda: merit(np.arange(4)))
    evaluator.buildEvaluator(weka.instances(X, y))
    gaps, start = [], clock()
    for entry in np.random.default_rng(0).permutation(len(trace)).tolist():
        gaps.append(merit(trace.subset(entry)) - trace.scores[entry])
        if clock() - start > _WEKA_SECONDS and len(gaps) >= _FEWEST_WEKA_SUBSETS:
            break
    peer_each, ours_each = (clock() - start) / len(gaps) / _FOLDS, ours.seconds / len(trace) / _FOLDS
    # The search has fitted our folds' noise, and Weka's folds are others.
    require_same_work(abs(np.mean(gaps)) < 0.06, f"Weka's AUCs differ by {np.mean(gaps):.3f}")
    return race(f"{learner}, best_first, a subset and fold", name, ours_each, "Weka", peer_each, _target(target, name))


def beside_one_thread(learner: str, name: str) -> Result:
    X, y = _tall_table() if name == _TALL else table(name)
    _warm_up(X, y, learner)
    search = f"search=forward, k={_ADDED}"
    return on_two_threads(f"{learner}, forward", name, lambda jobs: select(X, y, learner, search, jobs).trace.scores)


def _scikit_learn_model(learner: str, X: np.ndarray) -> tuple[Any, np.ndarray]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import minmax_scale, scale

    if learner == "knn":
        return KNeighborsClassifier(10), minmax_scale(X)
    return GaussianNB() if learner == "naive_bayes" else LogisticRegression(C=5e7), scale(X)


def _tall_table() -> tuple[np.ndarray, np.ndarray]:
    X = np.random.default_rng(0).normal(size=(50_000, 26))
    return X[:, :20].copy(), (X[:, 14:].sum(axis=1) > 0).astype(np.int64)


def _warm_up(X: np.ndarray, y: np.ndarray, learner: str) -> None:
    for search in ("forward", "backward"):
        select(X[::5, :8], y[::5], learner, f"search={search}, k=4")


def _target(on_pc4: float, name: str) -> float:
    return on_pc4 if name == "PC4" else on_pc4 / 3
