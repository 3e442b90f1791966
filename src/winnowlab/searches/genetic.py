"""An evolutionary search, in which an individual is a subset."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from winnowlab.core.arrays import Flags
from winnowlab.core.method import param
from winnowlab.core.seeds import generator
from winnowlab.searches.base import Search
from winnowlab.searches.space import Space
from winnowlab.searches.survival import Pressure, Scheme, survivors
from winnowlab.searches.walk import Point, Walk

Crossover = Literal["uniform", "one_point", "shuffle"]


class Genetic(Search, name="genetic"):
    """Breed subsets by crossover and mutation, and keep the best one ever seen."""

    population: int = param(default=5, at_least=1, at_most=2000, doc="Subsets in a generation.")
    generations: int = param(default=30, at_least=1, doc="The most generations.")
    patience: int | None = param(default=None, at_least=1, doc="End after this many generations without a gain.")
    target: float | None = param(default=None, doc="End once a subset scores this well.")
    p_initialize: float = param(default=0.5, at_least=0, at_most=1, doc="A column's chance to be in a first subset.")
    p_mutation: float | None = param(
        default=None, at_least=0, at_most=1, doc="A column's chance to flip; by default 1 / the number of columns."
    )
    p_crossover: float = param(default=0.5, at_least=0, at_most=1, doc="A pair's chance to have two children.")
    crossover: Crossover = param(default="uniform", doc="Which columns a pair swaps.")
    selection: Scheme = param(default="tournament", doc="How the next generation is drawn.")
    tournament_share: float = param(default=0.25, above=0, at_most=1, doc="How much of the pool a tournament draws.")
    temperature: float = param(default=1.0, above=0, doc="The first temperature of `boltzmann`.")
    dynamic_pressure: bool = param(default=True, doc="Tournaments grow, and the temperature falls, as time goes on.")
    keep_best: bool = param(default=False, doc="The best subset ever seen is in every generation.")
    fewest: int = param(default=1, at_least=1, doc="The least size. Set it to `k` for an exact size.")

    def fewest_columns(self) -> int:
        return self.fewest

    def explore(self, walk: Walk) -> Point:
        space, goal, rng = walk.space, walk.task.goal, generator(walk.task.seed, "genetic")
        enough = goal.ceiling if self.target is None else min(goal.ceiling, goal.sign * self.target)
        parents = [self._founder(space, rng) for _ in range(self.population)]
        best, n_stale = walk.point(parents[0]), 0
        for generation in range(self.generations):
            pool = walk.points(self._breed(parents, space, rng))
            record = best.score if generation else -np.inf
            for point in pool:
                best = point if walk.beats(point, best) else best
            walk.accept(best)
            n_stale = 0 if best.score > record else n_stale + 1
            if best.score >= enough or n_stale == self.patience:
                break
            scores, sizes = np.array([p.score for p in pool]), np.array([space.size(p.held) for p in pool])
            count = self.population - self.keep_best
            drawn = survivors(self.selection, scores, sizes, count, self._pressure(generation), rng)
            parents = [best.held] * self.keep_best + [pool[place].held for place in drawn]
        return walk.best(self.fewest) or best

    def _founder(self, space: Space, rng: np.random.Generator) -> Flags:
        count = rng.binomial(space.n_units, self.p_initialize)
        # Cut down to the limit itself, it would have hardly any offspring that fit.
        count = count if count <= space.room else int(rng.integers(space.room + 1))
        return space.fill(rng.permutation(space.n_units), count, self.fewest)

    def _breed(self, parents: list[Flags], space: Space, rng: np.random.Generator) -> list[Flags]:
        """The parents, their children, and a mutant of each. New subsets that break the size limits are dropped."""

        def fits(held: Flags) -> bool:
            return self.fewest <= space.size(held) <= space.most

        family = [*parents, *filter(fits, self._children(parents, rng))]
        chance = 1 / max(space.n_units, 1) if self.p_mutation is None else self.p_mutation
        return [*family, *filter(fits, (held ^ (rng.random(space.n_units) < chance) for held in family))]

    def _children(self, parents: list[Flags], rng: np.random.Generator) -> Iterator[Flags]:
        order = rng.permutation(len(parents))
        for first, second in zip(order[::2], order[1::2], strict=False):
            mother, father = parents[first], parents[second]
            if len(mother) > 1 and rng.random() < self.p_crossover:
                swapped = swapped_places(self.crossover, len(mother), rng)
                yield np.where(swapped, father, mother)
                yield np.where(swapped, mother, father)

    def _pressure(self, generation: int) -> Pressure:
        elapsed = generation / (self.generations + 1) if self.dynamic_pressure else 0.0
        return Pressure(self.tournament_share + (1 - self.tournament_share) * elapsed, self.temperature * (1 - elapsed))


def swapped_places(crossover: Crossover, length: int, rng: np.random.Generator) -> Flags:
    if crossover == "uniform":
        return rng.random(length) < 0.5
    places = np.arange(length) if crossover == "one_point" else rng.permutation(length)
    return np.asarray(places >= rng.integers(1, length))
