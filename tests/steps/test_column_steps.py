"""impute, scale, log and smooth."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests.steps.helpers import cells, fit, steps
from tests.support import make_dataset, mixed_table
from winnowlab import InputError
from winnowlab.steps.summaries import ranges

NAN = np.nan
SPARSE = ["impute(mean)", "impute", "impute(mode)", "impute(constant, value=-1)", "log", "scale(shift=False)"]
SPARSE += ["scale(range, shift=False)"]
DENSE = ["scale", "scale(range)", "smooth(mean)", "smooth", "smooth(boundary)", "smooth(boundary, observed=True)"]


def column(values, **fields):
    return make_dataset(np.reshape(values, (-1, 1)), np.arange(len(values)) % 2, **fields)


@pytest.mark.parametrize(
    ("step", "peer"),
    [
        ("impute(mean)", SimpleImputer(strategy="mean")),
        ("impute(median)", SimpleImputer(strategy="median")),
        ("impute(mode)", SimpleImputer(strategy="most_frequent")),
        ("impute(constant, value=7)", SimpleImputer(strategy="constant", fill_value=7)),
        ("scale", StandardScaler()),
        ("scale(shift=False)", StandardScaler(with_mean=False)),
        ("scale(range)", MinMaxScaler()),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_equals_scikit_learn_on_training_and_new_rows(step, peer, seed):
    X, y, _ = mixed_table(seed)
    prepared, transform = fit(step, make_dataset(X[:50], y[:50]))
    assert_allclose(cells(prepared), peer.fit_transform(X[:50]), atol=1e-12)
    assert_allclose(cells(transform.apply(make_dataset(X[50:], y[50:]))), peer.transform(X[50:]), atol=1e-12)


def slow_smooth(train, new, by, observed, bins=7):
    edges = np.linspace(train.min(), train.max(), bins + 1)
    for value in new:
        number = np.digitize(value, edges[1:-1])
        members = train[np.digitize(train, edges[1:-1]) == number]
        low, high = edges[number : number + 2]
        if len(members) == 0 and (by != "boundary" or observed):
            yield (low + high) / 2
        elif by == "boundary":
            low, high = (members.min(), members.max()) if observed else (low, high)
            yield low if value - low <= high - value else high
        else:
            yield getattr(np, by)(members)


@pytest.mark.parametrize(
    ("by", "observed"), [("mean", False), ("median", False), ("boundary", False), ("boundary", True)]
)
@pytest.mark.parametrize("seed", range(3))
def test_smooth_equals_the_slow_version(by, observed, seed):
    rng = np.random.default_rng(seed)
    train, new = rng.normal(size=(30, 3)) ** 3, rng.normal(size=(60, 3)) * 8
    _, transform = fit(f"smooth({by}, bins=7, observed={observed})", make_dataset(train, np.arange(30) % 2))
    expected = [list(slow_smooth(a, b, by, observed)) for a, b in zip(train.T, new.T, strict=True)]
    assert_allclose(cells(transform.apply(make_dataset(new, np.arange(60) % 2))).T, expected)


def test_a_bin_holds_its_lower_edge_and_a_tie_goes_down():
    assert_array_equal(
        cells(fit("smooth(boundary, bins=2)", column([0, 1, 2, 3, 4, NAN]))[0]).T, [[0, 0, 2, 2, 4, NAN]]
    )
    assert_array_equal(cells(fit("smooth(mean)", column([0, 0.25, 0.3, 1]))[0]).T, [[0, 0.25, 0.3, 1]])


def test_log_is_mirrored_below_zero():
    assert_allclose(cells(fit("log", column([np.e - 1, 0, 1 - np.e, NAN]))[0]).T, [[1, 0, -1, NAN]])


@pytest.mark.parametrize("step", SPARSE)
def test_sparse_stays_sparse_and_equals_dense(step):
    X, y, nominal = mixed_table(1)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    dense, sparse = (fit(step, make_dataset(X, y, nominal=nominal, weights=weights, sparse=s))[0] for s in (0, 1))
    assert sparse.sparse
    assert sparse.values.cells.all()
    assert_array_equal(cells(sparse), cells(dense))


@pytest.mark.parametrize("step", DENSE)
def test_steps_that_move_zeros_refuse_sparse_data(step):
    with pytest.raises(InputError, match="sparse"):
        fit(step, column([0, 1], sparse=True))


@pytest.mark.parametrize("step", SPARSE + DENSE)
class TestEveryColumnStep:
    def test_a_weight_of_two_is_two_copies(self, step):
        X, y, nominal = mixed_table(2)
        weights = np.random.default_rng(0).integers(1, 4, len(y))
        weighted, _ = fit(step, make_dataset(X, y, nominal=nominal, weights=weights))
        copied, _ = fit(step, make_dataset(X.repeat(weights, axis=0), y.repeat(weights), nominal=nominal))
        assert_allclose(cells(weighted).repeat(weights, axis=0), cells(copied), atol=1e-12)

    def test_the_saved_state_of_some_columns_gives_those_columns(self, step):
        X, y, nominal = mixed_table(3)
        data = make_dataset(X, y, nominal=nominal)
        prepared, transform = fit(step, data)
        narrow, needed = transform.narrowed({"c3", "c5"})
        loaded = type(narrow).from_state(json.loads(json.dumps(narrow.state(), allow_nan=False)))
        assert needed == {"c3", "c5"}
        assert_array_equal(cells(loaded.apply(data.take_columns([2, 4]))), cells(prepared)[:, [2, 4]])

    def test_labels_stay_and_changes_are_counted(self, step):
        X, y, nominal = mixed_table(4)
        prepared, _ = fit(step, make_dataset(X, y, nominal=nominal))
        known = ~np.isnan(X[:, nominal])
        assert_array_equal(cells(prepared)[:, nominal][known], X[:, nominal][known])
        count = f"{np.isnan(X).sum()} missing values" if step.startswith("impute") else "4 numeric columns"
        assert count in prepared.notices[-1]

    def test_odd_columns_stay_finite(self, step):
        X = np.array([[0.1] * 4, [NAN] * 4, [1e308, -1e308, 0, NAN], [1e-320, 0, 0, NAN]]).T
        values = cells(fit(step, make_dataset(X, [0, 1, 0, 1]))[0])
        assert np.isfinite(values[~np.isnan(X) | step.startswith("impute")]).all()
        assert len(set(values[:, 0])) == 1


def test_small_differences_survive_scaling():
    values = 1e9 + 0.001 * np.arange(100)
    assert cells(fit("scale", column(values))[0]).std() == pytest.approx(1)


def test_scaling_survives_a_range_wider_than_the_largest_float():
    signs = np.array([1.0, 1, 1, 1, -1])
    assert cells(fit("scale", column(1.7e308 * signs))[0])[:, 0] == pytest.approx([0.5, 0.5, 0.5, 0.5, -2])


def test_a_tie_of_labels_goes_to_the_first_row_and_a_constant_is_a_new_label():
    for labels in ([1, 0, NAN], [0, 1, NAN]):
        assert cells(fit("impute", column(labels, nominal=[0]))[0])[2, 0] == labels[0]
    prepared, _ = fit("impute(constant, label=gap)", column([1, 0, NAN], nominal=[0]))
    assert prepared.labels[0][int(cells(prepared)[2, 0])] == "gap"


@pytest.mark.parametrize("sparse", [False, True])
def test_impute_drop_touches_training_rows_only(sparse):
    prepared, transform = fit("impute(drop)", column([1, 0, NAN, 3], sparse=sparse))
    assert (cells(prepared).T.tolist(), transform) == ([[1, 0, 3]], None)
    assert prepared.notices == ("impute(drop) dropped 1 row with a missing value.",)
    with pytest.raises(InputError, match="only one class"):
        fit("impute(drop)", column([1, NAN], sparse=sparse))


@pytest.mark.parametrize("text", ["impute(mean, value=3)", "smooth(observed=True)", "add_noise(features=[1, 2])"])
def test_parameters_that_would_be_ignored_are_refused(text):
    with pytest.raises(InputError, match="write "):
        steps(text)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("n_rows", [1, 3, 70])
def test_ranges_are_the_extremes_of_the_known_values(n_rows, sparse):
    rng = np.random.default_rng(n_rows)
    pools = rng.choice([NAN, -NAN, 0.0, -0.0, 5e-324, -5e-324, 2.5, -2.5, 1.7e308, -1.7e308], (300, 3))
    columns = np.array([rng.choice(pool, n_rows) for pool in pools])
    expected = np.nan_to_num([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])
    assert_array_equal(ranges(make_dataset(columns.T, np.zeros(n_rows), sparse=sparse)), expected)
