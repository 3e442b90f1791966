"""Delimited text, label-tab-text among it."""

import contextlib
import itertools
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from winnowlab.core.errors import InputError, counted
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.dialect import SPACE, Dialect, given_delimiter, guess_delimiter
from winnowlab.files.readers.formats import end_of_lines
from winnowlab.files.readers.grid import Grid
from winnowlab.files.readers.grid_table import grid_table
from winnowlab.files.readers.heading import SAMPLED_ROWS, table_start
from winnowlab.files.readers.limits import check_columns
from winnowlab.files.readers.tall import read_tall
from winnowlab.files.table import Table

_SAMPLED_BYTES = 2**19
_FEWEST_SAMPLED_LINES = 8
_COMMENT_MARK = re.compile(rb"#[ \t]+(?=[^\s,;|])")


def read_delimited(text: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    skip = options.skip
    sample = _sample(text, end_of_lines(text, skip or 0))
    check_columns(source, max(line.count(mark) + 1 for line in sample.split(b"\n") for mark in b",;\t|"))
    dialect = Dialect(
        given_delimiter(options.delimiter) if options.delimiter else guess_delimiter(sample),
        options.quotes is not False,
    )
    notices = []
    if skip is None:
        skip, has_title = _lines_above(sample, dialect)
        notices = [f"Skipped {counted(skip, 'line')} above the table; --skip sets how many."] if has_title else []
    start = end_of_lines(text, skip)
    if mark := _COMMENT_MARK.match(text, start):  # NumPy writes its header as a comment.
        start = mark.end()
    body = text[start:].rstrip(b"\r\n") if text.endswith((b"\n\n", b"\n\r\n")) else text[start:]
    table = read_tall(body, _sample(body, 0), source, dialect, skip + 1, options, expected)
    if table is None:
        grid, dialect = _read_grid(body, source, dialect, skip + 1, options)
        table = grid_table(grid, source, options, expected)
    reading = {"delimiter": dialect.delimiter, "quotes": dialect.quotes, "skip": skip, **table.reading}
    return table.replace(reading=reading, notices=(*notices, *table.notices))


def read_messages(text: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    """A label, a tab and a text on each line. Quotes and further tabs belong to the text."""
    lines = list(enumerate(text.decode().split("\n"), 1))[options.skip or 0 :]
    rows = itertools.dropwhile(lambda numbered: numbered[1].startswith("#") and "\t" not in numbered[1], lines)
    grid = Grid.of_rows((number, line.removesuffix("\r").split("\t", 1)) for number, line in rows if line.strip())
    table = grid_table(grid, source, options, expected)
    if len(table.names) != 2:
        raise InputError(f"{source} does not have a label, a tab and a text on each line; give another --format")
    return table.replace(kinds={**table.kinds, 1: "text"}, target=0)


def _sample(text: bytes, start: int) -> bytes:
    """Whole lines from the start: many if they are short, and a few if they are long."""
    end = min(end_of_lines(text, SAMPLED_ROWS, start), end_of_lines(text, 1, start + _SAMPLED_BYTES))
    return text[start : max(end, end_of_lines(text, _FEWEST_SAMPLED_LINES, start))]


def _lines_above(sample: bytes, dialect: Dialect) -> tuple[int, bool]:
    """How many lines stand above the table, and whether any of them says something."""
    rows = list(dialect._replace(quotes=dialect.quotes and dialect.delimiter != "\t").rows(sample, "", strict=False))
    for _, fields in rows:
        if dialect.delimiter == SPACE and fields[:1] == ["#"] and len(fields) > 1:
            fields[:2] = [f"# {fields[1]}"]
    start = table_start([fields for _, fields in rows])
    return (rows[start][0] - 1 if rows else 0), any("".join(fields).strip() for _, fields in rows[:start])


def _read_grid(
    body: bytes, source: str, dialect: Dialect, first_line: int, options: ReadingOptions
) -> tuple[Grid, Dialect]:
    if not dialect.quotes or b'"' not in body:
        return _split(body, dialect.delimiter, first_line), dialect
    if dialect.delimiter == "\t" and options.quotes is None:
        # Tab-separated text is often written with no quoting at all. If each line is a whole row, it stays one.
        plain = _split(body, "\t", first_line)
        if len(np.unique(plain.without_empty_rows().lengths)) == 1:
            with contextlib.suppress(InputError):
                quoted = Grid.of_rows(dialect.rows(body, source, first_line))
                if len(quoted.lengths) == len(plain.lengths):
                    return quoted, dialect
            return plain, dialect._replace(quotes=False)
    try:
        return Grid.of_rows(dialect.rows(body, source, first_line)), dialect
    except InputError:
        if b'\\"' not in body:
            raise
    return Grid.of_rows(dialect._replace(backslashes=True).rows(body, source, first_line)), dialect


def _split(body: bytes, delimiter: str, first_line: int) -> Grid:
    """Cut lines that have no quoting."""
    lines = pl.read_lines(body or b"\n").to_series().str.strip_chars_end("\r")
    if delimiter == SPACE:
        lines = lines.str.strip_chars().str.replace_all(r"[ \t]{2,}|\t", " ")
    fields = lines.str.split(delimiter)
    lengths = fields.list.len().to_numpy().astype(np.int64)
    return Grid(fields.explode(), lengths, np.arange(len(lines)) + first_line)
