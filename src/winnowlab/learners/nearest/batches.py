"""Votes on many subsets of dense columns, in batches that share the distances on a base."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import allocating_kernel, helper, slicing_helper
from winnowlab.core.lanes import WIDTH, aligned, padded
from winnowlab.learners.nearest.axes import Axes
from winnowlab.learners.nearest.dense import DensePoints, place
from winnowlab.learners.nearest.repeats import number_distinct
from winnowlab.learners.nearest.sweep import Sweep, sort_along_line
from winnowlab.learners.nearest.tile_votes import Room, Subset, vote_tile
from winnowlab.learners.nearest.votes import Voters

_ADDED, _REMOVED, _ALL = 0, 1, 2


class Batches(NamedTuple):
    """The subsets from `starts[b]` to `starts[b + 1]` are a batch, and are reached from `bases[b]`."""

    bases: Flags  # with shape (batches, columns)
    subsets: Flags
    starts: Ints


class _Plan(NamedTuple):
    """A batch's subsets, on axes that are the columns which any of them uses."""

    columns: Indices
    line: Indices  # the numeric columns of the base
    base: Indices
    lists: Indices  # for each subset the axes that it adds, that it removes, and that it has
    lengths: Ints


@allocating_kernel
def vote_dense(
    columns: Floats, axes: Axes, is_plain: bool, rows: Voters, batches: Batches, sweep: Sweep, room: Room, votes: Floats
) -> None:
    """For each subset and test row. `columns` holds the training rows, then the test rows.

    Rows that are equal on a batch's columns vote as one, and ask as one.
    """
    (width, n_rows), (n_train, n_classes), bits = columns.shape, rows.ballots.shape, columns.view(np.uint64)
    most = n_rows + 2 * WIDTH
    lists = np.empty((4, most), np.uint32)
    numbers, firsts, moved_to, order = lists[0], lists[1], lists[2], lists[3]
    own_axes, table, tiles = (
        np.empty(width, axes.dtype),
        np.empty(most * width),
        np.empty(most * width + WIDTH, np.float32),
    )
    for batch in range(len(batches.bases)):
        members = batches.subsets[batches.starts[batch] : batches.starts[batch + 1]]
        listed, lengths = np.empty((len(members) + 1, 3, width), np.uint32), np.zeros((len(members), 3), np.int64)
        plan = _Plan(listed[-1, 0], listed[-1, 1], listed[-1, 2], listed, lengths)
        n_axes, n_line, n_base = _fill_plan(batches.bases[batch], members, axes, own_axes, plan)
        plan = _Plan(plan.columns[:n_axes], plan.line[:n_line], plan.base[:n_base], listed, lengths)

        n_voters = number_distinct(bits, plan.columns, 0, n_train, numbers, firsts)
        n_queries = number_distinct(bits, plan.columns, n_train, n_rows, numbers, firsts[n_voters:])
        sort_along_line(columns, axes, plan.line, firsts[: n_voters + n_queries], n_voters, moved_to, order, sweep)
        voters = Voters(np.zeros((n_voters, n_classes)), np.zeros(n_voters), rows.k)
        _merge_voters(rows, numbers, moved_to, voters)
        n_points = padded(n_voters) + padded(n_queries)
        scaled = table[: n_points * n_axes].reshape(n_points, n_axes)
        points = DensePoints(own_axes[:n_axes], scaled, aligned(tiles), is_plain)
        place(columns, plan.columns, order[:n_points], 0, n_points // WIDTH, points)

        tallies = np.zeros((len(members), n_queries, n_classes))
        _vote_batch(points, voters, sweep, plan, room, tallies)
        places = moved_to[n_voters:]
        _copy_to_rows(tallies, numbers[n_train:n_rows], places, padded(n_voters), votes[batches.starts[batch] :])


@helper
def _fill_plan(base: Flags, subsets: Flags, axes: Axes, own_axes: Axes, plan: _Plan) -> tuple[int, int, int]:
    """Returns the lengths of the plan's `columns`, `line` and `base`."""
    n_axes = n_line = n_base = 0
    for column in range(len(base)):
        is_used, is_on_line = base[column], base[column] and not axes[column]["nominal"]
        for subset in range(len(subsets)):
            has = subsets[subset, column]
            is_used |= has
            for kind, belongs in enumerate((has and not base[column], base[column] and not has, has)):
                plan.lists[subset, kind, plan.lengths[subset, kind]] = n_axes
                plan.lengths[subset, kind] += belongs
        plan.columns[n_axes], plan.line[n_line], plan.base[n_base] = column, column, n_axes
        own_axes[n_axes] = axes[column]
        n_axes, n_line, n_base = n_axes + is_used, n_line + is_on_line, n_base + base[column]
    return n_axes, n_line, n_base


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
def _vote_batch(points: DensePoints, voters: Voters, sweep: Sweep, plan: _Plan, room: Room, tallies: Floats) -> None:
    for first in range(0, tallies.shape[1], WIDTH):
        tile = padded(len(voters.places)) + first
        known = sweep.homes[tile // WIDTH], sweep.homes[tile // WIDTH]
        for number in range(len(tallies)):
            added, removed = _listed(plan, number, _ADDED), _listed(plan, number, _REMOVED)
            subset = Subset(
                _listed(plan, number, _ALL), plan.base, added, removed, len(tallies) > 1 or len(removed) > 0
            )
            known = vote_tile(points, voters, sweep, tile, subset, known, room, tallies[number][first : first + WIDTH])


@helper
def _copy_to_rows(tallies: Floats, numbers: Indices, moved_to: Indices, first_query: int, votes: Floats) -> None:
    for subset in range(len(tallies)):
        for label in range(tallies.shape[2]):
            for row in range(len(numbers)):
                votes[subset, row, label] = tallies[subset, np.uint64(moved_to[numbers[row]] - first_query), label]
