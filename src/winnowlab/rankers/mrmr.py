"""Minimum redundancy, maximum relevance: Peng, Long and Ding (2005), and Ding and Peng (2005) for the F statistic."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.correlations import correlations
from winnowlab.data.views.information import Information
from winnowlab.rankers.greedy import GreedyRanker, Merits

# Relevance of each column, and a function that gives each one's redundancy with a column.
_Terms = tuple[Floats, Callable[[int], Floats]]

# What a quotient divides by in place of 0.
_LEAST_DIVISOR = 1e-9


class Mrmr(GreedyRanker, name="mrmr"):
    """Takes the column that is most relevant to the target and least like those taken so far, again and again."""

    relevance: Literal["mi", "f"] = param(
        default="mi",
        kw_only=False,
        doc="Mutual information, for redundancy too; or the F statistic, with absolute correlation for redundancy.",
    )
    combine: Literal["difference", "quotient"] | None = param(
        default=None,
        doc="Subtract the mean redundancy, or divide by it. By default a difference for `mi` and a quotient for `f`.",
    )

    def merits(self, data: Dataset) -> Merits:
        relevance, redundancy_with = _by_f(data) if self.relevance == "f" else _by_information(data, self.bins)
        divides = self.combine == "quotient" if self.combine else self.relevance == "f"
        merits, redundancy, n_taken = relevance, np.zeros(data.n_features), 0
        while True:
            redundancy += redundancy_with((yield merits))
            n_taken += 1
            mean = redundancy / n_taken
            merits = relevance / np.maximum(mean, _LEAST_DIVISOR) if divides else relevance - mean


def _by_information(data: Dataset, n_bins: int) -> _Terms:
    information = Information(data, n_bins)
    return information.relevance, information.shared_with


def _by_f(data: Dataset) -> _Terms:
    """A nominal column has the F of its labels' mean explained variance."""
    every, contrasts = data.view(correlations), _target_contrasts(data)
    by_output = (every.outputs.combine_rows(contrasts) ** 2).sum(axis=1) * every.parts
    widths = np.diff(every.starts)
    explained = np.bincount(np.repeat(np.arange(data.n_features), widths), by_output, data.n_features)
    explained = explained / np.sqrt(np.maximum(widths - 1, 1))
    n_means = 2 if data.target.numeric else max(contrasts.shape[1], 2)
    freedom = max(max(data.weights.sum(), data.n_rows) - n_means, 1) / (n_means - 1)
    f_values = freedom * explained / np.maximum(1 - explained, _LEAST_DIVISOR)
    return f_values, every.with_column


def _target_contrasts(data: Dataset) -> Floats:
    """Orthonormal columns that span the target, with each row scaled by the root of its weight."""
    if data.target.numeric:
        spanning = (data.outcome - np.average(data.outcome, weights=data.weights))[:, np.newaxis]
        spanning = spanning / (np.abs(spanning).max() or 1.0)
    else:
        spanning = data.y[:, np.newaxis] == np.unique(data.y)
    scaled = spanning * np.sqrt(data.weights)[:, np.newaxis]
    return np.asarray(scaled / np.maximum(np.linalg.norm(scaled, axis=0), np.finfo(float).tiny))
