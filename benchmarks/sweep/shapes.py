"""The generated tables. Five columns bear on the target, and nothing in the product was tuned to them."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from winnowlab.core.method import Takes

N_PLANTED = 5
_LABELS = "abcdefghijkl"
_WORDS_IN_A_TEXT = 60


class Size(NamedTuple):
    rows: int
    columns: int


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    X: Any  # a label is its number
    y: np.ndarray
    traits: Takes

    @property
    def numeric(self) -> bool:
        return Takes.NUMERIC_TARGET in self.traits

    @functools.cached_property
    def native(self) -> Any:
        """As a user would hold it: labels are categories of a frame."""
        if Takes.NOMINAL not in self.traits:
            return self.X
        columns = (pd.Categorical.from_codes(codes, list(_LABELS[: codes.max() + 1])) for codes in self.X.T)
        return pd.DataFrame({f"c{number + 1}": column for number, column in enumerate(columns)})

    @functools.cached_property
    def texts(self) -> pd.DataFrame:
        """The texts whose words a sparse table counts."""
        rows = (np.repeat(row.indices, row.data.astype(np.int64)) for row in self.X)
        return pd.DataFrame({"text": [" ".join(f"w{word}" for word in row.tolist()) for row in rows]})

    def write(self, folder: Path, as_texts: bool) -> Path:
        """Write it once, with the target last. Polars starts threads, so this is for a forked process."""
        import polars as pl
        from sklearn.datasets import dump_svmlight_file

        path = self.path(folder, as_texts)
        if path.suffix == ".libsvm":
            narrow = sparse.csr_matrix((self.X.data, self.X.indices.astype(np.int32), self.X.indptr.astype(np.int32)))
            dump_svmlight_file(narrow, self.y, str(path), zero_based=False)
            return path
        frame = self.texts if as_texts else self.native
        if isinstance(frame, pd.DataFrame):
            written = pl.DataFrame({name: frame[name].tolist() for name in frame})
        else:
            written = pl.DataFrame(frame, orient="row", nan_to_null=True)
        written.with_columns(y=self.y).write_csv(path)
        return path

    def path(self, folder: Path, as_texts: bool) -> Path:
        return folder / ("table.libsvm" if Takes.SPARSE in self.traits and not as_texts else "table.csv")


class Shape(NamedTuple):
    size: Size
    traits: Takes
    generate: Callable[[np.random.Generator, int, int], tuple[Any, np.ndarray]]

    def tables(self) -> Callable[[Size], Table]:
        """Gives the table at any size: its first rows, and evenly spaced columns."""
        X, y = self.generate(np.random.default_rng(8), *self.size)

        @functools.cache
        def at(size: Size) -> Table:
            return Table(X[: size.rows, :: self.size.columns // size.columns].copy(), y[: size.rows], self.traits)

        return at


def _numbers(rng: np.random.Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns in correlated pairs, some skewed and some of whole numbers; and a noisy sum of the planted ones."""
    X = rng.normal(size=(rows, columns))
    X[:, 4::5] += X[:, 2::5] * 2
    y = X[:, [0, columns // 2, 1, 3, 6]] @ np.linspace(1.5, 0.7, N_PLANTED) + rng.normal(size=rows)
    X[:, 1::4] = np.exp(X[:, 1::4] / 2)
    X[:, 3::4] = np.round(X[:, 3::4] * 8 + 40)
    return X.round(5), y.round(5)


def _two_classes(rng: np.random.Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = _numbers(rng, rows, columns)
    return X, (y > 1).astype(np.int64)


def _many_classes(rng: np.random.Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = _numbers(rng, rows, columns)
    return X, y.argsort().argsort() * 20 // rows


def _missing(rng: np.random.Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = _two_classes(rng, rows, columns)
    return np.where(rng.random(X.shape) < 0.3, np.nan, X), y


def _nominal(rng: np.random.Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = _two_classes(rng, rows, columns)
    return X.argsort(axis=0).argsort(axis=0) * rng.integers(2, len(_LABELS) + 1, columns) // rows, y


def _text(rng: np.random.Generator, rows: int, columns: int) -> tuple[Any, np.ndarray]:
    """Counts of words that follow Zipf's law. In one class, some words give way to planted ones."""
    y, chances = (rng.random(rows) < 0.35).astype(np.int64), 1 / np.arange(3, columns + 3)
    words = rng.choice(columns, (rows, _WORDS_IN_A_TEXT), p=chances / chances.sum())
    is_planted = rng.random(words.shape) < 0.03 * y[:, np.newaxis]
    words[is_planted] = rng.integers(10, 10 + N_PLANTED, is_planted.sum()) * 10
    places = np.arange(rows, dtype=np.int32).repeat(_WORDS_IN_A_TEXT), words.ravel().astype(np.int32)
    return sparse.csr_matrix((np.ones(words.size), places), shape=(rows, columns)), y


SHAPES = {
    "small": Shape(Size(100, 10), Takes.CLASSES, _two_classes),
    "tall": Shape(Size(1_000_000, 20), Takes.CLASSES, _two_classes),
    "wide": Shape(Size(100, 50_000), Takes.CLASSES, _two_classes),
    "text": Shape(Size(5000, 20_000), Takes.CLASSES | Takes.SPARSE, _text),
    "nominal": Shape(Size(10_000, 40), Takes.CLASSES | Takes.NOMINAL, _nominal),
    "missing": Shape(Size(10_000, 40), Takes.CLASSES | Takes.MISSING, _missing),
    "classes": Shape(Size(10_000, 40), Takes.CLASSES | Takes.MANY_CLASSES, _many_classes),
    "numeric": Shape(Size(10_000, 40), Takes.NUMERIC_TARGET, _numbers),
}
