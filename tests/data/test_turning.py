import numpy as np
import pytest

import winnowlab as wl
from winnowlab.data.turning import turned_by_tiles


@pytest.mark.parametrize("shape", [(8, 8), (9, 15), (100, 67), (517, 20)])
def test_tiles_give_the_transpose_and_see_any_infinity(shape):
    rng = np.random.default_rng(0)
    table = np.where(rng.random(shape) < 0.1, np.nan, rng.normal(size=shape) * 1e300)
    columns, is_infinite = turned_by_tiles(table)
    np.testing.assert_equal(columns, table.T)
    assert not is_infinite
    assert table.flags.writeable
    for cell in (0, table.size - 1, *rng.integers(table.size, size=30)):
        spoilt = table.copy()
        spoilt.flat[cell] = rng.choice([np.inf, -np.inf])
        assert turned_by_tiles(spoilt)[1]


def test_an_infinite_cell_of_a_large_array_is_named():
    table = np.zeros((1100, 1000))
    table[1099, 997] = -np.inf
    with pytest.raises(wl.InputError, match="row 1100, column 'c998'"):
        wl.read(table, target=np.arange(1100) % 2)
