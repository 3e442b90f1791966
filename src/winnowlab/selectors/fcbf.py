"""The fast correlation-based filter of Yu and Liu (2003)."""

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.core.method import param
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.bins import mdl_bins
from winnowlab.data.views.redundancy import Redundancy
from winnowlab.rankers.tables import SymmetricalUncertainty
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns, forced_first
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.context import Context


class Fcbf(SelectionMethod, name="fcbf"):
    """Go down the ranking by symmetrical uncertainty, and drop each column that is nearer a kept one than the class.

    Numeric columns are cut into bins by MDL, as in the paper.
    """

    stand_in = "mrmr"

    threshold: float = param(
        default=0.0, at_least=0, at_most=1, doc="A column's symmetrical uncertainty with the class must be above this."
    )
    k: Size | None = param(default=None, above=0, or_share=True, doc="Stop at this count, this share, or `log2`.")

    def check(self, data: Dataset, context: Context) -> None:
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced, ranking = forced_columns(data, context), SymmetricalUncertainty().rank(data, context)
        relevance, redundancy = rounded(ranking.scores), Redundancy(data, data.view(mdl_bins))
        reasons = np.where(ranking.constant, "constant", "tells too little about the class").astype(object)
        waiting = forced_first(ranking.order[relevance[ranking.order] > self.threshold], forced)
        kept: list[int] = []
        while len(waiting) and len(kept) < count_of(self.k or 1.0, data.n_features):
            kept.append(int(waiting[0]))
            waiting = waiting[1:]
            is_redundant = rounded(redundancy.between(kept[-1], waiting)) >= relevance[waiting]
            is_redundant[: max(len(forced) - len(kept), 0)] = False
            reasons[waiting[is_redundant]] = f"redundant beside {data.names[kept[-1]]}"
            waiting = waiting[~is_redundant]
        reasons[waiting] = f"ranked below the {len(kept)} kept"
        reasons[kept] = "not redundant beside any better column"
        reasons[forced] = FORCED
        summary = (
            f"Went down the ranking by symmetrical uncertainty, and kept {counted(len(kept), 'column')} "
            "with more in common with the class than with any kept before."
        )
        return Choice(np.sort(np.array(kept, np.int64)), reasons.tolist(), ranking.scores, summary)
