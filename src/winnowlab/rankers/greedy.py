"""Ranking by forward selection: each column in turn is the one with the most merit, given those before it."""

from abc import abstractmethod
from collections.abc import Generator

import numpy as np

from winnowlab.core.arrays import Floats, rising_order
from winnowlab.core.method import Takes, param
from winnowlab.core.progress import track
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.even_bins import FEW_VALUES
from winnowlab.rankers.base import DeepeningRanker
from winnowlab.validation.context import Context

# Yields every column's merit, and is sent the column that was taken.
Merits = Generator[Floats, int, None]

# Merits are differences of larger numbers, so those near 0 have only absolute precision.
_DECIMALS = 10


class GreedyRanker(DeepeningRanker):
    """Merits of different steps do not compare, so a column's score is 1 over its place. Forced columns come first."""

    takes = Takes.ANY_TARGET

    bins: int = param(
        default=5,
        at_least=2,
        doc=f"A numeric column or target of over {FEW_VALUES} distinct values is cut into this many bins of equal "
        "size. Missing values have a bin of their own.",
    )

    @abstractmethod
    def merits(self, data: Dataset) -> Merits: ...

    def scores(self, data: Dataset, context: Context) -> Floats:
        steps = self.merits(data)
        merits, depth = next(steps), self.depth_for(data, context)
        is_open, order = ~data.constant, list[int]()
        is_forced = np.isin(data.names, context.keep) if context.keep else np.zeros_like(is_open)
        n_forced = np.count_nonzero(is_open & is_forced)
        with track(self.name, depth) as advance:
            for _ in range(depth):
                allowed = is_open & is_forced if len(order) < n_forced else is_open
                order.append(_first_best(np.where(allowed, merits, -np.inf)))
                is_open[order[-1]] = False
                merits = steps.send(order[-1])
                advance(1)
        rest = np.flatnonzero(is_open)
        order.extend(rest[rising_order(-merits[rest].round(_DECIMALS))].tolist())
        scores = np.zeros(data.n_features)
        scores[order] = 1 / np.arange(1, len(order) + 1)
        return scores


def _first_best(merits: Floats) -> int:
    best = merits.max()
    return int((merits >= best - 10.0**-_DECIMALS * max(1.0, abs(best))).argmax())
