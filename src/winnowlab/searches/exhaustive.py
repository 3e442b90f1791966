"""Trying every subset."""

from collections import Counter
from collections.abc import Iterator
from math import comb

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.errors import InputError
from winnowlab.core.runs import take_runs
from winnowlab.searches.base import Search
from winnowlab.searches.space import Space
from winnowlab.searches.walk import Goal, Point, Walk

MOST_SUBSETS = 1 << 20
_SCORED_AT_ONCE = 1 << 14


class TooManySubsets(InputError):
    """A job past the limit of `exhaustive`."""


class Exhaustive(Search, name="exhaustive"):
    """Score every subset, the smallest first. It refuses more than 1,048,576 subsets: all those of 20 columns."""

    def check(self, space: Space, goal: Goal) -> None:
        if _is_too_large(space):
            raise TooManySubsets(
                f"exhaustive would score more than its limit of {MOST_SUBSETS:,} subsets; "
                "give a smaller k, filter the columns first with chain, or choose another search"
            )

    def explore(self, walk: Walk) -> Point:
        best = walk.accept(walk.point(walk.space.nothing()))
        for level in _levels(walk.space):
            for start in range(0, len(level), _SCORED_AT_ONCE):
                subsets = level[start : start + _SCORED_AT_ONCE]
                walk.enter(subsets.reshape(-1), np.arange(len(subsets) + 1) * subsets.shape[1])
            best = walk.accept(walk.best() or best)
        return best


def _levels(space: Space) -> Iterator[Ints]:
    """The subsets of one unit that fit, then of two, and so on, one to a row."""
    # With the units by rising size, those that can extend a subset are a run that starts after its last one.
    by_size = space.sizes.argsort(kind="stable")
    sizes = space.sizes[by_size]
    level, firsts, rooms = np.zeros((1, 0), np.int64), np.zeros(1, np.int64), np.array([space.room])
    while (counts := np.maximum(sizes.searchsorted(rooms, "right") - firsts, 0)).any():
        bounds = np.column_stack((firsts, firsts + counts)).reshape(-1)
        added, _ = take_runs(bounds, np.arange(0, len(bounds), 2))
        level = np.column_stack((level.repeat(counts, axis=0), by_size[added]))
        firsts, rooms = added + 1, rooms.repeat(counts) - sizes[added]
        yield level


def _is_too_large(space: Space) -> bool:
    ways = Counter({0: 1})  # subsets by their number of columns
    for size, count in Counter(space.sizes.tolist()).items():
        for used, n_ways in list(ways.items()):
            for taken in range(1, min(count, (space.room - used) // size) + 1):
                ways[used + taken * size] += n_ways * comb(count, taken)
                if ways[used + taken * size] > MOST_SUBSETS:
                    return True
        if ways.total() > MOST_SUBSETS:
            return True
    return False
