"""Which kernels copy and code a table depends on what it holds, and a second run must find them all compiled."""

import functools

import numpy as np

from winnowlab.data.codes import encode
from winnowlab.data.counting import count_codes
from winnowlab.data.matrix import Matrix
from winnowlab.data.turning import TILE, turned_by_tiles


@functools.cache
def compile_for_any_table() -> None:
    turned_by_tiles(np.ones((TILE, TILE)))
    one_cell = Matrix.from_columns(np.ones((1, 1)))
    count_codes(one_cell)
    encode(one_cell._replace(sparse=True).take_rows(np.arange(1)))
