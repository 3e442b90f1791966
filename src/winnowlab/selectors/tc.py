"""Threshold-based clustering of Chen et al. (2014), as Xu et al. (2016) outline it."""

import itertools

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.errors import counted
from winnowlab.core.method import param
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.bins import mdl_bins
from winnowlab.data.views.redundancy import Redundancy
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.tables import SymmetricalUncertainty
from winnowlab.selectors.base import Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.clusters import explained_choice
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.context import Context


class Tc(SelectionMethod, name="tc"):
    """Go down a ranking, put each column with the first leader that is like it, and keep the leaders first."""

    k: Size = param(default="log2", above=0, or_share=True, doc="A count, a share, or `log2`.")
    threshold: float = param(
        default=0.5, above=0, at_most=1, doc="The symmetrical uncertainty at which a column joins a leader."
    )
    pool: Size = param(
        default=0.5, above=0, or_share=True, doc="How many of the best columns are clustered, or what share."
    )
    by: Ranker = param(default=SymmetricalUncertainty(), doc="Ranks the columns.")

    def check(self, data: Dataset, context: Context) -> None:
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced, ranking = forced_columns(data, context), self.by.rank(data, context)
        count, order = count_of(self.k, data.n_features), forced_first(ranking.order, forced)
        pool = order[: max(count, count_of(self.pool, data.n_features))]
        pool = pool[(ranking.scores[pool] > 0) | np.isin(pool, forced)]
        clusters = self._cluster(Redundancy(data, data.view(mdl_bins)), pool, count)
        by_depth = [column for layer in itertools.zip_longest(*clusters) for column in layer if column is not None]
        leader_of = {column: members[0] for members in clusters for column in members}
        summary = (
            f"Went down the ranking by {self.by}, formed {counted(len(clusters), 'cluster')} "
            f"by symmetrical uncertainty, and kept {count}, their leaders first."
        )
        picks = [*by_depth, *order.tolist()]
        return explained_choice(data, ranking, forced, picks, count, leader_of, "ranked too low", summary)

    def _cluster(self, redundancy: Redundancy, pool: Ints, most: int) -> list[list[int]]:
        """Each leader takes all that is left and like it. Leaders past `most` would not be kept, so it stops there."""
        clusters: list[list[int]] = []
        while len(pool) and len(clusters) < most:
            leader, rest = int(pool[0]), pool[1:]
            joins = rounded(redundancy.between(leader, rest)) >= rounded(np.array([self.threshold], float))
            clusters.append([leader, *rest[joins].tolist()])
            pool = rest[~joins]
        return clusters
