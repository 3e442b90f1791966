import numpy as np
import pytest

from winnowlab.core.pool import threads
from winnowlab.data.codes import encode
from winnowlab.data.counting import count_codes
from winnowlab.data.matrix import Matrix


@pytest.mark.parametrize("n_rows", [1, 7, 30_000])
def test_counting_gives_the_codes_that_sorting_does(n_rows):
    rng = np.random.default_rng(n_rows)
    X = rng.integers([0, 0, 3, 0, 0, 0, 250, 0], [1, 2, 9, 256, 5, 5, 256, 5], (n_rows, 8)).astype(float)
    X[:, 4] *= 7
    X[rng.random(n_rows) < 0.3, 5:7] = X[:, 7] = np.nan
    values = Matrix.from_dense(X)
    with threads(2):
        counted, expected = count_codes(values), encode(values)
    np.testing.assert_equal(tuple(counted), tuple(expected))


@pytest.mark.parametrize("row", [0, 50])
@pytest.mark.parametrize("value", [0.5, -1, 256, 257, 1e300, -1e-300])
def test_one_other_value_leaves_the_table_to_sorting(row, value):
    X = np.ones((60, 3))
    X[row, 1] = value
    assert count_codes(Matrix.from_dense(X)) is None
