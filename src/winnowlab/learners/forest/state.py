"""What the forest's kernels read, and the arrays that they work in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices, Ints, Words
from winnowlab.data.codes import Codes
from winnowlab.data.matrix import Matrix


class Training(NamedTuple):
    """A set of rows is summed in `n_lanes` numbers: its weight, then its weight in each class.

    Two classes need only one of the two, and Gini's gain is then the gain in the variance of a 0/1 target.
    """

    values: Matrix
    codes: Codes
    label_counts: Ints
    weights: Floats
    lanes: Indices  # the lane that each row adds to, from 1
    targets: Floats  # what it adds there for each unit of its weight
    units: Indices  # the bootstrap draws these: rows, or whole groups
    n_units: int
    n_lanes: int
    n_tried: int  # columns at each node
    max_depth: int


class Cut(NamedTuple):
    gain: float  # negative if there is no cut
    column: int
    threshold: float  # lower values go left; for a nominal column, a stamp in `Work.label_sides`
    missing_left: bool
    unseen_left: bool  # for a label that no training row at the node has


class Work(NamedTuple):
    """An entry is a row of the node whose cell is stored. A bucket holds the sums of the entries with one value."""

    rows: Indices  # the bootstrap sample; each node is a rising run of it
    queries: Indices  # the rows to predict, likewise
    draws: Floats
    pending: Ints  # a stack of nodes: start, stop, query start, query stop, depth
    seeds: Words  # of the pending nodes
    columns: Indices
    swaps: Indices
    totals: Floats
    sums: Floats
    entry_codes: Indices
    entry_keys: Indices
    entry_lanes: Indices
    entry_amounts: Floats  # weight and target, in pairs
    entry_places: Indices
    entry_cells: Indices
    places: Indices  # where each row stands in the node, if it is there
    bitmap: Words
    ranks_before: Indices
    buckets: Floats  # all zero between uses
    bucket_codes: Indices
    label_buckets: Floats
    label_order: Indices
    label_shares: Floats
    label_sides: Ints
    goes_left: Flags
    spare_rows: Indices

    @classmethod
    def fresh(cls, training: Training, n_queries: int) -> Work:
        n_columns, n_lanes = len(training.label_counts), training.n_lanes
        n_entries = max(len(training.weights), n_queries) + 1
        n_buckets = int(training.codes.level_counts.max()) + 3
        n_labels = int(training.label_counts.max()) + 3

        def indices(size: int) -> Indices:
            return np.zeros(size, np.uint32)

        return cls(
            rows=indices(n_entries),
            queries=indices(n_entries),
            draws=np.empty(training.n_units),
            pending=np.empty((n_entries, 5), np.int64),
            seeds=np.empty(n_entries, np.uint64),
            columns=np.arange(n_columns, dtype=np.uint32),
            swaps=indices(n_columns),
            totals=np.empty(n_lanes),
            sums=np.empty(3 * n_lanes),
            entry_codes=indices(n_entries),
            entry_keys=indices(n_entries),
            entry_lanes=indices(n_entries),
            entry_amounts=np.empty(2 * n_entries),
            entry_places=indices(n_entries),
            entry_cells=indices(n_entries),
            places=indices(n_entries),
            bitmap=np.empty(n_buckets // 64 + 2, np.uint64),
            ranks_before=indices(n_buckets // 64 + 2),
            buckets=np.zeros(n_buckets * n_lanes),
            bucket_codes=indices(n_buckets),
            label_buckets=np.zeros(n_labels * n_lanes),
            label_order=indices(n_labels),
            label_shares=np.empty(n_labels),
            label_sides=np.zeros(n_labels, np.int64),
            goes_left=np.empty(n_entries, np.bool_),
            spare_rows=indices(n_entries),
        )
