import numpy as np
import pytest

from tests.support import make_context, make_dataset, make_numeric_dataset, mixed_numbers, mixed_table
from winnowlab.core.seeds import generator
from winnowlab.rankers.multisurf import means
from winnowlab.rankers.multisurf.ranker import MultiSurf


def scores(data, **parameters):
    return MultiSurf(**parameters).rank(data, make_context()).scores


def differences(column, is_nominal):
    if is_nominal:
        apart = np.minimum(np.abs(column[:, None] - column), 1)
        return np.where(np.isnan(apart), 1 - 1 / (np.nanmax(column) + 1), apart)
    scaled = (column - np.nanmin(column)) / (np.nanmax(column) - np.nanmin(column))
    farthest = np.fmin(np.maximum(scaled, 1 - scaled), 1)
    apart = np.abs(scaled[:, None] - scaled)
    return np.where(np.isnan(apart), np.minimum(farthest[:, None], farthest), apart)


def slow_multisurf(X, same, nominal=(), queries=None):
    apart = np.stack([differences(column, number in nominal) for number, column in enumerate(X.T)], axis=-1)
    queries, total = range(len(X)) if queries is None else queries, np.zeros(X.shape[1])
    for row in queries:
        others = np.delete(np.arange(len(X)), row)
        distances = apart[row, others].sum(axis=1)
        near = others[distances < distances.mean() - distances.std() / 2 - 1e-12]
        for sign, side in ((-1, near[same[row, near]]), (1, near[~same[row, near]])):
            total += sign * apart[row, side].sum(axis=0) / max(len(side), 1)
    return total / len(queries)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("n_rows", "n_columns", "n_classes"), [(75, 7, 2), (64, 40, 3), (101, 130, 2), (3, 2, 2)])
def test_it_equals_the_obvious_version(n_rows, n_columns, n_classes, sparse):
    X, y, nominal = mixed_table(n_rows, n_rows, n_columns, n_classes, missing=0.05 * (n_rows > 3))
    found = scores(make_dataset(X, y, nominal=nominal, sparse=sparse))
    assert found == pytest.approx(slow_multisurf(X, y[:, None] == y, nominal), abs=1e-12)


@pytest.mark.parametrize("few_rows", [0, 512])
def test_parts_with_and_without_a_table_add_up(few_rows, monkeypatch):
    monkeypatch.setattr(means, "_FEW_ROWS", few_rows)
    monkeypatch.setattr(means, "_LEAST_PART_WORK", 300_000)
    X, y, _ = mixed_table(0, 170, 35, missing=0)
    assert scores(make_dataset(X, y)) == pytest.approx(slow_multisurf(X, y[:, None] == y), abs=1e-12)


def test_numbers_within_a_standard_deviation_are_of_one_class():
    X, y, nominal = mixed_numbers(0)
    expected = slow_multisurf(X, np.abs(y[:, None] - y) < y.std(ddof=1), nominal)
    assert scores(make_numeric_dataset(X, y, nominal=nominal)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("n_columns", "sparse"), [(6, False), (6, True), (100, False)])
def test_a_weight_is_that_many_copies(n_columns, sparse):
    X, y, nominal = mixed_table(1, 40, n_columns)
    copies = np.random.default_rng(0).integers(1, 4, 40)
    expected = slow_multisurf(X.repeat(copies, axis=0), y.repeat(copies)[:, None] == y.repeat(copies), nominal)
    found = scores(make_dataset(X, y, nominal=nominal, weights=copies, sparse=sparse))
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
def test_a_sample_of_rows_is_compared_with_all(sparse):
    X, y, nominal = mixed_table(2, 90)
    expected = slow_multisurf(X, y[:, None] == y, nominal, generator(0, "multisurf").permutation(90)[:40])
    assert scores(make_dataset(X, y, nominal=nominal, sparse=sparse), sample=40) == pytest.approx(expected, abs=1e-12)


def test_it_finds_a_pure_interaction():
    X = np.random.default_rng(0).integers(2, size=(300, 20))
    assert set(np.argsort(-scores(make_dataset(X, X[:, 3] ^ X[:, 7])))[:2]) == {3, 7}
