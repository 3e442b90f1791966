"""From a Table's cells to columns with a meaning."""

import contextlib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.roles import position_of
from winnowlab.data.loading.text.labels import match_labels
from winnowlab.data.schema import ColumnType
from winnowlab.files.frames import vector_table
from winnowlab.files.options import ReadingOptions
from winnowlab.files.spellings import folded
from winnowlab.files.table import Kind, Table

_TEXT = ("written", "text")


def interpret(
    table: Table, options: ReadingOptions, ignored: Collection[int] = ()
) -> tuple[dict[int, Column], str | None]:
    """The columns that are more than plain numbers, and the decimal mark if there is one to remember."""
    forced: dict[int, Kind] = {position: "text" for position, kind in table.kinds.items() if kind == "text"}
    asked: dict[Kind, Any] = {"numeric": options.numeric, "nominal": options.nominal, "text": options.text}
    forced |= {position_of(name, table.names): kind for kind, names in asked.items() for name in names}
    special = sorted((table.kinds.keys() | forced.keys()) - set(ignored))
    written = [at for at in special if _is_read_from_text(table, at, forced.get(at))]
    columns: dict[int, Column] = {}
    mark: str | None = options.decimal or ("." if table.textual else None)
    if written or (table.textual and (mark == "," or table.reading.get("delimiter") == ";")):
        from winnowlab.data.loading.text.meanings import guess_columns

        columns, mark = guess_columns(table, written, forced, options)
    for position in special:
        if position not in columns:
            column = _without_missing_labels(Column.as_declared(table, position), options)
            columns[position] = column.as_nominal() if forced.get(position) == "nominal" else column
    return columns, mark


def interpret_as(table: Table, types: Mapping[int, ColumnType], options: ReadingOptions) -> dict[int, Column]:
    """These columns with the meanings that they had in another source."""
    written = {at: wanted for at, wanted in types.items() if _must_be_read_again(table, at, wanted, options)}
    columns: dict[int, Column] = {}
    if written:
        from winnowlab.data.loading.text.meanings import read_columns_as

        columns = read_columns_as(table, written, options)
    for position in types.keys() - written.keys():
        column, wanted = Column.as_declared(table, position), types[position]
        columns[position] = match_labels(column.as_nominal(), wanted, options) if wanted.labels else column
    return columns


def without_missing_numbers(table: Table, options: ReadingOptions) -> Table:
    """Blank the numbers, such as -999, that the user says are missing."""
    codes = []
    for spelling in options.missing or ():
        with contextlib.suppress(ValueError):
            codes.append(float(spelling))
    if not codes:
        return table
    numbers = table.numbers.astype(np.float64)
    is_plain = ~np.isin(np.arange(len(table.names)), list(table.kinds))
    if table.sparse:
        if 0 in codes:
            raise InputError(
                f"{table.source} is sparse, so 0 cannot stand for a missing value; leave it out of --missing"
            )
        numbers.data[np.isin(numbers.data, codes) & np.repeat(is_plain, np.diff(numbers.indptr))] = np.nan
    else:
        numbers[np.isin(numbers, codes) & is_plain] = np.nan
    return table.replace(numbers=numbers, originals=table.cells)


def vector_as_table(vector: Any, role: str, n_rows: int, source: Any) -> Table:
    """A vector that stands for a column, matched by position."""
    if np.isscalar(vector):
        raise InputError(f"{role} cannot be {vector!r}; give a column's name, such as c3, or one value for each row")
    table = vector_table(vector, "class" if role == "target" else role).replace(source=f"the {role}", bare=True)
    if table.n_rows != n_rows:
        is_turned = getattr(source, "shape", ())[1:] == (table.n_rows,)
        cure = "if each column is a sample, give the data's transpose" if is_turned else "give one for each row"
        raise InputError(f"{table.n_rows:,} values of the {role} for {n_rows:,} rows; {cure}")
    if hasattr(vector, "iloc") and hasattr(source, "iloc"):
        own, frames = vector.index, source.index
        if not own.equals(frames) and own.isin(frames).all() and frames.isin(own).all():
            raise InputError(f"the {role} has the frame's index in another order; align it with .loc[frame.index]")
    return table


def _is_read_from_text(table: Table, position: int, forced: Kind | None) -> bool:
    kind = table.kinds.get(position)
    if kind in _TEXT or forced == "text":
        return True
    return (forced == "numeric" and kind == "nominal") or (forced == "nominal" and kind is None and table.textual)


def _must_be_read_again(table: Table, position: int, wanted: ColumnType, options: ReadingOptions) -> bool:
    kind = table.kinds.get(position)
    if kind in _TEXT or wanted.kind == "text":
        return True
    if wanted.kind == "nominal":
        return kind is None and table.textual and bool(wanted.labels)
    if wanted.kind == "date":
        return kind != "date" and wanted.notation is not None
    return kind == "nominal" or (table.textual and (wanted.notation or options.decimal) == ",")


def _without_missing_labels(column: Column, options: ReadingOptions) -> Column:
    if not (options.missing and column.has_labels):
        return column
    gaps = folded(options.missing)
    labels = tuple(label for label in column.type.labels if label.lower() not in gaps)
    return match_labels(column, ColumnType("nominal", labels), options)
