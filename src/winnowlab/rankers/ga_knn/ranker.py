"""GA/KNN (Li et al. 2001; Leng et al. 2010): columns that are often part of small subsets that classify well."""

import dataclasses
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.errors import InputError
from winnowlab.core.method import Takes, param
from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.rankers.base import Ranker
from winnowlab.validation.context import Context

_PAPERS_THRESHOLD = 0.8
_QUANTILE_SAMPLE = 1000
_TRIAL_SEARCHES = 8


class Harvest(NamedTuple):
    """What the searches saved."""

    chromosomes: Indices  # columns, with shape (searches, size)
    fitness: Floats
    threshold: float
    chance: float  # the share of the chromosomes that would hold a column if all were drawn at random

    @property
    def n_missed(self) -> int:
        return int((self.fitness < self.threshold).sum())


class GaKnn(Ranker, name="ga_knn"):
    """The share of many small subsets, each bred until its nearest neighbours classify well, that hold a column.

    Fitness is the share of rows that their nearest other rows classify rightly, by Euclidean distance on
    standardised columns. A missing number lies at the mean, and unequal labels differ by 1. Equal distances go to
    the lower row. A row's own group is never its neighbour.
    """

    univariate: ClassVar[bool] = False
    # A row's copy would be its nearest neighbour, so a weight cannot mean copies.
    stand_in = "relieff"
    takes: ClassVar[Takes] = Takes.ANYTHING & ~Takes.WEIGHTS

    chromosomes: int = param(default=3000, at_least=1, doc="How many searches are run. Each saves one subset.")
    size: int = param(default=10, at_least=1, doc="The columns in a subset: at most one fewer than there are.")
    neighbors: int = param(default=3, at_least=1, doc="How many nearest rows classify a row.")
    rule: Literal["majority", "consensus"] = param(default="majority", doc="Whether most or all of them must be right.")
    threshold: float | None = param(
        default=None, at_least=0, at_most=1, doc="The fitness that ends a search: 0.8 unless this or quantile is given."
    )
    quantile: float | None = param(
        default=None, at_least=0, at_most=1, doc="Take this quantile of random subsets' fitness as the threshold."
    )
    population: int = param(default=100, at_least=1, doc="How many random subsets a search starts from.")
    children: int = param(default=1000, at_least=0, doc="After this many mutations a search saves its best subset.")

    def check_parameters(self) -> None:
        if self.threshold is not None and self.quantile is not None:
            raise InputError("ga_knn has both a threshold and a quantile; give one of them")

    def cost(self, data: Dataset) -> Quadratic:
        return Quadratic(data.n_rows**2 * self.chromosomes * (self.population + self.children) / 4)

    def for_trial(self) -> tuple[Ranker, float]:
        return dataclasses.replace(self, chromosomes=_TRIAL_SEARCHES), self.chromosomes / _TRIAL_SEARCHES

    def scores(self, data: Dataset, context: Context) -> Floats:
        if data.constant.all():
            return np.zeros(data.n_features)
        harvest = self.harvest(data, context.seed)
        context.notices.append(f"ga_knn: by chance alone a column would score {harvest.chance:.3g}.")
        if harvest.n_missed:
            context.notices.append(
                f"ga_knn: {harvest.n_missed:,} of {self.chromosomes:,} searches did not reach the fitness "
                f"{harvest.threshold:.3g}, and saved their best subset."
            )
        return np.bincount(harvest.chromosomes.reshape(-1), minlength=data.n_features) / self.chromosomes

    def harvest(self, data: Dataset, seed: int) -> Harvest:
        """Run the searches among the columns that vary, of which there must be one."""
        from winnowlab.rankers.ga_knn.fitness import make_problem
        from winnowlab.rankers.ga_knn.search import search

        varying = np.flatnonzero(~data.constant).astype(np.uint32)
        problem = make_problem(data.take_columns(varying.astype(np.int64)), self.neighbors, self.rule == "consensus")
        size = max(1, min(self.size, len(varying) - 1))
        threshold = _PAPERS_THRESHOLD if self.threshold is None else self.threshold
        if self.quantile is not None:
            _, at_random = search(problem, size, derive(seed, self.name, "quantile"), _QUANTILE_SAMPLE, 1, 0, 0)
            threshold = float(np.quantile(at_random / data.n_rows, self.quantile, method="inverted_cdf"))
        goal = int((np.arange(data.n_rows + 1) / data.n_rows).searchsorted(threshold))
        limits = self.chromosomes, self.population, self.children, goal
        saved, fitness = search(problem, size, derive(seed, self.name), *limits)
        return Harvest(varying[saved], fitness / data.n_rows, threshold, size / len(varying))
