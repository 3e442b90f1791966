"""Which columns of text are numbers, and whether their decimal mark is a point or a comma."""

import numpy as np

from winnowlab.core.arrays import Flags, Floats, are_whole
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.text.vocabulary import Vocabulary
from winnowlab.data.schema import ColumnType
from winnowlab.files.table import Table

_MARKS = (".", ",")
# A column with no more distinct numbers than this, and some words, is a scale such as 1, 2, 3, "more".
_MOST_STEPS_OF_A_SCALE = 6


def fitting_marks(vocabulary: Vocabulary, position: int) -> list[str]:
    """The marks under which most cells of a column are numbers: both, if nothing in it tells."""
    misfits = [np.count_nonzero(vocabulary.misfits(position, mark)) for mark in _MARKS]
    return [mark for mark, count in zip(_MARKS, misfits, strict=True) if count == min(misfits)]


def file_mark(table: Table, vocabulary: Vocabulary, has_points: bool) -> str | None:
    """The decimal mark that the columns agree on, or else the one that the delimiter implies."""
    seen = {"."} if has_points else set()
    for position in vocabulary.codes:
        marks = fitting_marks(vocabulary, position)
        if len(marks) == 1 and vocabulary.misfits(position, marks[0]).mean() < 0.5:
            seen.add(marks[0])
    if len(seen) == 1:
        return seen.pop()
    return "." if table.reading.get("delimiter") == "," or table.reading.get("format") == "arff" else None


def numeric_column(table: Table, vocabulary: Vocabulary, position: int, decimal: str | None) -> Column:
    """A column read as numbers, with a doubt if a cell is none, or if the mark matters and is not known."""
    mark, codes = decimal or ".", vocabulary.codes[position]
    values, doubt = vocabulary.numbers(mark)[codes], ""
    if (misfits := vocabulary.misfits(position, mark)).any():
        row = int(misfits.argmax())
        other = "," if mark == "." else "."
        cure = (
            "correct it, name it with --missing, or give the column to --numeric, --nominal or --drop"
            if vocabulary.misfits(position, other)[row]
            else f"correct it, or give --decimal '{other}'"
        )
        doubt = f"{table.place(row, position)}: {vocabulary.spelling(position, row)!r} is not a number; {cure}"
    elif decimal is None and (differs := _differ(values, vocabulary.numbers(",")[codes])).any():
        row = int(differs.argmax())
        doubt = (
            f"{table.place(row, position)}: {vocabulary.spelling(position, row)!r} may be {values[row]:g} or"
            f" {vocabulary.numbers(',')[codes[row]]:g}; give the decimal mark with --decimal '.' or --decimal ','"
        )
    unit = vocabulary.units.get(position)
    notice = f"Read {table.names[position]!r} as numbers of {unit!r}; --nominal undoes that." if unit else ""
    return Column(table, position, ColumnType(), values, doubt, notice)


def looks_numeric(vocabulary: Vocabulary, position: int, mark: str) -> bool:
    """Whether a column is numbers, perhaps with a few cells that are wrong."""
    codes, misfits = vocabulary.codes[position], vocabulary.misfits(position, mark)
    numbers = vocabulary.numbers(mark)[codes]
    numbers = numbers[~np.isnan(numbers)]
    if not misfits.any():
        return len(numbers) > 0 or len(np.unique(codes)) == 1
    if len(numbers) <= misfits.sum():
        return False
    is_scale = len(np.unique(numbers)) <= _MOST_STEPS_OF_A_SCALE and are_whole(numbers)
    return not is_scale and (len(np.unique(codes[misfits])) <= 3 or misfits.mean() < 0.05)


def _differ(one: Floats, other: Floats) -> Flags:
    """Where both are numbers, and not the same."""
    return (one < other) | (one > other)
