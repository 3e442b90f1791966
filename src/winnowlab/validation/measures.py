"""How good predictions are. Each measure scores many models on the same rows at once."""

import dataclasses
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import kernel, summing_helper
from winnowlab.core.method import Method, Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.validation.curves import precision_recall_areas, roc_areas

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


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
        return _sum_rows(self.score_classes(truth, probabilities, present) * shares) / float(shares.sum())


def _sum_rows(terms: Floats) -> Floats:
    """NumPy adds a row in the same order, however many rows there are, only if it is contiguous."""
    return np.asarray(np.ascontiguousarray(terms).sum(axis=1))


class _Curve(ClassMeasure):
    @abstractmethod
    def _areas(self, truth: Truth, scores: Floats, label: int) -> Floats: ...

    def score_positive(self, truth: Truth, probabilities: Floats) -> Floats:
        return self._areas(truth, probabilities[:, :, truth.positive], truth.positive)

    def score_classes(self, truth: Truth, probabilities: Floats, classes: Ints) -> Floats:
        return np.array([self._areas(truth, probabilities[:, :, label], label) for label in classes.tolist()]).T


class Auc(_Curve, name="auc"):
    """Area under the ROC curve: the chance that a row of the class scores above one of another."""

    def _areas(self, truth: Truth, scores: Floats, label: int) -> Floats:
        return roc_areas(scores, truth.y, truth.weights, label)


class PrAuc(_Curve, name="pr_auc"):
    """Area under the precision-recall curve, as step-wise average precision."""

    def _areas(self, truth: Truth, scores: Floats, label: int) -> Floats:
        return precision_recall_areas(scores, truth.y, truth.weights, label)


def _by_class(probabilities: Floats) -> Floats:
    """Shape (classes, models, rows). A learner whose array lies that way in memory spares the copy."""
    return np.ascontiguousarray(probabilities.transpose(2, 0, 1))


def confusion(truth: Truth, probabilities: Floats) -> Floats:
    """Row weights by (model, actual class, most probable class)."""
    n_models, _, n_classes = probabilities.shape
    tables = np.zeros((n_models, n_classes, n_classes))
    _count_predictions(_by_class(probabilities), truth.y, truth.weights, tables)
    return tables


@kernel
def _count_predictions(by_class: Floats, y: Indices, weights: Floats, tables: Floats) -> None:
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
        covariance = tables.trace(axis1=1, axis2=2) * total - _sum_rows(actual * called)
        return _correlation(covariance, _sum_rows(actual * (total - actual)), _sum_rows(called * (total - called)))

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


class Rmse(Measure, name="rmse"):
    """The root of the mean squared error: of the numbers, or of the probabilities, over rows and classes."""

    takes = Takes.ANY_TARGET
    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if truth.numeric:
            return np.sqrt(_mean_errors(truth, probabilities, squared=True))
        totals = np.zeros(len(probabilities))
        _add_squared_errors(_by_class(probabilities), truth.y, truth.weights, totals)
        return np.asarray(np.sqrt(totals / (truth.weights.sum() * probabilities.shape[2])))


@kernel
def _add_squared_errors(by_class: Floats, y: Indices, weights: Floats, totals: Floats) -> None:
    for label in range(len(by_class)):
        for model in range(len(totals)):
            totals[model] += _squared_error(by_class[label, model], y, weights, label)


@summing_helper
def _squared_error(probabilities: Floats, y: Indices, weights: Floats, label: int) -> float:
    total = 0.0
    for row in range(len(y)):
        error = probabilities[row] - (y[row] == label)
        total += weights[row] * error * error
    return total


class LogLoss(Measure, name="log_loss"):
    """The mean negative natural logarithm of the right class's probability."""

    higher_is_better: ClassVar[bool] = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        right = np.maximum(probabilities[:, np.arange(len(truth.y)), truth.y], _LEAST_PROBABILITY)
        return -_sum_rows(np.log(right) * truth.weights) / float(truth.weights.sum())


class Mae(Measure, name="mae"):
    """The mean absolute error of the numbers."""

    takes = Takes.ONLY_NUMBERS
    stand_in = "auc or error"
    higher_is_better = False

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        return _mean_errors(truth, probabilities, squared=False)


class R2(Measure, name="r2"):
    """The share of the numbers' variance that is explained: 1 at best, 0 for their mean, and less for worse."""

    takes = Takes.ONLY_NUMBERS
    stand_in = "auc or accuracy"
    fewest_rows = 5  # The variance of fewer can be next to nothing.

    def score_each(self, truth: Truth, probabilities: Floats) -> Floats:
        if truth.y.min() == truth.y.max():
            return np.full(len(probabilities), np.nan)
        mean = np.full((1, len(truth.y), 1), (truth.y * truth.weights).sum() / truth.weights.sum())
        return 1 - _mean_errors(truth, probabilities, squared=True) / _mean_errors(truth, mean, squared=True)


def _mean_errors(truth: Truth, predictions: Floats, *, squared: bool) -> Floats:
    totals = np.empty(len(predictions))
    _sum_errors(np.ascontiguousarray(predictions[:, :, 0]), truth.y, truth.weights, squared, totals)
    return totals / float(truth.weights.sum())


@kernel
def _sum_errors(predictions: Floats, actual: Floats, weights: Floats, squared: bool, totals: Floats) -> None:
    for model in range(len(totals)):
        totals[model] = _total_error(predictions[model], actual, weights, squared)


@summing_helper
def _total_error(predictions: Floats, actual: Floats, weights: Floats, squared: bool) -> float:
    total = 0.0
    for row in range(len(actual)):
        error = abs(predictions[row] - actual[row])
        total += weights[row] * error * (error if squared else 1.0)
    return total


def measure_for(data: Dataset, given: Measure | None = None) -> Measure:
    """The measure that was given, if it fits the target; by default AUC for classes, and R2 for numbers."""
    measure = given or (R2() if data.target.numeric else Auc())
    data.check_taken_by(measure)
    is_one_of_many = data.n_classes > 2 and data.target.positive_is_given
    if is_one_of_many and isinstance(measure, ClassMeasure) and measure.average == "auto":
        return dataclasses.replace(measure, average="positive")
    return measure
