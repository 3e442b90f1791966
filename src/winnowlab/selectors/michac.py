"""MICHAC, after Xu, Xuan, Liu and Cui (2016)."""

from typing import Literal

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.correlations import correlations
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.mic.ranker import Mic
from winnowlab.selectors.base import Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.clusters import explained_choice
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.context import Context

# The distances of this many columns, and SciPy's copy of them, take 1.8 GB.
_MOST_CLUSTERED = 15_000
# SciPy's deviations cancel, so inconsistencies that should be equal differ from about here on.
_COMPARED_DECIMALS = 6


class Michac(SelectionMethod, name="michac"):
    """Cluster the columns with the highest MIC by their correlations, and keep the best of each cluster."""

    takes = Takes.ANY_TARGET

    k: Size | None = param(
        default=None,
        above=0,
        or_share=True,
        doc="The clusters: a count, a share, or `log2`. By default, merging stops where inconsistency rises most.",
    )
    pool: Size = param(
        default=0.85, above=0, or_share=True, doc="How many of the best columns are clustered, or what share."
    )
    by: Ranker = param(default=Mic(), doc="Ranks the columns.")
    linkage: Literal["average", "complete", "single"] = param(default="average", doc="The distance of two clusters.")
    depth: int = param(default=2, at_least=2, doc="Levels of merges that a merge's inconsistency is measured over.")

    @property
    def uses_target(self) -> bool:
        return self.by.uses_target

    def check(self, data: Dataset, context: Context) -> None:
        forced = forced_columns(data, context)
        check_room(self, self.k, data, context)
        if (size := self._pool_size(data, forced)) > _MOST_CLUSTERED:
            raise InputError(
                f"michac clusters up to {_MOST_CLUSTERED:,} columns, not {size:,}; give a smaller pool or k"
            )

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced, ranking = forced_columns(data, context), self.by.rank(data, context)
        pool = forced_first(ranking.order, forced)[: self._pool_size(data, forced)]
        leaders = pool[self._leaders(data, pool)].tolist()
        picks = list(dict.fromkeys(leaders))
        count = data.n_features if self.k is None else count_of(self.k, data.n_features)
        summary = (
            f"Put the best {counted(len(pool), 'column')} by {self.by} into {counted(len(picks), 'cluster')} "
            "by their correlations, and kept the best of each."
        )
        leader_of = dict(zip(pool.tolist(), leaders, strict=True))
        return explained_choice(
            data, ranking, forced, picks, count, leader_of, f"not among the best {len(pool)}", summary
        )

    def _pool_size(self, data: Dataset, forced: Ints) -> int:
        size = max(count_of(self.pool, data.n_features), count_of(self.k or 1, data.n_features), len(forced))
        return min(size, len(np.union1d(forced, np.flatnonzero(~data.constant))))

    def _leaders(self, data: Dataset, pool: Ints) -> Ints:
        """For each place in the pool, the first place in its cluster."""
        from scipy.cluster import hierarchy

        leaders = np.arange(len(pool))
        if len(pool) <= (2 if self.k is None else count_of(self.k, data.n_features)):
            return leaders
        merges = hierarchy.linkage(_distances(data, pool), self.linkage)
        if self.k is None:
            rises = np.diff(hierarchy.inconsistent(merges, self.depth)[:, 3])
            n_merges = int(rises.round(_COMPARED_DECIMALS).argmax()) + 1
        else:
            n_merges = len(pool) - count_of(self.k, data.n_features)
        first_places = leaders.tolist()  # of each cluster so far, in SciPy's numbering
        for pair in merges[:n_merges, :2].astype(np.int64):
            lower, higher = sorted(first_places[cluster] for cluster in pair)
            leaders[leaders == higher] = lower
            first_places.append(lower)
        return leaders


def _distances(data: Dataset, pool: Ints) -> Floats:
    """1 less the absolute correlation, for each pair once, in SciPy's condensed order."""
    pooled = correlations(data.take_columns(pool))
    distances, filled = np.empty(len(pool) * (len(pool) - 1) // 2), 0
    for batch in pooled.batches(pooled):
        later = np.arange(batch[0], len(pool))
        alike = pooled.take(batch).against(pooled.take(later))[batch[:, np.newaxis] < later]
        distances[filled : filled + len(alike)] = np.maximum(1 - alike, 0.0)
        filled += len(alike)
    return distances
