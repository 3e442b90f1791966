"""Giving columns back in the kind of object that they came in."""

from typing import Any

import numpy as np

from winnowlab.api.changes import Changes
from winnowlab.core.arrays import Flags
from winnowlab.files.table import Table


def is_frame(data: Any) -> bool:
    return hasattr(data, "collect") or hasattr(data, "columns")


def picked(data: Any, positions: list[int]) -> Any:
    """Some columns of a frame, an array or a sparse matrix, untouched."""
    if hasattr(data, "tocsc"):
        return data.tocsc()[:, positions].asformat(data.format)
    if hasattr(data, "iloc"):
        return data.iloc[:, positions]
    if is_frame(data):
        import narwhals as nw

        frame = nw.from_native(data)
        return frame.select(nw.nth(positions) if positions else []).to_native()
    array = np.asanyarray(data)
    return (np.array(data, object) if array.dtype.kind == "U" and array is not data else array)[:, positions]


def changed(data: Any, table: Table, changes: Changes) -> Any:
    """The features after the steps, as the kind of object that `data` is."""
    if is_frame(data):
        return _frame(data, table, changes)
    after = changes.after
    if hasattr(data, "tocsc"):
        return type(data)(after.values.to_sparse().astype(np.float64, copy=True))
    array: Any = after.values.to_columns().T.copy()
    if after.labels:
        array = array.astype(object)
        for column, labels in after.labels.items():
            name = after.names[column]
            array[:, column] = picked(data, [table.names.index(name)])[:, 0]
            if name in changes.filled:
                array[changes.filled[name], column] = labels[_fill_number(changes, name)]
    return array if table.kinds else _numbers_if_possible(array)


def _frame(data: Any, table: Table, changes: Changes) -> Any:
    import narwhals as nw

    after, positions = changes.after, {name: position for position, name in enumerate(table.names)}
    labels = {after.names[column]: own for column, own in after.labels.items()}
    # Numbers that came as text are given as numbers, whether or not these rows had one to change.
    as_text = {name for name in changes.read if table.kinds.get(positions[name]) in ("written", "nominal")}
    kept = [
        name
        for name in changes.read
        if name in labels or name not in changes.filled.keys() | changes.rewritten | as_text
    ]
    native = picked(data, [positions[name] for name in kept])
    frame = nw.from_native(native.set_axis(kept, axis=1) if hasattr(native, "iloc") else native)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    frame = frame.rename(dict(zip(frame.columns, kept, strict=True)))
    for name in labels.keys() & changes.filled.keys():
        fill = labels[name][_fill_number(changes, name)]
        frame = frame.with_columns(_with_label(frame[name], changes.filled[name], fill).alias(name))
    numeric = after.take_columns(np.flatnonzero(~np.isin(after.names, kept)))
    made = nw.from_numpy(numeric.values.to_columns().T.copy(), schema=list(numeric.names), backend=frame.implementation)
    if hasattr(native, "iloc"):
        import pandas as pd

        return pd.concat([frame.to_native(), made.to_native().set_axis(native.index)], axis=1)[list(after.names)]
    parts = [part for part in (frame, made.with_columns(nw.all().fill_nan(None))) if part.columns]
    return nw.concat(parts or [frame], how="horizontal")[:, list(after.names)].to_native()


def _with_label(series: Any, rows: Flags, label: str) -> Any:
    """Put a label in some rows. The column keeps its type if that can hold the label."""
    import narwhals as nw

    native, dtype = series.to_native(), series.dtype
    if hasattr(native, "iloc") and dtype in (nw.Categorical, nw.Enum):
        categories = {str(category): category for category in native.cat.categories}
        native = native if label in categories else native.cat.add_categories([label])
        return nw.from_native(native.mask(rows, categories.get(label, label)), series_only=True)
    value = {"True": True, "False": False}.get(label, label) if dtype == nw.Boolean else label
    value = _numbers_if_possible(np.array([label]))[0].item() if dtype.is_numeric() else value
    if isinstance(dtype, nw.Enum) and label not in dtype.categories:
        dtype = nw.Enum([*dtype.categories, label])
    elif isinstance(value, str) and dtype not in (nw.Categorical, nw.Enum):
        dtype = nw.String
    series = series.cast(nw.String) if isinstance(value, str) else series
    return series.scatter(np.flatnonzero(rows).tolist(), value).cast(dtype)


def _fill_number(changes: Changes, name: str) -> int:
    return int(changes.values(name)[changes.filled[name]][0])


def _numbers_if_possible(array: Any) -> Any:
    try:
        return array.astype(np.float64, copy=False)
    except ValueError:
        return array
