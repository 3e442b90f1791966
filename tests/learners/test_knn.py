import numpy as np
import pytest

from tests.learners.nearest_oracle import awkward_table, knn_probabilities
from tests.support import WEKA_SETS, make_dataset, needs_shared, weka_reference
from winnowlab.core.pool import parallel_map, threads
from winnowlab.core.subsets import Moves
from winnowlab.learners.knn import Knn


def split(data, n_train):
    return data.take_rows(np.arange(n_train)), data.take_rows(np.arange(n_train, data.n_rows))


@needs_shared
@pytest.mark.parametrize("k", [1, 10])
@pytest.mark.parametrize("name", WEKA_SETS)
def test_equals_weka(name, k):
    reference, data = weka_reference(name)
    expected = reference["train_proba"][f"ibk{k}"]
    found = Knn(k=k).predict(data, data.take_rows(np.arange(len(expected))), 0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(90))
def test_dense_and_sparse_equal_the_obvious_version(seed):
    rng = np.random.default_rng(seed)
    n_train, k = rng.choice([3, 31, 64, 97, 260]), int(rng.choice([1, 3, 10, 17, 40]))
    X, y, nominal = awkward_table(seed, n_train + 21, rng.choice([1, 2, 5, 30]))
    expected = knn_probabilities(X[:n_train], y[:n_train], X[n_train:], k, 3, nominal)
    for sparse in (False, True):
        found = Knn(k=k).predict(*split(make_dataset(X, y, nominal=nominal, sparse=sparse), n_train), 0)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    ("n_train", "n_test", "n_columns"), [(37, 5, 300), (3, 270, 260), (300, 9, 400), (20, 9, 4200)]
)
@pytest.mark.parametrize("seed", range(6))
def test_long_rows_equal_the_obvious_version(seed, n_train, n_test, n_columns):
    X, y, nominal = awkward_table(seed, n_train + n_test, n_columns)
    expected = knn_probabilities(X[:n_train], y[:n_train], X[n_train:], 1 + seed, 3, nominal)
    with threads(1 + seed % 3):
        found = Knn(k=1 + seed).predict(*split(make_dataset(X, y, nominal=nominal), n_train), 0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize("seed", range(60))
def test_moves_equal_refitting(seed):
    rng = np.random.default_rng(seed)
    n_columns = int(rng.choice([3, 8, 30]))
    X, y, nominal = awkward_table(seed, 170, n_columns)
    X[-1, ~np.isin(np.arange(n_columns), nominal)] *= 1e4
    weights = rng.choice([0.3, 1, 2.5], len(y)) if seed % 4 == 0 else None
    train, test = split(make_dataset(X, y, nominal=nominal, weights=weights, sparse=seed % 5 == 0), 140)
    knn = Knn(k=int(rng.choice([1, 5, 20])))
    predictor = knn.subset_predictor(train, test, 0)
    for size in (0, 1, n_columns // 2, n_columns):
        parent = np.sort(rng.choice(n_columns, size, replace=False))
        flips = [rng.choice(n_columns, count, replace=False) for count in (0, 1, 1, 1, 1, 2, 3, n_columns)]
        moves = Moves.of(parent, flips)
        for move, found in enumerate(predictor(moves)):
            subset = moves.subset(move)
            np.testing.assert_array_equal(found, knn.predict(train.take_columns(subset), test.take_columns(subset), 0))


@pytest.mark.parametrize("seed", range(6))
def test_windows_on_a_long_skewed_table_lose_no_neighbour(seed):
    rng = np.random.default_rng(seed)
    X = np.round(rng.lognormal(2, 1.5, (1300, 1)) * rng.lognormal(0, 0.3, (1300, 5)) * [1, -1, 0.1, 3, 1], seed % 3)
    X[rng.random(X.shape) < 0.02 * (seed % 2)] = np.nan
    y, k = rng.integers(2, size=1300), (1, 10, 30)[seed // 2]
    moves = Moves.of([0, 1, 3], [[], [2], [4], [1], [0, 2], [0, 1], [1, 3, 4]])
    for move, found in enumerate(Knn(k=k).subset_predictor(*split(make_dataset(X, y), 1200), 0)(moves)):
        columns = X[:, moves.subset(move)]
        np.testing.assert_allclose(found, knn_probabilities(columns[:1200], y[:1200], columns[1200:], k, 2))


def test_many_moves_and_test_rows_from_several_threads():
    rng = np.random.default_rng(0)
    X, y = np.round(rng.normal(size=(2150, 70)), 1), rng.integers(2, size=2150)
    predictor = Knn(k=3).subset_predictor(*split(make_dataset(X, y), 50), 0)
    moves = Moves.single([0, 1, 2], np.arange(70))
    with threads(3):
        found = np.concatenate(parallel_map(predictor, [moves.between(0, 2), moves.between(2, 70)]))
    for move in (1, 5, 69):
        columns = X[:, moves.subset(move)]
        np.testing.assert_allclose(found[move], knn_probabilities(columns[:50], y[:50], columns[50:], 3, 2))


def test_a_weight_of_two_is_two_copies():
    X, y, nominal = awkward_table(7, 90, 5)
    weights = np.random.default_rng(0).integers(1, 4, 90)
    train, test = split(make_dataset(X, y, nominal=nominal, weights=weights), 60)
    copies = make_dataset(X, y, nominal=nominal).take_rows(np.repeat(np.arange(60), weights[:60]))
    np.testing.assert_array_equal(Knn(k=5).predict(train, test, 0), Knn(k=5).predict(copies, test, 0))


def test_weights_that_sum_to_one_leave_k_neighbours():
    data = make_dataset(np.arange(20.0)[:, None], np.arange(20) >= 10, weights=np.full(20, 0.05))
    assert (Knn(k=3).predict(data, data, 0).argmax(axis=1) == data.y).all()


def test_decimal_ties_all_vote():
    train, test = split(make_dataset([[0.1], [0.3], [0.9], [0.2]], [0, 1, 1, 0]), 3)
    assert Knn().predict(train, test, 0).tolist() == [[0.5, 0.5]]


def test_a_far_test_row_changes_no_other():
    X, y, _ = awkward_table(2, 60, 4)
    before = Knn(k=3).predict(*split(make_dataset(X, y), 40), 0)
    X[40] = 1e200
    after = Knn(k=3).predict(*split(make_dataset(X, y), 40), 0)
    np.testing.assert_array_equal(after[1:], before[1:])
    assert after[0].sum() == pytest.approx(1)
