"""Tests of ranks, with ties allowed for. For over two classes, both are Kruskal and Wallis's test."""

import numpy as np
from scipy.special import chdtrc

from winnowlab.core.arrays import Floats
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.moments import moments_by_class
from winnowlab.rankers.hypotheses.means import p_of_unexplained
from winnowlab.rankers.outcome_ranks import Pairs, count_pairs


def spearman_test(data: Dataset) -> tuple[Floats, Floats]:
    """By Student's t."""
    if data.n_classes > 2:
        return _kruskal_wallis(data)
    pairs = _pairs(data, data.target.positive, by_ranks=True)
    return pairs.surplus, p_of_unexplained(1 - pairs.surplus**2 / pairs.spreads, pairs.known, 2)


def kendall_test(data: Dataset) -> tuple[Floats, Floats]:
    """By the normal distribution, with Daniels's variance. For two classes that is Mann and Whitney's test."""
    if data.n_classes > 2:
        return _kruskal_wallis(data)
    pairs = _pairs(data, data.target.positive, by_ranks=False)
    n = pairs.known
    variance = (pairs.triples / np.maximum(n - 2, 1) + 2 * pairs.spreads) / (n * (n - 1))
    return pairs.surplus, chdtrc(1, pairs.surplus**2 / variance)


def _kruskal_wallis(data: Dataset) -> tuple[Floats, Floats]:
    sizes, explained = data.view(moments_by_class).moments.weights, np.zeros(data.n_features)
    known = sizes.sum(axis=0)
    for label in np.unique(data.y).tolist():
        pairs = _pairs(data, label, by_ranks=True)
        explained += np.nan_to_num((1 - sizes[label] / known) * pairs.surplus**2 / pairs.spreads, posinf=0.0)
    n_classes = (sizes > 0).sum(axis=0)
    return np.zeros(data.n_features), np.where(n_classes > 1, chdtrc(n_classes - 1, (known - 1) * explained), np.nan)


def _pairs(data: Dataset, label: int, by_ranks: bool) -> Pairs:
    """Against the numeric target, or else against being of one class."""
    numbered = data if data.target.numeric else data.replace(outcome=(data.y == label).astype(np.float64))
    return count_pairs(numbered, by_ranks=by_ranks)
