"""Excel workbooks. Every text goes into a string cell, where it cannot run as a formula."""

import datetime
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from winnowlab.core.errors import InputError, listing
from winnowlab.files.writers.output import Output, lost_weights

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_MOST_CHARACTERS = 32_767
_MOST_DIGITS = 15
_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel takes 1900 for a leap year.
_CURE = "write .csv or .parquet"


class _Exact(float):
    """XlsxWriter prints 16 digits, and some floats need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_excel(output: Output, path: Path) -> list[str]:
    if output.n_rows > _MOST_ROWS or len(output.names) > _MOST_COLUMNS:
        shape = f"{output.n_rows:,} x {len(output.names):,}"
        raise InputError(f"a sheet holds {_MOST_ROWS:,} rows x {_MOST_COLUMNS:,} columns, not {shape}; {_CURE}")
    columns = output.typed()
    as_text = [position for position, cells in columns.items() if _needs_text(cells)]
    columns |= {position: columns[position].cast(pl.String) for position in as_text}
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        _fill(book, output, columns)
    names = listing(output.names[position] for position in as_text)
    notices = [f"Excel cannot hold all the digits, early dates or time zones of {names}, so those are text."]
    return notices * bool(as_text) + lost_weights(output, "Excel")


def _needs_text(cells: pl.Series) -> bool:
    if cells.dtype.is_integer():
        return bool((cells.cast(pl.Float64).abs() >= 10**_MOST_DIGITS).any())
    if cells.dtype.is_decimal():
        return bool((cells.cast(pl.String).str.strip_chars("-0.").str.count_matches(r"\d") > _MOST_DIGITS).any())
    if cells.dtype in (pl.Date, pl.Datetime):
        return bool(getattr(cells.dtype, "time_zone", None) or (cells.dt.date() < _FIRST_DAY).any())
    return False


def _fill(book: Any, output: Output, columns: dict[int, pl.Series]) -> None:
    sheet = book.add_worksheet("data")
    sheet.freeze_panes(1, 0)
    day, moment = (book.add_format({"num_format": shown}) for shown in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))

    def write_text(row: int, column: int, value: object) -> None:
        if sheet.write_string(row, column, str(value)) < 0:
            where = f"row {row}, column {output.names[column][:60]!r}"
            raise InputError(f"{where} is longer than the {_MOST_CHARACTERS:,} characters of an Excel cell; {_CURE}")

    def write_number(row: int, column: int, value: Any) -> None:
        if math.isfinite(value):
            sheet.write_number(row, column, _Exact(value))
        elif not math.isnan(value):
            write_text(row, column, value)

    def writer_of(position: int) -> Callable[[int, int, Any], object]:
        cells = columns.get(position)
        if cells is None or cells.dtype.is_numeric():
            return write_number
        if cells.dtype in (pl.Date, pl.Datetime):
            style = day if (cells == cells.dt.truncate("1d")).all() else moment
            sheet.set_column(position, position, len(style.num_format) + 1)  # A narrower one shows ####.
            return lambda row, column, value: sheet.write_datetime(row, column, value, style)
        return sheet.write_boolean if cells.dtype == pl.Boolean else write_text

    writers = [writer_of(position) for position in range(len(output.names))]
    for column, name in enumerate(output.names):
        write_text(0, column, name)
    for row, values in enumerate((values for block in output.blocks(columns) for values in block.iter_rows()), 1):
        for column, value in enumerate(values):
            if value is not None:
                writers[column](row, column, value)
