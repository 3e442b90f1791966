"""Copying an array of rows into columns."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats
from winnowlab.core.jit import kernel

TILE = 8
_ROWS_IN_THE_CACHE = 256
# A smaller copy would not pay for starting Numba, which applying a selection does not otherwise need.
_FEWEST_CELLS_FOR_TILES = 1 << 20


def turned(table: NDArray[Any]) -> tuple[Floats, bool]:
    """The columns as rows of float64, and whether any cell is infinite."""
    is_plain = table.dtype == np.float64 and table.flags.c_contiguous and table.flags.aligned
    if is_plain and table.size >= _FEWEST_CELLS_FOR_TILES and min(table.shape) >= TILE:
        return turned_by_tiles(table)
    columns = np.empty(table.shape[::-1])
    step = max(1, len(table)) if table.flags.f_contiguous else 2 * _ROWS_IN_THE_CACHE
    for start in range(0, len(table), step):
        columns[:, start : start + step] = table[start : start + step].T
    return columns, bool(np.isinf(columns).any())


def turned_by_tiles(table: Floats) -> tuple[Floats, bool]:
    columns, source = np.empty(table.shape[::-1]), table.view()
    source.flags.writeable = False  # Or Numba would compile for both kinds.
    return columns, _turn(source, TILE if len(table) < _ROWS_IN_THE_CACHE else _ROWS_IN_THE_CACHE, columns)


@kernel
def _turn(table: Floats, step: int, columns: Floats) -> bool:
    """Turn tiles in vector registers, `step` rows at a time. The last tile each way overlaps the one before it."""
    (height, width), is_infinite = table.shape, False
    for start in range(0, height, step):
        for left in range(0, width, TILE):
            for top in range(start, min(start + step, height), TILE):
                row, column = min(top, height - TILE), min(left, width - TILE)
                is_infinite |= _turn_tile(table, row * width + column, width, columns, column * height + row, height)
    return is_infinite


@intrinsic  # type: ignore[untyped-decorator]
def _turn_tile(_: Any, source: Any, start: Any, stride: Any, target: Any, target_start: Any, target_stride: Any) -> Any:
    """Interleaving each line with the one half a tile below it, three times over, turns the tile."""
    line, places, half = ir.VectorType(ir.DoubleType(), TILE), ir.VectorType(ir.IntType(32), TILE), TILE // 2

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(argument: int, number: int) -> Any:
            array, first, step = values[argument : argument + 3]
            data = context.make_array(signature.args[argument])(context, builder, array).data
            offset = builder.add(first, builder.mul(step, step.type(number)))
            return builder.bitcast(builder.gep(data, [offset]), line.as_pointer())

        lines = [builder.load(address(0, number), align=8, typ=line) for number in range(TILE)]
        for _round in range(3):
            lines = [
                builder.shuffle_vector(upper, lower, places([side + at // 2 + TILE * (at % 2) for at in range(TILE)]))
                for upper, lower in zip(lines[:half], lines[half:], strict=True)
                for side in (0, half)
            ]
        found = ir.VectorType(ir.IntType(1), TILE)(None)
        for number, turned_line in enumerate(lines):
            builder.store(turned_line, address(3, number), align=8)
            for infinity in (np.inf, -np.inf):
                found = builder.or_(found, builder.fcmp_ordered("==", turned_line, line([infinity] * TILE)))
        return builder.icmp_unsigned("!=", builder.bitcast(found, ir.IntType(TILE)), ir.IntType(TILE)(0))

    return types.boolean(source, types.int64, types.int64, target, types.int64, types.int64), codegen
