"""Tables of what is already in memory: arrays, sparse matrices, and frames of pandas or Polars."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.files.names import distinct_names
from winnowlab.files.table import CellKind, Table, default_names

if TYPE_CHECKING:
    import narwhals as nw
    import polars as pl


def memory_table(data: Any, source: str = "data") -> Table:
    if hasattr(data, "tocsc"):
        _check_matrix(data, source)
        from scipy.sparse import csc_array

        return Table(source, default_names(data.shape[1]), csc_array(data), named=False, bare=True)
    if hasattr(type(data), "collect") or hasattr(data, "columns"):
        return frame_table(data, source)
    try:
        array = (
            np.ma.filled(data.astype(np.float64), np.nan)
            if hasattr(data, "mask") and hasattr(data, "filled")
            else np.asarray(data)
        )
        array = np.asarray(data, object) if array.dtype.kind == "U" else array  # or NaN would become a label
    except ValueError:
        raise InputError(f"the rows of {source} differ in length; give each row a value for every column") from None
    _check_matrix(array, source)
    names = default_names(array.shape[1])
    if array.dtype.kind in "biuf":
        return Table(source, names, array, named=False, bare=True)
    import polars as pl

    columns = [
        _strings(column.tolist()) if array.dtype.kind != "M" else pl.Series(column.astype("M8[us]"))
        for column in array.T
    ]
    return frame_table(pl.DataFrame(dict(zip(names, columns, strict=True))), source).replace(named=False, bare=True)


def vector_table(vector: Any, name: str) -> Table:
    """A table of one column, which takes the vector's own name if it has one."""
    if hasattr(vector, "to_frame") and getattr(vector, "ndim", 1) == 1:
        table = frame_table(vector.to_frame(), name)
        return table.replace(names=(vector.name if vector.name and isinstance(vector.name, str) else name,))
    if hasattr(vector, "columns") and len(vector.columns) == 1:
        return frame_table(vector, name)
    array = np.asarray(vector, object if isinstance(vector, list | tuple) and _is_mixed(vector) else None)
    if array.ndim == 0 or array.size != len(array):
        raise InputError(f"{name} has the shape {array.shape}; give a column's name, or one value for each row")
    table = memory_table(array.reshape(-1, 1), name).replace(names=(name,))
    return table.replace(kinds={0: "boolean"}) if array.dtype.kind == "b" else table


def frame_table(native: Any, source: str) -> Table:
    import narwhals as nw

    names, notices = distinct_names([str(name) for name in _column_names(native)])
    if names and hasattr(native, "sparse"):  # pandas offers this only where every column is sparse
        table = memory_table(native.sparse.to_coo(), source)
        return table.replace(names=names, named=True, notices=notices)
    named = not (hasattr(native, "set_axis") and list(native.columns) == list(range(len(names))))
    try:
        frame = nw.from_native(native.set_axis(names, axis=1) if hasattr(native, "set_axis") else native)
    except TypeError:
        raise InputError(f"{source} is a {type(native).__name__}; give a path, a frame or an array") from None
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    types = frame.schema.dtypes()
    numbers = np.full((len(frame), len(names)), np.nan, order="F")
    flags = [position for position, dtype in enumerate(types) if dtype == nw.Boolean]
    kinds: dict[int, CellKind] = dict.fromkeys(flags, "boolean")
    unread = set(range(len(names)))
    # Whole blocks keep a wide frame quick. One whose gaps NumPy cannot hold is read column by column.
    for alike in (flags, [position for position, dtype in enumerate(types) if dtype.is_float() or dtype.is_integer()]):
        if alike and (block := frame[:, alike].to_numpy()).dtype != object:
            numbers[:, alike] = block
            unread.difference_update(alike)
    labels: dict[int, tuple[str, ...]] = {}
    own_names = frame.columns
    for position in sorted(unread):
        kind, numbers[:, position], declared = _read_series(frame.get_column(own_names[position]))
        if kind:
            kinds[position] = kind
        if kind == "nominal":
            labels[position] = declared

    def originals(positions: Sequence[int]) -> list[pl.Series]:
        return [_to_polars(frame.get_column(own_names[position])) for position in positions]

    return Table(source, names, numbers, kinds, labels, originals, named=named, notices=notices)


def _column_names(frame: Any) -> Any:
    return (
        frame.collect_schema().names()
        if hasattr(frame, "collect_schema")
        else getattr(frame, "column_names", frame.columns)
    )


def _read_series(series: nw.Series[Any]) -> tuple[CellKind | None, Any, tuple[str, ...]]:
    """A column's kind, its numbers, and the labels that it declares."""
    import narwhals as nw

    native = series.to_native()
    if hasattr(native, "iloc") and native.dtype.name == "category":
        codes, labels = native.array.codes, native.dtype.categories.tolist()
        return "nominal", np.where(codes < 0, np.nan, codes), tuple(map(str, labels))
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        return "boolean" if dtype == nw.Boolean else None, _floats(series), ()
    if dtype in (nw.Datetime, nw.Date):
        return "date", _floats(series.dt.timestamp("us")) / 1e6, ()
    if dtype == nw.Duration:
        return None, _floats(series.dt.total_microseconds()) / 1e6, ()
    if isinstance(dtype, nw.Enum):
        return "nominal", native.to_physical().to_numpy(), tuple(dtype.categories)
    return "written", np.nan, ()


def _floats(series: nw.Series[Any]) -> Any:
    known = ~series.is_null().to_numpy()
    values = np.full(len(series), np.nan)
    values[known] = series.drop_nulls().to_numpy()
    return values


def _to_polars(series: nw.Series[Any]) -> pl.Series:
    """The same cells in Polars, without PyArrow, and as text if they have no simpler type."""
    import narwhals as nw
    import polars as pl

    native, dtype = series.to_native(), series.dtype
    is_simple = dtype.is_numeric() or dtype.is_temporal() or dtype == nw.Boolean
    if isinstance(native, pl.Series) and (is_simple or dtype in (nw.String, nw.Categorical, nw.Enum)):
        return native if is_simple else native.cast(pl.String)
    if is_simple and isinstance(getattr(native, "dtype", None), np.dtype) and native.dtype.kind in "biuf":
        return pl.Series(native.to_numpy(), nan_to_null=True)
    cells = [None if gap else cell for cell, gap in zip(series.to_list(), series.is_null().to_list(), strict=True)]
    return pl.Series(cells, strict=False) if is_simple else _strings(cells)


def _strings(cells: list[Any]) -> pl.Series:
    import polars as pl

    return pl.Series(
        [cell if cell is None or isinstance(cell, str) else _string(cell) for cell in cells], dtype=pl.String
    )


def _string(cell: object) -> str | None:
    if isinstance(cell, float | np.floating) and np.isnan(cell):
        return None
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _is_mixed(values: Sequence[Any]) -> bool:
    return not all(isinstance(value, int | float | np.number | np.bool_) for value in values)


def _check_matrix(matrix: Any, source: str) -> None:
    if matrix.ndim != 2:
        raise InputError(f"{source} has the shape {matrix.shape}; give a path, a frame, or an array of rows by columns")
    if matrix.dtype.kind in "cV":
        raise InputError(f"{source} holds values of the type {matrix.dtype}; give real numbers or labels")
