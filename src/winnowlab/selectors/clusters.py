"""What the selectors that cluster columns share: a ranking before, and a few of each cluster after."""

from collections.abc import Mapping, Sequence

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.data.dataset import Dataset
from winnowlab.rankers.base import Ranking
from winnowlab.selectors.base import FORCED, Choice


def explained_choice(
    data: Dataset,
    ranking: Ranking,
    forced: Ints,
    picks: Sequence[int],
    count: int,
    leader_of: Mapping[int, int],
    outside: str,
    summary: str,
) -> Choice:
    """Keep the forced columns, and then `picks` in order, up to `count` in all.

    `leader_of` has the best column of each clustered column's cluster; `outside` says why the others have none.
    """
    kept = set(list(dict.fromkeys([*forced.tolist(), *picks]))[:count])

    def reason(column: int) -> str:
        if column not in leader_of:
            return "fills a spare place" if column in kept else "constant" if ranking.constant[column] else outside
        if leader_of[column] == column:
            return "the best of its cluster" if column in kept else "no place is left for its cluster"
        cluster = f"the cluster of {data.names[leader_of[column]]}"
        return f"next best in {cluster}" if column in kept else f"outranked in {cluster}"

    reasons = [reason(column) for column in range(data.n_features)]
    for column in forced:
        reasons[column] = FORCED
    return Choice(np.array(sorted(kept), np.int64), reasons, ranking.scores, summary)
