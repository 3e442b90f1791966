"""The kernels of `knn`: the weight of each class among a query's k nearest rows and those tied with the k-th."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import allocating_kernel, helper, kernel, slicing_helper
from winnowlab.core.lanes import WIDTH, Singles, aligned, greater, padded
from winnowlab.learners.nearest.axes import Axes
from winnowlab.learners.nearest.dense import (
    DensePoints,
    Four,
    add_axes,
    four_zeros,
    load_four,
    locate_four,
    place,
    store_four,
)
from winnowlab.learners.nearest.order import Points, exact_distance
from winnowlab.learners.nearest.repeats import number_distinct
from winnowlab.learners.nearest.shortlist import (
    Shortlist,
    Slack,
    blur,
    kth_estimate,
    rounding_slack,
    shortlist,
    tied_up_to,
)
from winnowlab.learners.nearest.sparse import SparsePoints, estimate_sparse

_ADDED, _REMOVED, _ALL = 0, 1, 2


class Voters(NamedTuple):
    """Training rows, or sets of equal ones."""

    ballots: Floats  # the weight of each class, with shape (voters, classes)
    places: Floats  # how many neighbours each counts as
    k: int


class Batch(NamedTuple):
    """Subsets that are reached from one base, on the columns that any of them uses."""

    base: Indices
    lists: Indices  # for each subset the axes that it adds, that it removes, and that it has
    lengths: Ints


@kernel
def vote_sparse(
    points: SparsePoints, voters: Voters, first: int, sums: Floats, estimates: Singles, found: Shortlist, votes: Floats
) -> None:
    """On all axes, for the points from `first` on. The voters are the first points."""
    for row in range(len(votes)):
        slack = estimate_sparse(points, first + row, True, sums, estimates)
        count = shortlist(estimates, 0, len(sums), voters.k, slack, found)
        _vote(points, first + row, found.points[:0], voters, found, count, slack, votes[row])


@allocating_kernel
def vote_dense(
    columns: Floats,
    axes: Axes,
    rows: Voters,
    bases: Flags,
    subsets: Flags,
    starts: Ints,
    found: Shortlist,
    votes: Floats,
) -> None:
    """For each subset and test row. `columns` holds the training rows, then the test rows.

    The subsets from `starts[b]` to `starts[b + 1]` are a batch, which shares the distances on `bases[b]`. Rows that
    are equal on a batch's columns vote as one, and ask as one.
    """
    n_train, n_rows, n_classes = len(rows.places), columns.shape[1], rows.ballots.shape[1]
    numbers, firsts, chosen = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(len(axes), np.uint32)
    own_axes, table = np.empty(len(axes), axes.dtype), np.empty((n_rows * len(axes), 1))
    tiles = np.empty(padded(n_rows) * len(axes) + WIDTH, np.float32)
    estimates = np.zeros(8 * (padded(n_train) + WIDTH) + WIDTH, np.float32)
    for batch in range(len(bases)):
        members, tallies = subsets[starts[batch] : starts[batch + 1]], votes[starts[batch] : starts[batch + 1]]
        lists = np.empty((len(members), 3, len(axes)), np.uint32)
        plan = Batch(np.empty(len(axes), np.uint32), lists, np.zeros((len(members), 3), np.int64))
        n_axes, n_base = _plan(bases[batch], members, axes, chosen, own_axes, plan)
        plan, used = Batch(plan.base[:n_base], lists, plan.lengths), chosen[:n_axes]
        n_voters = number_distinct(columns.view(np.uint64), used, 0, n_train, numbers, firsts)
        n_points = n_voters + number_distinct(
            columns.view(np.uint64), used, n_train, n_rows, numbers, firsts[n_voters:]
        )
        voters = Voters(np.zeros((n_voters, n_classes)), np.zeros(n_voters), rows.k)
        _merge_voters(rows, numbers, voters)
        points = DensePoints(own_axes[:n_axes], table[: n_points * n_axes].reshape(n_points, n_axes), aligned(tiles))
        place(columns, used, firsts[:n_points], 0, padded(n_points) // WIDTH, points)
        _vote_batch(points, voters, plan, aligned(estimates), found, tallies)
        _copy_to_repeats(numbers[n_train:], tallies)


@helper
def _plan(base: Flags, subsets: Flags, axes: Axes, chosen: Indices, own_axes: Axes, plan: Batch) -> tuple[int, int]:
    """Choose a batch's columns and fill its lists. Returns the number of axes, and of those in the base."""
    n_axes = n_base = 0
    for column in range(len(base)):
        is_used = base[column]
        for subset in range(len(subsets)):
            has = subsets[subset, column]
            is_used |= has
            for kind, belongs in enumerate((has and not base[column], base[column] and not has, has)):
                plan.lists[subset, kind, plan.lengths[subset, kind]] = n_axes
                plan.lengths[subset, kind] += belongs
        chosen[n_axes], own_axes[n_axes], plan.base[n_base] = column, axes[column], n_axes
        n_axes, n_base = n_axes + is_used, n_base + base[column]
    return n_axes, n_base


@slicing_helper
def _listed(plan: Batch, subset: int, kind: int) -> Indices:
    return plan.lists[subset, kind, : plan.lengths[subset, kind]]


@helper
def _merge_voters(rows: Voters, numbers: Indices, voters: Voters) -> None:
    for row in range(len(rows.places)):
        voters.places[numbers[row]] += rows.places[row]
        for label in range(rows.ballots.shape[1]):
            voters.ballots[numbers[row], label] += rows.ballots[row, label]


@helper
def _copy_to_repeats(numbers: Indices, votes: Floats) -> None:
    """From the last row back, as no row's number is above its own place."""
    for subset in range(len(votes)):
        for row in range(len(numbers) - 1, -1, -1):
            for label in range(votes.shape[2]):
                votes[subset, row, label] = votes[subset, numbers[row], label]


@kernel
def _vote_batch(
    points: DensePoints, voters: Voters, plan: Batch, estimates: Singles, found: Shortlist, votes: Floats
) -> None:
    """Four queries at a time: their distances on the base, which each subset then corrects by its few flips."""
    n_voters, n_points = len(voters.places), len(points.table)
    stride = padded(n_voters) + WIDTH
    on_base, on_subset = estimates, estimates[4 * stride :]
    for first in range(n_voters, n_points, 4):
        queries = locate_four(points, first, n_points - 1)
        for tile in range(0, n_voters, WIDTH):
            store_four(on_base, tile, stride, add_axes(points, tile, queries, plan.base, True, four_zeros()))
        for subset in range(len(votes)):
            added, removed = _listed(plan, subset, _ADDED), _listed(plan, subset, _REMOVED)
            if len(added) or len(removed):
                _flip(points, queries, added, removed, n_voters, stride, on_base, on_subset)
            current = on_subset if len(added) or len(removed) else on_base
            slack = rounding_slack(len(plan.base) + len(added) + len(removed), 1.0, True)
            for query in range(first, min(first + 4, n_points)):
                offset = (query - first) * stride
                # Subtraction leaves the rounding of the larger sum: first at its worst, then as the shortlist has it.
                cancelled = _most_removed(points, query, removed)
                count = shortlist(current[offset:], 0, n_voters, voters.k, _widened(slack, cancelled), found)
                if len(removed):
                    cancelled = 0.0
                    for candidate in range(count):
                        cancelled = greater(on_base[offset + found.points[candidate]], cancelled)
                axes, tally = _listed(plan, subset, _ALL), votes[subset, query - n_voters]
                _vote(points, query, axes, voters, found, count, _widened(slack, cancelled), tally)


@helper
def _flip(
    points: DensePoints,
    queries: Four,
    added: Indices,
    removed: Indices,
    n_voters: int,
    stride: int,
    on_base: Singles,
    on_subset: Singles,
) -> None:
    for tile in range(0, n_voters, WIDTH):
        a, b, c, d = add_axes(points, tile, queries, added, True, load_four(on_base, tile, stride))
        if len(removed):
            p, q, r, s = add_axes(points, tile, queries, removed, True, four_zeros())
            a, b, c, d = abs(a - p), abs(b - q), abs(c - r), abs(d - s)
        store_four(on_subset, tile, stride, (a, b, c, d))


@helper
def _most_removed(points: DensePoints, query: int, removed: Indices) -> float:
    total = 0.0
    for axis in removed:
        reach = abs(points.table[query, axis] - points.axes[axis]["middle"]) + 0.5
        total += 1.0 if points.axes[axis]["nominal"] else greater(reach * reach, 1.0)
    return total


@helper
def _widened(slack: Slack, cancelled: float) -> Slack:
    return Slack(slack.relative, slack.root, slack.absolute + slack.relative * cancelled)


@helper
def _vote(
    points: Points, query: int, axes: Indices, voters: Voters, found: Shortlist, count: int, slack: Slack, tally: Floats
) -> None:
    """Estimates clearly under the k-th vote, those clearly over it do not, and exact distances decide the rest."""
    for candidate in range(count):
        found.places[candidate] = voters.places[found.points[candidate]]
    low, high = -np.inf, np.inf
    if count <= 8 * voters.k + 2 * WIDTH:  # Counting is quadratic, and a longer list is mostly ties in any case.
        kth = kth_estimate(found, count, voters.k)
        low, high = kth - blur(kth, slack), kth + blur(kth, slack)
    n_close, open_places = 0, float(voters.k)
    for candidate in range(count):
        estimate = found.estimates[candidate]
        found.hits[np.uint64(n_close)] = candidate
        n_close += (low <= estimate) & (estimate <= high)
        open_places -= found.places[candidate] * (estimate < low)
    if n_close > 1:
        _settle(points, query, axes, found, n_close, open_places)
    for label in range(len(tally)):
        total = 0.0
        for candidate in range(count):
            total += voters.ballots[found.points[candidate], label] * (found.estimates[candidate] <= high)
        tally[label] = total


@helper
def _settle(points: Points, query: int, axes: Indices, found: Shortlist, n_close: int, open_places: float) -> None:
    """Give the open places to the nearest of the close calls and their ties. The others' estimates become NaN."""
    close = found.hits[:n_close]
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
