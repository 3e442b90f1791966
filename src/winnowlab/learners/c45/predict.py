"""Sending test rows down a tree."""

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.data.matrix import Matrix
from winnowlab.learners.c45.tree import LEAF, Tree
from winnowlab.learners.symbolic.lookup import cell_at, last_at_most
from winnowlab.learners.symbolic.training import Training


@helper
def predict_rows(tree: Tree, training: Training, test: Matrix, waiting: Ints, shares: Floats, out: Floats) -> None:
    """Each row gets its leaf's class shares. Where its value is missing, it is shared out as the training rows were."""
    for row in range(test.n_rows):
        for place in range(out.shape[1]):
            out[row, place] = 0.0
        waiting[0], shares[0], height = 0, 1.0, 1
        while height:
            height -= 1
            number, is_missing = _descend(tree, training, waiting[height], test, row)
            node, share = tree.nodes[number], shares[height]
            if not is_missing:
                for place in range(out.shape[1]):
                    out[row, place] += share * (tree.class_weights[number, place] / node["weight"])
                continue
            for child in range(node["first_child"], node["first_child"] + node["n_children"]):
                waiting[height], shares[height] = child, share * (tree.nodes[child]["weight"] / node["weight"])
                height += tree.nodes[child]["weight"] > 0


@helper
def _descend(tree: Tree, training: Training, number: int, test: Matrix, row: int) -> tuple[int, bool]:
    """The node where a row stops, and whether for a missing value: else at a leaf, or at a label that is new there."""
    while tree.nodes[number]["column"] != LEAF:
        node = tree.nodes[number]
        value, levels = cell_at(test, node["column"], row), column_levels(training.codes, node["column"])
        if value != value:
            return number, True
        if training.label_counts[node["column"]]:
            branch = last_at_most(levels, value)
            if levels[branch] != value or tree.nodes[node["first_child"] + branch]["weight"] == 0:
                break
        else:
            branch = 1 if value > levels[node["cut"]] else 0
        number = node["first_child"] + branch
    return number, False
