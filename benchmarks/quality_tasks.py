"""The tasks of the quality benchmark, and the judge of a selection."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import DATA
from winnowlab.data.export import as_arrays
from winnowlab.data.loading.load import load

_FILES = {
    "Sonar": "uci/sonar.all-data",
    "Ionosphere": "uci/ionosphere.data",
    "Musk": "uci/clean1.data",
    "PC4": "nasa-clean/PC4.arff",
    "JDT-76": "aeeem/joined-76/JDT.arff",
    "Prostate-GE": "wide/Prostate-GE.mat",
    "PCMAC": "wide/PCMAC.mat",
}
# These come split, so they have one split only.
_NIPS_WIDTHS = {"Madelon": None, "Arcene": None, "Dexter": 20_000, "Dorothea": 100_000}
TASKS = (*_FILES, *_NIPS_WIDTHS)
MADELON_RELEVANT = {28, 48, 64, 105, 128, 153, 241, 281, 318, 336, 338, 378, 433, 442, 451, 453, 455, 472, 475, 493}
JUDGING_TREES = 300


class Task(NamedTuple):
    X: Any
    X_test: Any
    y: np.ndarray
    y_test: np.ndarray


# From training rows and a seed, the numbers of the columns to keep.
Select = Callable[[Any, np.ndarray, int], np.ndarray]


def splits_of(name: str, n_splits: int) -> range:
    return range(1 if name in _NIPS_WIDTHS else n_splits)


@functools.lru_cache(1)
def task(name: str, split: int = 0) -> Task:
    if name in _NIPS_WIDTHS:
        (X, y), (X_test, y_test) = (_nips_part(name, part) for part in ("train", "valid"))
        return Task(X, X_test, y, y_test)
    return held_out_third(_FILES[name], split)


def held_out_third(file: str, seed: int) -> Task:
    from sklearn.model_selection import train_test_split

    X, y = as_arrays(load(DATA / file, target="last" if file.startswith("uci") else None))
    return Task(*train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=seed))


def judge(task: Task, columns: np.ndarray, seed: int) -> float:
    """The held-out AUC of scikit-learn's forest on these columns."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import roc_auc_score

    if len(columns) == 0:
        return 0.5
    forest = RandomForestClassifier(JUDGING_TREES, random_state=seed).fit(task.X[:, columns], task.y)
    return float(roc_auc_score(task.y_test, forest.predict_proba(task.X_test[:, columns])[:, 1]))


def _nips_part(name: str, part: str) -> tuple[Any, np.ndarray]:
    stem = DATA / "nips2003" / f"{name.lower()}_{part}"
    return as_arrays(load(f"{stem}.data.gz", labels=f"{stem}.labels", width=_NIPS_WIDTHS[name]))
