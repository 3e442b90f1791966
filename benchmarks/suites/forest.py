"""The forest: 100 trees under 10-fold cross-validation, each side with its defaults and on the same folds.

Our time is that of `wl.evaluate` from the arrays, with every sort and copy. The mean AUCs must agree; on a
small table, where one forest's is largely luck, their means over several seeds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearnex.ensemble import RandomForestClassifier as IntelForest

import winnowlab as wl
from benchmarks.harness import Result, on_two_threads, race, require_same_work, table, timed
from winnowlab.validation.folds import make_splits

_TABLES = ("CM1", "PC4", "JM1", "random")
_PEERS = {"scikit-learn-intelex": (IntelForest, 3), "scikit-learn": (RandomForestClassifier, 10)}


def run() -> Iterator[Result]:
    X, y = table("CM1")
    _ours(X, y)
    for forest, _ in _PEERS.values():
        forest(n_jobs=1).fit(X, y).predict_proba(X)
    for name in _TABLES:
        yield from _beside_peers(name, *table(name))


def _beside_peers(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Result]:
    splits = make_splits(wl.read(X, target=y), 10)
    folds = np.empty(len(X), np.int64)
    for number, split in enumerate(splits):
        folds[split.test] = number

    def cross_validate(forest: Any, seed: int = 0) -> float:
        models = (forest(n_jobs=1, random_state=seed).fit(X[split.train], y[split.train]) for split in splits)
        scores = (model.predict_proba(X[split.test])[:, 1] for model, split in zip(models, splits, strict=True))
        return float(np.mean([roc_auc_score(y[split.test], s) for split, s in zip(splits, scores, strict=True)]))

    for peer_name, (forest, at_least) in _PEERS.items():
        ours, peer = timed(lambda: _ours(X, y)), timed(lambda forest=forest: cross_validate(forest))
        seeds = range(1, 8 if len(X) < 1000 else 1)
        our_auc = np.mean([ours.result, *(wl.evaluate(X, "all", target=y, folds=folds, seed=s).scores for s in seeds)])
        their_auc = np.mean([peer.result, *(cross_validate(forest, seed) for seed in seeds)])
        require_same_work(abs(our_auc - their_auc) < 0.04, f"AUCs of {our_auc:.3f} and {their_auc:.3f}")
        yield race("forest, 10 folds", name, ours.seconds, peer_name, peer.seconds, at_least)
    yield on_two_threads("forest, 10 folds", name, lambda jobs: _ours(X, y, jobs))


def _ours(X: np.ndarray, y: np.ndarray, jobs: int = 1) -> np.ndarray:
    return wl.evaluate(X, "all", target=y, jobs=jobs).scores
