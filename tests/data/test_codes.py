import numpy as np
import pytest

from tests.support import make_dataset, mixed_table


def assert_codes_describe(data, X):
    codes = data.codes
    for column, values in enumerate(X.T):
        levels = codes.levels[codes.level_starts[column] : codes.level_starts[column + 1]]
        np.testing.assert_array_equal(levels, np.unique(values[~np.isnan(values)]))
        start, stop = codes.matrix.starts[column : column + 2]
        numbered = np.full(len(X), codes.zero_codes[column])
        numbered[codes.matrix.rows[start:stop] if data.sparse else slice(None)] = codes.matrix.cells[start:stop]
        np.testing.assert_array_equal(np.append(levels, np.nan)[numbered], values)
        assert codes.has_missing[column] == np.isnan(values).any()


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_any_rows_and_columns_get_the_codes_of_sorting_them_alone(seed, sparse):
    X, y, nominal = mixed_table(seed)
    X = np.column_stack([X, np.zeros(len(X)), np.full(len(X), np.nan), -np.abs(X[:, 1])])
    data = make_dataset(X, y, nominal=nominal, sparse=sparse)
    rows, columns = np.random.default_rng(seed).integers(len(X), size=30), [8, 1, 7, 2]
    assert_codes_describe(data, X)
    assert_codes_describe(data.take_rows(rows), X[rows])
    assert_codes_describe(data.take_rows(rows).take_columns(columns), X[rows][:, columns])
    assert_codes_describe(data.take_columns(columns).take_rows(rows), X[rows][:, columns])


def test_a_column_may_have_more_levels_than_16_bits_hold():
    X = np.random.default_rng(0).permutation(70_000)[:, np.newaxis] * 0.001 + 1e9
    assert_codes_describe(make_dataset(X, np.arange(len(X)) % 2), X)


@pytest.mark.parametrize("sparse", [False, True])
def test_values_that_differ_only_in_their_last_bits_are_in_order(sparse):
    steps = np.random.default_rng(0).integers(-20, 20, size=200)
    X = np.column_stack(
        [1 + steps * 2.0**-52, steps, steps * 5e-324, -0.0 * steps, steps * 8e306, steps * 2.0**-52 - 1]
    )
    X[::7], X[::11] = np.nan, -np.nan
    assert_codes_describe(make_dataset(X, steps > 0, sparse=sparse), X)


def test_a_few_close_values_among_many_are_in_order():
    rng = np.random.default_rng(0)
    spread = rng.normal(size=300)
    X = rng.permutation(np.concatenate([spread, np.nextafter(spread[:40], 9), np.nextafter(spread[:9], -9)]))[:, None]
    assert_codes_describe(make_dataset(X, np.arange(len(X)) % 2), X)
