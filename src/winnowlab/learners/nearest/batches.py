"""Votes on many subsets of dense columns, which share the distances on a base."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import allocating_kernel, helper, kernel, slicing_helper
from winnowlab.core.lanes import WIDTH, Singles, aligned, greater, padded
from winnowlab.learners.nearest.axes import Axes
from winnowlab.learners.nearest.dense import DensePoints, Four, add_axes, four_zeros, load_four, locate_four, place, store_four
from winnowlab.learners.nearest.repeats import number_distinct
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, kth_bound, list_within, rounding_slack
from winnowlab.learners.nearest.sweep import Sweep, sort_along_line, widen
from winnowlab.learners.nearest.votes import Voters, vote

_ADDED, _REMOVED, _ALL = 0, 1, 2
# A query's first window reaches this many times as far as the last queries' neighbours did.
_REACH = 1.3


class _Plan(NamedTuple):
    """A batch's subsets, on axes that are the columns which any of them uses."""

    columns: Indices
    shared: Indices  # the numeric columns that all of them use
    base: Indices
    lists: Indices  # for each subset the axes that it adds, that it removes, and that it has
    lengths: Ints
    reach: Floats  # for each subset


@allocating_kernel
def vote_dense(
    columns: Floats, axes: Axes, rows: Voters, bases: Flags, subsets: Flags, starts: Ints, found: Shortlist, votes: Floats
) -> None:
    """For each subset and test row. `columns` holds the training rows, then the test rows.

    The subsets from `starts[b]` to `starts[b + 1]` are a batch, which shares the distances on `bases[b]`. Rows that
    are equal on a batch's columns vote as one, and ask as one.
    """
    (width, n_rows), (n_train, n_classes), bits = columns.shape, rows.ballots.shape, columns.view(np.uint64)
    numbers, firsts, moved_to = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    own_axes, table = np.empty(width, axes.dtype), np.empty(n_rows * width)
    tiles = aligned(np.empty(padded(n_rows) * width + WIDTH, np.float32))
    estimates = aligned(np.zeros(8 * (padded(n_train) + WIDTH) + WIDTH, np.float32))
    sweep = Sweep(np.empty(n_rows), np.empty(n_train // WIDTH + 2), np.empty(n_train // WIDTH + 2))
    for batch in range(len(bases)):
        members = subsets[starts[batch] : starts[batch + 1]]
        lists, lengths = np.empty((len(members) + 1, 3, width), np.uint32), np.zeros((len(members), 3), np.int64)
        room = _Plan(lists[-1, 0], lists[-1, 1], lists[-1, 2], lists, lengths, np.zeros(len(members)))
        n_axes, n_shared, n_base = _fill_plan(bases[batch], members, axes, own_axes, room)
        plan = _Plan(room.columns[:n_axes], room.shared[:n_shared], room.base[:n_base], lists, lengths, room.reach)

        n_voters = number_distinct(bits, plan.columns, 0, n_train, numbers, firsts)
        n_points = n_voters + number_distinct(bits, plan.columns, n_train, n_rows, numbers, firsts[n_voters:])
        sort_along_line(columns, axes, plan.shared, firsts[:n_points], n_voters, moved_to, sweep)
        voters = Voters(np.zeros((n_voters, n_classes)), np.zeros(n_voters), rows.k)
        _merge_voters(rows, numbers, moved_to, voters)
        points = DensePoints(own_axes[:n_axes], table[: n_points * n_axes].reshape(n_points, n_axes), tiles)
        place(columns, plan.columns, firsts[:n_points], 0, padded(n_points) // WIDTH, points)

        tallies = np.empty((len(members), n_points - n_voters, n_classes))
        _vote_batch(points, voters, plan, sweep, estimates, found, tallies)
        _copy_to_rows(tallies, numbers[n_train:], moved_to[n_voters:], n_voters, votes[starts[batch] :])


@helper
def _fill_plan(base: Flags, subsets: Flags, axes: Axes, own_axes: Axes, plan: _Plan) -> tuple[int, int, int]:
    """Returns the lengths of the plan's `columns`, `shared` and `base`."""
    n_axes = n_shared = n_base = 0
    for column in range(len(base)):
        is_used, is_shared = base[column], not axes[column]["nominal"]
        for subset in range(len(subsets)):
            has = subsets[subset, column]
            is_used, is_shared = is_used | has, is_shared & has
            for kind, belongs in enumerate((has and not base[column], base[column] and not has, has)):
                plan.lists[subset, kind, plan.lengths[subset, kind]] = n_axes
                plan.lengths[subset, kind] += belongs
        plan.columns[n_axes], plan.shared[n_shared], plan.base[n_base] = column, column, n_axes
        own_axes[n_axes] = axes[column]
        n_axes, n_shared, n_base = n_axes + is_used, n_shared + is_shared, n_base + base[column]
    return n_axes, n_shared, n_base


@slicing_helper
def _listed(plan: _Plan, subset: int, kind: int) -> Indices:
    return plan.lists[subset, kind, : plan.lengths[subset, kind]]


@helper
def _merge_voters(rows: Voters, numbers: Indices, moved_to: Indices, voters: Voters) -> None:
    for row in range(len(rows.places)):
        voter = moved_to[numbers[row]]
        voters.places[voter] += rows.places[row]
        for label in range(rows.ballots.shape[1]):
            voters.ballots[voter, label] += rows.ballots[row, label]


@helper
def _copy_to_rows(tallies: Floats, numbers: Indices, moved_to: Indices, n_voters: int, votes: Floats) -> None:
    for subset in range(len(tallies)):
        for label in range(tallies.shape[2]):
            for row in range(len(numbers)):
                votes[subset, row, label] = tallies[subset, np.uint64(moved_to[numbers[row]] - n_voters), label]


@kernel
def _vote_batch(
    points: DensePoints, voters: Voters, plan: _Plan, sweep: Sweep, estimates: Singles, found: Shortlist, votes: Floats
) -> None:
    """Four queries at a time, in a window of tiles that grows until no voter outside it can be near enough."""
    n_voters, n_points = len(voters.places), len(points.table)
    stride, home = padded(n_voters) + WIDTH, 0
    for first in range(n_voters, n_points, 4):
        last = min(first + 4, n_points) - 1
        queries, shadows = locate_four(points, first, last), sweep.shadows
        while sweep.most_before[home + 1] < shadows[first] and (home + 1) * WIDTH < n_voters:
            home += 1
        on_base = home, home
        for subset in range(len(votes)):
            added, removed = _listed(plan, subset, _ADDED), _listed(plan, subset, _REMOVED)
            slack = rounding_slack(len(plan.base) + len(added) + len(removed), 1.0, True)
            reach, plan.reach[subset] = plan.reach[subset], 0.0
            window = widen(sweep, home, home + 1, shadows[first] - reach, shadows[last] + reach)
            on_subset, query = (home, home), first
            while query <= last:
                if window != on_subset:
                    _estimate(points, queries, plan.base, added, removed, window, on_base, on_subset, stride, estimates)
                    on_base, on_subset = (min(on_base[0], window[0]), max(on_base[1], window[1])), window
                before, after = estimates[(query - first) * stride :], estimates[(query - first + 4) * stride :]
                start, stop = window[0] * WIDTH, min(window[1] * WIDTH, n_voters)
                # Subtraction leaves the rounding of the larger sum: first at its worst, then as the shortlist has it.
                cancelled = _most_removed(points, query, removed)
                bound = kth_bound(after, start, stop, voters.k, _widened(slack, cancelled), found)
                radius = np.sqrt(bound)
                window = widen(sweep, window[0], window[1], shadows[query] - radius, shadows[query] + radius)
                if window != on_subset:
                    # A bound from a small window is loose, so the window at most triples before the next is taken.
                    span = on_subset[1] - on_subset[0]
                    window = max(window[0], on_subset[0] - span), min(window[1], on_subset[1] + span)
                    continue
                count = list_within(after, start, stop, bound, found)
                if len(removed):
                    cancelled = 0.0
                    for candidate in range(count):
                        cancelled = greater(before[found.points[candidate]], cancelled)
                axes, tally = _listed(plan, subset, _ALL), votes[subset, query - n_voters]
                vote(points, query, axes, voters, found, count, _widened(slack, cancelled), tally)
                plan.reach[subset] += _REACH / 4 * radius
                query += 1


@helper
def _estimate(
    points: DensePoints,
    queries: Four,
    base: Indices,
    added: Indices,
    removed: Indices,
    window: tuple[int, int],
    on_base: tuple[int, int],
    on_subset: tuple[int, int],
    stride: int,
    estimates: Singles,
) -> None:
    """Extend the four rows of distances on the base, and the four on a subset, from the tiles they cover to a window."""
    for number in range(window[0], window[1]):
        if on_subset[0] <= number < on_subset[1]:
            continue
        tile = number * WIDTH
        if on_base[0] <= number < on_base[1]:
            sums = load_four(estimates, tile, stride)
        else:
            sums = add_axes(points, tile, queries, base, True, four_zeros())
            store_four(estimates, tile, stride, sums)
        a, b, c, d = add_axes(points, tile, queries, added, True, sums)
        if len(removed):
            p, q, r, s = add_axes(points, tile, queries, removed, True, four_zeros())
            a, b, c, d = abs(a - p), abs(b - q), abs(c - r), abs(d - s)
        store_four(estimates, 4 * stride + tile, stride, (a, b, c, d))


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
