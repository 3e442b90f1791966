"""Liu and Setiono's Las Vegas wrapper, for any objective."""

import numpy as np

from winnowlab.core.arrays import Flags
from winnowlab.core.method import param
from winnowlab.core.seeds import generator
from winnowlab.searches.base import Search
from winnowlab.searches.space import Space
from winnowlab.searches.walk import Point, Walk

_MOST_DRAWN_AT_ONCE = 64


class LasVegas(Search, name="las_vegas"):
    """Draw random subsets, and keep one that scores better than the best so far, or as well with fewer columns."""

    patience: int = param(default=50, at_least=1, doc="End after this many draws in a row without a better subset.")
    threshold: float | None = param(
        default=None, doc="The score that a draw must first beat, in place of that of all columns."
    )

    def explore(self, walk: Walk) -> Point:
        space, rng = walk.space, generator(walk.task.seed, "las_vegas")
        everything = ~space.nothing()
        best = walk.accept(walk.point(everything if space.size(everything) <= space.most else _draw(space, rng)))
        bar = best if self.threshold is None else best._replace(score=walk.task.goal.sign * self.threshold)
        n_misses = 0
        while n_misses < self.patience:
            # These draws are made whatever their scores are, so they can be scored together.
            count = min(self.patience - n_misses, _MOST_DRAWN_AT_ONCE)
            for point in walk.points([_draw(space, rng) for _ in range(count)]):
                n_misses += 1
                if walk.beats(point, bar):
                    best = bar = walk.accept(point)
                    n_misses = 0
        return best


def _draw(space: Space, rng: np.random.Generator) -> Flags:
    """Every size is as likely as any other."""
    count = int(rng.integers(max(1, min(space.n_units, space.room)))) + 1
    return space.fill(rng.permutation(space.n_units), count, 0)
