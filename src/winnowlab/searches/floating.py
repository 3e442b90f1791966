"""Pudil's sequential floating forward selection."""

from winnowlab.core.method import param
from winnowlab.searches.base import Search
from winnowlab.searches.walk import Point, Walk


class Floating(Search, name="floating"):
    """Add the best column, then remove columns while that gives the best subset yet of its size."""

    patience: int | None = param(
        default=5, at_least=1, doc="End this many columns above the best subset's size. None goes on to the largest."
    )

    def explore(self, walk: Walk) -> Point:
        best = here = walk.accept(walk.point(walk.space.nothing()))
        patience = self.patience or walk.space.n_units
        records = {walk.space.size(here.held): here.score}

        def sets_record(point: Point) -> bool:
            nonlocal best
            size = walk.space.size(point.held)
            if size in records and point.score <= records[size]:
                return False
            records[size] = point.score
            best = walk.accept(point) if walk.beats(point, best) else best
            return True

        while here.held.sum() - best.held.sum() < patience and (larger := walk.best_step(here, adding=True)):
            sets_record(here := larger)
            while (smaller := walk.best_step(here, adding=False)) and sets_record(smaller):
                here = smaller
        return best
