"""Made-up objectives, on which a search's every step can be foreseen."""

import itertools

import numpy as np

from winnowlab.catalog.resolve import resolve
from winnowlab.core.subsets import Scores
from winnowlab.searches.base import Search
from winnowlab.searches.space import Space
from winnowlab.searches.walk import Goal, Task

SEARCHES = [
    "best_first",
    "best_first(direction=backward)",
    "best_first(direction=both)",
    "forward",
    "backward",
    "floating",
    "genetic",
    "las_vegas",
    "exhaustive",
]


class Landscape:
    """`function` takes a tuple of columns, and gives a score or the folds' scores."""

    def __init__(self, function):
        self.function, self.asked = function, []

    def score(self, moves):
        subsets = [tuple(moves.subset(move).tolist()) for move in range(moves.n_moves)]
        by_fold = np.array([np.atleast_1d(self.function(subset)) for subset in subsets], float)
        self.asked += subsets
        return Scores(by_fold.mean(axis=1), by_fold)


def all_subsets(n_columns):
    return [s for size in range(n_columns + 1) for s in itertools.combinations(range(n_columns), size)]


def rugged(seed, n_columns=7):
    """Random scores with many ties."""
    rng = np.random.default_rng(seed)
    worth = rng.integers(-2, 4, n_columns)
    return {s: (20 + worth[list(s)].sum() + rng.integers(6)) / 64 for s in all_subsets(n_columns)}.__getitem__


def run(text, function, n_columns=7, *, forced=(), blocks=(), idle=(), k=None, sign=1.0, **fields):
    search = resolve(text, Search)
    blocks = [np.array(block) for block in blocks]
    space = Space(np.isin(np.arange(n_columns), idle), np.array(forced, np.int64), blocks, k, search.exact_size)
    objective = function if hasattr(function, "score") else Landscape(function)
    names = tuple(f"c{column}" for column in range(n_columns))
    return search.run(Task(objective, Goal("made up", sign, has_folds=True), space, names, **fields))


def chosen(*arguments, **options):
    return tuple(run(*arguments, **options).columns.tolist())
