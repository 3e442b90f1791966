"""balance, clean and add_noise, and running them before a split."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.steps.helpers import cells, fit, steps, with_texts
from tests.support import SHARED, make_dataset, needs_shared
from winnowlab import InputError
from winnowlab.data.loading.load import load
from winnowlab.steps.run import run_all, run_once

NAN = np.nan


def numbered(class_sizes, **fields):
    y = np.arange(len(class_sizes)).repeat(class_sizes)
    return make_dataset(np.arange(len(y))[:, None], y, **fields)


@pytest.mark.parametrize(
    ("step", "sizes"),
    [
        ("balance", [7, 7, 7]),
        ("balance(under, ratio=0.5)", [14, 7, 12]),
        ("balance(over)", [40, 40, 40]),
        ("balance(over, ratio=0.25)", [40, 10, 12]),
    ],
)
def test_balance_gives_the_sizes_asked_for(step, sizes):
    data = numbered([40, 7, 12])
    fitted, transform = fit(step, data)
    written = run_all(steps(step), data, 0)
    assert (fitted.class_weights.tolist(), np.bincount(written.y).tolist(), transform) == (sizes, sizes, None)
    assert len(np.unique(cells(fitted))) == fitted.n_rows  # No copy that an inner split could part from its row.
    assert_array_equal(cells(fitted).repeat(fitted.weights.astype(int), axis=0), cells(written))
    assert f" {abs(sum(sizes) - 59)} " in fitted.notices[-1]


def test_balance_goes_by_weight_and_not_by_the_names_of_classes():
    data = numbered([10, 10], weights=[3] * 10 + [0.9] * 10)
    assert_allclose(fit("balance", data)[0].class_weights, [9, 9])
    assert_array_equal(cells(fit("balance", data)[0]), cells(fit("balance", data.replace(y=1 - data.y))[0]))


def test_balance_takes_a_fold_that_lacks_a_class():
    assert fit("balance", numbered([5, 3, 2]).take_rows(range(8)))[0].class_weights.tolist() == [3, 3, 0]


def slow_clean(X, y):
    rows = [(tuple(map(str, row + 0.0)), label) for row, label in zip(X, y, strict=True)]
    kept = [
        place
        for place, (row, label) in enumerate(rows)
        if rows.index((row, label)) == place and (row, 1 - label) not in rows and "nan" not in row
    ]
    columns = X[kept].T.tolist()
    return kept, [place for place, c in enumerate(columns) if len(set(c)) > 1 and columns.index(c) == place]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_clean_equals_the_slow_version(seed, sparse):
    rng = np.random.default_rng(seed)
    X = rng.choice([0, -0.0, 1, 2, NAN], (60, 4), p=[0.2, 0.2, 0.3, 0.25, 0.05])
    X, y = np.column_stack([X, X[:, 1], np.ones(60)]), rng.integers(2, size=60)
    rows, columns = slow_clean(X, y)
    cleaned, _ = fit("clean", make_dataset(X, y, sparse=sparse))
    assert_array_equal(cells(cleaned), X[np.ix_(rows, columns)])
    assert (cleaned.y.tolist(), cleaned.sparse) == (y[rows].tolist(), sparse)
    assert sorted((gone.name, gone.position) for gone in cleaned.bystanders) == [("c5", 4), ("c6", 5)]


def test_clean_tells_texts_apart_and_labels_from_numbers():
    data = make_dataset([[0, 0], [0, 0], [1, 1], [1, 1]], [0, 1, 1, 1], nominal=[1])
    cleaned, _ = fit("clean", with_texts(data, note=["a", "b", "c", "c"]))
    assert (cleaned.n_rows, cleaned.names) == (3, ("c1", "c2"))


def test_nasa_rules_drop_only_the_rows_that_break_them():
    names = ("LOC_TOTAL", "NUMBER_OF_LINES", "NUM_OPERATORS", "NUM_OPERANDS", "HALSTEAD_LENGTH")
    good = [[5, 6, 2, 3, 5], [4, NAN, 1, 1, 2]]
    bad = [[0, 6, 2, 3, 5], [5, 6, -1, 3, 2], [1.1, 6, 2, 3, 5], [7, 6, 2, 3, 5], [5, 6, 2, 3, 6]]
    data = make_dataset(good + bad, np.arange(7) % 2)
    cleaned, _ = fit("clean(nasa, missing=False, constant=False)", data.replace(names=names))
    assert_array_equal(cells(cleaned), good)
    with pytest.raises(InputError, match="none of NASA's metrics"):
        fit("clean(nasa)", data)


# Xu et al. (2016), but for JM1, KC1 and PC4, where their unpublished rules drop 2, 1 and 1 rows more.
XU_ROWS = {"CM1": 327, "JM1": 7722, "KC1": 1163, "KC3": 194, "MC1": 1847, "MC2": 125, "MW1": 251, "PC1": 696}
XU_ROWS |= {"PC2": 734, "PC3": 1073, "PC4": 1277}


@needs_shared
@pytest.mark.parametrize("name", XU_ROWS)
def test_clean_gives_the_published_shapes(name):
    cleaned, _ = fit("clean(nasa)", load(SHARED / "data" / "nasa-noisy" / f"{name}.arff"))
    assert cleaned.n_rows == XU_ROWS[name]
    assert cleaned.n_features == load(SHARED / "data" / "nasa-clean" / f"{name}.arff").n_features


def test_add_noise_has_the_rates_and_sizes_asked_for():
    data = make_dataset(np.zeros((9000, 3)), np.arange(9000) % 3)
    noisy, _ = fit("add_noise(columns=2, offset=5, factor=3, labels=0.3, features=[1, 2], on=[c3, c1])", data)
    assert noisy.names[3:] == ("noise1", "noise2")
    assert_allclose(cells(noisy).std(axis=0), [2, 0, 1, 3, 3], rtol=0.03)
    assert_allclose(cells(noisy).mean(axis=0), [0, 0, 0, 5, 5], atol=0.1)
    assert_allclose(np.bincount((noisy.y + 3 - data.y) % 3) / 9000, [0.7, 0.15, 0.15], atol=0.015)
    assert f"{np.count_nonzero(noisy.y != data.y):,} rows" in noisy.notices[0]
    assert not cells(data).any()


def test_add_noise_keeps_sparse_data_sparse_or_refuses():
    dense, sparse = (fit("add_noise(columns=2)", numbered([5, 5], sparse=s))[0] for s in (False, True))
    assert sparse.sparse
    assert_array_equal(cells(dense), cells(sparse))
    assert fit("add_noise(columns=1)", dense)[0].names[-1] == "added_noise1"
    with pytest.raises(InputError, match="dense"):
        fit("add_noise(features=1)", sparse)


def test_a_test_set_gets_the_same_columns_and_noise_of_its_own():
    data = make_dataset([[1, 0, 0, 1], [1, 1, 1, 1], [1, 2, 2, 1]], [0, 1, 0])
    test = make_dataset([[2, 3, 4, 5], [2, 3, 4, 5], [6, 7, 8, 9]], [0, 0, 1])
    listed = steps("scale", "clean", "add_noise(columns=1, labels=0)")
    data, test, left = run_once(listed, data, test, 0, keep=["c4"])
    assert data.names == test.names == ("c2", "c4", "noise1")
    assert cells(test)[:, :2].tolist() == [[3, 5], [7, 9]]
    assert not np.isin(cells(test)[:, 2], cells(data)[:, 2]).any()
    assert left == (listed[0],)
    assert "In the test set: clean dropped 1 row equal to an earlier one." in data.notices
    assert "ran before the other steps" in data.notices[0]


def test_clean_after_impute_leaves_the_rows_that_impute_fills():
    data = make_dataset([[1], [2], [NAN]], [0, 1, 0])
    assert run_once(steps("impute", "clean"), data, None, 0)[0].n_rows == 3
    assert run_once(steps("clean", "impute"), data, None, 0)[0].n_rows == 2
