"""Dealing a node's rows to its branches."""

from typing import Any

import numpy as np

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.learners.c45.tree import Tree
from winnowlab.learners.symbolic.learner import NO_ROOM
from winnowlab.learners.symbolic.training import Training, whole_column

_BY_LABEL = -1
_MISSING = -1


@helper
def deal(tree: Tree, training: Training, node: Any, start: int, stop: int, top: int) -> int:
    """Leave each branch's rows between two of `tree.edges`. Returns the new top of the rows in use, or NO_ROOM."""
    column = node["column"]
    cells = whole_column(training.codes, column, tree.spare_column)
    rows, weights = tree.rows[start:stop], tree.weights[start:stop]
    is_nominal = training.label_counts[column] > 0
    if is_nominal or training.codes.has_missing[column]:
        split = (_BY_LABEL if is_nominal else node["cut"], len(column_levels(training.codes, column)))
        return _copy_to_branches(tree, cells, rows, weights, split, node["n_children"], top)
    tree.edges[0], tree.edges[1], tree.edges[2] = start, start + _partition(cells, rows, weights, node["cut"]), stop
    return top


@helper
def _partition(cells: Indices, rows: Indices, weights: Ints, cut: int) -> int:
    """Move the rows at or below the cut to the front, in place and without a branch, and count them."""
    n_below = np.uint64(0)
    for position in range(len(rows)):
        row, weight = rows[position], weights[position]
        rows[position], weights[position] = rows[n_below], weights[n_below]
        rows[n_below], weights[n_below] = row, weight
        n_below += np.uint64(cells[row] <= cut)
    return int(np.int64(n_below))


@helper
def _branch_of(code: int, split: tuple[int, int]) -> int:
    cut, missing_code = split
    if code == missing_code:
        return _MISSING
    return int(np.int64(code if cut == _BY_LABEL else code > cut))


@helper
def _copy_to_branches(
    tree: Tree, cells: Indices, rows: Indices, weights: Ints, split: tuple[int, int], n_branches: int, top: int
) -> int:
    """A counting sort, in which a row with a missing value goes down every branch by its share of the others."""
    ends, known = tree.edges[1:], tree.known
    for branch in range(n_branches):
        ends[branch] = known[branch] = 0
    n_missing = 0
    for position in range(len(rows)):
        branch = _branch_of(cells[rows[position]], split)
        if branch == _MISSING:
            n_missing += 1
        else:
            ends[branch] += 1
            known[branch] += weights[position]

    tree.edges[0], all_known = top, 0
    for branch in range(n_branches):
        size = ends[branch] + n_missing if known[branch] else 0
        ends[branch], top, all_known = top, top + size, all_known + known[branch]
    if top > len(tree.rows):
        return NO_ROOM

    for position in range(len(rows)):
        branch = _branch_of(cells[rows[position]], split)
        if branch != _MISSING:
            _append(tree, branch, rows[position], weights[position])
            continue
        for branch in range(n_branches):
            if known[branch]:
                _append(tree, branch, rows[position], max(1, int(weights[position] * (known[branch] / all_known))))
    return top


@helper
def _append(tree: Tree, branch: int, row: int, weight: int) -> None:
    end = np.uint64(tree.edges[branch + 1])
    tree.rows[end], tree.weights[end] = row, weight
    tree.edges[branch + 1] += 1
