"""A sheet of an Excel or OpenDocument workbook."""

import functools
import io
import logging
import re
import zipfile
from collections.abc import Sequence

import fastexcel
import numpy as np
import polars as pl

from winnowlab.core.errors import InputError, counted, listing, unknown
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.grid import Grid
from winnowlab.files.readers.grid_table import grid_table
from winnowlab.files.readers.heading import table_start
from winnowlab.files.readers.limits import check_unpacked
from winnowlab.files.table import Table

_EXTENT = re.compile(rb'<dimension ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')
_BYTES_FOR_A_CELL = 32

logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def read_excel(content: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    try:
        _check_size(content, source)
        book = fastexcel.read_excel(content)
        name, grid = _first_with_cells(book, _candidates(book.sheet_names, options.sheet), source, options.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot read {source} as a workbook ({cause}); unpack it, or save it again") from None
    head = grid.head()
    skip = table_start(head) if options.skip is None else options.skip
    notices = []
    if options.sheet is None and (
        others := [sheet for sheet in book.sheet_names if sheet not in (name, options.labels)]
    ):
        notices.append(f"Read the sheet {name!r}; --sheet chooses another: {listing(others)}.")
    if options.skip is None and any(map(any, head[:skip])):
        notices.append(f"Skipped {counted(skip, 'row')} above the table; --skip sets how many.")
    table = grid_table(grid.from_row(skip), source, options, expected)
    kinds = table.kinds
    if kinds and grid.cells.str.contains(r"^-?[\d.]+,\d+$").any():
        kinds = grid_table(_with_typed_points_marked(book, name, grid).from_row(skip), source, options, expected).kinds
    reading = {"sheet": name, "skip": skip, **table.reading}

    def originals(positions: Sequence[int]) -> list[pl.Series]:
        columns = zip(positions, table.cells(positions), strict=True)
        return [_as_shown(cells) if position in table.kinds else cells for position, cells in columns]

    return table.replace(
        textual=False, kinds=kinds, originals=originals, reading=reading, notices=(*notices, *table.notices)
    )


def _as_shown(cells: pl.Series) -> pl.Series:
    """Booleans as such, and dates and times without the midnight or the day that the library adds."""
    if cells.drop_nulls().is_in(["TRUE", "FALSE"]).all():
        return cells == "TRUE"
    if cells.drop_nulls().str.contains(r"^\d{4}-\d\d-\d\d 00:00:00$").all():
        return cells.str.head(10)
    if cells.drop_nulls().str.contains(r"^1899-12-3[01] \d\d:").all():
        return cells.str.slice(11)
    return cells


def _candidates(names: list[str], sheet: str | None) -> list[str]:
    if sheet is None:
        return names
    if str(sheet) in names:
        return [str(sheet)]
    if str(sheet).isdecimal() and 0 < int(sheet) <= len(names):
        return [names[int(sheet) - 1]]
    raise unknown("sheet", sheet, names)


def _first_with_cells(
    book: fastexcel.ExcelReader, names: list[str], source: str, asked: str | None
) -> tuple[str, Grid]:
    """The first visible sheet that holds a table and not just a note, or else the first with any cell."""
    notes = []
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width and sheet.height:
            if sheet.width > 1 and sheet.height > 2 and (asked or sheet.visible == "visible"):
                return name, _grid(book, sheet)
            notes.append(sheet)
    if not notes:
        raise InputError(f"{source} has no cells in {listing(names)}; choose another --sheet or file")
    return notes[0].name, _grid(book, notes[0])


def _grid(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet) -> Grid:
    """The cells as text. The library's text of a number is rounded, so numbers are written out anew."""
    texts = pl.concat([column.alias("") for column in pl.DataFrame(sheet)])
    exact = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float")
    numbers = pl.concat([column.alias("") for column in pl.DataFrame(exact)])
    is_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    cells = numbers.cast(pl.String).zip_with(is_rounded, texts)
    is_flag = texts.is_in(["true", "false"]) & numbers.is_not_null()
    cells = texts.str.to_uppercase().zip_with(is_flag, cells).fill_null("").rechunk()
    grid = Grid(cells, np.full(sheet.width, sheet.height), None).transposed()
    return Grid(grid.cells, grid.lengths, np.arange(sheet.height) + 1)


def _with_typed_points_marked(book: fastexcel.ExcelReader, name: str, grid: Grid) -> Grid:
    """Make no plain number of `1.234` where it is text: beside decimal commas, it may be a thousand and more."""
    # Only a true number can be read as a boolean.
    flags = pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean"))
    is_text = pl.Series(flags.select(pl.all().is_null()).to_numpy().ravel(order="C"))
    is_unclear = grid.cells.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$") & is_text
    return Grid((grid.cells + "%").zip_with(is_unclear, grid.cells), grid.lengths, grid.lines)


def _check_size(content: bytes, source: str) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(source, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (extent := _EXTENT.search(archive.open(name).read(4096))):
                width = _column_number(extent[3]) - _column_number(extent[1]) + 1
                check_unpacked(source, width * (int(extent[4]) - int(extent[2]) + 1) * _BYTES_FOR_A_CELL)


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
