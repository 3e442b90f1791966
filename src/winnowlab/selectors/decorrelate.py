"""Dropping columns that repeat better ones."""

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.core.method import Takes, param
from winnowlab.core.progress import track
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.correlations import correlations
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.moments import Correlation
from winnowlab.selectors.base import FORCED, Choice, SelectionMethod, forced_columns
from winnowlab.selectors.sizes import Size, check_room, count_of
from winnowlab.validation.context import Context

_BATCH = 256


class Decorrelate(SelectionMethod, name="decorrelate"):
    """Go down a ranking, and drop each column that is strongly correlated with one already kept."""

    takes = Takes.ANY_TARGET

    threshold: float = param(
        default=0.9, above=0, at_most=1, doc="The absolute correlation at which a column is dropped."
    )
    by: Ranker = param(default=Correlation(), doc="Of two columns that are alike, the one it ranks higher stays.")
    k: Size | None = param(default=None, above=0, or_share=True, doc="Stop at this count, this share, or `log2`.")

    @property
    def uses_target(self) -> bool:
        return self.by.uses_target

    def check(self, data: Dataset, context: Context) -> None:
        check_room(self, self.k, data, context)

    def choose(self, data: Dataset, context: Context) -> Choice:
        forced, ranking = forced_columns(data, context), self.by.rank(data, context)
        most = count_of(self.k or 1.0, data.n_features)
        candidates = ranking.order[~ranking.constant[ranking.order] & ~np.isin(ranking.order, forced)]
        reasons = ["constant" if constant else f"ranked below the {most} kept" for constant in ranking.constant]
        every, kept = data.view(correlations), forced.tolist()
        with track("decorrelate", len(candidates)) as advance:
            for start in range(0, len(candidates), _BATCH):
                if len(kept) >= most:
                    break
                columns = candidates[start : start + _BATCH]
                batch = every.take(columns)
                twins, strengths = batch.nearest(every.take(np.array(kept, np.int64)))
                for place, (column, alike) in enumerate(zip(columns.tolist(), batch.against(batch), strict=True)):
                    if strengths[place] >= self.threshold:
                        reasons[column] = f"correlation {strengths[place]:.3g} with {data.names[kept[twins[place]]]}"
                    elif len(kept) < most:
                        twins[alike > strengths], strengths = len(kept), np.maximum(alike, strengths)
                        reasons[column] = "not like any better column"
                        kept.append(column)
                advance(len(columns))
        for column in forced:
            reasons[column] = FORCED
        summary = (
            f"Went down the ranking by {self.by}, and kept {counted(len(kept), 'column')} "
            f"whose correlation with each one kept before is under {self.threshold:g}."
        )
        return Choice(np.sort(np.array(kept, np.int64)), reasons, ranking.scores, summary)
