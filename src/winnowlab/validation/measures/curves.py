"""Measures of how well the probabilities order the rows."""

from abc import abstractmethod

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.validation.measures.areas import precision_recall_areas, roc_areas
from winnowlab.validation.measures.base import ClassMeasure, Truth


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
