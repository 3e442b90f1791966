"""What columns of text hold: guessed for a new source, or as a schema says. Only text needs Polars."""

from collections.abc import Mapping, Sequence

import numpy as np

from winnowlab.core.errors import counted
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.text.dates import date_column, looks_like_dates
from winnowlab.data.loading.text.labels import is_free_text, match_labels, tidy_labels
from winnowlab.data.loading.text.numbers import file_mark, fitting_marks, looks_numeric, numeric_column
from winnowlab.data.loading.text.vocabulary import Vocabulary
from winnowlab.data.schema import ColumnType
from winnowlab.files.options import ReadingOptions
from winnowlab.files.table import Kind, Table

_SAMPLED_CELLS = 100_000


def guess_columns(
    table: Table, positions: Sequence[int], forced: Mapping[int, Kind], options: ReadingOptions
) -> tuple[dict[int, Column], str | None]:
    """These columns, any others in which `1.234` may be a thousand and more, and the file's decimal mark."""
    vocabulary, decimal = None, options.decimal
    if positions:
        vocabulary = Vocabulary(table, {at: forced.get(at) for at in positions}, options.missing)
    has_points, unclear = _plain_numbers(table, set(positions))
    mark = decimal or (file_mark(table, vocabulary, has_points) if vocabulary else "." if has_points else None)
    if unclear and (mark == "," or (mark is None and table.reading.get("delimiter") == ";")):
        positions = [*positions, *unclear]
        vocabulary = Vocabulary(table, {at: forced.get(at) for at in positions}, options.missing)
        mark = decimal or file_mark(table, vocabulary, has_points)
    if vocabulary is None:
        return {}, mark
    return {at: _guess(table, vocabulary, at, forced.get(at), mark, options) for at in positions}, mark


def read_columns_as(table: Table, types: Mapping[int, ColumnType], options: ReadingOptions) -> dict[int, Column]:
    vocabulary = Vocabulary(table, {at: wanted.kind for at, wanted in types.items()}, options.missing)
    # A source of true numbers had no decimal mark to remember.
    mark = options.decimal or file_mark(table, vocabulary, _plain_numbers(table, set(types))[0])
    columns = {}
    for position, wanted in types.items():
        if wanted.kind == "numeric":
            column = numeric_column(table, vocabulary, position, wanted.notation or mark)
            columns[position] = _forgiven(column, vocabulary, mark) if column.name in options.numeric else column
        elif wanted.kind == "date":
            columns[position] = date_column(table, vocabulary, position, wanted.notation or options.date_format)
        else:
            column = _as_written(table, vocabulary, position)
            columns[position] = match_labels(column, wanted, options) if wanted.labels else column
    return columns


def _guess(
    table: Table, vocabulary: Vocabulary, position: int, kind: Kind | None, mark: str | None, options: ReadingOptions
) -> Column:
    if kind in (None, "numeric"):
        marks = fitting_marks(vocabulary, position)
        if kind or vocabulary.units.get(position) or looks_numeric(vocabulary, position, marks[0]):
            own = marks[0] if len(marks) == 1 and not options.decimal else mark
            column = numeric_column(table, vocabulary, position, own)
            column = column.replace(type=ColumnType(notation=None if own == mark else own))
            return _forgiven(column, vocabulary, own) if kind else column
        if looks_like_dates(vocabulary, position):
            return date_column(table, vocabulary, position, options.date_format)
        if options.date_format and not (dates := date_column(table, vocabulary, position, options.date_format)).doubt:
            return dates
    column = _as_written(table, vocabulary, position)
    if kind == "text" or (kind is None and not table.bare and is_free_text(column.type.labels, len(column.known))):
        return column
    return tidy_labels(column, options)


def _as_written(table: Table, vocabulary: Vocabulary, position: int) -> Column:
    distinct = vocabulary.distinct(position)
    texts = sorted(spelling for spelling in distinct.spellings if spelling)
    numbers = {text: number for number, text in enumerate(texts)}
    values = np.array([numbers.get(spelling, np.nan) for spelling in distinct.spellings], np.float64)
    return Column(table, position, ColumnType("text", tuple(texts)), values[distinct.which])


def _forgiven(column: Column, vocabulary: Vocabulary, mark: str | None) -> Column:
    """A column that the user calls numeric, in which any other cell is missing."""
    count = np.count_nonzero(vocabulary.misfits(column.position, column.type.notation or mark or "."))
    if not count:
        return column
    return column.replace(
        doubt="", notice=f"Took {counted(int(count), 'cell')} of {column.name!r} with no number as missing."
    )


def _plain_numbers(table: Table, others: set[int]) -> tuple[bool, list[int]]:
    """Whether a column that reads as plain numbers shows a decimal point for sure, and those that leave it open."""
    if not table.textual or table.sparse:
        return False, []
    sample = np.abs(table.numbers[: _SAMPLED_CELLS // len(table.names) + 4])
    with np.errstate(invalid="ignore", over="ignore"):
        is_sure = (sample % 1 > 0) & ((sample < 1) | (sample > 1000) | (np.round(sample, 3) != sample))
    plain = [position for position in range(len(table.names)) if position not in others and position not in table.kinds]
    sure = is_sure.any(axis=0)
    return bool(sure[plain].any()), [position for position in plain if not sure[position]]
