import numpy as np
import pytest
from sklearn.linear_model import Ridge as TheirRidge
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler

from tests.support import make_dataset, make_numeric_dataset, mixed_numbers, mixed_table
from winnowlab.core.subsets import Moves
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.linear import by_size
from winnowlab.learners.margins import shares_of_margins
from winnowlab.learners.ridge import large, subsets
from winnowlab.learners.ridge.learner import Ridge


def halves(data, n_train=60):
    return data.take_rows(np.arange(n_train)), data.take_rows(np.arange(n_train, data.n_rows))


def theirs(train, test, alpha):
    if train.n_features == 0:
        return Ridge().predict(train, test, 0)
    known, asked = (Encoding.fit(train).columns(data.values, standardise=False).T for data in (train, test))
    scaler = StandardScaler().fit(known, sample_weight=train.weights)
    model = (TheirRidge if train.target.numeric else RidgeClassifier)(alpha)
    # scikit-learn 1.8 writes its -1 into the classes' own type, which is unsigned.
    model.fit(scaler.transform(known), train.actual.astype(float), sample_weight=train.weights)
    if train.target.numeric:
        return model.predict(scaler.transform(asked))[:, None]
    return shares_of_margins(model.decision_function(scaler.transform(asked)).reshape(test.n_rows, -1))


def table(n_classes, sparse=False, n_columns=7):
    weights = np.random.default_rng(0).integers(1, 4, 80)
    if n_classes:
        X, y, nominal = mixed_table(1, n_columns=n_columns, n_classes=n_classes)
        return make_dataset(X, y, nominal=nominal, weights=weights, sparse=sparse)
    X, y, nominal = mixed_numbers(1, n_columns=n_columns)
    X[:, 3], X[:, 4] = 7.0, X[:, 0]
    return make_numeric_dataset(X, y, nominal=nominal, weights=weights, sparse=sparse)


ROUTES = {
    "one table": {},
    "products on demand": {(subsets, "_MOST_TABULATED"): 0},
    "a few columns at a time": {(by_size, "_FEW_CELLS"): 60 * 6, (by_size, "_MOST_GROWTH"): 0},
    "by iteration": {(by_size, "_FEW_CELLS"): 0, (by_size, "_MOST_GROWTH"): 0, (large, "_LARGEST_SIDE"): 0},
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("n_classes", "sparse"), [(0, False), (0, True), (2, False), (3, True)])
def test_every_move_equals_scikit_learn(n_classes, sparse, route, monkeypatch):
    for (module, name), value in ROUTES[route].items():
        monkeypatch.setattr(module, name, value)
    train, test = halves(table(n_classes, sparse))
    predict = Ridge(alpha=3.0).subset_predictor(train, test, 0)
    for moves in (Moves.single([0, 2, 3], range(7)), Moves.of([1], [[], [1], [6, 0], [6, 0, 5], [6], [1, 4, 3]])):
        chosen = map(moves.subset, range(moves.n_moves))
        wanted = [theirs(train.take_columns(subset), test.take_columns(subset), 3.0) for subset in chosen]
        np.testing.assert_allclose(predict(moves), wanted, rtol=1e-7)


@pytest.mark.parametrize("largest_side", [0, 5000])
@pytest.mark.parametrize("n_classes", [0, 3])
def test_more_columns_than_rows(n_classes, largest_side, monkeypatch):
    monkeypatch.setattr(large, "_LARGEST_SIDE", largest_side)
    train, test = halves(table(n_classes, sparse=True, n_columns=200))
    np.testing.assert_allclose(Ridge().predict(train, test, 0), theirs(train, test, 1.0), rtol=1e-8)


def test_a_move_gives_the_same_bits_in_any_company():
    predict, moves = Ridge().subset_predictor(*halves(table(0)), 0), Moves.single([0, 1, 5], range(7))
    assert np.array_equal(predict(moves), np.concatenate([predict(moves.between(at, at + 1)) for at in range(7)]))


def test_a_class_without_training_rows_gets_no_share():
    data = table(3)
    for present in ([0, 2], [1]):
        shares = Ridge().predict(data.take_rows(np.flatnonzero(np.isin(data.y, present))), data, 0)
        np.testing.assert_allclose(shares[:, present].sum(axis=1), 1)
        assert shares[:, present].min() > 0
