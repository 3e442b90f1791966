"""Large delimited files of regular rows, which Polars parses straight into numbers."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.dialect import SPACE, Dialect
from winnowlab.files.readers.footing import table_end, word_of_totals
from winnowlab.files.readers.formats import end_of_lines
from winnowlab.files.readers.grid import Grid
from winnowlab.files.readers.grid_table import plain_numbers, text_table
from winnowlab.files.readers.heading import has_header, stacked_names
from winnowlab.files.table import Table

FEWEST_BYTES = 2**20
_MOST_COLUMNS = 1000  # Polars pays for each column, so a wider file is cut as one long column.


def read_tall(
    body: bytes,
    sample: bytes,
    source: str,
    dialect: Dialect,
    first_line: int,
    options: ReadingOptions,
    expected: Sequence[str],
) -> Table | None:
    """The table, or None if the file needs the reader that forgives more and can name a broken line."""
    delimiter = dialect.delimiter.encode()
    if len(body) < FEWEST_BYTES or options.transpose or dialect.delimiter == SPACE or len(delimiter) > 1:
        return None
    has_quotes = dialect.quotes and b'"' in body
    if sample.count(delimiter, 0, end_of_lines(sample, 1)) >= _MOST_COLUMNS or (
        has_quotes and (delimiter == b"\t" or delimiter + b' "' in sample)
    ):
        return None
    head = [fields for _, fields in dialect.rows(sample, source, strict=False)]
    if len(head) < 2 or len(set(map(len, head[:-1]))) > 1 or stacked_names(head):
        return None
    last = [fields for _, fields in dialect.rows(body[body.rfind(b"\n", 0, -1) + 1 :], source, strict=False)]
    if table_end(last, len(head[0])) < len(last) or any(map(word_of_totals, last)):
        return None
    named = has_header(head, expected) if options.header is None else options.header
    reader = _Reader(body, dialect, len(head[0]), named)
    frame = reader.typed(head[named:-1], options)
    if frame is None or not reader.is_regular(frame, has_quotes):
        return None
    columns, is_plain = frame.get_columns(), np.ones(frame.width, np.bool_)
    for position, column in enumerate(frame):
        if column.dtype == pl.String:
            found, is_plain[position] = _numbers_of_text(column, options)
            columns[position] = pl.Series(column.name, found)
    numbers = pl.DataFrame(columns).to_numpy(order="fortran", writable=True)
    table = text_table(source, head[0] if named else None, numbers, is_plain, reader.columns)
    return table.replace(line_of=lambda row: first_line + named + row)


class _Reader:
    """Numbers are parsed at once. Their text is read only if someone asks for it."""

    def __init__(self, body: bytes, dialect: Dialect, width: int, named: bool) -> None:
        self.body, self.dialect, self.named = body, dialect, named
        self.names = [str(position) for position in range(width)]
        self.texts: dict[int, pl.Series] = {}

    def typed(self, head: list[list[str]], options: ReadingOptions) -> pl.DataFrame | None:
        """Try the types that the first rows suggest, and then text for every column."""
        cells = Grid.of_rows(zip(itertools.count(), head)).cells
        numbers, is_plain = (found.reshape(len(head), -1) for found in plain_numbers(cells, options))
        is_numeric: Any = is_plain.all(axis=0) & ~np.isnan(numbers).all(axis=0)
        gaps = sorted(set(cells.filter((np.isnan(numbers) & is_numeric).ravel())) - {""})
        for types, nulls in ((is_numeric, gaps), (np.zeros_like(is_numeric), [])):
            try:
                frame = self._read(
                    [pl.Float64 if numeric else pl.String for numeric in types], null_values=nulls or None
                )
            except pl.exceptions.PolarsError:
                continue
            self.texts = {
                at: column for at, column in enumerate(frame) if not types[at] and not (nulls and column.has_nulls())
            }
            return frame
        return None

    def is_regular(self, frame: pl.DataFrame, has_quotes: bool) -> bool:
        """Whether each line is one full row. Polars refuses long rows, but pads short ones and keeps empty ones."""
        if has_quotes and self._count(b"\n") + (not self.body.endswith(b"\n")) != frame.height + self.named:
            return False
        if not frame[:, -1].has_nulls():
            return True
        delimiter = self.dialect.delimiter
        inside = sum(text.str.count_matches(delimiter, literal=True).sum() for text in frame.select(pl.col(pl.String)))
        in_header = self.body.count(delimiter.encode(), 0, end_of_lines(self.body, self.named))
        if self._count(delimiter.encode()) - in_header - inside != frame.height * (frame.width - 1):
            return False
        return not frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        unread = sorted(set(positions) - self.texts.keys())
        read = self._read([pl.String] * len(self.names), columns=unread) if unread else pl.DataFrame()
        texts = [self.texts[at] if at in self.texts else read[self.names[at]] for at in positions]
        return [text.replace("", None) for text in texts]

    def _read(self, types: Sequence[Any], **settings: Any) -> pl.DataFrame:
        return pl.read_csv(
            self.body,
            has_header=False,
            skip_lines=int(self.named),
            separator=self.dialect.delimiter,
            quote_char='"' if self.dialect.quotes else None,
            schema=dict(zip(self.names, types, strict=True)),
            **settings,
        )

    def _count(self, byte: bytes) -> int:
        return int(np.count_nonzero(np.frombuffer(self.body, np.uint8) == ord(byte)))


def _numbers_of_text(column: pl.Series, options: ReadingOptions) -> tuple[Any, bool]:
    column = column.fill_null("")
    if not plain_numbers(column.head(100), options)[1].all():
        return np.full(len(column), np.nan), False
    numbers, is_plain = plain_numbers(column, options)
    return numbers, bool(is_plain.all())
