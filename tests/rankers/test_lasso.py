import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression, lars_path
from sklearn.preprocessing import scale

from tests.support import make_context, make_dataset, make_numeric_dataset, mixed_table
from winnowlab.catalog.resolve import resolve
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.lasso import ranker


def scores(method, data):
    return resolve(method, Ranker).rank(data, make_context()).scores


def correlated(seed, n_rows, n_columns):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_rows, 1))
    return X * rng.uniform(1, 100, n_columns), X[:, :6] @ [3, -2, 1.5, 1, -0.5, 0.3] + rng.normal(size=n_rows)


@pytest.mark.parametrize("shape", [(200, 12), (60, 300)])
def test_scores_are_the_knots_of_the_exact_path(shape):
    X, y = correlated(0, *shape)
    knots, _, path = lars_path(scale(X), y - y.mean(), method="lasso")
    entries = np.where(path.any(axis=1), knots[(path != 0).argmax(axis=1) - 1], 0.0)
    best = np.argsort(-entries)[:10]
    found = scores("lasso", make_numeric_dataset(X, y))
    # Entries are interpolated between penalties a tenth apart.
    assert found[best] == pytest.approx(entries[best], rel=0.03)
    assert np.argsort(-found)[:6].tolist() == best[:6].tolist()


@pytest.mark.parametrize("sparse", [False, True])
def test_coefficients_for_numbers_are_scikit_learns(sparse):
    X, y = correlated(1, 80, 120)
    X[np.abs(X) < 20] = 0
    expected = Lasso(alpha=0.1, tol=1e-10, max_iter=10_000).fit(scale(X), y).coef_
    found = scores("lasso(alpha=0.1)", make_numeric_dataset(X, y, sparse=sparse))
    assert found == pytest.approx(np.abs(expected), abs=1e-4)
    assert ((found > 0) == (expected != 0)).all()


@pytest.mark.parametrize("cuts", [[1.0], [-2, 2]])
def test_coefficients_for_classes_are_scikit_learns(cuts):
    X, y = correlated(2, 150, 20)
    y = np.digitize(y, cuts)
    model = LogisticRegression(l1_ratio=1, C=1 / (0.02 * 150), solver="saga", tol=1e-9, max_iter=10_000)
    expected = np.max([np.abs(model.fit(scale(X), y == label).coef_[0]) for label in np.unique(y)], axis=0)
    assert scores("lasso(alpha=0.02)", make_dataset(X, y)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("sparse", [False, True])
def test_nearly_dependent_columns_reach_the_exact_solution(sparse):
    X, y = correlated(5, 300, 10)
    X[:, 6:] = X[:, :4] + X[:, 1:5] + np.random.default_rng(0).normal(scale=0.5, size=(300, 4))
    copies = np.arange(300) % 3 + 1
    repeated = y.repeat(copies)
    path = lars_path(scale(X.repeat(copies, axis=0)), repeated - repeated.mean(), method="lasso", alpha_min=1e-4)[2]
    found = scores("lasso(alpha=1e-4)", make_numeric_dataset(X, y, weights=copies, sparse=sparse))
    assert found == pytest.approx(np.abs(path[:, -1]), abs=1e-4)


def test_a_column_is_in_use_just_below_its_score_and_not_just_above():
    X, y = correlated(3, 200, 10)
    data = make_dataset(X, y > 0)
    for column, entry in enumerate(scores("lasso", data)[:5]):
        assert scores(f"lasso(alpha={entry * 1.03})", data)[column] == 0
        assert scores(f"lasso(alpha={entry * 0.97})", data)[column] > 0


@pytest.mark.parametrize("seed", range(4))
def test_leaping_over_idle_steps_changes_no_entry(seed, monkeypatch):
    X, y = correlated(seed, 300, 8)
    X[:, 7] = X[:, 0] / X[:, 0].std() + X[:, 1] / X[:, 1].std() + X[:, 7] / X[:, 7].std() / 10
    data = make_dataset(X, y > 0) if seed % 2 else make_numeric_dataset(X, y)
    found = scores("lasso", data)
    monkeypatch.setattr(ranker, "_leap", lambda fits, penalties, place, is_out: place)
    assert found == pytest.approx(scores("lasso", data), rel=5e-3)


def test_weights_are_copies_and_sparse_is_dense():
    X, y, nominal = mixed_table(0, 90, 9, 3)
    copies = np.random.default_rng(0).integers(1, 4, 90)
    expected = scores("lasso", make_dataset(X.repeat(copies, axis=0), y.repeat(copies), nominal=nominal))
    for sparse in (False, True):
        data = make_dataset(X, y, nominal=nominal, weights=copies, sparse=sparse)
        assert scores("lasso", data) == pytest.approx(expected, rel=1e-7)


def test_a_copy_is_never_used_and_separable_classes_do_no_harm():
    X, _ = correlated(4, 100, 6)
    found = scores("lasso", make_dataset(np.column_stack((X, -2 * X[:, 1])), X[:, 1] > 0))
    assert np.isfinite(found).all()
    assert (found.argmax(), found[-1]) == (1, 0)
