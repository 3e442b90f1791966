"""What a measure supplies: a value for each of many models on the same rows, all at once."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.method import Method, param
from winnowlab.data.dataset import Dataset


class Truth(NamedTuple):
    """The rows that predictions are judged on."""

    y: NDArray[Any]  # classes as Indices, or numbers as Floats
    weights: Floats
    positive: int

    @classmethod
    def of(cls, data: Dataset, rows: Ints | slice = slice(None)) -> "Truth":
        return cls(data.actual[rows], data.weights[rows], data.target.positive)

    @property
    def numeric(self) -> bool:
        return self.y.dtype.kind == "f"


class Measure(Method, ABC, kind="measure"):
    stand_in: ClassVar[str] = "r2, rmse or mae"
    higher_is_better: ClassVar[bool] = True
    fewest_rows: ClassVar[int] = 2  # Smaller folds are pooled.

    @abstractmethod
    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        """A value for each model, from shape (models, rows, classes); NaN where it is undefined."""

    def score(self, truth: Truth, probabilities: Floats) -> float:
        return float(self.score_each(truth, probabilities[np.newaxis])[0])

    def is_defined(self, truth: Truth, n_classes: int) -> bool:
        """Whether these rows give a value. That depends on their target alone, never on the predictions."""
        return not np.isnan(self.score(truth, np.full((len(truth.y), n_classes), 1 / n_classes)))

    @property
    def sign(self) -> float:
        """The factor that makes higher better."""
        return 1.0 if self.higher_is_better else -1.0


class ClassMeasure(Measure):
    """A measure of one class against the rest."""

    average: Literal["auto", "positive", "weighted", "macro"] = param(
        default="auto",
        doc="The positive class's value, or the classes' mean, weighted by size or plain. "
        "`auto` is `positive` for two classes, and else `weighted`.",
    )

    @abstractmethod
    def score_classes(self, truth: Truth, probabilities: Floats, classes: Ints) -> Floats:
        """Shape (models, classes asked for)."""

    def score_positive(self, truth: Truth, probabilities: Floats) -> Floats:
        return self.score_classes(truth, probabilities, np.array([truth.positive]))[:, 0]

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        n_classes = probabilities.shape[2]
        if self.average == "positive" or (self.average == "auto" and n_classes == 2):
            return self.score_positive(truth, probabilities)
        sizes = np.bincount(truth.y, truth.weights, n_classes)
        present = np.flatnonzero(sizes)
        shares = np.ones(len(present)) if self.average == "macro" else sizes[present]
        return sum_rows(self.score_classes(truth, probabilities, present) * shares) / float(shares.sum())


def sum_rows(terms: Floats) -> Floats:
    """NumPy adds a row in the same order, however many rows there are, only if it is contiguous."""
    return np.asarray(np.ascontiguousarray(terms).sum(axis=1))


def class_major(probabilities: Floats) -> Floats:
    """Shape (classes, models, rows). A learner whose array lies that way in memory spares the copy."""
    return np.ascontiguousarray(probabilities.transpose(2, 0, 1))
