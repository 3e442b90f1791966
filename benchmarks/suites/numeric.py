"""Rankers, searches and learners on numeric targets, beside scikit-learn, SciPy, minepy and Weka.

Our time starts from the bare arrays, on one thread, so it includes checking and copying them. Weka is timed on
Instances that are already built, with its JVM warm. Wrappers get a table's first 20 columns, and `mic` its first 10.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import winnowlab as wl
from benchmarks.harness import Result, Timed, race, require_same_work, timed
from benchmarks.suites.rankers import minepy_scores
from winnowlab.data.loading.load import load
from winnowlab.validation.context import Context

_TARGET = 2


def run() -> Iterator[Result]:
    for name, X, y in _tables():
        for races in (_rankers, _mic, _searches, _beside_weka):
            yield from races(name, X, y)


def _tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    from sklearn.datasets import load_diabetes, make_friedman1

    yield "diabetes", *load_diabetes(return_X_y=True)
    for rows, columns in ((2000, 100), (1000, 2000), (50_000, 20)):
        yield f"Friedman, {rows:,} x {columns:,}", *make_friedman1(rows, columns, noise=1.0, random_state=0)


def _warm(job: Callable[[], Any]) -> Timed:
    job()
    return timed(job)


def _ranked(method: str, X: np.ndarray, y: np.ndarray) -> Timed:
    wl.rank(X[:50, :2], method, target=y[:50], jobs=1)
    return timed(lambda: wl.rank(X, method, target=y, jobs=1).scores)


def _rankers(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    from scipy import stats
    from sklearn.feature_selection import f_regression, r_regression

    peers: dict[str, tuple[str, Callable[[], Any]]] = {
        "correlation": ("scikit-learn", lambda: r_regression(X, y)),
        "fisher": ("scikit-learn", lambda: f_regression(X, y)[0]),
        "spearman": ("SciPy", lambda: r_regression(stats.rankdata(X, axis=0), stats.rankdata(y))),
        "kendall": ("SciPy", lambda: [stats.kendalltau(column, y).statistic for column in X.T]),
    }
    for method, (peer_name, job) in peers.items():
        ours, peer = _ranked(method, X, y), timed(job)
        require_same_work(np.allclose(ours.result, np.abs(peer.result)), f"{method} on {name}")
        yield race(f"`{method}`", name, ours.seconds, peer_name, peer.seconds, _TARGET)


def _mic(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    if len(X) <= 2000:
        ours, peer = _ranked("mic", X[:, :10], y), minepy_scores(X[:, :10], y)
        require_same_work(np.allclose(ours.result, peer.result), f"mic on {name}")
        yield race("`mic`, 10 columns", name, ours.seconds, "minepy", peer.seconds, _TARGET)


def _searches(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    ridge = wl.methods.Ridge(), make_pipeline(StandardScaler(), Ridge())
    knn = wl.methods.Knn(k=5), make_pipeline(MinMaxScaler(), KNeighborsRegressor(5))
    X = X[:, :20]
    jobs = [(*ridge, wl.methods.Forward(), 5), (*ridge, wl.methods.Backward(), X.shape[1] - 5)]
    # With ties in its columns, diabetes has more voters here than in scikit-learn.
    jobs += [(*knn, wl.methods.Forward(), 5)] if name != "diabetes" and len(X) <= 2000 else []
    for learner, theirs, search, k in jobs:
        wrapper = wl.methods.Wrapper(search=search, k=k, pool=False)
        context = Context(learner, wl.methods.R2(), folds=KFold(5))
        ours = _warm(lambda: wrapper.choose(load(X, target=y), context).columns)  # noqa: B023
        selector = SequentialFeatureSelector(theirs, n_features_to_select=k, direction=search.name, cv=KFold(5))
        peer = timed(lambda: selector.fit(X, y).get_support(indices=True))  # noqa: B023
        require_same_work(np.array_equal(ours.result, peer.result), f"{search} with {learner} on {name}")
        work = f"`{search.name}` with `{learner.name}`, {k} of {X.shape[1]}"
        yield race(work, name, ours.seconds, "scikit-learn", peer.seconds, _TARGET)


def _beside_weka(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    """The columns are standardised, as Weka's CFS weighs each by its deviation."""
    from benchmarks import weka

    X = (X - X.mean(axis=0)) / X.std(axis=0)
    whole, corner = weka.instances(X, y), weka.instances(X[:400, :20], y[:400])

    def cfs(instances: Any) -> list[int]:
        merit = weka.make("weka.attributeSelection.CfsSubsetEval")
        merit.buildEvaluator(instances)
        return sorted(merit.postProcess(weka.make("weka.attributeSelection.BestFirst").search(merit, instances)))

    def relieff(instances: Any) -> list[float]:
        made = weka.make("weka.attributeSelection.ReliefFAttributeEval")
        made.buildEvaluator(instances)
        return [made.evaluateAttribute(column) for column in range(instances.numAttributes() - 1)]

    ours = _warm(lambda: list(wl.select(X, "cfs", target=y, jobs=1).indices))
    peer = weka.timed_warm(lambda: cfs(whole), lambda: cfs(corner))
    require_same_work(ours.result == peer.result, f"cfs on {name}")
    yield race("`cfs`", name, ours.seconds, "Weka", peer.seconds, _TARGET)
    if len(X) * X.size <= 4e8:
        ours, peer = _ranked("relieff", X, y), weka.timed_warm(lambda: relieff(whole), lambda: relieff(corner))
        require_same_work(np.allclose(ours.result, peer.result), f"relieff on {name}")
        yield race("`relieff`", name, ours.seconds, "Weka", peer.seconds, _TARGET)
