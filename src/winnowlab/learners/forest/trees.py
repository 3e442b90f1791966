"""Growing trees. No tree is stored: the rows to predict go down it as it grows, and a branch that none of them
reaches is never grown. Each node's seed comes from its path, so the result is that of the whole tree."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.bits import random_below, random_word
from winnowlab.core.jit import helper, kernel
from winnowlab.data.matrix import Matrix, stored_cells
from winnowlab.learners.forest.buckets import find_stored, mark_places, set_entry
from winnowlab.learners.forest.cuts import best_cut
from winnowlab.learners.forest.state import Cut, Training, Work

# Results are summed as whole multiples of 1 / GRID, which is exact, so that threads may share the trees in any way.
GRID = 2.0**36


@kernel
def grow_trees(
    training: Training,
    queried: Matrix,
    out_of_bag: bool,
    seed: np.uint64,
    first: int,
    stop: int,
    work: Work,
    out: Floats,
) -> None:
    """Add to `out` each queried row's leaf (rows x lanes) or, with `out_of_bag`, each column's gain (columns x 1)."""
    n_lanes = training.n_lanes
    for tree in range(first, stop):
        tree_seed = random_word(seed, tree)
        n_rows, n_queries = _bootstrap(training, work, tree_seed, queried.n_rows, out_of_bag)
        root_weight = _sum_out_of_bag(training, work.queries[:n_queries], work.sums) if out_of_bag else 0.0
        n_pending = _push(work, 0, 0, n_rows, 0, n_queries, 0, random_word(~tree_seed, 0))
        while n_pending:
            n_pending -= 1
            start, end, query_start, query_end, depth = work.pending[n_pending]
            node_seed = work.seeds[n_pending]
            rows, queries = work.rows[start:end], work.queries[query_start:query_end]
            if out_of_bag:
                _sum_out_of_bag(training, queries, work.sums)
                if _is_pure(work.sums, n_lanes):
                    continue
            _enter_node(training, work, rows)
            cut = Cut(-1.0, 0, 0.0, False, False)
            if depth < training.max_depth and not _is_pure(work.totals, n_lanes):
                cut = best_cut(training, work, rows, node_seed)
            if cut.gain < 0:
                if not out_of_bag:
                    _vote(work.totals, queries, out)
                continue
            n_left = n_queries_left = 0
            for side in range(2):  # A loop, so that the partition is compiled once.
                matrix, parted = (queried, queries) if side else (training.values, rows)
                n_left, n_queries_left = n_queries_left, _partition(training, matrix, cut, parted, work)
            if out_of_bag:
                gain = _out_of_bag_gain(training, work, rows[:n_left], queries, n_queries_left)
                out[cut.column, 0] += np.rint(gain / root_weight * GRID)
            middle, query_middle = start + n_left, query_start + n_queries_left
            left_seed, right_seed = random_word(~node_seed, 0), random_word(~node_seed, 1)
            n_pending = _push(work, n_pending, middle, end, query_middle, query_end, depth + 1, right_seed)
            n_pending = _push(work, n_pending, start, middle, query_start, query_middle, depth + 1, left_seed)


@helper
def _bootstrap(training: Training, work: Work, seed: np.uint64, n_queried: int, out_of_bag: bool) -> tuple[int, int]:
    """A row drawn several times is listed once, with that many times its weight."""
    for unit in range(training.n_units):
        work.draws[unit] = 0.0
    for draw in range(training.n_units):
        work.draws[np.uint64(random_below(seed, draw, training.n_units))] += 1.0
    n_rows = n_left_out = 0
    for row in range(len(training.units)):
        is_drawn = work.draws[training.units[row]] > 0
        work.rows[n_rows] = work.queries[n_left_out] = row
        n_rows += is_drawn
        n_left_out += not is_drawn
    if out_of_bag:
        return n_rows, n_left_out
    for row in range(n_queried):
        work.queries[row] = row
    return n_rows, n_queried


@helper
def _push(
    work: Work, n_pending: int, start: int, end: int, query_start: int, query_end: int, depth: int, seed: np.uint64
) -> int:
    node = work.pending[n_pending]
    node[0], node[1], node[2], node[3], node[4] = start, end, query_start, query_end, depth
    work.seeds[n_pending] = seed
    return n_pending + (query_end > query_start)


@helper
def _enter_node(training: Training, work: Work, rows: Indices) -> None:
    """Lay the rows' weights side by side, for every column that is tried, and sum them."""
    for lane in range(training.n_lanes):
        work.totals[lane] = 0.0
    weight = target = 0.0
    for entry in range(len(rows)):
        set_entry(training, work, entry, rows[entry])
        weight += work.entry_amounts[2 * entry]
        if training.n_lanes == 2:
            target += work.entry_amounts[2 * entry + 1]
        else:
            work.totals[work.entry_lanes[entry]] += work.entry_amounts[2 * entry + 1]
    work.totals[0] = weight
    work.totals[1] += target
    if training.values.sparse:
        mark_places(rows, work)


@helper
def _is_pure(sums: Floats, n_lanes: int) -> bool:
    is_pure = True
    for lane in range(1, n_lanes):
        is_pure &= not 0 < sums[lane] < sums[0]
    return is_pure


@helper
def _vote(totals: Floats, queries: Indices, out: Floats) -> None:
    for lane in range(1, len(totals)):
        share = np.rint(totals[lane] / totals[0] * GRID)
        if share:
            for query in queries:
                out[query, lane] += share


@helper
def _goes_left(value: float, is_nominal: bool, cut: Cut, work: Work) -> bool:
    if np.isnan(value):
        return cut.missing_left
    if not is_nominal:
        return value <= cut.threshold
    side: float = work.label_sides[np.int64(value)] - cut.threshold
    return side == 1 if side >= 0 else cut.unseen_left


@helper
def _partition(training: Training, matrix: Matrix, cut: Cut, rows: Indices, work: Work) -> int:
    """Move the rows that go left to the front, keeping their order, with no branch to mispredict."""
    cells, is_nominal = stored_cells(matrix, cut.column), training.label_counts[cut.column] > 0
    if matrix.sparse:
        zero_left = _goes_left(0.0, is_nominal, cut, work)
        for place in range(len(rows)):
            work.goes_left[place] = zero_left
        mark_places(rows, work)
        for entry in range(find_stored(matrix, cut.column, rows, work)):
            work.goes_left[work.entry_places[entry]] = _goes_left(cells[work.entry_cells[entry]], is_nominal, cut, work)
    n_left = n_right = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        is_left = work.goes_left[place] if matrix.sparse else _goes_left(cells[row], is_nominal, cut, work)
        rows[n_left] = work.spare_rows[n_right] = row
        n_left += np.uint64(is_left)
        n_right += np.uint64(not is_left)
    for moved in range(n_right):
        rows[n_left + moved] = work.spare_rows[moved]
    return np.int64(n_left)  # type: ignore[return-value]


@helper
def _sum_out_of_bag(training: Training, rows: Indices, sums: Floats) -> float:
    return _sum_rows(training, rows, sums, training.weights, False)


@helper
def _sum_rows(training: Training, rows: Indices, sums: Floats, draws: Floats, in_bag: bool) -> float:
    for lane in range(training.n_lanes):
        sums[lane] = 0.0
    total = target = 0.0
    for row in rows:
        weight = training.weights[row] * (draws[training.units[row]] if in_bag else 1.0)
        total += weight
        if training.n_lanes == 2:
            target += weight * training.targets[row]
        else:
            sums[training.lanes[row]] += weight
    sums[0] = total
    sums[1] += target
    return total


@helper
def _out_of_bag_gain(training: Training, work: Work, left_rows: Indices, queries: Indices, n_left: int) -> float:
    """Gini's gain, with one factor of its squared difference between the sides taken from rows outside the bag.

    For a column that says nothing of the class that factor averages 0, however many cuts were tried to find it.
    """
    n_lanes = training.n_lanes
    bag, left, right = work.sums[:n_lanes], work.sums[n_lanes : 2 * n_lanes], work.sums[2 * n_lanes :]
    _sum_rows(training, left_rows, bag, work.draws, True)
    weight = _sum_out_of_bag(training, queries[:n_left], left) + _sum_out_of_bag(training, queries[n_left:], right)
    gain = 0.0
    for lane in range(1, n_lanes):
        learnt = bag[lane] / bag[0] - (work.totals[lane] - bag[lane]) / (work.totals[0] - bag[0])
        gain += learnt * (left[lane] * right[0] - right[lane] * left[0])
    return gain / weight * (2 if n_lanes == 2 else 1)
