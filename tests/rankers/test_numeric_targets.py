import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import f_regression, r_regression

import winnowlab as wl
from tests.learners.nearest_oracle import awkward_table, nearest_first
from tests.rankers import univariate_oracles as oracles
from tests.rankers.test_relief import all_differences
from tests.support import make_context, make_numeric_dataset, mixed_numbers
from winnowlab.catalog.resolve import resolve
from winnowlab.rankers.base import Ranker


def scores(name, X, y, **options):
    return resolve(name, Ranker).rank(make_numeric_dataset(X, y, **options), make_context("knn", "r2")).scores


def gamma(x, y):
    signs = np.sign(x[:, None] - x) * np.sign(y[:, None] - y)
    return signs.sum() / abs(signs).sum()


FILLED = {"correlation": lambda x, y: stats.pearsonr(x, y)[0], "fisher": lambda x, y: f_regression(x[:, None], y)[0][0]}
RANKED = {
    "spearman": lambda x, y: stats.spearmanr(x, y)[0],
    "kendall": lambda x, y: stats.kendalltau(x, y)[0],
    "gamma": gamma,
}


def expected(name, x, y, is_nominal):
    if name in FILLED:
        x = oracles.imputed(x, is_nominal)
    x, y, score = x[~np.isnan(x)], y[~np.isnan(x)], (FILLED | RANKED)[name]
    if is_nominal:
        return sum(np.mean(x == label) * abs(score(1.0 * (x == label), y)) for label in np.unique(x))
    return abs(score(x, y))


@pytest.mark.parametrize("name", [*FILLED, *RANKED])
@pytest.mark.parametrize("seed", range(6))
def test_equals_scipy_and_a_weight_is_copies(name, seed):
    X, y, nominal = mixed_numbers(seed, n_columns=9, missing=0.15 * (seed % 2))
    X[:, 0] = np.where(np.isnan(X[:, 0]), 0, X[:, 0])
    X[:, 5] = np.minimum(X[:, 5], 1)
    copies = np.random.default_rng(seed).integers(1, 2 + seed // 2, len(y))
    wanted = [expected(name, x.repeat(copies), y.repeat(copies), at in nominal) for at, x in enumerate(X.T)]
    for sparse in (False, True):
        found = scores(name, X, y, nominal=nominal, weights=copies, sparse=sparse)
        np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)


def test_equals_scikit_learn_through_the_public_function():
    X, y = load_diabetes(return_X_y=True)
    np.testing.assert_allclose(wl.rank(X, "correlation", target=y).scores, abs(r_regression(X, y)))
    np.testing.assert_allclose(wl.rank(X, "fisher", target=y).scores, f_regression(X, y)[0])
    np.testing.assert_allclose(wl.rank(X, f_regression, target=y).scores, f_regression(X, y)[0])
    np.testing.assert_allclose(wl.rank(X, "variance", target=y).scores, X.var(axis=0, ddof=1))


@pytest.mark.parametrize("name", [*FILLED, *RANKED, "mic", "relieff"])
def test_units_and_offsets_do_not_matter(name):
    X, y, _ = mixed_numbers(0, missing=0)
    X, y = np.round(X * 64), np.round(y * 10)
    np.testing.assert_allclose(scores(name, (X + 2**40) * 2.0**300, y + 2**45), scores(name, X, y), atol=1e-10)


@pytest.mark.parametrize("name", [*FILLED, *RANKED, "mic"])
def test_rows_with_one_number_or_no_known_value_score_nothing(name):
    X, y, nominal = mixed_numbers(1)
    assert not scores(name, X, np.full(len(y), 0.1), nominal=nominal).any()
    assert not scores(name, X * np.nan, y, nominal=nominal).any()


@pytest.mark.parametrize("seed", range(4))
def test_mic_equals_the_obvious_version(seed):
    X, y, _ = mixed_numbers(seed, n_rows=60, n_columns=4, missing=0.1 * (seed % 2))
    y = y + (seed > 1) * np.arange(len(y)) / 1e4
    clumps = [15, 2][seed // 2]
    wanted = [oracles.mic(x[~np.isnan(x)], y[~np.isnan(x)], 0.7, clumps) for x in X.T]
    for sparse in (False, True):
        np.testing.assert_allclose(scores(f"mic(alpha=0.7, clumps={clumps})", X, y, sparse=sparse), wanted, atol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_relieff_equals_the_papers_estimate(seed):
    X, _, nominal = awkward_table(seed, 50, [3, 8, 70][seed % 3])
    y, rows = np.random.default_rng(seed).normal(size=50), np.arange(50)
    apart = all_differences(X, nominal)
    near = np.array([nearest_first(apart[row].sum(axis=1), rows != row)[:5] for row in rows])
    columns, target = apart[rows[:, None], near], abs(y[:, None] - y[near])[..., None] / np.ptp(y)
    both, n_target = (columns * target).sum(axis=(0, 1)), target.sum()
    wanted = both / n_target - (columns.sum(axis=(0, 1)) - both) / (near.size - n_target)
    for sparse in (False, True):
        data = make_numeric_dataset(X, y, nominal=nominal, sparse=sparse)
        found = resolve("relieff(neighbors=5)", Ranker).scores(data, make_context("knn", "r2"))
        np.testing.assert_allclose(found, wanted, atol=1e-10)
