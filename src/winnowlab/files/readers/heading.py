"""Where a table starts among the first rows of a file or a sheet, and whether it starts with names."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from winnowlab.files.spellings import DATE, MISSING_NUMBER, number_pattern

Row = Sequence[str]

SAMPLED_ROWS = 120
_SAMPLED_COLUMNS = 30  # at each end of a wide table
_MOST_TITLE_ROWS = 40
_TABLE_BEGIN = re.compile(r"!\w+_table_begin")
_VALUE = re.compile(f"{number_pattern('.')}|{number_pattern(',')}|(?i:{DATE.removeprefix('(?i)')}|[-+]?inf$)")


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def table_start(rows: Sequence[Row]) -> int:
    """The first row that is no title, comment or gap."""
    # The files of the Gene Expression Omnibus begin with many rows such as !Sample_title, as wide as the table.
    begin = next((at + 1 for at, row in enumerate(rows[:-1]) if row and _TABLE_BEGIN.fullmatch(row[0])), 0)
    start = begin + _first_full_row(rows[begin:])
    needs_the_row_above = start > 0 and not all(map(str.strip, rows[start])) and stacked_names(rows[start - 1 :])
    return start - 1 if needs_the_row_above else start


def stacked_names(rows: Sequence[Row]) -> list[str] | None:
    """The names of a header of two rows, as merged cells leave it: groups above, and gaps in either row."""
    if len(rows) < 3 or len(rows[0]) != len(rows[1]) or not 1 < filled(rows[0]) < len(rows[0]):
        return None
    upper, lower = ([cell.strip() for cell in row] for row in rows[:2])
    numeric = _numeric_columns(rows[2:], len(lower))
    if any(map(is_value, (*upper, *lower))) or any(not (upper[at] or lower[at]) for at in numeric):
        return None
    has_group = any(upper[at - 1] and not upper[at] and lower[at - 1] and lower[at] for at in range(1, len(upper)))
    if not has_group or all(_is_gap(lower[at]) for at in numeric):
        return None
    copies = Counter(lower)
    starts = itertools.accumulate((at if name else 0 for at, name in enumerate(upper)), max)
    groups = [upper[start] for start in starts]
    return [
        f"{group} {name}".strip() if name and copies[name] > 1 else name or above
        for above, group, name in zip(upper, groups, lower, strict=True)
    ]


def _first_full_row(rows: Sequence[Row]) -> int:
    fills = [filled(row) for row in rows]
    if not any(fills):
        return 0
    lower = [at for at, fill in enumerate(fills) if fill]
    lower = lower[min(len(lower) // 2, _MOST_TITLE_ROWS) :]
    width = Counter(len(rows[at]) for at in lower).most_common(1)[0][0]
    usual = statistics.median_low(fills[at] for at in lower)
    numeric = _numeric_columns([rows[at] for at in lower], width)

    def is_full(at: int) -> bool:
        is_comment = rows[at][0].startswith("#") and len(rows[at]) != width if rows[at] else False
        is_lone = fills[at] == 1 and usual > 1 and bool(rows[at][0].strip())
        return not is_comment and not is_lone and (2 * fills[at] > usual or (fills[at], usual) == (1, 2))

    def is_data(at: int) -> bool:
        cells = [rows[at][column] for column in numeric if column < len(rows[at]) and not _is_gap(rows[at][column])]
        values = sum(map(is_value, cells))
        return 2 * values > len(cells) and (is_full(at) or values > 1 or any(map(is_header, range(at))))

    def is_header(at: int) -> bool:
        return is_full(at) and len(rows[at]) == width

    leading = range(lower[0] + 1)
    first_data = next((at for at in leading if is_data(at)), None) if numeric else None
    full = [at for at in (leading if first_data is None else range(first_data)) if is_full(at)]
    fitting = [at for at in full if len(rows[at]) == width] if numeric else []
    if first_data is not None and fitting:
        gap = max((at for at in range(fitting[-1]) if not fills[at]), default=0)
        return next(at for at in fitting if at >= gap)
    if not numeric and len(full) > 1:  # Among words, a title differs from the header only in its length.
        full = [at for at in full if len(rows[at]) >= width - 1] or full
    return full[-1 if numeric and first_data else 0] if full else first_data or fills.index(next(filter(None, fills)))


def has_header(rows: Sequence[Row], expected: Sequence[str] = ()) -> bool:
    """Whether the first row holds names. Names that are `expected` settle it."""
    first = [cell.strip() for cell in rows[0]]
    if len(set(expected).intersection(first)) >= min(2, len(first)):
        return True
    body = [row for row in rows[1:] if row != rows[0] and filled(row)]
    if not body:
        return not any(map(is_value, first))
    if all(len(row) == len(first) + 1 and row[-1].strip() for row in body):  # R leaves out the row names' name.
        return not all(map(is_value, first))
    numeric = _numeric_columns(body, len(first))
    numbers = [first[column] for column in numeric if is_value(first[column])]
    words = [first[column] for column in numeric if not _is_gap(first[column]) and not is_value(first[column])]
    if len(words) > len(numbers):
        return True
    body = body if numeric else list(rows[1:])  # Among words, a row like the first is no repeated header.
    labelled = [column for column in _sampled(len(first)) if column not in numeric]
    columns = {column: [row[column].strip().lower() for row in body if column < len(row)] for column in labelled}
    if any(first[column] and first[column].lower() in cells for column, cells in columns.items()):
        return False
    if words:
        return True
    if not numbers:
        return not any(len(cell.split()) > 12 for cell in first)
    return _are_numbered_names(numbers, first, body, columns)


def annotations(rows: Sequence[Row]) -> list[int]:
    """In a table with a sample in each column, the columns of words, such as a gene's symbol, among the numbers."""
    width = len(rows[0])
    numeric, sampled = set(_numeric_columns(rows, width)), _sampled(width)[1:]
    worded = [at for at in sampled if not any(is_value(row[at]) for row in rows)]
    worded = [at for at in worded if not all(_is_gap(row[at]) for row in rows)]
    return worded if len(numeric) > len(worded) else []


def _are_numbered_names(numbers: list[str], first: Row, body: Sequence[Row], labels: dict[int, list[str]]) -> bool:
    """Whether the numbers in a first row name columns, as 0, 1, 2, years and wavelengths do."""
    try:
        values = [float(cell) for cell in numbers]
    except ValueError:
        return False
    steps = [after - before for before, after in itertools.pairwise(values)]
    if len(values) < 2 or min(steps) <= 0:
        return False
    is_run = sum(step != 1 for step in steps) <= (len(first) > 2 * _SAMPLED_COLUMNS)
    has_odd_label = any(2 * len(set(cells)) <= len(cells) and first[column] for column, cells in labels.items())
    if has_odd_label:
        return True
    starts_like_pandas = values[0] == 0 and (len(values) > 3 or any("." in cell for cell in body[0]))
    return is_run and (starts_like_pandas or (len(values) > 2 and values[0] > 1900) or not first[0])


def _numeric_columns(rows: Sequence[Row], width: int) -> list[int]:
    """The columns that hold mostly numbers or dates."""
    numeric = []
    for column in _sampled(width):
        cells = [row[column] for row in rows[:25] if column < len(row) and not _is_gap(row[column])]
        if 2 * sum(map(is_value, cells)) > len(cells):
            numeric.append(column)
    return numeric


def _sampled(width: int) -> list[int]:
    return sorted({*range(min(width, _SAMPLED_COLUMNS)), *range(max(width - _SAMPLED_COLUMNS, 0), width)})


def _is_gap(cell: str) -> bool:
    return cell.strip().lower() in MISSING_NUMBER


def is_value(cell: str) -> bool:
    return len(cell) < 400 and bool(_VALUE.match(cell.strip()))
