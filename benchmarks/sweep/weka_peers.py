"""Weka, on Instances that are already built. A JVM cannot be forked, so it runs after all else, in the main process."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import jpype
import numpy as np

from benchmarks import weka
from benchmarks.harness import clock
from benchmarks.sweep.answers import answer_of
from benchmarks.sweep.forked import Outcome
from benchmarks.sweep.jobs import INNER_FOLDS, OUTER_FOLDS
from benchmarks.sweep.peers import LABELS, MISSING, NUMBERS, SPARSE, Peer
from benchmarks.sweep.shapes import N_PLANTED, SHAPES, Table
from winnowlab.core.method import Takes

_SECONDS_OF_REPEATS, _SECONDS_OF_WARMING, _SECONDS_BETWEEN_LOOKS = 0.05, 0.3, 0.01
_warm: set[str] = set()


def measure(peer: Peer, table: Table, cap: float) -> Outcome:
    """A peer first runs on the small table, until the JVM has loaded and compiled it."""
    weka.java("java.lang.System").err.close()  # Wrappers complain of every empty subset.
    if peer.method not in _warm:
        _warm.add(peer.method)
        small = SHAPES["small"].tables()(SHAPES["small"].size)
        for _ in range(2):
            _best_run(lambda: peer.run(small), 4 * _SECONDS_OF_WARMING, _SECONDS_OF_WARMING)
    _instances(table)
    return _best_run(lambda: peer.run(table), cap, _SECONDS_OF_REPEATS)


def _best_run(job: Callable[[], Any], cap: float, seconds_of_repeats: float) -> Outcome:
    times: list[float] = []
    while sum(times) < seconds_of_repeats:
        start = clock()
        try:
            with _stopped_at(start + cap):
                result = job()
                times.append(clock() - start)
        except Exception as error:
            if clock() - start >= cap or isinstance(error, weka.java("java.lang.OutOfMemoryError")):
                return Outcome("capped", min(cap, clock() - start))
            return Outcome("failed", note=repr(error)[:300])
    return Outcome("done", min(times), None, answer_of(result))


@contextlib.contextmanager
def _stopped_at(deadline: float) -> Iterator[None]:
    """Weka heeds no interrupt. `Thread.stop` works up to Java 19."""
    thread, ended = weka.java("java.lang.Thread").currentThread(), threading.Event()

    def watch() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            if clock() > deadline:
                thread.stop()
                break
        weka.java("java.lang.Thread").detach()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        thread.interrupted()  # A stop that came too late for the job lands here. Any stop also sets this flag.


@functools.lru_cache(maxsize=3)
def _instances(t: Table) -> Any:
    attribute, array_list = weka.java("weka.core.Attribute"), weka.java("java.util.ArrayList")

    def declared(name: str, codes: np.ndarray | None) -> Any:
        return attribute(name, *([] if codes is None else [array_list([str(n) for n in range(codes.max() + 1)])]))

    width, is_nominal = t.X.shape[1], Takes.NOMINAL in t.traits
    columns = [declared(f"c{column}", t.X[:, column] if is_nominal else None) for column in range(width)]
    data = weka.java("weka.core.Instances")("t", array_list([*columns, declared("y", None if t.numeric else t.y)]), 0)
    data.setClassIndex(width)
    if SPARSE in t.traits:
        instance = weka.java("weka.core.SparseInstance")
        for row, label in zip(t.X.sorted_indices(), t.y, strict=True):
            places = np.append(row.indices, width).astype(np.int32)
            data.add(instance(1.0, jpype.JArray.of(np.append(row.data, label)), jpype.JArray.of(places), width + 1))
    else:
        instance = weka.java("weka.core.DenseInstance")
        for row in jpype.JArray.of(np.column_stack([t.X, t.y]).astype(np.float64)):
            data.add(instance(1.0, row))
    return data


def _scores(evaluator: str, t: Table) -> list[int]:
    made = weka.make(f"weka.attributeSelection.{evaluator}AttributeEval")
    made.buildEvaluator(_instances(t))
    return list(np.array(weka.make("weka.attributeSelection.Ranker").search(made, _instances(t)))[:N_PLANTED])


def _best_first(evaluator: str, options: tuple[str, ...], t: Table) -> list[int]:
    made = weka.make(f"weka.attributeSelection.{evaluator}SubsetEval", *options)
    made.buildEvaluator(_instances(t))
    return list(made.postProcess(weka.make("weka.attributeSelection.BestFirst").search(made, _instances(t))))


def _accuracy(classifier: str, t: Table) -> float:
    evaluation, random = weka.java("weka.classifiers.Evaluation")(_instances(t)), weka.java("java.util.Random")(1)
    evaluation.crossValidateModel(weka.make(f"weka.classifiers.{classifier}"), _instances(t), OUTER_FOLDS, random)
    return float(evaluation.pctCorrect()) / 100


_CLASSES = LABELS | MISSING | SPARSE
_FOREST = ("-F", str(INNER_FOLDS), "-T", "-1", "-E", "auc", "-B", "weka.classifiers.trees.RandomForest")
_RANKERS = {
    "info_gain": "InfoGain",
    "gain_ratio": "GainRatio",
    "symmetrical_uncertainty": "SymmetricalUncert",
    "one_r": "OneR",
    "correlation": "Correlation",
}
_LEARNERS = {"c45": "trees.J48", "ripper": "rules.JRip", "naive_bayes": "bayes.NaiveBayes"}
WEKA = [
    *(Peer(ours, "Weka", _CLASSES, functools.partial(_scores, theirs)) for ours, theirs in _RANKERS.items()),
    *(Peer(ours, "Weka", _CLASSES, functools.partial(_accuracy, theirs)) for ours, theirs in _LEARNERS.items()),
    Peer("relieff", "Weka", _CLASSES | NUMBERS, functools.partial(_scores, "ReliefF")),
    Peer("cfs", "Weka", _CLASSES | NUMBERS, functools.partial(_best_first, "Cfs", ())),
    Peer("wrapper", "Weka", _CLASSES, functools.partial(_best_first, "Wrapper", _FOREST)),
]
