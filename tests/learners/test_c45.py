"""C4.5 beside Weka's J48, and beside the obvious recursive version."""

import re

import numpy as np
import pytest

from tests.learners.slow_c45 import SlowC45
from tests.support import WEKA_SETS, make_dataset, mixed_table, needs_shared, weka_reference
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


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("sparse", [False, True])
def test_equals_the_obvious_version(missing, sparse):
    n_raised = 0
    for seed in range(10):
        X, y, nominal = mixed_table(seed + 10 * sparse, 110, 6, 2 + seed % 3, missing)
        weights = [None, 1 + np.arange(110) % 3, 1 + np.arange(110) % 7 / 3.3][seed // 2 % 3]
        data = make_dataset(X[:, 1:], y, nominal=[column - 1 for column in nominal], weights=weights, sparse=sparse)
        learner = C45(pruned=seed != 0, confidence=0.1 + 0.1 * (seed % 4), min_rows=1 + seed % 3)
        train = data.take_rows(range(80))
        slow = SlowC45(train, learner)
        n_raised += slow.n_raised
        np.testing.assert_allclose(learner.predict(train, data, 0), [slow.predict(row) for row in X[:, 1:]], atol=1e-9)
    assert n_raised


@pytest.mark.parametrize("unit", [1e-12, 1, 1e306])
def test_cuts_at_a_training_value_in_any_unit(unit):
    train = make_dataset(np.array([[1, 2, 3, 7, 8, 9]]).T * unit, [0, 0, 0, 1, 1, 1])
    test = make_dataset(np.array([[3, 3.1, np.nan]]).T * unit, [0, 1, 1])
    assert C45().predict(train, test, 0).tolist() == [[1, 0], [0, 1], [0.5, 0.5]]


def test_a_weight_of_two_is_two_copies():
    X, y, nominal = mixed_table(0, missing=0.1)
    copies = 1 + np.arange(len(y)) % 3
    data = make_dataset(X, y, nominal=nominal)
    weighted = C45().predict(make_dataset(X, y, nominal=nominal, weights=copies), data, 0)
    repeated = C45().predict(data.take_rows(np.repeat(np.arange(len(y)), copies)), data, 0)
    np.testing.assert_allclose(weighted, repeated, atol=1e-9)


def test_a_tree_that_outgrows_its_arrays_is_grown_again(fit):
    X, y, _ = mixed_table(0, 120, 8, 2, 0)
    X = np.column_stack([np.argsort(np.argsort(column + np.arange(120) % 7)) // 12 for column in X.T]).astype(float)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    data, learner = make_dataset(X, y, nominal=range(8)), C45(pruned=False, min_rows=1)
    probabilities, lines = fit(learner, data)
    slow = SlowC45(data, learner)
    assert len(lines) > len(Tree.blank(120, 2, 10, 1).nodes)
    np.testing.assert_allclose(probabilities, [slow.predict(row) for row in X], atol=1e-9)
