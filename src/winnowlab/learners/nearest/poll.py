"""From a parent's moves to kNN's probabilities: which subsets share work, and which kernel counts their votes."""

import functools

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.lanes import WIDTH
from winnowlab.core.pool import parallel_blocks, parallel_map
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.learners.base import baseline
from winnowlab.learners.nearest.axes import range_axes
from winnowlab.learners.nearest.batches import Batches, vote_dense
from winnowlab.learners.nearest.order import Points
from winnowlab.learners.nearest.repeats import number_distinct
from winnowlab.learners.nearest.shortlist import new_shortlist, places_filled
from winnowlab.learners.nearest.sparse import sparse_points
from winnowlab.learners.nearest.sweep import new_sweep
from winnowlab.learners.nearest.table import TabulatedPoints, euclidean_table
from winnowlab.learners.nearest.tile_votes import new_room
from winnowlab.learners.nearest.votes import Voters, vote_by_lines

_MOVES_AT_ONCE = 64
_TEST_ROWS_AT_ONCE = 2048
# A subset of sparse columns is spread out up to this size, a few subsets at a time.
_MOST_SPREAD_COLUMNS = 24
_SPARSE_MOVES_AT_ONCE = 16
# Distances are tabulated for a subset that has no parent to share with, and more dense columns than this and
# than half the voters.
_LONG_ROW = 256
# Where a parent tells fewer of the rows apart than this, merging repeats saves more than its distances would.
_LEAST_DISTINCT_SHARE = 0.7


class Poll:
    """One split of the rows. It keeps nothing from a call, so threads may share it."""

    def __init__(self, k: int, train: Dataset, test: Dataset) -> None:
        self.train, self.test = train, test
        self.axes = range_axes(train, test)
        ballots = _number_ballots(train) if train.target.numeric else _class_ballots(train)
        places = places_filled(train.weights)
        self.voters = Voters(ballots, places, min(k, int(places.sum())))
        self.smoothing = 1 / max(train.weights.sum(), train.n_rows)

    def probabilities(self, moves: Moves) -> Floats:
        votes = np.zeros((moves.n_moves, self.test.n_rows, self.voters.ballots.shape[1]))
        step = _SPARSE_MOVES_AT_ONCE if self.train.sparse else _MOVES_AT_ONCE
        for start in range(0, moves.n_moves, step):
            self._vote(moves.between(start, min(start + step, moves.n_moves)), votes[start : start + step])
        return self._means(votes) if self.train.target.numeric else self._shares(votes)

    def _means(self, votes: Floats) -> Floats:
        weights, sums = votes[:, :, :1], votes[:, :, 1:]
        return baseline(self.train, 1) + np.divide(sums, weights, out=np.zeros(sums.shape), where=weights > 0)

    def _shares(self, votes: Floats) -> Floats:
        n_classes = self.train.n_classes
        totals = functools.reduce(np.add, votes.transpose(2, 0, 1))
        empty = ~totals.any(axis=1)
        votes += self.smoothing
        votes /= (totals + n_classes * self.smoothing)[..., None]
        if empty.any():
            votes[empty] = baseline(self.train, self.test.n_rows)
        return votes

    def _vote(self, moves: Moves, votes: Floats) -> None:
        """Subsets without a column get no votes."""
        columns, parent, subsets = _as_flags(moves)
        sizes = subsets.sum(axis=1)
        if self.train.sparse:
            by_lines, vote = sizes > _MOST_SPREAD_COLUMNS, self._vote_sparse
        else:
            is_alone = moves.n_moves == 1 or not parent.any()
            is_long = sizes > max(_LONG_ROW, self.train.n_rows / 2)
            by_lines, vote = is_long & (is_alone and not self.test.sparse), self._vote_long
        for move in np.flatnonzero(by_lines):
            vote(columns[subsets[move]], votes[move])
        rest = np.flatnonzero((sizes > 0) & ~by_lines)
        if len(rest):
            used = subsets[rest].any(axis=0)
            self._vote_dense(columns[used], parent[used], subsets[:, used], rest, votes)

    def _vote_dense(self, columns: Ints, parent: Flags, subsets: Flags, moves: Ints, votes: Floats) -> None:
        train, test = (data.values.take_columns(columns).to_columns() for data in (self.train, self.test))
        near_parent = (subsets[moves] ^ parent).sum(axis=1) < subsets[moves].sum(axis=1)
        if near_parent.sum() < 2 or _mostly_repeats(train, parent):
            near_parent[:] = False
        together, alone = moves[near_parent], moves[~near_parent]
        order = np.concatenate([together, alone])
        bases = np.ascontiguousarray(np.vstack([parent, subsets[alone]]) if len(together) else subsets[alone])
        starts = np.unique(np.append(np.arange(len(together), len(order) + 1), 0))
        batches, axes = Batches(bases, np.ascontiguousarray(subsets[order]), starts), self.axes[columns]

        def vote(first: int) -> None:
            asking = slice(first, first + _TEST_ROWS_AT_ONCE)
            tallies = np.empty((len(order), *votes[0, asking].shape))
            values = np.hstack([train, test[:, asking]])
            room = new_sweep(values.shape[1]), new_room(self.train.n_rows, self.voters.k)
            vote_dense(values, axes, bool(axes["plain"].all()), self.voters, batches, *room, tallies)
            votes[order, asking] = tallies

        parallel_map(vote, range(0, self.test.n_rows, _TEST_ROWS_AT_ONCE))

    def _vote_sparse(self, columns: Ints, votes: Floats) -> None:
        train, test = (data.values.take_columns(columns) for data in (self.train, self.test))
        self._vote_by_lines(sparse_points(train, self.axes[columns], True, test), train.n_rows, votes)

    def _vote_long(self, columns: Ints, votes: Floats) -> None:
        """The table is no larger than twice the test rows themselves."""
        rows = np.arange(max(self.train.n_rows, self.test.n_rows), dtype=np.uint32)
        table = euclidean_table(self.test, self.train, columns, self.axes)
        self._vote_by_lines(TabulatedPoints(table, rows), 0, votes)

    def _vote_by_lines(self, points: Points, first_query: int, votes: Floats) -> None:
        n_train = self.train.n_rows

        def vote(start: int, stop: int) -> None:
            room = np.empty(n_train), np.zeros(n_train + WIDTH, np.float32), new_shortlist(n_train)
            vote_by_lines(points, self.voters, first_query + start, *room, votes[start:stop])

        parallel_blocks(vote, self.test.n_rows, n_train)


def _class_ballots(train: Dataset) -> Floats:
    ballots = np.zeros((train.n_rows, train.n_classes))
    ballots[np.arange(train.n_rows), train.y] = train.weights
    return ballots


def _number_ballots(train: Dataset) -> Floats:
    """A row's weight, and that times its distance from the mean, on a grid where a vote can be taken back exactly."""
    pulls = train.weights * (train.outcome - baseline(train, 1)[0])
    step = 2.0 ** (np.frexp(np.abs(pulls).sum())[1] - 52)
    return np.column_stack([train.weights, np.round(pulls / step) * step])


def _as_flags(moves: Moves) -> tuple[Ints, Flags, Flags]:
    """The columns that the moves touch, and which of them the parent and each subset have."""
    is_touched = np.zeros(1 + max(moves.parent.max(initial=0), moves.flips.max(initial=0)), np.bool_)
    is_touched[moves.parent] = is_touched[moves.flips] = True
    columns, places = np.flatnonzero(is_touched), is_touched.cumsum() - 1
    parent = np.zeros(len(columns), np.bool_)
    parent[places[moves.parent]] = True
    subsets = np.tile(parent, (moves.n_moves, 1))
    subsets[np.repeat(np.arange(moves.n_moves), np.diff(moves.starts)), places[moves.flips]] ^= True
    return columns, parent, subsets


def _mostly_repeats(columns: Floats, parent: Flags) -> bool:
    """Whether many rows that differ on these columns are equal on the parent's."""
    n_rows = columns.shape[1]
    room = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)

    def count_distinct(chosen: Ints) -> int:
        return number_distinct(columns.view(np.uint64), chosen.astype(np.uint32), 0, n_rows, *room)

    on_parent = count_distinct(np.flatnonzero(parent)) / _LEAST_DISTINCT_SHARE
    return on_parent < n_rows and on_parent < count_distinct(np.arange(len(columns)))
