"""Choosing few columns that tell the classes apart as well as all of them do."""

import functools

import numpy as np

from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.objectives.consistency import ConsistencyObjective
from winnowlab.searches.walk import Goal, Point, Walk
from winnowlab.selectors.base import Choice
from winnowlab.selectors.searching import SearchingSelector
from winnowlab.validation.context import Context


class Consistency(SearchingSelector, name="consistency"):
    """Search for few columns on which rows that look alike share a class as often as they do on all columns."""

    def goal(self, context: Context) -> Goal:
        return Goal("consistency", ceiling=1.0)

    def choose(self, data: Dataset, context: Context) -> Choice:
        objective = ConsistencyObjective(data)
        task = self.task(objective, data, context, data.constant)
        outcome = self.search.run(task, functools.partial(_reach_full_consistency, objective))
        special = {"added to reach the consistency of all columns": outcome.added}
        return self.choice(context, outcome, self.explain(data, context, task, outcome, special), outcome.gains)


def _reach_full_consistency(objective: ConsistencyObjective, walk: Walk, found: Point) -> Point:
    """Add the best column until nothing is left to gain, and then drop the additions that later ones made needless.

    With a rare class no single column may gain anything. The one that leaves the fewest conflicts then leads on.
    """
    space, point = walk.space, found
    full = rounded(objective.score(space.alone(~space.nothing())).overall)[0]
    while point.score < full and len(units := space.additions(point.held)):
        near = walk.neighbours(point, units)
        tied = np.flatnonzero(near.scores == near.scores.max())
        if len(tied) > 1:
            conflicts = objective.conflicts(space.moves(point.held, units[tied], np.arange(len(tied) + 1)))
            tied = tied[rounded(conflicts).argmin() :]
        point = walk.accept(near.point(tied[0]))
    for unit in np.flatnonzero(point.held & ~found.held)[::-1]:
        without = walk.neighbours(point, np.array([unit])).point(0)
        point = walk.accept(without) if without.score == point.score else point
    return point
