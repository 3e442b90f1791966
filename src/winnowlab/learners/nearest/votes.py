"""The weight of each class among a query's k nearest rows and those tied with the k-th."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import WIDTH, Singles, lesser
from winnowlab.learners.nearest.order import Points, estimate_line, exact_distance
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, kth_estimate, shortlist, tied_up_to


class Voters(NamedTuple):
    """Training rows, or sets of equal ones."""

    ballots: Floats  # the weight of each class, with shape (voters, classes)
    places: Floats  # how many neighbours each counts as
    k: int


@kernel
def vote_by_lines(
    points: Points, voters: Voters, first: int, sums: Floats, estimates: Singles, found: Shortlist, votes: Floats
) -> None:
    """Add to `votes`, on all axes, for the sparse or tabulated points from `first` on. The voters are the first.

    Estimates make a shortlist, so exact distances are needed only for the close calls.
    """
    for row in range(len(votes)):
        slack = estimate_line(points, first + row, True, sums, estimates)
        count = shortlist(estimates, 0, len(sums), voters.k, slack, found)
        _vote(points, first + row, voters, found, count, slack, votes[row])


@helper
def _vote(
    points: Points, query: int, voters: Voters, found: Shortlist, count: int, slack: Slack, tally: Floats
) -> None:
    """Every voter up to the k-th estimate or close to it votes. Where several are close, the losers' votes go again."""
    for candidate in range(count):
        found.places[candidate] = voters.places[found.points[candidate]]
    low, high = -np.inf, np.inf
    if count <= 8 * voters.k + 2 * WIDTH:  # Counting is quadratic, and a longer list is mostly ties in any case.
        kth = kth_estimate(found, count, voters.k)
        low, high = kth - blur(kth, slack), kth + blur(kth, slack)
    n_close, open_places = 0, float(voters.k)
    for candidate in range(count):
        voter, estimate = found.points[candidate], found.estimates[candidate]
        for label in range(len(tally)):
            tally[label] += voters.ballots[voter, label] * (estimate <= high)
        found.points[n_close] = voter
        n_close += low <= estimate <= high
        open_places -= found.places[candidate] * (estimate < low)
    if n_close > 1:
        settle(points, query, found.points[:0], voters, found, n_close, open_places, tally)


@helper
def settle(
    points: Points,
    query: int,
    axes: Indices,
    voters: Voters,
    found: Shortlist,
    count: int,
    open_places: float,
    tally: Floats,
) -> None:
    """Of the close calls in `found`, the nearest and their ties fill the open places. Take back the others' votes."""
    for call in range(count):
        found.exact[call] = exact_distance(points, query, np.int64(found.points[call]), axes, True)
    last, left = -1.0, float(open_places)
    while left > 0 and last < np.inf:
        least = np.inf
        for call in range(count):
            least = lesser(found.exact[call] if found.exact[call] > last else np.inf, least)
        for call in range(count):
            left -= voters.places[found.points[call]] * (found.exact[call] == least)
        last = least
    limit = tied_up_to(last, True)
    for call in range(count):
        if found.exact[call] > limit:
            for label in range(len(tally)):
                tally[label] -= voters.ballots[found.points[call], label]
