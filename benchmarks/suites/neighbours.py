"""ReliefF beside fast-select and Weka, GA/KNN beside scikit-learn, and the memory of nearest-row methods.

ReliefF uses every row and 10 neighbours on all sides, and starts from the same arrays, scaling included. fast-select
is told that every column is continuous. GA/KNN scores distinct random chromosomes of 10 columns, so its cache
never helps, on two thirds of the rows, as in the paper; scikit-learn fits its kNN on the same columns, already
standardised, and classifies each row without the row itself. Memory is the peak of a whole new process.
"""

from collections.abc import Iterator

import numpy as np

import winnowlab as wl
from benchmarks.harness import (
    DATA,
    Result,
    limit,
    on_two_threads,
    peak_megabytes,
    race,
    require_same_work,
    table,
    timed,
)
from winnowlab.catalog.resolve import resolve
from winnowlab.data.loading.load import load
from winnowlab.learners.knn import Knn
from winnowlab.rankers.ga_knn.ranker import GaKnn
from winnowlab.selectors.base import SelectionMethod
from winnowlab.validation.context import Context
from winnowlab.validation.measures.curves import Auc

_NEIGHBOURS = 10
_CHROMOSOMES = 1000


def run() -> Iterator[Result]:
    for name in ("CM1", "PC4", "JM1", "random"):
        yield from _relieff_rows(name)
    for name in ("sonar", "Hill-Valley", "Musk"):
        yield _ga_knn_row(name)
    yield limit("relieff", "50,000 x 50", peak_megabytes(tall_relieff), "MB", 500)
    yield limit("wrapper(learner=knn), forward to 3", "50,000 x 20", peak_megabytes(tall_wrapper), "MB", 1000)


def _relieff(X: np.ndarray, y: np.ndarray, jobs: int = 1) -> np.ndarray:
    return wl.rank(X, f"relieff(neighbors={_NEIGHBOURS})", target=y, jobs=jobs).scores


def _relieff_rows(name: str) -> Iterator[Result]:
    import fast_select

    from benchmarks import weka

    X, y = table(name)
    few = np.concatenate([np.flatnonzero(y == label)[:30] for label in (0, 1)])
    _relieff(X[few], y[few])
    ours = timed(lambda: _relieff(X, y))

    peer = fast_select.ReliefF(n_neighbors=_NEIGHBOURS, discrete_limit=0, backend="cpu", n_jobs=1)
    peer.fit(X[few], y[few])
    theirs = timed(lambda: peer.fit(X, y).feature_importances_)
    # It works in float32, and so picks other neighbours among near ties.
    require_same_work(abs(ours.result - theirs.result).max() < 1e-4, f"fast-select's scores on {name}")
    yield race("relieff", name, ours.seconds, "fast-select", theirs.seconds, 3)

    evaluator = weka.make("weka.attributeSelection.ReliefFAttributeEval", "-K", str(_NEIGHBOURS))
    rows, few_rows = weka.instances(X, y), weka.instances(X[few], y[few])
    theirs = weka.timed_warm(lambda: evaluator.buildEvaluator(rows), lambda: evaluator.buildEvaluator(few_rows))
    scores = [evaluator.evaluateAttribute(column) for column in range(X.shape[1])]
    require_same_work(abs(ours.result - scores).max() < 1e-6, f"Weka's scores on {name}")
    yield race("relieff", name, ours.seconds, "Weka", theirs.seconds, 30)
    data = wl.read(X, target=y)
    built = timed(lambda: wl.rank(data.replace(), f"relieff(neighbors={_NEIGHBOURS})", jobs=1))
    yield race("relieff, both tables already built", name, built.seconds, "Weka", theirs.seconds, 30)

    yield on_two_threads("relieff", name, lambda jobs: _relieff(X, y, jobs=jobs))


def _leng_training_rows(name: str) -> tuple[np.ndarray, np.ndarray]:
    file, header, first, n_rows = {
        "sonar": ("sonar.all-data", 0, 0, 208),
        "Hill-Valley": ("Hill_Valley_with_noise_Training.data", 1, 0, 240),
        "Musk": ("clean1.data", 0, 2, 476),
    }[name]
    cells = np.array([line.split(",") for line in (DATA / "uci" / file).read_text().split()[header:][:n_rows]])
    cells = np.random.default_rng(0).permutation(cells)[: n_rows * 2 // 3]
    return cells[:, first:-1].astype(float), np.unique(cells[:, -1], return_inverse=True)[1]


def _ga_knn_row(name: str) -> Result:
    from sklearn.neighbors import KNeighborsClassifier

    X, y = _leng_training_rows(name)
    ranker = GaKnn(chromosomes=_CHROMOSOMES, population=1, children=0)
    ranker.harvest(load(X, target=y), 0)
    ours = timed(lambda: ranker.harvest(load(X, target=y), 0))
    chromosomes, standard = ours.result.chromosomes, (X - X.mean(axis=0)) / X.std(axis=0)
    require_same_work(len(np.unique(chromosomes, axis=0)) == _CHROMOSOMES, f"a chromosome came twice on {name}")

    def fitness(genes: np.ndarray) -> float:
        return (KNeighborsClassifier(ranker.neighbors).fit(standard[:, genes], y).predict(None) == y).mean()

    theirs = timed(lambda: [fitness(genes) for genes in chromosomes])
    require_same_work(np.array_equal(ours.result.fitness, theirs.result), f"the chromosomes' fitness on {name}")
    ours_each, theirs_each = ours.seconds / _CHROMOSOMES, theirs.seconds / _CHROMOSOMES
    return race("ga_knn, for each chromosome", name, ours_each, "scikit-learn", theirs_each, 100)


def _tall_table(n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    X = np.random.default_rng(0).normal(size=(50_000, n_columns))
    return X, (X[:, :3].sum(axis=1) > 0).astype(np.int64)


def tall_relieff() -> None:
    best = _relieff(*_tall_table(50)).argsort()[-3:]
    require_same_work(set(best) == {0, 1, 2}, "relieff missed the planted columns")


def tall_wrapper() -> None:
    X, y = _tall_table(20)
    wrapper = resolve("wrapper(learner=knn(k=10), search=forward, k=3)", SelectionMethod)
    choice = wrapper.choose(load(X, target=y), Context(Knn(), Auc()))
    require_same_work(set(choice.columns) == {0, 1, 2}, "the wrapper missed the planted columns")
