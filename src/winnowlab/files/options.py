"""The options that settle what reading a file would otherwise guess."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_args

from winnowlab.core.errors import InputError, unknown

Format = Literal["delimited", "arff", "excel", "parquet", "libsvm", "mat", "pairs", "indices", "messages"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read the data. Whatever is left out is worked out from the file."""

    format: Format | None = None
    """The file's format. `pairs` and `indices` are the sparse NIPS 2003 forms; `messages` is label-tab-text."""
    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1."""
    labels: str | Path | None = None
    """A file, or another sheet of the workbook, that holds the classes."""
    id: str | None = None
    """The column that names each row; the labels are joined on it."""
    transpose: bool = False
    """The file has a feature in each row and a sample in each column."""
    delimiter: str | None = None
    """What separates the fields: one character, `tab` or `space`."""
    header: bool | None = None
    """Whether the first row names the columns."""
    skip: int | None = None
    """How many lines stand above the table."""
    quotes: bool | None = None
    """Whether double quotes enclose fields, or are ordinary characters."""
    encoding: str | None = None
    """The text's encoding, such as utf-8 or cp1252."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; the other one then separates thousands."""
    missing: Sequence[str] | None = None
    """What stands for a missing value, such as -999. No other label is then taken for one."""
    date_format: str | None = None
    """How dates are written, such as %d/%m/%Y."""
    exact_labels: bool = False
    """Keep apart labels that differ only in case or in the spaces around them."""
    nominal: Sequence[str] = ()
    """Columns that hold labels, though they may look like numbers."""
    numeric: Sequence[str] = ()
    """Columns that hold numbers; any other cell in them is missing."""
    text: Sequence[str] = ()
    """Columns that hold free text."""
    width: int | None = None
    """How many features a sparse file has."""

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = vars(ReadingOptions)
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Check keywords, where None means the default and one name may stand for a list of one."""
        given = {name: value for name, value in options.items() if value is not None}
        if not given:
            return cls()
        for name in given.keys() - {field.name for field in dataclasses.fields(cls)}:
            raise unknown("option", name, [field.name for field in dataclasses.fields(cls)])
        for name in given.keys() & {"missing", "nominal", "numeric", "text"}:
            given[name] = as_names(given[name])
        for name, choices in (("format", get_args(Format)), ("decimal", (".", ","))):
            if given.get(name, choices[0]) not in choices:
                raise unknown(name, given[name], choices)
        for name in given.keys() & {"skip", "width"}:
            if not isinstance(given[name], int) or given[name] < 0:
                raise InputError(f"{name} is {given[name]!r}; give a whole number, 0 or more")
        return cls(**given)


def as_names(names: Any) -> tuple[str, ...]:
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int | float) else tuple(map(str, names))
