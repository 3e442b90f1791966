"""Best-first search with a short open list, as in Weka."""

import itertools
import operator
from typing import Literal

import numpy as np

from winnowlab.core.method import param
from winnowlab.searches.base import Search
from winnowlab.searches.walk import Neighbours, Point, Walk

# An added column must gain more than this.
_LEAST_GAIN = 1e-5

# A subset that waits to be stepped from: its score, and its place among its parent's neighbours.
_Open = tuple[float, Neighbours, int]


class BestFirst(Search, name="best_first"):
    """Step from the best subset not yet stepped from, so that a dead end does not end the search."""

    direction: Literal["forward", "backward", "both"] = param(
        default="forward", doc="Add columns to none, remove them from all, or start from none and do both."
    )
    patience: int = param(
        default=5, at_least=1, doc="End after this many steps in a row without a better subset. As many stay open."
    )

    def explore(self, walk: Walk) -> Point:
        best = parent = self._start(walk)
        open_list: list[_Open] = []
        n_stale = 0
        while True:
            before = best
            if self.direction != "backward" and len(units := walk.space.additions(parent.held)):
                near = walk.neighbours(parent, units)
                best, open_list = _after_additions(best, near), self._merged(open_list, near)
            if self.direction != "forward" and len(units := walk.space.removals(parent.held)):
                near = walk.neighbours(parent, units)
                best, open_list = _after_removals(best, near, walk), self._merged(open_list, near)
            n_stale = n_stale + 1 if best is before else 0
            if not open_list or n_stale == self.patience:
                return best
            walk.accept(best)
            _, near, place = open_list.pop(0)
            parent = near.point(place)

    def _start(self, walk: Walk) -> Point:
        nothing = walk.space.nothing()
        point = walk.accept(walk.point(~nothing if self.direction == "backward" else nothing))
        while walk.space.size(point.held) > walk.space.most and (smaller := walk.best_step(point, adding=False)):
            point = walk.accept(smaller)
        return point

    def _merged(self, open_list: list[_Open], near: Neighbours) -> list[_Open]:
        """The best few, the older first among equals."""
        places = (-near.scores).argsort(kind="stable")[: self.patience]
        newcomers = zip(near.scores[places].tolist(), itertools.repeat(near), places.tolist())
        return sorted([*open_list, *newcomers], key=operator.itemgetter(0), reverse=True)[: self.patience]


def _after_additions(best: Point, near: Neighbours) -> Point:
    """In column order, each subset that clearly beats the best so far replaces it. Only a record can."""
    records = np.maximum.accumulate(near.scores)
    place, score = -1, best.score
    while (higher := int(records.searchsorted(score + _LEAST_GAIN, "right"))) < len(records):
        place, score = higher, records[higher]
    return best if place < 0 else near.point(place)


def _after_removals(best: Point, near: Neighbours, walk: Walk) -> Point:
    tied = np.flatnonzero(near.scores == near.scores.max())
    point = near.point(tied[walk.space.sizes[near.units[tied]].argmax()])
    return point if walk.beats(point, best) else best
