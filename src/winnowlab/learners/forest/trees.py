"""Growing trees. No tree is stored: the rows to predict go down it as it grows, and a branch that none of them
reaches is never grown. Each node's seed comes from its path, so the result is that of the whole tree."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.bits import random_below, random_word
from winnowlab.core.jit import helper, kernel
from winnowlab.data.matrix import Matrix
from winnowlab.learners.forest.buckets import mark_places, set_entry
from winnowlab.learners.forest.cuts import best_cut
from winnowlab.learners.forest.parting import part_node
from winnowlab.learners.forest.state import MOST_DRAWS, Cut, Training, Work, target_of, total_weight


@kernel
def grow_trees(
    training: Training,
    queried: Matrix,
    out_of_bag: bool,
    seed: np.uint64,
    first: int,
    stop: int,
    grid: float,
    work: Work,
    out: Floats,
) -> None:
    """Add to `out` each queried row's leaf (rows x lanes) or, with `out_of_bag`, each column's gain (columns x 1).

    Each is multiplied by `grid`, and rounded.
    """
    for tree in range(first, stop):
        tree_seed = random_word(seed, tree)
        n_rows, n_queries = _bootstrap(training, work, tree_seed, queried.n_rows, out_of_bag)
        root_weight = _sum_rows(training, training.amounts, work.queries[:n_queries], work.sums) if out_of_bag else 0
        n_pending = _push(work, 0, 0, n_rows, 0, n_queries, 0, random_word(~tree_seed, 0))
        while n_pending:
            n_pending -= 1
            start, end, query_start, query_end, depth = work.pending[n_pending]
            node_seed = work.seeds[n_pending]
            rows, queries = work.rows[start:end], work.queries[query_start:query_end]
            if out_of_bag and _is_pure(training, queries):
                continue
            _enter_node(training, work, rows)
            cut = Cut(-1.0, 0, 0, 0, False, False)
            if depth < training.max_depth and not _is_pure(training, rows):
                cut = best_cut(training, work, rows, node_seed)
            if cut.gain < 0:
                if not out_of_bag:
                    _vote(training, work.totals, queries, grid, out)
                continue
            n_left, n_queries_left = part_node(training, queried, cut, rows, queries, work)
            if out_of_bag:
                gain = _out_of_bag_gain(training, work, rows[:n_left], queries, n_queries_left)
                out[cut.column, 0] += np.rint(gain / root_weight * grid)
            middle, query_middle = start + n_left, query_start + n_queries_left
            left_seed, right_seed = random_word(~node_seed, 0), random_word(~node_seed, 1)
            n_pending = _push(work, n_pending, middle, end, query_middle, query_end, depth + 1, right_seed)
            n_pending = _push(work, n_pending, start, middle, query_start, query_middle, depth + 1, left_seed)


@helper
def _bootstrap(training: Training, work: Work, seed: np.uint64, n_queried: int, out_of_bag: bool) -> tuple[int, int]:
    """A row drawn several times is listed once, with that many times its weight."""
    for unit in range(training.n_units):
        work.draws[unit] = 0
    for draw in range(training.n_units):
        work.draws[np.uint64(random_below(seed, draw, training.n_units))] += 1
    n_rows = n_left_out = 0
    for row in range(len(training.units)):
        draws = min(work.draws[training.units[row]], MOST_DRAWS)
        work.drawn_amounts[row] = draws * training.amounts[row]
        is_drawn = draws > 0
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
    """Sum the rows, and lay their amounts side by side for all the columns that are going to be tried."""
    _sum_rows(training, work.drawn_amounts, rows, work.totals)
    if training.values.sparse:
        mark_places(rows, work)
    else:
        for entry in range(len(rows)):
            set_entry(training, work, entry, rows[entry])


@helper
def _sum_rows(training: Training, amounts: Ints, rows: Indices, sums: Ints) -> int:
    """Fill the lanes of `sums`, and return the weight."""
    if training.n_lanes == 1:
        total = 0
        for place in range(len(rows)):
            total += amounts[rows[place]]
        sums[0] = total
    else:
        for lane in range(training.n_lanes):
            sums[lane] = 0
        for place in range(len(rows)):
            sums[training.lanes[rows[place]]] += amounts[rows[place]]
    return total_weight(training, sums, 0)


@helper
def _is_pure(training: Training, rows: Indices) -> bool:
    alike = 1
    while alike < len(rows) and training.targets[rows[alike]] == training.targets[rows[0]]:
        alike += 1
    return alike == len(rows)


@helper
def _vote(training: Training, totals: Ints, queries: Indices, grid: float, out: Floats) -> None:
    weight = total_weight(training, totals, 0)
    for lane in range(training.n_lanes):
        share = np.rint(target_of(training, totals[lane]) / weight * grid)
        if share:
            for place in range(len(queries)):
                out[queries[place], lane] += share


@helper
def _out_of_bag_gain(training: Training, work: Work, left_rows: Indices, queries: Indices, n_left: int) -> float:
    """The gain, with one factor of its squared difference between the sides taken from rows outside the bag.

    For a column that says nothing of the target that factor averages 0, however many cuts were tried to find it.
    """
    n_lanes = training.n_lanes
    bag, left, right = work.sums[:n_lanes], work.sums[n_lanes : 2 * n_lanes], work.sums[2 * n_lanes :]
    bag_left = _sum_rows(training, work.drawn_amounts, left_rows, bag)
    bag_right = total_weight(training, work.totals, 0) - bag_left
    out_left = float(_sum_rows(training, training.amounts, queries[:n_left], left))
    out_right = float(_sum_rows(training, training.amounts, queries[n_left:], right))
    gain = 0.0
    for lane in range(n_lanes):
        learnt = (
            target_of(training, bag[lane]) / bag_left - target_of(training, work.totals[lane] - bag[lane]) / bag_right
        )
        gain += learnt * (target_of(training, left[lane]) * out_right - target_of(training, right[lane]) * out_left)
    return gain / (out_left + out_right)
