"""The weight of each class among a query's k nearest rows and those tied with the k-th."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.bits import popcount, trailing_zeros
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Singles, as_bits, load_until
from winnowlab.learners.nearest.order import Points, exact_distance
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, kth_estimate, shortlist, tied_up_to
from winnowlab.learners.nearest.sparse import SparsePoints, estimate_sparse


class Voters(NamedTuple):
    """Training rows, or sets of equal ones."""

    ballots: Floats  # the weight of each class, with shape (voters, classes)
    places: Floats  # how many neighbours each counts as
    k: int


@kernel
def vote_sparse(
    points: SparsePoints, voters: Voters, first: int, sums: Floats, estimates: Singles, found: Shortlist, votes: Floats
) -> None:
    """On all axes, for the points from `first` on. The voters are the first points."""
    for row in range(len(votes)):
        slack = estimate_sparse(points, first + row, True, sums, estimates)
        count = shortlist(estimates, 0, len(sums), voters.k, slack, found)
        vote(points, first + row, found.points[:0], voters, found, count, slack, votes[row])


@helper
def vote(
    points: Points, query: int, axes: Indices, voters: Voters, found: Shortlist, count: int, slack: Slack, tally: Floats
) -> None:
    """Estimates clearly under the k-th vote, those clearly over it do not, and exact distances decide the rest."""
    for candidate in range(count):
        found.places[candidate] = voters.places[found.points[candidate]]
    low, high = np.float32(-np.inf), np.float32(np.inf)
    if count <= 8 * voters.k + 2 * WIDTH:  # Counting is quadratic, and a longer list is mostly ties in any case.
        kth = kth_estimate(found, count, voters.k)
        low, high = np.float32(kth - blur(kth, slack)), np.float32(kth + blur(kth, slack))
    n_close = 0
    for first in range(0, count, WIDTH):
        own = load_until(found.estimates, first, count, np.nan)
        n_close += popcount(as_bits(own <= high) & ~as_bits(own < low))
    if n_close > 1:
        _settle(points, query, axes, found, count, voters.k, low, high)
    for label in range(len(tally)):
        tally[label] = 0.0
    for first in range(0, count, WIDTH):
        voting = as_bits(load_until(found.estimates, first, count, np.nan) <= high)
        for label in range(len(tally)):
            total, left = tally[label], voting
            while left:
                total += voters.ballots[found.points[np.uint64(first + trailing_zeros(left))], label]
                left &= left - np.uint64(1)
            tally[label] = total


@helper
def _settle(
    points: Points, query: int, axes: Indices, found: Shortlist, count: int, k: int, low: float, high: float
) -> None:
    """Give the open places to the nearest of the close calls and their ties. The others' estimates become NaN."""
    close, n_close, open_places = found.hits, 0, float(k)
    for candidate in range(count):
        estimate = found.estimates[candidate]
        close[np.uint64(n_close)] = candidate
        n_close += (low <= estimate) & (estimate <= high)
        open_places -= found.places[candidate] * (estimate < low)
    for call in range(n_close):
        found.exact[call] = exact_distance(points, query, np.int64(found.points[close[call]]), axes, True)
    last = -1.0
    while open_places > 0:
        least = np.inf
        for call in range(n_close):
            least = min(least, found.exact[call] if found.exact[call] > last else np.inf)
        if least == np.inf:
            break
        for call in range(n_close):
            open_places -= found.places[close[call]] * (found.exact[call] == least)
        last = least
    limit = tied_up_to(last, True)
    for call in range(n_close):
        if found.exact[call] > limit:
            found.estimates[close[call]] = np.nan
