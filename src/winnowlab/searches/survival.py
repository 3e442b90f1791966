"""The genetic search's selection schemes: which members of a pool make the next generation."""

from typing import Literal, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints

Scheme = Literal["tournament", "uniform", "cut", "roulette", "universal", "boltzmann", "rank", "non_dominated"]


class Pressure(NamedTuple):
    share: float  # of the pool that meets in a tournament
    temperature: float


def survivors(
    scheme: Scheme, scores: Floats, sizes: Ints, count: int, pressure: Pressure, rng: np.random.Generator
) -> Ints:
    """`count` places in the pool. Of equal scores, the smaller subset counts as better."""
    n_pool, best_first = len(scores), np.lexsort((sizes, -scores))
    # An undefined score stands with the worst.
    scores = np.maximum(scores, scores[np.isfinite(scores)].min()) if np.isfinite(scores).any() else np.zeros(n_pool)
    match scheme:
        case "tournament":
            n_entrants = max(1, int(pressure.share * n_pool + 0.5))
            winners: Ints = rng.integers(n_pool, size=(count, n_entrants)).min(axis=1)
            return best_first[winners]
        case "uniform":
            return rng.integers(n_pool, size=count)
        case "cut":
            return best_first[:count]
        case "roulette":
            return _spin(scores - min(scores.min(), 0), rng.random(count))
        case "universal":
            return _spin(scores - min(scores.min(), 0), (rng.random() + np.arange(count)) / count)
        case "boltzmann":
            return _spin(np.exp((scores - scores.max()) / pressure.temperature), rng.random(count))
        case "rank":
            return best_first[_spin(np.arange(n_pool, 0.0, -1), rng.random(count))]
        case "non_dominated":
            return _by_front(scores, sizes, count)


def _spin(shares: Floats, pointers: Floats) -> Ints:
    edges = (shares if shares.any() else np.ones(len(shares))).cumsum()
    return np.asarray(edges[:-1].searchsorted(pointers * edges[-1], "right"))


def _by_front(scores: Floats, sizes: Ints, count: int) -> Ints:
    """Whole Pareto fronts of high score and small size, and of the last one its least crowded members."""
    no_worse = (scores[:, None] >= scores) & (sizes[:, None] <= sizes)
    dominates = no_worse & ~no_worse.T
    left, order = np.ones(len(scores), np.bool_), np.zeros(0, np.int64)
    while left.any() and len(order) < count:
        front = np.flatnonzero(left & ~dominates[left].any(axis=0))
        left[front] = False
        front = front[np.argsort(-scores[front], kind="stable")]  # On a front, this orders the sizes too.
        distances = np.full(len(front), np.inf)
        distances[1:-1] = sum((v[:-2] - v[2:]) / (np.ptp(v) or 1) for v in (scores[front], sizes[front]))
        order = np.concatenate((order, front[np.argsort(-distances, kind="stable")]))
    return order[:count]
