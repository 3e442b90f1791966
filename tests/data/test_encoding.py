import json

import numpy as np
import pytest

from tests.support import make_dataset, mixed_table
from winnowlab.data.views.encoding import Encoding

nan = np.nan


def encoded(data, standardise=False):
    return Encoding.fit(data).columns(data.values, standardise).T


@pytest.mark.parametrize("sparse", [False, True])
def test_gaps_are_filled_and_labels_spread_out(sparse):
    X = [[1, 0, 3, nan], [nan, 1, 0, nan], [0, 1, nan, nan], [5, nan, 3, nan], [2, 1, 1, nan]]
    data = make_dataset(X, [0, 1, 0, 1, 0], nominal=[1, 2], sparse=sparse)
    expected = [[1, 0, 0, 0, 1, 0], [2, 1, 1, 0, 0, 0], [0, 1, 0, 0, 1, 0], [5, 1, 0, 0, 1, 0], [2, 1, 0, 1, 0, 0]]
    encoding = Encoding.fit(data)
    assert encoded(data).tolist() == encoding.sparse(data.values).toarray().tolist() == expected
    assert encoding.means == pytest.approx(np.mean(expected, axis=0))
    assert encoding.deviations == pytest.approx(np.std(expected, axis=0, ddof=1))
    assert encoding.varying().sources.tolist() == [0, 1, 2, 2, 2]


@pytest.mark.parametrize("seed", range(5))
def test_storage_changes_no_bit_and_a_weight_is_copies(seed):
    X, y, nominal = mixed_table(seed, n_rows=12)
    weights = np.random.default_rng(seed).integers(1, 4, len(y))
    dense, sparse = (make_dataset(X, y, nominal=nominal, weights=weights, sparse=s) for s in (False, True))
    np.testing.assert_equal(encoded(dense, True), encoded(sparse, True))
    copies = make_dataset(X.repeat(weights, axis=0), y.repeat(weights), nominal=nominal)
    assert encoded(copies, True) == pytest.approx(encoded(dense, True).repeat(weights, axis=0))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("first", [0, 1])
def test_of_equally_common_labels_the_first_to_appear_fills_gaps(first, sparse):
    data = make_dataset([[nan], [first], [1 - first]], [0, 1, 0], nominal=[0], sparse=sparse)
    assert encoded(data)[0, 0] == first


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1e-3), (0, 3e306), (0, 1e-200), (0, 1e-315)])
def test_standardising_survives_extreme_values(offset, scale):
    steps = np.arange(50.0)
    data = make_dataset((offset + scale * steps)[:, np.newaxis], steps % 2)
    assert encoded(data, True)[:, 0] == pytest.approx((steps - steps.mean()) / steps.std(ddof=1), abs=1e-4)


@pytest.mark.parametrize("sparse", [False, True])
def test_standardising_survives_a_range_wider_than_the_largest_float(sparse):
    signs = np.array([1.0, 1, 1, 1, 1, 0, -1])
    data = make_dataset(1.7e308 * signs[:, np.newaxis], signs > 0, sparse=sparse)
    assert encoded(data, True)[:, 0] == pytest.approx((signs - signs.mean()) / signs.std(ddof=1))


def test_a_new_row_far_out_of_range_stays_finite():
    encoding, far = Encoding.fit(make_dataset([[0], [1e-9]], [0, 1])), make_dataset([[1e308], [-1e308]], [0, 1]).values
    assert encoding.columns(far, True).tolist() == [[1e100, -1e100]]
    assert encoding.sparse(far, scaled=True).toarray().tolist() == [[1e100], [-1e100]]


def test_the_state_goes_through_json():
    X, y, nominal = mixed_table(0)
    data = make_dataset(X, y, nominal=nominal)
    restored = Encoding.from_state(json.loads(json.dumps(Encoding.fit(data).state(), allow_nan=False)))
    np.testing.assert_equal(restored.columns(data.values, True).T, encoded(data, True))
