import numpy as np
import pytest
from scipy.stats import binom

import winnowlab as wl
from tests.support import make_dataset, make_numeric_dataset
from winnowlab.data.shadows import with_shadows
from winnowlab.learners.forest.learner import Forest

QUICK = "boruta(forest(trees=30), rounds=25)"


def slow_boruta(importances, shadows, alpha):
    """The paper's rule, for given rounds x columns of importances and each round's best shadow."""
    n_columns = importances.shape[1]
    hits, verdicts = np.zeros(n_columns, int), ["undecided"] * n_columns
    for n_rounds, (row, shadow) in enumerate(zip(importances, shadows, strict=True), 1):
        hits += row > shadow
        for column in range(n_columns):
            if verdicts[column] == "undecided" and binom.sf(hits[column] - 1, n_rounds, 0.5) < alpha / n_columns:
                verdicts[column] = "confirmed"
            elif verdicts[column] == "undecided" and binom.cdf(hits[column], n_rounds, 0.5) < alpha / n_columns:
                verdicts[column] = "rejected"
    return verdicts


@pytest.mark.parametrize(("seed", "alpha"), [(0, 0.01), (1, 0.01), (2, 0.2)])
def test_verdicts_are_those_of_the_binomial_test_and_rejected_columns_leave(monkeypatch, seed, alpha):
    rng, widths = np.random.default_rng(seed), []
    importances, shadows = rng.normal(size=(30, 20)) + np.linspace(8, 12, 20), rng.normal(10, 0.1, size=30)

    def scripted(_, data, seed):
        turn, n_real = len(widths), data.n_features // 2
        widths.append(n_real)
        real = importances[turn, [int(name[1:]) - 1 for name in data.names[:n_real]]]
        return np.concatenate((real, np.linspace(0, shadows[turn], n_real)))

    monkeypatch.setattr(Forest, "importances", scripted)
    data = make_dataset(rng.normal(size=(40, 20)), np.arange(40) % 2)
    selection = wl.select(data, f"boruta(rounds=30, alpha={alpha})")
    expected = slow_boruta(importances, shadows, alpha)
    assert set(expected) == {"confirmed", "rejected", "undecided"}
    assert [reason.partition(":")[0] for reason in selection.choice.reasons] == expected
    assert selection.indices.tolist() == [column for column in range(20) if expected[column] == "confirmed"]
    assert widths == [20 - slow_boruta(importances[:n], shadows[:n], alpha).count("rejected") for n in range(30)]
    widths.clear()
    generous = wl.select(data, f"boruta(rounds=30, alpha={alpha}, undecided=True)")
    assert generous.indices.tolist() == [column for column in range(20) if expected[column] != "rejected"]


@pytest.mark.parametrize("sparse", [False, True])
def test_a_shadow_has_its_columns_values_in_another_order(sparse):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3)) * (rng.random((300, 3)) < 0.6)
    both = with_shadows(make_dataset(X, X[:, 0] > 0, sparse=sparse), np.array([2, 0, 0]), rng)
    columns = both.values.to_columns()
    np.testing.assert_array_equal(columns[:3], X.T)
    np.testing.assert_array_equal(np.sort(columns[3:]), np.sort(X.T[[2, 0, 0]]))
    assert np.abs(np.corrcoef(columns) - np.eye(6)).max() < 0.2


@pytest.mark.parametrize("numeric", [False, True])
def test_it_keeps_every_relevant_column_redundant_or_not(numeric):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 12))
    X[:, 9] = X[:, 2] + 0.1 * rng.normal(size=300)
    y = X[:, 2] + X[:, 5] + 0.3 * rng.normal(size=300)
    data = make_numeric_dataset(X, y) if numeric else make_dataset(X, y > 0)
    assert wl.select(data, QUICK).names == ["c3", "c6", "c10"]
    assert wl.select(data, QUICK, k=1).names == ["c6"]


def test_on_noise_it_keeps_nothing_and_says_so():
    rng = np.random.default_rng(0)
    selections = [wl.select(rng.normal(size=(100, 20)), QUICK, target=np.arange(100) % 2) for _ in range(10)]
    assert sum(not one.names and "kept none" in one.choice.summary for one in selections) >= 9
