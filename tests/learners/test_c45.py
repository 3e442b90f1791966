"""C4.5 beside Weka's J48, and beside the obvious recursive version."""

import re

import numpy as np
import pytest

from tests.support import WEKA_SETS, needs_shared, weka_reference
from winnowlab.learners.c45.learner import C45
from winnowlab.learners.c45.tree import LEAF, Tree


@pytest.fixture
def fit(monkeypatch):
    """Fit on all rows, and give the probabilities and the tree's lines: (depth, column, test, leaf's rows, errors)."""
    trees, blank = [], Tree.blank
    monkeypatch.setattr(Tree, "blank", lambda *sizes: trees.append(blank(*sizes)) or trees[-1])

    def lines(data, nodes, number, depth):
        node, unit = nodes[number], nodes[0]["weight"] / data.weights.sum()
        column = node["column"]
        if column == LEAF:
            return
        levels = data.codes.take_columns(np.array([column])).levels.tolist()
        if column in data.labels:
            tests = [
                ("=", label, levels.index(n) if n in levels else None) for n, label in enumerate(data.labels[column])
            ]
        else:
            tests = [("<=", levels[node["cut"]], 0), (">", levels[node["cut"]], 1)]
        for sign, value, branch in tests:
            if branch is None:
                yield depth, data.names[column], sign, value, 0, 0
                continue
            child = nodes[node["first_child"] + branch]
            counts = (child["weight"] / unit, child["errors"] / unit) if child["column"] == LEAF else (None, None)
            yield depth, data.names[column], sign, value, *counts
            yield from lines(data, nodes, node["first_child"] + branch, depth + 1)

    def fit(learner, data):
        probabilities = learner.predict(data, data, 0)
        return probabilities, list(lines(data, trees[-1].nodes, 0, 0))

    return fit


def parse_printed(line):
    pattern = r"((?:\|   )*)(.+?) (<=|>|=) (.+?)(?:: .+ \(([\d.]+)/?([\d.]*)\))?"
    indent, name, sign, value, rows, errors = re.fullmatch(pattern, line).groups()
    counts = [pytest.approx(float(count or 0), abs=0.00501) if rows else None for count in (rows, errors)]
    return len(indent) // 4, name, sign, value if sign == "=" else pytest.approx(float(value), abs=1e-6), *counts


@needs_shared
@pytest.mark.parametrize("pruned", [True, False])
@pytest.mark.parametrize("name", WEKA_SETS)
def test_trees_equal_wekas(name, pruned, fit):
    reference, data = weka_reference(name)
    expected = reference["j48"]["pruned" if pruned else "unpruned"]
    probabilities, lines = fit(C45(pruned=pruned), data.replace(names=tuple(reference["features"])))
    assert len(lines) + 1 == expected["size"]
    assert sum(line[-1] is not None for line in lines) == expected["leaves"]
    assert np.sum(probabilities.argmax(axis=1) == data.y) == expected["train_correct"]
    if pruned:
        assert lines == [parse_printed(line) for line in expected["tree"]]
        np.testing.assert_allclose(probabilities[:20], reference["train_proba"]["j48"], atol=1e-9)
