"""One walk grows a tree on its way down and prunes it on its way up, while each node's rows are at hand."""

from typing import Any

from winnowlab.core.arrays import Ints
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.learners.c45.deal import deal
from winnowlab.learners.c45.prune import SLACK, collapse, leaf_cost, raised_cost, survey_children
from winnowlab.learners.c45.split import Candidates, best_split, enlist, rate_columns
from winnowlab.learners.c45.tree import EPSILON, LEAF, Settings, Tree, add_class_weights, push, push_children, read_task
from winnowlab.learners.symbolic.learner import NO_ROOM
from winnowlab.learners.symbolic.memo import extend
from winnowlab.learners.symbolic.sweep import Sweep
from winnowlab.learners.symbolic.training import Training
from winnowlab.learners.symbolic.weights import in_rows, one_row

_GROW, _RECOUNT, _COLLAPSE, _PRUNE = range(4)


@helper
def build_tree(
    tree: Tree, training: Training, settings: Settings, columns: Ints, candidates: Candidates, sweep: Sweep
) -> bool:
    """Returns whether there was room."""
    n_rows, is_complete = len(training.y), True
    enlist(candidates, training, columns, _gather_all_rows(tree, training))
    for column in columns:
        is_complete &= not training.codes.has_missing[column]
    tree.nodes[0]["key"] = 0
    n_nodes, height = 1, push(tree, 0, _GROW, 0, 0, n_rows, n_rows)
    while height > 0:
        height -= 1
        step, number, start, stop, top = read_task(tree, height)
        node = tree.nodes[number]
        if step == _COLLAPSE:
            collapse(tree, training.scale, node)
        elif step == _PRUNE:
            height = _prune(tree, training, settings, number, is_complete, sweep.totals, height, top)
        else:
            _count(tree, training, settings, number, start, stop)
            if step == _GROW:
                _split(tree, training, settings, columns, candidates, sweep, number, height)
                node["first_child"] = n_nodes
                n_nodes += node["n_children"]
            if node["column"] != LEAF:
                top = deal(tree, training, node, start, stop, top)
                if top == NO_ROOM or n_nodes > len(tree.nodes):
                    return False
                if settings.pruned:
                    height = push(tree, height, _PRUNE, number, start, stop, top)
                if step == _GROW:
                    _name_children(tree, node)
                    height = push(tree, height, _COLLAPSE, number, start, stop, top)
                height = push_children(tree, height, step, node, top)
    return height != NO_ROOM


@helper
def _gather_all_rows(tree: Tree, training: Training) -> int:
    total = 0
    for row in range(len(training.y)):
        tree.rows[row], tree.weights[row] = row, training.weights[row]
        total += training.weights[row]
    return total


@helper
def _count(tree: Tree, training: Training, settings: Settings, number: int, start: int, stop: int) -> None:
    """Describe a node as the leaf of these rows."""
    node, totals = tree.nodes[number], tree.class_weights[number]
    for place in range(len(totals)):
        totals[place] = 0
    node["start"], node["stop"] = start, stop
    node["weight"], node["errors"] = add_class_weights(tree, training.y, start, stop, totals)
    node["cost"] = leaf_cost(settings, training.scale, node["weight"], node["errors"])


@helper
def _split(
    tree: Tree,
    training: Training,
    settings: Settings,
    columns: Ints,
    candidates: Candidates,
    sweep: Sweep,
    number: int,
    height: int,
) -> None:
    node, n_classes = tree.nodes[number], len(sweep.totals)
    node["column"], node["n_children"], node["grown_errors"] = LEAF, 0, node["errors"]
    total, least = node["weight"], (settings.min_rows - EPSILON) * one_row(training.scale)
    if total < 2 * least or in_rows(training.scale, node["errors"]) < EPSILON:
        return
    rows, weights = tree.rows[node["start"] : node["stop"]], tree.weights[node["start"] : node["stop"]]
    for position in range(len(rows)):
        sweep.weights[rows[position]] = weights[position]
    for place in range(n_classes):
        sweep.totals[place] = tree.class_weights[number, place]
    if n_classes == 2:  # As a constant, it unrolls every loop over the classes.
        rate_columns(candidates, sweep, training, columns, rows, node, least, height, 2)
    else:
        rate_columns(candidates, sweep, training, columns, rows, node, least, height, n_classes)
    if training.codes.matrix.sparse:
        for row in rows:
            sweep.weights[row] = 0
    column, node["cut"] = best_split(candidates, training, columns)
    if column != LEAF:
        node["column"] = column
        node["n_children"] = len(column_levels(training.codes, column)) if training.label_counts[column] else 2


@helper
def _name_children(tree: Tree, node: Any) -> None:
    key = extend(extend(node["key"], node["column"]), node["cut"])
    for branch in range(node["n_children"]):
        tree.nodes[node["first_child"] + branch]["key"] = extend(key, branch)


@helper
def _prune(
    tree: Tree,
    training: Training,
    settings: Settings,
    number: int,
    is_complete: bool,
    totals: Ints,
    height: int,
    top: int,
) -> int:
    """Returns the new height of the stack, or NO_ROOM."""
    node = tree.nodes[number]
    if node["column"] == LEAF:
        return height
    as_is, heaviest = survey_children(tree, training, node)
    as_leaf = if_raised = node["cost"]
    if tree.nodes[heaviest]["column"] != LEAF:
        if_raised = raised_cost(tree, training, settings, node, heaviest, is_complete, totals, height, top)
    if if_raised == NO_ROOM:
        return NO_ROOM
    if as_leaf <= min(as_is, if_raised) + SLACK:
        node["column"] = LEAF
    elif if_raised <= as_is + SLACK:
        _copy_split(tree.nodes[heaviest], node)
        return push(tree, height, _RECOUNT, number, node["start"], node["stop"], top)
    else:
        node["cost"] = as_is
    return height


@helper
def _copy_split(source: Any, node: Any) -> None:
    node["column"], node["cut"] = source["column"], source["cut"]
    node["first_child"], node["n_children"] = source["first_child"], source["n_children"]
