"""FECAR: feature clustering and feature ranking, as Xu et al. (2016) outline it."""

import functools
import math
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.errors import counted
from winnowlab.core.method import param
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.bins import mdl_bins
from winnowlab.data.views.redundancy import Redundancy
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.tables import InfoGain
from winnowlab.selectors.base import Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.clusters import explained_choice
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.context import Context


class Fecar(SelectionMethod, name="fecar"):
    """Cluster the columns by k-medoids on symmetrical uncertainty, and keep more of the best from larger clusters."""

    k: Size = param(default="log2", above=0, or_share=True, doc="A count, a share, or `log2`.")
    by: Ranker = param(default=InfoGain(), doc="Ranks the columns within a cluster.")
    clusters: int | None = param(default=None, at_least=1, doc="By default half of `k`, and never more than `k`.")
    quota: Literal["exact", "ceiling"] = param(
        default="exact", doc="`ceiling` rounds each cluster's share up, and so may keep more than `k`."
    )
    rounds: int = param(default=100, at_least=0, doc="The most times that the medoids move.")

    def check(self, data: Dataset, context: Context) -> None:
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced, ranking = forced_columns(data, context), self.by.rank(data, context)
        count, bins = count_of(self.k, data.n_features), data.view(mdl_bins)
        order = forced_first(ranking.order, forced)
        pool = order[bins.level_counts[order] > 1]
        if len(pool) <= count:
            clusters = [pool[place : place + 1] for place in range(len(pool))]
            picks = [*pool.tolist(), *np.argsort(ranking.constant, kind="stable").tolist()]
            if len(np.union1d(pool, forced)) < count:
                context.notices.append(f"fecar found only {counted(len(pool), 'column')} to cluster; others fill k.")
        else:
            n_clusters = min(self.clusters or math.ceil(count / 2), count)
            clusters = [pool[places] for places in self._cluster(Redundancy(data, bins), pool, n_clusters)]
            picks = self._picks(clusters, count)
            count = len(picks)
        leader_of = {column: int(members[0]) for members in clusters for column in members.tolist()}
        summary = (
            f"Put {counted(len(pool), 'column')} into {counted(len(clusters), 'cluster')} by symmetrical uncertainty, "
            f"and kept {count}: the best of each by {self.by}."
        )
        return explained_choice(data, ranking, forced, picks, count, leader_of, "MDL leaves it in one bin", summary)

    def _cluster(self, redundancy: Redundancy, pool: Ints, n_clusters: int) -> list[Ints]:
        """Each cluster's places in the pool, rising. The pool is in order of relevance, so ties go to the first."""

        @functools.cache
        def medoid_of(places: tuple[int, ...]) -> int:
            members, sums = pool[list(places)], np.zeros(len(places))
            for place, column in enumerate(members[:-1].tolist()):
                alike = redundancy.between(column, members[place + 1 :])
                sums[place] += alike.sum()
                sums[place + 1 :] += alike
            return places[rounded(sums).argmax()]

        def clusters_around(medoids: list[int]) -> list[Ints]:
            nearest = rounded(np.array([redundancy.between(int(pool[place]), pool) for place in medoids])).argmax(0)
            nearest[medoids] = np.arange(n_clusters)
            return [np.flatnonzero(nearest == cluster) for cluster in range(n_clusters)]

        medoids = list(range(n_clusters))
        clusters = clusters_around(medoids)
        for _ in range(self.rounds):
            moved = sorted(medoid_of(tuple(places.tolist())) for places in clusters)
            if moved == medoids:
                break
            medoids, clusters = moved, clusters_around(moved)
        return sorted(clusters, key=lambda places: places[0])

    def _picks(self, clusters: list[Ints], count: int) -> list[int]:
        """One from each cluster, then each from the cluster that is owed most. Whole numbers keep ties exact."""
        sizes = np.array([len(members) for members in clusters])
        picks, places = [int(members[0]) for members in clusters], np.ones(len(clusters), np.int64)
        while True:
            owed = sizes * count - places * sizes.sum()
            if len(picks) >= count and (self.quota == "exact" or owed.max() <= 0):
                return picks
            cluster = owed.argmax()
            picks.append(int(clusters[cluster][places[cluster]]))
            places[cluster] += 1
