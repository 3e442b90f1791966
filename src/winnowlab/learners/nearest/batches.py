"""Votes on many subsets of dense columns, which share the distances on a base."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import allocating_kernel, helper, kernel, slicing_helper
from winnowlab.core.lanes import WIDTH, Singles, aligned, greater, lesser, padded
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
from winnowlab.learners.nearest.repeats import number_distinct
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, kth_bound, list_within, rounding_slack
from winnowlab.learners.nearest.sweep import Sweep, Window, sort_along_line, widen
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


class _Group(NamedTuple):
    """Up to four queries that follow one another."""

    first: int
    size: int
    located: Four
    home: int  # the tile of voters beside them


class _Room(NamedTuple):
    estimates: Singles  # a group's four rows on the base, then four on a subset
    stride: int
    bounds: Floats
    found: Shortlist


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
    (width, n_rows), (n_train, n_classes), bits = columns.shape, rows.ballots.shape, columns.view(np.uint64)
    numbers, firsts, moved_to = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    own_axes, table = np.empty(width, axes.dtype), np.empty(n_rows * width)
    tiles = aligned(np.empty(padded(n_rows) * width + WIDTH, np.float32))
    stride = padded(n_train) + WIDTH
    room = _Room(aligned(np.zeros(8 * stride + WIDTH, np.float32)), stride, np.empty(4), found)
    sweep = Sweep(np.empty(n_rows), np.empty(n_train // WIDTH + 2), np.empty(n_train // WIDTH + 2))
    is_plain = True
    for column in range(width):
        is_plain &= axes[column]["plain"]
    for batch in range(len(bases)):
        members = subsets[starts[batch] : starts[batch + 1]]
        lists, lengths = np.empty((len(members) + 1, 3, width), np.uint32), np.zeros((len(members), 3), np.int64)
        plan = _Plan(lists[-1, 0], lists[-1, 1], lists[-1, 2], lists, lengths, np.zeros(len(members)))
        n_axes, n_shared, n_base = _fill_plan(bases[batch], members, axes, own_axes, plan)
        plan = _Plan(plan.columns[:n_axes], plan.shared[:n_shared], plan.base[:n_base], lists, lengths, plan.reach)

        n_voters = number_distinct(bits, plan.columns, 0, n_train, numbers, firsts)
        n_points = n_voters + number_distinct(bits, plan.columns, n_train, n_rows, numbers, firsts[n_voters:])
        sort_along_line(columns, axes, plan.shared, firsts[:n_points], n_voters, moved_to, sweep)
        voters = Voters(np.zeros((n_voters, n_classes)), np.zeros(n_voters), rows.k)
        _merge_voters(rows, numbers, moved_to, voters)
        points = DensePoints(own_axes[:n_axes], table[: n_points * n_axes].reshape(n_points, n_axes), tiles, is_plain)
        place(columns, plan.columns, firsts[:n_points], 0, padded(n_points) // WIDTH, points)

        tallies = np.empty((len(members), n_points - n_voters, n_classes))
        _vote_batch(points, voters, plan, sweep, room, tallies)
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
def _vote_batch(points: DensePoints, voters: Voters, plan: _Plan, sweep: Sweep, room: _Room, votes: Floats) -> None:
    """Four queries at a time: their distances on the base, which each subset then corrects by its few flips."""
    n_voters, n_points, found, home = len(voters.places), len(points.table), room.found, 0
    for first in range(n_voters, n_points, 4):
        while sweep.most_before[home + 1] < sweep.shadows[first] and (home + 1) * WIDTH < n_voters:
            home += 1
        group = _Group(first, min(4, n_points - first), locate_four(points, first, n_points - 1), home)
        on_base = home, home
        for subset in range(len(votes)):
            axes, removed = _listed(plan, subset, _ALL), _listed(plan, subset, _REMOVED)
            slack = rounding_slack(len(axes) + 2 * len(removed), 1.0, True)
            (start, stop), on_base = _find_window(points, voters, plan, subset, sweep, group, on_base, slack, room)
            for member in range(group.size):
                before, after = room.estimates[member * room.stride :], room.estimates[(member + 4) * room.stride :]
                count = list_within(after, start * WIDTH, min(stop * WIDTH, n_voters), room.bounds[member], found)
                cancelled = 0.0
                for candidate in range(count if len(removed) else 0):
                    cancelled = greater(before[found.points[candidate]], cancelled)
                tally = votes[subset, first + member - n_voters]
                vote(points, first + member, axes, voters, found, count, _widened(slack, cancelled), tally)


@helper
def _find_window(
    points: DensePoints,
    voters: Voters,
    plan: _Plan,
    subset: int,
    sweep: Sweep,
    group: _Group,
    on_base: Window,
    slack: Slack,
    room: _Room,
) -> tuple[Window, Window]:
    """Grow a window until no voter outside it can be near enough. Leaves the group's estimates and bounds in `room`.

    Returns the window, and the tiles on which the base's distances are now known.
    """
    added, removed = _listed(plan, subset, _ADDED), _listed(plan, subset, _REMOVED)
    shadows, reach = sweep.shadows[group.first : group.first + group.size], plan.reach[subset]
    window = widen(sweep, group.home, group.home + 1, shadows[0] - reach, shadows[-1] + reach)
    done, is_final = (group.home, group.home), False
    while window != done:
        _estimate(points, group.located, plan.base, added, removed, window, on_base, done, room)
        on_base, done = (min(on_base[0], window[0]), max(on_base[1], window[1])), window
        if is_final:
            break
        start, stop = done[0] * WIDTH, min(done[1] * WIDTH, len(voters.places))
        low, high, plan.reach[subset] = np.inf, -np.inf, 0.0
        for member in range(group.size):
            at_worst = _widened(slack, _most_removed(points, group.first + member, removed))
            estimates = room.estimates[(member + 4) * room.stride :]
            room.bounds[member] = bound = kth_bound(estimates, start, stop, voters.k, at_worst, room.found)
            radius = np.sqrt(bound)
            low, high = lesser(shadows[member] - radius, low), greater(shadows[member] + radius, high)
            plan.reach[subset] += _REACH / 4 * radius
        # The bounds hold in any larger window, but are loose in a much larger one: that is reached in steps.
        window, span = widen(sweep, done[0], done[1], low, high), done[1] - done[0]
        is_final = window[1] - window[0] <= span + span // 2
        window = max(window[0], done[0] - span), min(window[1], done[1] + span)
    return window, on_base


@helper
def _estimate(
    points: DensePoints,
    queries: Four,
    base: Indices,
    added: Indices,
    removed: Indices,
    window: Window,
    on_base: Window,
    on_subset: Window,
    room: _Room,
) -> None:
    """Extend the distances on the base and on a subset from the tiles that they cover to a window."""
    for number in range(window[0], window[1]):
        if on_subset[0] <= number < on_subset[1]:
            continue
        tile = number * WIDTH
        if on_base[0] <= number < on_base[1]:
            sums = load_four(room.estimates, tile, room.stride)
        else:
            sums = add_axes(points, tile, queries, base, True, four_zeros())
            store_four(room.estimates, tile, room.stride, sums)
        a, b, c, d = add_axes(points, tile, queries, added, True, sums)
        if len(removed):
            p, q, r, s = add_axes(points, tile, queries, removed, True, four_zeros())
            a, b, c, d = abs(a - p), abs(b - q), abs(c - r), abs(d - s)
        store_four(room.estimates, 4 * room.stride + tile, room.stride, (a, b, c, d))


@helper
def _most_removed(points: DensePoints, query: int, removed: Indices) -> float:
    total = 0.0
    for axis in removed:
        reach = abs(points.table[query, axis] - points.axes[axis]["middle"]) + 0.5
        total += 1.0 if points.axes[axis]["nominal"] else greater(reach * reach, 1.0)
    return total


@helper
def _widened(slack: Slack, cancelled: float) -> Slack:
    """Subtracting an axis leaves the rounding of the larger sum, which had up to `cancelled` more in it."""
    return Slack(slack.relative, slack.root, slack.absolute + slack.relative * cancelled)
