"""The arrays that hold a tree and its rows. Nothing recurses: what is left to do waits on a stack of tasks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import helper

LEAF = -1
# Sums of floats that differ by less are equal, as in Weka.
EPSILON = 1e-6

_NODE = np.dtype(
    [
        ("column", np.int64),  # or LEAF
        ("cut", np.int64),  # of a numeric column: the highest code that goes to the first child
        ("first_child", np.int64),
        ("n_children", np.int64),  # of a nominal column: one for each level
        ("key", np.int64),  # in the memo
        ("start", np.int64),
        ("stop", np.int64),
        ("weight", np.int64),
        ("errors", np.int64),  # of the node as a leaf
        ("grown_errors", np.int64),  # of its subtree before pruning
        ("cost", np.float64),  # the errors that its subtree is estimated to make
    ]
)
# Rows from `start` to `stop` have reached `node`, and the arrays of rows are free from `top` on.
_TASK = np.dtype([(field, np.int64) for field in ("step", "node", "start", "stop", "top")])


class Settings(NamedTuple):
    pruned: bool
    confidence: float
    z: float  # the normal deviate of the confidence
    min_rows: float


class Tree(NamedTuple):
    nodes: NDArray[Any]  # the root is the first
    class_weights: Ints  # nodes x classes
    tasks: NDArray[Any]
    # The rows at a node are a run of these. One whose value was missing is in several runs, with part of its weight.
    rows: Indices
    weights: Ints
    # Of the latest split: where its branches' runs start, and the weight of their rows with a known value.
    edges: Ints
    known: Ints
    spare_column: Indices

    @classmethod
    def blank(cls, n_rows: int, n_classes: int, most_levels: int, room: int) -> "Tree":
        n_nodes, n_places = room * (n_rows // 4 + 32), room * 4 * n_rows
        return cls(
            np.empty(n_nodes, _NODE),
            np.empty((n_nodes, n_classes), np.int64),
            np.empty(3 * n_nodes, _TASK),  # A node waits for at most two steps and one trial.
            np.empty(n_places, np.uint32),
            np.empty(n_places, np.int64),
            np.empty(most_levels + 2, np.int64),
            np.empty(most_levels + 2, np.int64),
            np.empty(n_rows, np.uint32),
        )


@helper
def push(tree: Tree, height: int, step: int, node: int, start: int, stop: int, top: int) -> int:
    task = tree.tasks[height]
    task["step"], task["node"], task["start"], task["stop"], task["top"] = step, node, start, stop, top
    return height + 1


@helper
def push_children(tree: Tree, height: int, step: int, parent: Any, top: int) -> int:
    """A task for each child, on the rows that were just dealt to it."""
    for branch in range(parent["n_children"]):
        height = push(
            tree, height, step, parent["first_child"] + branch, tree.edges[branch], tree.edges[branch + 1], top
        )
    return height


@helper
def read_task(tree: Tree, height: int) -> tuple[int, int, int, int, int]:
    task = tree.tasks[height]
    return task["step"], task["node"], task["start"], task["stop"], task["top"]


@helper
def add_class_weights(tree: Tree, y: Indices, start: int, stop: int, totals: Ints) -> tuple[int, int]:
    """Add a run of rows to `totals`. Returns the sum of those, and how much of it is outside the largest class."""
    rows, weights = tree.rows[start:stop], tree.weights[start:stop]
    for position in range(len(rows)):
        totals[y[rows[position]]] += weights[position]
    total = largest = 0
    for weight in totals:
        total, largest = total + weight, max(largest, weight)
    return total, total - largest
