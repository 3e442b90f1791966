"""Rankers that need only means and spreads. A nominal column gets the mean score of its labels' 0/1 indicators."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.method import Takes
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.indicators import mean_of_indicators
from winnowlab.data.views.labels import tally_labels
from winnowlab.data.views.moments import Measured, Moments, moments_by_class, overall_moments
from winnowlab.data.views.outcome_moments import outcome_correlations
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.evidence import Hypothesis
from winnowlab.validation.context import Context

# Means that differ by less than this share of their size are equal but for rounding.
_ROUNDING = 1e-14
_GLANCED_CELLS = 1000


class MomentRanker(Ranker):
    imputes: ClassVar[bool] = False

    @abstractmethod
    def formula(self, measured: Measured, data: Dataset) -> Floats:
        """It may divide by 0: NaN becomes a score of 0."""

    def scores(self, data: Dataset, context: Context) -> Floats:
        scores = self._apply(data.view(moments_by_class if self.uses_target else overall_moments), data)
        if not data.labels:
            return scores
        labels = data.view(tally_labels)
        labels = labels.imputed(data.class_weights) if self.imputes else labels
        means = np.divide(labels.counts, labels.known, out=np.zeros_like(labels.counts), where=labels.known > 0)
        indicators = Moments(labels.known, means, means * (labels.known - labels.counts))
        by_label = self._apply(Measured(indicators, np.zeros(len(labels.columns)), np.ones(len(labels.columns))), data)
        averaged = np.bincount(labels.columns, by_label * labels.shares, data.n_features)
        return np.where(data.label_counts > 0, averaged, scores)

    def _apply(self, measured: Measured, data: Dataset) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(np.fmax(self.formula(measured, data), 0.0))


class LinearRanker(MomentRanker):
    """For a numeric target, its score follows from Pearson's correlation."""

    takes = Takes.ANY_TARGET
    hypothesis = Hypothesis.MEANS

    @abstractmethod
    def of_correlations(self, correlations: Floats, data: Dataset) -> Floats: ...

    def scores(self, data: Dataset, context: Context) -> Floats:
        if not data.target.numeric:
            return super().scores(data, context)

        def score(table: Dataset) -> Floats:
            return self.of_correlations(table.view(outcome_correlations), table)

        scores, nominal = score(data), np.flatnonzero(data.label_counts)
        if len(nominal):
            scores[nominal] = mean_of_indicators(data, nominal, score)
        return scores


class Correlation(LinearRanker, name="correlation"):
    """Pearson's correlation with the target, without its sign. The mean or the mode fills missing values."""

    imputes = True

    def of_correlations(self, correlations: Floats, data: Dataset) -> Floats:
        return np.abs(correlations)

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        classes, class_weights = measured.moments, data.class_weights[:, np.newaxis]
        pooled, priors = classes.pooled(), class_weights / class_weights.sum()
        products = classes.weights * _gaps(classes, pooled)
        correlations = np.fmax(products / np.sqrt(pooled.squares * class_weights * (1 - priors)), 0.0)
        return np.asarray((priors * np.minimum(correlations, 1.0)).sum(axis=0))


class Variance(MomentRanker, name="variance"):
    """The sample variance. The target plays no part."""

    takes = Takes.ANY_TARGET
    uses_target = False

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        return _variances(measured.moments.pooled(), data) * measured.units * measured.units


class Variation(MomentRanker, name="variation"):
    """The standard deviation divided by the size of the mean. The target plays no part."""

    takes = Takes.ANY_TARGET
    uses_target = False

    def scores(self, data: Dataset, context: Context) -> Floats:
        if any((part < 0).any() for part in np.split(data.values.cells, [_GLANCED_CELLS])):
            context.notices.append("Some values are negative, and variation means little for their columns.")
        return super().scores(data, context)

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        pooled = measured.moments.pooled()
        deviations, sizes = np.sqrt(_variances(pooled, data)), np.abs(pooled.means + measured.origins)
        return np.asarray(deviations / np.where(sizes > _ROUNDING * deviations, sizes, 0.0))


class SignalToNoise(MomentRanker, name="signal_to_noise"):
    """The gap between the means of a class and of the rest, over the sum of their standard deviations."""

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        one, rest = measured.moments, measured.moments.rest()
        noise = np.sqrt(_variances(one, data)) + np.sqrt(_variances(rest, data))
        return np.asarray(np.fmax.reduce(_gaps(one, rest) / noise))


class WelchT(MomentRanker, name="welch_t"):
    """Welch's t statistic of a class against the rest, without its sign."""

    hypothesis = Hypothesis.WELCH

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        one, rest = measured.moments, measured.moments.rest()
        errors = np.sqrt(_variances(one, data) / one.weights + _variances(rest, data) / rest.weights)
        return np.asarray(np.fmax.reduce(_gaps(one, rest) / errors))


class Fisher(LinearRanker, name="fisher"):
    """The sum of squares between the classes, divided by the variance, which ranks as the F statistic does.
    For numbers, the F statistic of a straight line.
    """

    def of_correlations(self, correlations: Floats, data: Dataset) -> Floats:
        explained, free_rows = correlations**2, max(data.weights.sum(), data.n_rows) - 2
        if free_rows <= 0:
            return np.zeros(len(explained))
        left = 1 - explained
        scores = np.full(len(left), np.inf)
        np.divide(explained * free_rows, left, out=scores, where=left > _ROUNDING)
        return scores

    def formula(self, measured: Measured, data: Dataset) -> Floats:
        classes, pooled = measured.moments, measured.moments.pooled()
        return np.asarray((classes.weights * _gaps(classes, pooled) ** 2).sum(axis=0) / _variances(pooled, data))


def _variances(moments: Moments, data: Dataset) -> Floats:
    """Sample variances; 0 for a single row. Weights under 1 are no copies: the lightest row then counts as one."""
    return np.asarray(np.fmax(moments.squares / (moments.weights - min(1.0, data.weights.min())), 0.0))


def _gaps(first: Moments, second: Moments) -> Floats:
    """How far apart the means are; 0 where a side has no values."""
    gaps = np.abs(first.means - second.means)
    scale = np.abs(first.means) + np.sqrt((first.squares + second.squares) / (first.weights + second.weights))
    return np.asarray(gaps * ((gaps > _ROUNDING * scale) & (first.weights * second.weights > 0)))
