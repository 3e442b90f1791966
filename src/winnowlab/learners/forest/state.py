"""What the forest's kernels read, and the arrays that they work in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Flags, Floats, Indices, Ints, Words
from winnowlab.core.jit import helper
from winnowlab.core.lanes import WIDTH
from winnowlab.data.codes import Codes
from winnowlab.data.matrix import Matrix

# No unit is drawn more often than this, so that sums cannot overflow. The chance of more is 2e-14.
MOST_DRAWS = 15


class Training(NamedTuple):
    """A row is one whole number, its `amount`: its weight in the low bits, and weight times target above them.

    So one addition sums both, exactly. Each class is summed in a lane of its own, with the target 1. A number needs
    only one lane. So do two classes, with the targets 0 and 1, as Gini's gain is the gain in that target's variance.
    """

    values: Matrix
    codes: Codes
    label_counts: Ints
    amounts: Ints
    weight_bits: int
    lanes: Indices
    n_lanes: int
    targets: Floats  # only to tell whether they are all the same
    units: Indices  # the bootstrap draws these: rows, or whole groups
    n_units: int
    n_tried: int  # columns at each node
    max_depth: int


@helper
def weight_of(training: Training, amount: int) -> int:
    return amount & ((1 << training.weight_bits) - 1)


@helper
def target_of(training: Training, amount: int) -> int:
    return amount >> training.weight_bits


@helper
def total_weight(training: Training, sums: Ints, first: int) -> int:
    """Of the lanes that start at `first`."""
    weight = 0
    for lane in range(training.n_lanes):
        weight += weight_of(training, sums[first + lane])
    return weight


class Cut(NamedTuple):
    gain: float  # negative if there is no cut
    column: int
    below: int  # the highest code on the left; for a nominal column, a stamp in `Work.label_sides`
    above: int  # the lowest code on the right
    missing_left: bool
    unseen_left: bool  # for a label that no training row at the node has


class Work(NamedTuple):
    """An entry is a row of the node whose cell is stored. A bucket holds the sums of the entries with one value."""

    rows: Indices  # the bootstrap sample; each node is a rising run of it
    queries: Indices  # the rows to predict, likewise
    draws: Ints  # how often each unit was drawn
    drawn_amounts: Ints  # each row's amount, that many times
    pending: Ints  # a stack of nodes: start, stop, query start, query stop, depth
    seeds: Words  # of the pending nodes
    columns: Indices
    swaps: Indices
    totals: Ints
    sums: Ints
    entry_codes: Indices
    entry_keys: Indices
    entry_lanes: Indices
    entry_amounts: Ints
    entry_places: Indices
    entry_cells: Indices
    entry_order: Indices
    few_keys: Floats
    places: Indices  # where each row stands in the node, if it is there
    seen: NDArray[np.uint8]  # all zero between uses
    bitmap: Words
    ranks_before: Indices
    buckets: Ints  # all zero between uses
    stripes: Ints  # likewise
    bucket_codes: Indices
    label_buckets: Ints
    label_order: Indices
    label_shares: Floats
    label_sides: Ints
    goes_left: Flags
    spare_rows: Indices

    @classmethod
    def fresh(cls, training: Training, n_queries: int) -> Work:
        n_columns, n_lanes = len(training.label_counts), training.n_lanes
        n_rows = max(len(training.amounts), n_queries) + 1
        n_buckets, n_labels = int(training.codes.level_counts.max()) + 3, int(training.label_counts.max()) + 3
        n_words = n_buckets // 64 + 2
        by_row = ("rows", "queries", "entry_codes", "entry_keys", "entry_lanes", "entry_places", "entry_cells")
        return cls(
            **{name: np.zeros(n_rows, np.uint32) for name in (*by_row, "entry_order", "places", "spare_rows")},
            draws=np.empty(training.n_units, np.int64),
            drawn_amounts=np.empty(n_rows, np.int64),
            pending=np.empty((n_rows, 5), np.int64),
            seeds=np.empty(n_rows, np.uint64),
            columns=np.arange(n_columns, dtype=np.uint32),
            swaps=np.empty(n_columns, np.uint32),
            totals=np.empty(n_lanes, np.int64),
            sums=np.empty(3 * n_lanes, np.int64),
            entry_amounts=np.empty(n_rows, np.int64),
            few_keys=np.zeros(2 * WIDTH),
            seen=np.zeros(64 * n_words, np.uint8),
            bitmap=np.empty(n_words, np.uint64),
            ranks_before=np.empty(n_words, np.uint32),
            buckets=np.zeros(n_buckets * n_lanes, np.int64),
            stripes=np.zeros(n_rows, np.int64),
            bucket_codes=np.empty(n_buckets, np.uint32),
            label_buckets=np.zeros(n_labels * n_lanes, np.int64),
            label_order=np.empty(n_labels, np.uint32),
            label_shares=np.empty(n_labels),
            label_sides=np.zeros(n_labels, np.int64),
            goes_left=np.empty(n_rows, np.bool_),
        )


@helper
def spread_of_lanes(training: Training, work: Work, left: float, weight: float) -> float:
    """The gain, times both sides' weights, of a cut that has `work.sums` on its left."""
    spread = 0.0
    for lane in range(training.n_lanes):
        spread += (target_of(training, work.sums[lane]) * weight - target_of(training, work.totals[lane]) * left) ** 2
    return spread
