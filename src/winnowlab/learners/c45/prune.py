"""Error-based pruning: a subtree stays, becomes a leaf, or gives way to its heaviest branch."""

import math
from typing import Any

from winnowlab.core.arrays import Ints
from winnowlab.core.jit import helper
from winnowlab.learners.c45.deal import deal
from winnowlab.learners.c45.tree import EPSILON, LEAF, Settings, Tree, add_class_weights, push, push_children, read_task
from winnowlab.learners.symbolic.learner import NO_ROOM
from winnowlab.learners.symbolic.training import Training
from winnowlab.learners.symbolic.weights import Scale, in_rows

# The simpler tree wins unless it is worse by more than this many errors.
SLACK = 0.1 + EPSILON
_LEAST_SAVING = 1e-3


@helper
def collapse(tree: Tree, scale: Scale, node: Any) -> None:
    """Make a leaf of a subtree that, as it was grown, saved no training errors."""
    node["grown_errors"] = 0
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        node["grown_errors"] += tree.nodes[child]["grown_errors"]
    if in_rows(scale, node["errors"] - node["grown_errors"]) <= _LEAST_SAVING:
        node["column"] = LEAF


@helper
def leaf_cost(settings: Settings, scale: Scale, weight: int, errors: int) -> float:
    """The upper confidence limit of a leaf's errors."""
    if weight == 0:
        return 0.0
    n_rows, n_errors = in_rows(scale, weight), in_rows(scale, errors)
    if n_errors >= 1:
        return _normal_limit(n_rows, n_errors, settings.z)
    if_pure: float = n_rows * (1 - settings.confidence ** (1 / n_rows))
    return if_pure + n_errors * (_normal_limit(n_rows, 1.0, settings.z) - if_pure)


@helper
def _normal_limit(n_rows: float, n_errors: float, z: float) -> float:
    corrected = n_errors + 0.5
    if corrected >= n_rows:
        return max(n_rows, n_errors)
    margin = z * math.sqrt(corrected * (1 - corrected / n_rows) + z * z / 4)
    return (corrected + z * z / 2 + margin) / (1 + z * z / n_rows)


@helper
def survey_children(tree: Tree, training: Training, node: Any) -> tuple[float, int]:
    """The sum of their costs, and the heaviest: among equals, the upper side or the label that is seen last."""
    first_rows = training.first_rows[training.codes.level_starts[node["column"]] :]
    cost, heaviest, most = 0.0, 0, (0, first_rows[0])
    for branch in range(node["n_children"]):
        child = tree.nodes[node["first_child"] + branch]
        cost += child["cost"]
        if (child["weight"], first_rows[branch]) >= most:
            heaviest, most = node["first_child"] + branch, (child["weight"], first_rows[branch])
    return cost, heaviest


@helper
def raised_cost(
    tree: Tree,
    training: Training,
    settings: Settings,
    node: Any,
    heaviest: int,
    is_complete: bool,
    totals: Ints,
    floor: int,
    top: int,
) -> float:
    """What the heaviest child's subtree would cost with all the node's rows, or NO_ROOM.

    Without missing values, the child's own rows end where they did. Only its siblings' are then sent down, and a
    subtree that none of them reaches keeps its cost.
    """
    start, stop = node["start"], node["stop"]
    if is_complete:
        if top + (stop - start) > len(tree.rows):
            return NO_ROOM
        start, stop = top, _copy_other_children(tree, node, heaviest, top)
    cost, height = 0.0, push(tree, floor, 0, heaviest, start, stop, max(top, stop))
    while height > floor:
        height -= 1
        _, number, start, stop, top = read_task(tree, height)
        reached = tree.nodes[number]
        if start == stop:
            cost += reached["cost"] if is_complete else 0.0
        elif reached["column"] == LEAF:
            for place in range(len(totals)):
                totals[place] = tree.class_weights[number, place] if is_complete else 0
            weight, errors = add_class_weights(tree, training.y, start, stop, totals)
            cost += leaf_cost(settings, training.scale, weight, errors)
        else:
            top = deal(tree, training, reached, start, stop, top)
            if top == NO_ROOM:
                return NO_ROOM
            height = push_children(tree, height, 0, reached, top)
    return cost


@helper
def _copy_other_children(tree: Tree, node: Any, left_out: int, top: int) -> int:
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        if child != left_out:
            for position in range(tree.nodes[child]["start"], tree.nodes[child]["stop"]):
                tree.rows[top], tree.weights[top] = tree.rows[position], tree.weights[position]
                top += 1
    return top
