"""Univariate rankers beside Weka, minepy, scikit-learn, SciPy and NumPy.

Our time is that of `wl.rank` on the bare arrays, so it includes checking, copying and sorting them. Weka is timed on
Instances that are already built, with its JVM warm; a second `info_gain` row starts us likewise, from a Dataset with
nothing sorted or cached. minepy times itself, in an environment of its own.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import winnowlab as wl
from benchmarks.harness import PEERS, Result, Timed, clock, limit, peak_megabytes, race, require_same_work, table, timed
from winnowlab.data.cells import Cells
from winnowlab.data.loading.load import load
from winnowlab.validation.context import Context

SETS = ("CM1", "PC4", "JM1", "random")
_MINEPY = """
import json, sys, time, minepy, numpy
saved, mine, scores = numpy.load(sys.argv[1]), minepy.MINE(alpha=0.6, c=15, est="mic_approx"), []
columns, y, clock = numpy.ascontiguousarray(saved["X"].T), saved["y"].astype(float), getattr(time, sys.argv[2])
start = clock()
for column in columns:
    mine.compute_score(column, y)
    scores.append(mine.mic())
print(json.dumps([clock() - start, scores]))
"""


def run() -> Iterator[Result]:
    tables = {name: table(name) for name in SETS}
    for races in (_beside_libraries, _beside_minepy, _beside_weka):
        for name, (X, y) in tables.items():
            yield from races(name, X, y)
    yield from _sparse_info_gain()


def _scores(method: str, data: Any, y: np.ndarray | None = None) -> np.ndarray:
    return wl.rank(data, method, target=y, jobs=1).scores


def _ours(method: str, X: Any, y: np.ndarray) -> Timed:
    _scores(method, X[:50, :2], np.arange(50) % 2)
    return timed(lambda: _scores(method, X, y))


def _agree(ours: np.ndarray, peer: np.ndarray, what: str) -> None:
    require_same_work(np.allclose(ours, np.nan_to_num(peer), rtol=1e-9, atol=1e-9), what)


def _beside_libraries(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    from scipy import stats
    from sklearn.feature_selection import VarianceThreshold, f_classif, r_regression

    def fisher_of(f: np.ndarray) -> np.ndarray:
        return (len(y) - 1) * f / (f + len(y) - 2)

    def sample_variance_of(variances: np.ndarray) -> np.ndarray:
        return variances * len(y) / (len(y) - 1)

    peers = [
        ("fisher", "f_classif", lambda: f_classif(X, y)[0], fisher_of),
        ("correlation", "r_regression", lambda: r_regression(X, y), np.abs),
        ("welch_t", "ttest_ind", lambda: stats.ttest_ind(X[y == 0], X[y == 1], equal_var=False).statistic, np.abs),
        ("variance", "VarianceThreshold", lambda: VarianceThreshold(1e-300).fit(X).variances_, sample_variance_of),
        ("variance", "numpy.var", lambda: X.var(axis=0), sample_variance_of),
        ("spearman", "spearmanrho", lambda: stats.spearmanrho(X, y[:, np.newaxis]).statistic, np.abs),
        ("kendall", "kendalltau", lambda: np.array([stats.kendalltau(x, y).statistic for x in X.T]), np.abs),
    ]
    for method, peer_name, job, as_ours in peers:
        ours, peer = _ours(method, X, y), timed(job)
        _agree(ours.result, as_ours(peer.result), f"{method} on {name}")
        yield race(f"`{method}`", name, ours.seconds, peer_name, peer.seconds, 2)


def minepy_scores(X: np.ndarray, y: np.ndarray) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "table.npz", X=X, y=y)
        command = [PEERS / "minepy" / "bin" / "python", "-I", "-c", _MINEPY, path, clock.__name__]
        seconds, scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return Timed(seconds, np.array(scores))


def _beside_minepy(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    ours, peer = _ours("mic", X, y), minepy_scores(X, y)
    _agree(ours.result, peer.result, f"mic on {name}")
    yield race("`mic`", name, ours.seconds, "minepy", peer.seconds, 20)


def _beside_weka(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    from benchmarks import weka

    def score(evaluator: str, instances: Any) -> np.ndarray:
        made = weka.make(f"weka.attributeSelection.{evaluator}AttributeEval")
        made.buildEvaluator(instances)
        return np.array([made.evaluateAttribute(column) for column in range(instances.numAttributes() - 1)])

    whole, corner = weka.instances(X, y), weka.instances(X[:2000, :40], y[:2000])
    ours = _ours("info_gain", X, y)
    peer = weka.timed_warm(lambda: score("InfoGain", whole), lambda: score("InfoGain", corner))
    _agree(ours.result, peer.result, f"info_gain on {name}")
    yield race("`info_gain`", name, ours.seconds, "Weka", peer.seconds, 4)
    data = load(X, target=y)
    unsorted = timed(lambda: _scores("info_gain", data.replace(cells=Cells(data.values))))
    yield race("`info_gain`, both tables already built", name, unsorted.seconds, "Weka", peer.seconds, 4)

    peer = weka.timed_warm(lambda: score("OneR", whole), lambda: score("OneR", corner))
    context = Context(wl.methods.Forest(), wl.methods.Auc(), folds="given")
    on_wekas_folds = wl.methods.OneR(ties="first").rank(data.replace(folds=_weka_folds(y)), context).scores
    _agree(on_wekas_folds, peer.result / 100 * ~data.constant, f"one_r on {name}")
    yield race("`one_r`", name, _ours("one_r", X, y).seconds, "Weka", peer.seconds, 4)


def _weka_folds(y: np.ndarray) -> np.ndarray:
    from benchmarks import weka

    numbered, folds = weka.instances(np.arange(len(y))[:, np.newaxis], y), np.empty(len(y), np.int64)
    numbered.randomize(weka.java("java.util.Random")(1))
    numbered.stratify(10)
    for fold in range(10):
        folds[np.array(numbered.testCV(10, fold).attributeToDoubleArray(0)).astype(np.int64)] = fold
    return folds


def _sparse_table() -> tuple[Any, np.ndarray]:
    """As in Dorothea, 1% of the cells are ones, and 10% of the rows are positive."""
    from scipy.sparse import csr_array

    rng = np.random.default_rng(0)
    y = (rng.random(800) < 0.1).astype(np.int64)
    ones = np.array([np.sort(rng.choice(100_000, 1000, replace=False)) for _ in y], np.int32)
    starts = np.arange(0, ones.size + 1, 1000, dtype=np.int32)
    return csr_array((np.ones(ones.size), ones.ravel(), starts), shape=(800, 100_000)), y


def rank_sparse_table() -> None:
    X, y = _sparse_table()
    _scores("info_gain", X, y)


def _sparse_info_gain() -> Iterator[Result]:
    from sklearn.feature_selection import mutual_info_classif

    (X, y), name = _sparse_table(), "sparse 800 x 100,000"
    ours, peer = _ours("info_gain", X, y), timed(lambda: mutual_info_classif(X, y, discrete_features=True))
    # MDL leaves a weak column in one bin, where it scores 0. Read as labels, all must agree.
    bits, cut = peer.result / np.log(2), ours.result > 0
    as_labels = load(X, target=y).replace(labels=dict.fromkeys(range(X.shape[1]), ("0", "1")))
    _agree(_scores("info_gain", as_labels), bits, "info_gain of sparse labels")
    _agree(ours.result[cut], bits[cut], "info_gain of sparse numbers")
    yield race("`info_gain`", name, ours.seconds, "mutual_info_classif", peer.seconds, 500)
    yield limit("`info_gain`, peak memory", name, peak_megabytes(rank_sparse_table), "MB", 300)
