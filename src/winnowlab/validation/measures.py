"""How good predicted probabilities are. Each measure scores many models on the same rows at once."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.method import Method, param
from winnowlab.data.dataset import Dataset

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


class Truth(NamedTuple):
    """The rows that predictions are judged on."""

    y: Indices
    weights: Floats
    positive: int

    @classmethod
    def of(cls, data: Dataset, rows: Ints | slice = slice(None)) -> "Truth":
        return cls(data.y[rows], data.weights[rows], data.target.positive)


class Measure(Method, ABC, kind="measure"):
    higher_is_better: ClassVar[bool] = True

    @abstractmethod
    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        """A value for each model, from shape (models, rows, classes); NaN where it is undefined."""

    def score(self, truth: Truth, probabilities: Floats) -> float:
        return float(self.score_each(truth, probabilities[np.newaxis])[0])

    def is_defined(self, truth: Truth, n_classes: int) -> bool:
        """Whether these rows give a value. That depends on their classes alone, never on the predictions."""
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

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        n_classes = probabilities.shape[2]
        if self.average == "positive" or (self.average == "auto" and n_classes == 2):
            return self.score_classes(truth, probabilities, np.array([truth.positive]))[:, 0]
        sizes = np.bincount(truth.y, truth.weights, n_classes)
        present = np.flatnonzero(sizes)
        shares = None if self.average == "macro" else sizes[present]
        return np.asarray(np.average(self.score_classes(truth, probabilities, present), 1, shares))


class _Curve(ClassMeasure):
    _area: ClassVar[int]

    def score_classes(self, truth: Truth, probabilities: Floats, classes: Ints) -> Floats:
        areas = np.empty((len(classes), len(probabilities), 2))
        for label, out in zip(classes.tolist(), areas, strict=True):
            scores = np.ascontiguousarray(probabilities[:, :, label])
            _curve_areas(scores, scores.argsort(), truth.weights * (truth.y == label), truth.weights, out)
        return areas[:, :, self._area].T


class Auc(_Curve, name="auc"):
    """Area under the ROC curve: the chance that a row of the class scores above one of another."""

    _area: ClassVar[int] = 0


class PrAuc(_Curve, name="pr_auc"):
    """Area under the precision-recall curve, as step-wise average precision."""

    _area: ClassVar[int] = 1


@kernel
def _curve_areas(scores: Floats, rising: Ints, hits: Floats, weights: Floats, areas: Floats) -> None:
    """Both areas in one walk down the scores, where a run of equal scores is one step."""
    for model in range(len(scores)):
        order, score = rising[model], scores[model]
        found = called = found_before = called_before = roc = precision = 0.0
        for place in range(len(order) - 1, -1, -1):
            row = order[place]
            found += hits[row]
            called += weights[row]
            if place == 0 or score[order[place - 1]] != score[row]:
                roc += (called - found - called_before + found_before) * (found + found_before) / 2
                precision += (found - found_before) * found / called
                found_before, called_before = found, called
        areas[model, 0] = roc / (found * (called - found))
        areas[model, 1] = precision / found


def confusion(truth: Truth, probabilities: Floats) -> Floats:
    """Row weights by (model, actual class, most probable class)."""
    n_models, _, n_classes = probabilities.shape
    tables = np.zeros((n_models, n_classes, n_classes))
    _count_predictions(np.ascontiguousarray(probabilities), truth.y, truth.weights, tables)
    return tables


@kernel
def _count_predictions(probabilities: Floats, y: Indices, weights: Floats, tables: Floats) -> None:
    for model in range(len(tables)):
        for row in range(len(y)):
            best = 0
            for label in range(1, tables.shape[1]):
                if probabilities[model, row, label] > probabilities[model, row, best]:
                    best = label
            tables[model, y[row], best] += weights[row]


def _ratio(part: Floats, whole: Floats, undefined: float = np.nan) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full(part.shape, undefined), where=whole != 0))


class _Counts(NamedTuple):
    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats


class _FromCounts(ClassMeasure):
    @abstractmethod
    def _of(self, counts: _Counts) -> Floats: ...

    def score_classes(self, truth: Truth, probabilities: Floats, classes: Ints) -> Floats:
        tables = confusion(truth, probabilities)
        tp = tables[:, classes, classes]
        fp, fn = tables.sum(axis=1)[:, classes] - tp, tables.sum(axis=2)[:, classes] - tp
        return self._of(_Counts(tp, fp, fn, truth.weights.sum() - tp - fp - fn))


class Precision(_FromCounts, name="precision"):
    """Of the rows called positive, the share that are; 0 if there are positives and none is called."""

    def _of(self, counts: _Counts) -> Floats:
        tp, fp, fn, _ = counts
        return np.where(tp + fn > 0, _ratio(tp, tp + fp, 0.0), np.nan)


class Recall(_FromCounts, name="recall"):
    """Of the positive rows, the share that are found."""

    def _of(self, counts: _Counts) -> Floats:
        return _ratio(counts.tp, counts.tp + counts.fn)


class Specificity(_FromCounts, name="specificity"):
    """Of the other rows, the share that are not called positive."""

    def _of(self, counts: _Counts) -> Floats:
        return _ratio(counts.tn, counts.tn + counts.fp)


class FalsePositiveRate(_FromCounts, name="false_positive_rate"):
    """Of the other rows, the share that are called positive."""

    higher_is_better: ClassVar[bool] = False

    def _of(self, counts: _Counts) -> Floats:
        return _ratio(counts.fp, counts.tn + counts.fp)


class FMeasure(_FromCounts, name="f_measure"):
    """The harmonic mean of precision and recall."""

    def _of(self, counts: _Counts) -> Floats:
        tp, fp, fn, _ = counts
        return np.where(tp + fn > 0, _ratio(2 * tp, 2 * tp + fp + fn), np.nan)


class GMeasure(_FromCounts, name="g_measure"):
    """The harmonic mean of recall and specificity."""

    def _of(self, counts: _Counts) -> Floats:
        recall, specificity = Recall()._of(counts), Specificity()._of(counts)
        return _ratio(2 * recall * specificity, recall + specificity, 0.0)


class Mcc(_FromCounts, name="mcc"):
    """Matthews' correlation between being positive and being called so; 0 if every row is called alike."""

    def _of(self, counts: _Counts) -> Floats:
        tp, fp, fn, tn = counts
        actual = (tp + fn) * (tn + fp)
        value = _ratio(tp * tn - fp * fn, np.sqrt(actual * (tp + fp) * (tn + fn)), 0.0)
        return np.where(actual > 0, value, np.nan)


class Accuracy(Measure, name="accuracy"):
    """The share of rows whose most probable class is right."""

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        return np.asarray(confusion(truth, probabilities).trace(axis1=1, axis2=2) / truth.weights.sum())


class Error(Measure, name="error"):
    """The share of rows whose most probable class is wrong."""

    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        return 1 - Accuracy().score_each(truth, probabilities)


class BalancedAccuracy(Measure, name="balanced_accuracy"):
    """The plain mean of the classes' recalls; undefined on rows of one class."""

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if truth.y.min() == truth.y.max():
            return np.full(len(probabilities), np.nan)
        return Recall(average="macro").score_each(truth, probabilities)


class Rmse(Measure, name="rmse"):
    """The root of the mean squared error of the probabilities, over rows and classes."""

    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        n_classes = probabilities.shape[2]
        errors = probabilities - (truth.y[:, np.newaxis] == np.arange(n_classes))
        total = np.einsum("mrc,mrc,r->m", errors, errors, truth.weights)
        return np.asarray(np.sqrt(total / (truth.weights.sum() * n_classes)))


class LogLoss(Measure, name="log_loss"):
    """The mean negative natural logarithm of the right class's probability."""

    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        right = np.maximum(probabilities[:, np.arange(len(truth.y)), truth.y], _LEAST_PROBABILITY)
        return np.asarray(-(np.log(right) * truth.weights).sum(axis=1) / truth.weights.sum())
