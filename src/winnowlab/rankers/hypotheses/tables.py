"""Tests on each column's table against the target.

The bins are cut without a look at the target: on the MDL bins that the scores use, a test would count the luck of
the best cut as evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, gammaln, xlogy

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.even_bins import even_bins, target_bins
from winnowlab.data.views.tallies import tally_levels

_BINS = 5
# Cochran's rule: with a smaller expected count than this, the G statistic strays from its distribution.
_FEW_EXPECTED = 5
# A bound on p that is below this changes no decision.
_NEGLIGIBLE = 1e-9


class Tables(NamedTuple):
    """The lines of all columns' tables, in one run. Missing values have none."""

    counts: Floats  # lines x classes
    columns: Ints  # of each line
    n_columns: int

    @classmethod
    def of(cls, data: Dataset) -> "Tables":
        """A view."""
        return cls.tallied(even_bins(data, _BINS), target_bins(data, _BINS), data.weights)

    @classmethod
    def tallied(cls, bins: Codes, classes: Indices, weights: Floats) -> "Tables":
        n_columns = len(bins.level_counts)
        return cls(tally_levels(bins, classes, weights), np.repeat(np.arange(n_columns), bins.level_counts), n_columns)

    def by_column(self, of_lines: Floats | Flags) -> Floats:
        return np.bincount(self.columns, of_lines, self.n_columns).astype(np.float64)

    def test(self, by_likelihood: bool) -> Floats:
        """Pearson's chi-squared test or the G-test, without continuity correction. With small counts, the weaker."""
        in_line, in_class, total = self._margins()
        expected = (in_line / total[self.columns])[:, np.newaxis] * in_class[self.columns]
        freedom = (self.by_column(in_line > 0) - 1) * ((in_class > 0).sum(axis=1) - 1)
        pearson = self.by_column(np.nansum((self.counts - expected) ** 2 / expected, axis=1))
        g = 2 * self.by_column(np.nansum(xlogy(self.counts, self.counts / expected), axis=1))
        is_thin = self.by_column(((expected > 0) & (expected < _FEW_EXPECTED)).sum(axis=1)) > 0
        statistic = np.where(is_thin, np.minimum(pearson, g), g if by_likelihood else pearson)
        return np.where(freedom > 0, chdtrc(freedom, np.maximum(statistic, 0.0)), 1.0)

    def least_p(self) -> Floats:
        """The chance of this very table, given its margins. No exact p is smaller; a rare word's rough p may be."""
        in_line, in_class, total = self._margins()
        of_lines = self.by_column(gammaln(in_line + 1) - gammaln(self.counts + 1).sum(axis=1))
        chance = np.exp(of_lines + gammaln(in_class + 1).sum(axis=1) - gammaln(total + 1))
        return np.asarray(chance * (chance > _NEGLIGIBLE))

    def has_majority(self) -> Flags:
        """Whether one bin has over half of the rows."""
        in_line, _, total = self._margins()
        return self.by_column(2 * in_line > total[self.columns]) > 0

    def _margins(self) -> tuple[Floats, Floats, Floats]:
        in_class = np.stack([self.by_column(of_class) for of_class in self.counts.T], axis=1)
        return self.counts.sum(axis=1), in_class, in_class.sum(axis=1)
