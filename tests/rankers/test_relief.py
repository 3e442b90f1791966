import tracemalloc

import numpy as np
import pytest
from scipy.sparse import random_array

from tests.learners.nearest_oracle import awkward_table, differences, nearest_first
from tests.support import WEKA_SETS, make_context, make_dataset, needs_shared, weka_reference
from winnowlab.core.pool import threads
from winnowlab.data.cells import Cells
from winnowlab.data.matrix import Matrix
from winnowlab.rankers import relief_sums
from winnowlab.rankers.relief import Relief, ReliefF


def scores(ranker, data, seed=0):
    return ranker.scores(data, make_context("knn", seed=seed))


def all_differences(X, nominal):
    return differences(X, X, X, nominal, lambda column: 1 - 1 / (np.nanmax(X[:, column], initial=0) + 1))


def relieff_by_row(X, y, nominal, pulls):
    apart, shares, rows = all_differences(X, nominal), np.bincount(y) / len(y), np.arange(len(y))
    terms = np.zeros(X.shape)
    for row in rows:
        for label in np.unique(y):
            near = nearest_first(apart[row].sum(axis=1), (y == label) & (rows != row))[: len(pulls)]
            if len(near):
                factor = -1 if label == y[row] else shares[label] / (1 - shares[y[row]])
                terms[row] += factor * np.average(apart[row, near], axis=0, weights=pulls[: len(near)])
    return terms


def relief_by_row(X, y, nominal):
    apart, rows = all_differences(X, nominal), np.arange(len(y))
    terms = []
    for row in rows[np.bincount(y)[y] > 1]:
        hit, miss = (
            nearest_first(apart[row].sum(axis=1), among)[0] for among in ((y == y[row]) & (rows != row), y != y[row])
        )
        terms.append(apart[row, miss] - apart[row, hit])
    return np.array(terms)


@needs_shared
@pytest.mark.parametrize("form", ["relieff", "relieff_weighted"])
@pytest.mark.parametrize("name", WEKA_SETS)
def test_equals_weka(name, form):
    reference, data = weka_reference(name)
    expected = [reference["rankers"][form][feature] for feature in reference["features"]]
    tolerance = max(1e-9, 2 * reference["relieff_row_order_spread"][form])
    found = scores(ReliefF(weight_by_distance=form != "relieff"), data)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("seed", range(60))
def test_equals_the_obvious_version_with_the_same_bits_if_sparse(seed):
    rng = np.random.default_rng(seed)
    X, y, nominal = awkward_table(seed, rng.choice([5, 40, 150]), rng.choice([1, 3, 8, 70]), rng.choice([2, 3, 4]))
    k, weighted = int(rng.choice([1, 10, 20])), bool(rng.integers(2))
    pulls = np.exp(-((np.arange(k) / 2) ** 2) * weighted)
    for ranker, terms in [
        (ReliefF(neighbors=k, weight_by_distance=weighted), relieff_by_row(X, y, nominal, pulls)),
        (Relief(), relief_by_row(X, y, nominal)),
    ]:
        dense, sparse = (scores(ranker, make_dataset(X, y, nominal=nominal, sparse=s)) for s in (False, True))
        np.testing.assert_allclose(dense, terms.mean(axis=0), rtol=0, atol=1e-12)
        np.testing.assert_array_equal(sparse, dense)


@pytest.mark.parametrize("ranker", [ReliefF(), ReliefF(weight_by_distance=True), Relief()], ids=repr)
@pytest.mark.parametrize("seed", range(6))
def test_a_weight_of_two_is_two_copies(ranker, seed):
    X, y, nominal = awkward_table(seed, 50, 6)
    weights = np.random.default_rng(seed).choice([1, 1, 2, 3, 14], 50)
    copies = make_dataset(X, y, nominal=nominal).take_rows(np.repeat(np.arange(50), weights))
    found = scores(ranker, make_dataset(X, y, nominal=nominal, weights=weights))
    np.testing.assert_allclose(found, scores(ranker, copies), atol=1e-12)


def test_equal_light_weights_change_nothing():
    X, y, _ = awkward_table(1, 50, 6)
    found = scores(ReliefF(), make_dataset(X, y, weights=np.full(50, 0.02)))
    np.testing.assert_allclose(found, scores(ReliefF(), make_dataset(X, y)), atol=1e-12)


def test_drawn_rows_give_their_own_terms():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 4)), np.arange(40) % 3
    data = make_dataset(X, y)
    for ranker, terms in [
        (ReliefF(sample=1), relieff_by_row(X, y, (), np.ones(10))),
        (Relief(iterations=1), relief_by_row(X, y, ())),
    ]:
        misfits = np.array([abs(terms - scores(ranker, data, seed)).max(axis=1) for seed in range(8)])
        assert misfits.min(axis=1).max() < 1e-12
        assert len(set(misfits.argmin(axis=1))) > 4
    np.testing.assert_array_equal(scores(ReliefF(sample=99), data), scores(ReliefF(), data))
    np.testing.assert_allclose(scores(Relief(iterations=10**9), data), scores(Relief(), data), atol=1e-4)


def test_a_class_that_the_rows_lack_changes_nothing():
    X, y, _ = awkward_table(4, 60, 5)
    fold = make_dataset(X, y).take_rows(np.flatnonzero(y != 1))
    for ranker in (ReliefF(), Relief()):
        np.testing.assert_allclose(scores(ranker, fold), scores(ranker, make_dataset(X[y != 1], y[y != 1])), atol=1e-15)


def test_finds_the_two_columns_of_an_xor():
    X = np.random.default_rng(0).integers(2, size=(300, 10))
    ranking = ReliefF().rank(make_dataset(X, X[:, 3] ^ X[:, 7]), make_context("knn"))
    assert set(ranking.order[:2]) == {3, 7}


@pytest.mark.parametrize("seed", range(6))
def test_a_table_of_several_bands_and_pairs_listed_in_rounds_lose_no_neighbour(seed, monkeypatch):
    monkeypatch.setattr(relief_sums, "_PAIRS_PER_ROW", 4)
    X, y, nominal = awkward_table(seed, 290, 100)
    ranker = ReliefF(neighbors=3)
    with threads(2):
        dense, sparse = (scores(ranker, make_dataset(X, y, nominal=nominal, sparse=s)) for s in (False, True))
    np.testing.assert_allclose(dense, relieff_by_row(X, y, nominal, np.ones(3)).mean(axis=0), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(sparse, dense)


def test_long_rows_that_are_nearly_equal_keep_their_ties():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.integers(1, 10, 5000), (40, 1)), np.arange(40) % 2
    for row in X:
        row[rng.choice(5000, 3, replace=False)] += rng.choice([-1, 1], 3)
    X[0], X[1] = 0, 10
    expected = relieff_by_row(X / 10, y, (), np.ones(3)).mean(axis=0)
    np.testing.assert_allclose(scores(ReliefF(neighbors=3), make_dataset(X / 10, y)), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("shape", [(900, 40), (300, 200), (40, 5000)])
def test_threads_give_the_same_bits(shape):
    X, y, nominal = awkward_table(5, *shape)
    data = make_dataset(X, y, nominal=nominal)
    with threads(3):
        found = scores(ReliefF(), data)
    np.testing.assert_array_equal(found, scores(ReliefF(), data))


def test_sparse_rows_are_not_made_dense():
    values = Matrix.from_sparse(random_array((400, 50_000), density=0.001, rng=0))
    small = make_dataset(np.eye(400, 2), np.arange(400) % 2, sparse=True)
    scores(ReliefF(), small)
    tracemalloc.start()
    scores(ReliefF(), small.replace(cells=Cells(values), names=tuple(map(str, range(50_000)))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * 50_000


@pytest.mark.parametrize("decimals", [0, 6])
def test_very_long_rows_which_are_all_about_equally_far_apart_get_their_true_neighbours(decimals):
    X, y = np.random.default_rng(0).random((30, 5000)).round(decimals), np.arange(30) % 2
    expected = relieff_by_row(X, y, (), np.ones(3)).mean(axis=0)
    np.testing.assert_allclose(scores(ReliefF(neighbors=3), make_dataset(X, y)), expected, rtol=0, atol=1e-12)
