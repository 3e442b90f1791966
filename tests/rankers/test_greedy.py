import numpy as np
import pytest
from scipy.stats import entropy, rankdata
from sklearn.feature_selection import f_classif, f_regression
from sklearn.metrics import mutual_info_score

import winnowlab as wl
from tests.support import make_context, make_dataset, make_numeric_dataset, mixed_numbers, mixed_table
from winnowlab.catalog.resolve import resolve
from winnowlab.data.views import entropies
from winnowlab.data.views.information import Information
from winnowlab.rankers import joint_information
from winnowlab.rankers.base import Ranker

BY_INFORMATION = ["mrmr", "mrmr(combine=quotient)", "jmi", "jmim", "cmim"]


def order_of(method, data, **context):
    return resolve(method, Ranker).rank(data, make_context(**context)).order.tolist()


def binned(column):
    known = ~np.isnan(column)
    bins = np.full(len(column), -1)
    if len(np.unique(column[known])) <= 10:
        bins[known] = np.unique(column[known], return_inverse=True)[1]
    else:
        bins[known] = (rankdata(column[known]) - 0.5) / known.sum() * 5
    return bins


def forward(relevance, merit, steps):
    order = [int(np.argmax(relevance))]
    while len(order) < steps:
        merits = [-np.inf if column in order else merit(column, order) for column in range(len(relevance))]
        order.append(int(np.argmax(np.round(merits, 10))))
    return order


def slow_order(method, X, y):
    x, y, mi = [binned(column) for column in X.T], binned(y), mutual_info_score

    def given(a, b):
        return sum(np.mean(b == value) * mi(a[b == value], y[b == value]) for value in np.unique(b))

    merit = {
        "mrmr": lambda c, taken: mi(x[c], y) - np.mean([mi(x[c], x[s]) for s in taken]),
        "mrmr(combine=quotient)": lambda c, taken: mi(x[c], y) / np.mean([mi(x[c], x[s]) for s in taken]),
        "jmi": lambda c, taken: sum(mi(100 * x[c] + x[s], y) for s in taken),
        "jmim": lambda c, taken: min(mi(100 * x[c] + x[s], y) for s in taken),
        "cmim": lambda c, taken: min(given(x[c], x[s]) for s in taken),
    }[method]
    return forward([mi(column, y) for column in x], merit, 5)


@pytest.mark.parametrize("method", BY_INFORMATION)
@pytest.mark.parametrize("n_classes", [2, 3, "numbers"])
def test_the_order_is_that_of_the_papers_criterion(method, n_classes):
    numeric = n_classes == "numbers"
    X, y, nominal = mixed_numbers(1, 150, 8) if numeric else mixed_table(n_classes, 150, 8, n_classes)
    expected = slow_order(method, X, y.astype(float))
    for sparse in (False, True):
        data = (make_numeric_dataset if numeric else make_dataset)(X, y, nominal=nominal, sparse=sparse)
        assert order_of(method, data)[:5] == expected


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("combine", ["quotient", "difference"])
def test_the_f_form_follows_scikit_learns_f_and_numpys_correlations(numeric, combine):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 15)) @ rng.normal(size=(15, 15))
    y = X[:, 0] + 8 * rng.normal(size=120)
    y = y if numeric else np.digitize(y, [-3, 3])
    f, alike = (f_regression if numeric else f_classif)(X, y)[0], np.abs(np.corrcoef(X.T))
    operation = np.divide if combine == "quotient" else np.subtract
    expected = forward(f, lambda column, taken: operation(f[column], alike[column, taken].mean()), 15)
    for sparse in (False, True):
        data = (make_numeric_dataset if numeric else make_dataset)(X, y, sparse=sparse)
        assert order_of(f"mrmr(f, combine={combine})", data) == expected


@pytest.mark.parametrize("method", [*BY_INFORMATION, "mrmr(f)"])
def test_a_weight_is_that_many_copies(method):
    X, y, nominal = mixed_table(3, 90, 12, 3)
    copies = np.random.default_rng(0).integers(1, 4, 90)
    repeated = make_dataset(X.repeat(copies, axis=0), y.repeat(copies), nominal=nominal)
    assert order_of(method, make_dataset(X, y, nominal=nominal, weights=copies)) == order_of(method, repeated)


@pytest.mark.parametrize("method", ["jmi", "jmim", "cmim"])
def test_a_column_that_only_helps_beside_another_comes_next(method):
    X = np.random.default_rng(0).uniform(-1, 1, size=(600, 30))
    y = (X[:, 4] > 0) ^ (X[:, 9] > 0.4)
    assert mutual_info_score(binned(X[:, 9]), y) < 0.01
    assert order_of(method, make_dataset(X, y))[:2] == [4, 9]


def test_tables_too_large_to_hold_give_the_same_information(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.integers([90, 70, 3], size=(400, 3)), rng.integers(2, size=400)
    expected = [mutual_info_score(100 * column + X[:, 0], y) / np.log(2) for column in X.T]
    for most_cells in (1 << 22, 100):
        monkeypatch.setattr(entropies, "_MOST_TABLE_CELLS", most_cells)
        data = make_dataset(X, y, nominal=[0, 1, 2])
        assert Information(data, 5).jointly_with(0) == pytest.approx(expected)
        assert Information(data, 5).shared_with(0)[0] == pytest.approx(entropy(np.bincount(X[:, 0]), base=2))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_cmim_takes_the_same_columns_when_most_of_them_wait(seed, sparse, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.integers(2 + seed, size=(60, 300)) * (rng.random((60, 300)) < rng.random(300) ** seed)
    data = make_dataset(X[:, rng.integers(300, size=300)], rng.integers(2, size=60), sparse=sparse)
    expected = order_of("cmim(depth=40)", data)[:40]
    monkeypatch.setattr(joint_information, "_FIRST_WOKEN", 2)
    assert order_of("cmim(depth=40)", data)[:40] == expected


def test_a_copy_of_a_forced_column_counts_as_redundant():
    X, y, _ = mixed_table(0, 300, 4, missing=0)
    data = make_dataset(np.column_stack((X, X[:, 0])), y)
    assert order_of("mrmr", data)[0] == 0
    order = order_of("mrmr", data, keep=("c5",))
    assert (order[0], order[-1]) == (4, 0)


def test_top_asks_for_the_depth_that_it_needs_and_rank_states_its_own(monkeypatch):
    X, y, _ = mixed_table(0, 100, 200, missing=0)
    data, steps, shared_with = make_dataset(X, y), [], Information.shared_with
    whole = order_of("mrmr(depth=200)", data)
    monkeypatch.setattr(Information, "shared_with", lambda self, column: steps.append(1) or shared_with(self, column))
    for k in (7, 150):
        steps.clear()
        assert wl.select(data, "mrmr", k=k).indices.tolist() == sorted(whole[:k])
        assert len(steps) == k
    steps.clear()
    wl.select(data, "top(mrmr, folds=2)", learner="naive_bayes")
    assert 2 * 128 < len(steps) <= 3 * 128
    ranked = wl.rank(data, "mrmr")
    assert np.argsort(-ranked.scores)[:100].tolist() == whole[:100]
    assert "first 100 columns" in ranked.notices[0]
