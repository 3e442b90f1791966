"""What tests share: small made-up tables, and the way to the reference data."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csc_array

from winnowlab.catalog.resolve import resolve
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset, Target, exact_weights
from winnowlab.data.matrix import Matrix
from winnowlab.learners.base import Learner
from winnowlab.validation.context import Context
from winnowlab.validation.measures.base import Measure

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("CI"), reason="the reference data in ../shared is absent"
)

WEKA_SETS = [
    "aeeem-76-JDT",
    "aeeem-JDT",
    "ionosphere",
    "labor",
    "nasa-clean-CM1",
    "nasa-clean-KC1",
    "nasa-clean-PC4",
    "nasa-noisy-CM1",
    "sonar",
    "weather-nominal",
    "weather-numeric",
    "wine",
]


def weka_reference(name):
    """Weka's values for a data set, and that data set with its features and classes in Weka's order."""
    from winnowlab.data.loading.load import load

    reference = json.loads((SHARED / "reference" / "weka" / f"{name}.json").read_text())
    return reference, load(SHARED / reference["file"], target="first" if name == "wine" else "last")


def make_dataset(X, y, *, nominal=(), weights=None, sparse=False, **fields):
    """A Dataset from rows x columns. The `nominal` columns hold label numbers; NaN is missing."""
    X = np.asarray(X, float)
    classes, codes = np.unique(y, return_inverse=True)
    label_counts = {column: int(np.nanmax(X[:, column], initial=0)) + 1 for column in nominal}
    return Dataset(
        cells=Cells(Matrix.from_sparse(csc_array(X)) if sparse else Matrix.from_dense(X)),
        names=tuple(f"c{column + 1}" for column in range(X.shape[1])),
        target=Target("class", tuple(map(str, classes)), int(np.bincount(codes).argmin())),
        y=codes.astype(np.uint32),
        weights=exact_weights(np.ones(len(X)) if weights is None else weights),
        labels={column: tuple(f"v{label}" for label in range(count)) for column, count in label_counts.items()},
        **fields,
    )


def make_numeric_dataset(X, outcome, **options):
    """As `make_dataset`, with a numeric target."""
    data = make_dataset(X, np.zeros(len(outcome)), **options)
    return data.replace(target=Target.of_numbers("y"), outcome=np.array(outcome, float))


def mixed_numbers(seed, n_rows=80, n_columns=6, missing=0.1):
    """As `mixed_table`, with a numeric target that has ties."""
    X, levels, nominal = mixed_table(seed, n_rows, n_columns, 4, missing)
    return X, np.round(10 + levels + np.random.default_rng(seed).normal(scale=0.4, size=n_rows), 1), nominal


def mixed_table(seed, n_rows=80, n_columns=6, n_classes=2, missing=0.1):
    """X, y and the nominal columns of a table with ties, zeros and gaps, whose first columns tell the class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)
    X = rng.normal(size=(n_rows, n_columns)) + np.outer(y, 2.0 / (1 + np.arange(n_columns)) ** 1.5)
    X[:, 1::3] = np.round(X[:, 1::3])
    nominal = list(range(2, n_columns, 3))
    X[:, nominal] = np.digitize(X[:, nominal], [-0.3, 0.6])
    X[rng.random(X.shape) < missing] = np.nan
    return X, y, nominal


def make_context(learner="forest", measure="auc", **fields):
    return Context(resolve(learner, Learner), resolve(measure, Measure), **fields)


def cuts_of(bins, column):
    """A numeric column's cuts. A value that equals a cut lies in the bin below it."""
    return bins.levels[bins.level_starts[column] : bins.level_starts[column + 1]][:-1]
