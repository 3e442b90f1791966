"""Ordering columns by dropping the weakest again and again."""

from collections.abc import Callable

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.ties import rounded


def elimination_order(
    columns: Ints, weigh: Callable[[Ints], Floats], to_drop: Callable[[int], int], forced: Ints
) -> Ints:
    """The columns, the last to go first. Each round weighs those that are left; of equals the higher one goes.

    `to_drop` says how many of so many columns go in a round. The forced ones are weighed with the rest, and never go.
    """
    gone: list[Ints] = []
    left = np.sort(columns)
    n_staying = max(int(np.isin(left, forced).sum()), 1)
    while len(left) > n_staying:
        best_first = left[np.lexsort((-rounded(weigh(left)), ~np.isin(left, forced)))]
        n_left = max(len(left) - max(to_drop(len(left)), 1), n_staying)
        left = np.sort(best_first[:n_left])
        gone.append(best_first[n_left:])
    return np.concatenate([left, *reversed(gone)])


def scores_by_place(order: Ints, n_features: int) -> Floats:
    """From 1 for the first column down to just above 0. A column that is not in the order has 0."""
    scores = np.zeros(n_features)
    scores[order] = np.arange(len(order), 0, -1) / max(len(order), 1)
    return scores
