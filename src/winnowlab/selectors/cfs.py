"""Correlation-based feature selection."""

import functools

import numpy as np

from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.objectives.cfs import CfsObjective
from winnowlab.searches.walk import Goal, Point, Walk
from winnowlab.selectors.base import Choice
from winnowlab.selectors.searching import SearchingSelector
from winnowlab.validation.context import Context


class Cfs(SearchingSelector, name="cfs"):
    """Search for columns that tell much about the target, and little about each other."""

    takes = Takes.ANY_TARGET

    locally_predictive: bool = param(
        default=True, doc="After the search, add each column that is no closer to a kept one than to the target."
    )

    def goal(self, context: Context) -> Goal:
        return Goal("CFS merit")

    def choose(self, data: Dataset, context: Context) -> Choice:
        objective = CfsObjective(data)
        task = self.task(objective, data, context, objective.one_bin)
        sequel = functools.partial(_add_locally_predictive, objective) if self.locally_predictive else None
        outcome = self.search.run(task, sequel)
        special = {
            "tells nothing of the target by itself": outcome.left_out(objective.relevance == 0),
            "locally predictive: no closer to a kept column than to the target": outcome.added,
        }
        reasons = self.explain(data, context, task, outcome, special)
        remark = "" if outcome.score is None else f"the merit is {outcome.score:.4g}"
        return self.choice(context, outcome, reasons, objective.relevance, remark)


def _add_locally_predictive(objective: CfsObjective, walk: Walk, found: Point) -> Point:
    """Go by falling relevance. A column that passes brings its block with it."""
    space, held, relevance = walk.space, found.held.copy(), objective.relevance
    waiting = np.flatnonzero((space.unit_of >= 0) & (relevance > 0))
    waiting = waiting[np.argsort(-relevance[waiting], kind="stable")]
    joined = space.columns(held)
    while True:
        for column in joined.tolist():
            waiting = waiting[objective.links(column)[objective.places[waiting]] <= relevance[waiting]]
        units = space.unit_of[waiting]
        units = units[~held[units] & (space.sizes[units] <= space.most - space.size(held))]
        if len(units) == 0:
            return walk.point(held)
        held[units[0]] = True
        joined = space.columns_of(units[0])
