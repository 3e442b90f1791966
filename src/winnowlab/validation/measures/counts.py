"""Measures of the confusion matrix, in which each row is called by its most probable class."""

from abc import abstractmethod
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.method import param
from winnowlab.validation.measures.base import ClassMeasure, Measure, Truth, class_major, sum_rows


def confusion(truth: Truth, probabilities: Floats) -> Floats:
    """Row weights by (model, actual class, most probable class)."""
    n_models, _, n_classes = probabilities.shape
    tables = np.zeros((n_models, n_classes, n_classes))
    _count_predictions(class_major(probabilities), truth.y, truth.weights, tables)
    return tables


@kernel
def _count_predictions(by_class: Floats, y: Indices, weights: Floats, tables: Floats) -> None:
    """Add each row's weight to its cell of each model's table. The most probable class is found without a branch."""
    for model in range(len(tables)):
        for row in range(len(y)):
            best, largest = 0, by_class[0, model, row]
            for label in range(1, len(by_class)):
                best = label if by_class[label, model, row] > largest else best
                largest = max(largest, by_class[label, model, row])
            tables[model, y[row], np.uint64(best)] += weights[row]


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
    """Matthews' correlation between the classes and the predictions; 0 if every row is called alike."""

    average: Literal["auto", "positive", "weighted", "macro"] = param(
        default="auto",
        doc="`auto` correlates all classes at once. Else each class stands against the rest: "
        "the positive class's value, or the classes' mean, weighted by size or plain.",
    )

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if self.average != "auto":
            return super().score_each(truth, probabilities)
        tables, total = confusion(truth, probabilities), truth.weights.sum()
        actual, called = tables.sum(axis=2), tables.sum(axis=1)
        covariance = tables.trace(axis1=1, axis2=2) * total - sum_rows(actual * called)
        return _correlation(covariance, sum_rows(actual * (total - actual)), sum_rows(called * (total - called)))

    def _of(self, counts: _Counts) -> Floats:
        tp, fp, fn, tn = counts
        return _correlation(tp * tn - fp * fn, (tp + fn) * (tn + fp), (tp + fp) * (tn + fn))


def _correlation(covariance: Floats, actual_variance: Floats, called_variance: Floats) -> Floats:
    return np.where(actual_variance > 0, _ratio(covariance, np.sqrt(actual_variance * called_variance), 0.0), np.nan)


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
