"""The steps beside scikit-learn and pandas: fit on training rows, then change those and the test rows.

Both sides start from the same arrays, and their results are compared. Ours includes making the Dataset.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.harness import DATA, Result, race, require_same_work, table, timed
from winnowlab.catalog.resolve import resolve
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.load import load
from winnowlab.steps.base import Step

PEERS = {
    "impute(mean)": SimpleImputer(strategy="mean"),
    "impute(median)": SimpleImputer(strategy="median"),
    "scale": StandardScaler(),
    "scale(range)": MinMaxScaler(),
}


def run() -> Iterator[Result]:
    yield words()
    rng = np.random.default_rng(0)
    tall = rng.normal(size=(200_000, 40)).round(3), rng.integers(2, size=200_000)
    for name, (X, y) in {"PC4": table("PC4"), "2,000 x 1,000": table("random"), "200,000 x 40": tall}.items():
        X[rng.random(X.shape) < 0.001] = np.nan
        yield from (in_folds(step, name, X, y) for step in PEERS)
        yield clean(name, X, y)


def five_folds(n_rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    fold_of = np.arange(n_rows) % 5
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(5)]


def last_test_rows(text: str, data: Dataset) -> Dataset:
    step = resolve(text, Step)
    for train, test in five_folds(data.n_rows):
        changed = step.fit(data.take_rows(train), 0)[1].apply(data.take_rows(test))
    return changed


def in_folds(step: str, name: str, X: np.ndarray, y: np.ndarray) -> Result:
    def theirs() -> np.ndarray:
        for train, test in five_folds(len(y)):
            PEERS[step].fit_transform(X[train])
            changed = PEERS[step].transform(X[test])
        return changed

    last_test_rows(step, load(X[:200], target=np.arange(200) % 2))
    ours, peer = timed(lambda: last_test_rows(step, load(X, target=y))), timed(theirs)
    require_same_work(np.allclose(ours.result.values.to_columns().T, peer.result, equal_nan=True), step)
    return race(f"{step} in 5 folds", name, ours.seconds, "scikit-learn", peer.seconds, 2)


def words() -> Result:
    lines = (DATA / "text" / "SMSSpamCollection").read_text(encoding="utf-8").rstrip("\n").split("\n")
    y, texts = (np.array(part, object) for part in zip(*(line.split("\t", 1) for line in lines), strict=True))
    data = load(np.ones((len(y), 1)), target=y).take_columns([]).replace(texts={"message": texts})
    vectorizer = CountVectorizer(token_pattern=r"""[^ \t\r\n.,;:'"()?!]+""", lowercase=False, binary=True)

    def theirs() -> tuple[int, int]:
        for train, test in five_folds(len(y)):
            vectorizer.fit_transform(texts[train])
            counts = vectorizer.transform(texts[test])
        return counts.shape[1], counts.nnz

    last_test_rows("words", data)
    ours, peer = timed(lambda: last_test_rows("words(most=1000000)", data)), timed(theirs)
    require_same_work((ours.result.n_features, len(ours.result.values.cells)) == peer.result, "words")
    return race("words, all of them, in 5 folds", "SMS", ours.seconds, "scikit-learn", peer.seconds, 2)


def clean(name: str, X: np.ndarray, y: np.ndarray) -> Result:
    def theirs() -> tuple[int, int]:
        frame = pd.DataFrame(X).assign(y=y).drop_duplicates().drop(columns="y").drop_duplicates(keep=False).dropna()
        columns = {frame[column].to_numpy().tobytes() for column in frame.columns[frame.min() < frame.max()]}
        return len(frame), len(columns)

    ours, peer = timed(lambda: resolve("clean", Step).prepare(load(X, target=y), 0)), timed(theirs)
    require_same_work((ours.result.n_rows, ours.result.n_features) == peer.result, "clean")
    return race("clean", name, ours.seconds, "pandas", peer.seconds, 2)
