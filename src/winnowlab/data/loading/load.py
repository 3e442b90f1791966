"""The one way from any source to a Dataset."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from winnowlab.core.errors import InputError, unknown
from winnowlab.core.forks import refuse_if_stranded
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.builtin import PREFIX, builtin_table
from winnowlab.data.loading.layout import CHOICES, Layout
from winnowlab.data.loading.reload import dataset_table, reload
from winnowlab.data.loading.targets import Task
from winnowlab.files.frames import memory_table
from winnowlab.files.options import Format, ReadingOptions
from winnowlab.files.table import Table

_ONLY_FOR_FILES = {
    "format",
    "sheet",
    "labels",
    "transpose",
    "delimiter",
    "header",
    "skip",
    "quotes",
    "encoding",
    "width",
}


class LoadOptions(TypedDict, total=False):
    """The roles of columns, then the fields of `ReadingOptions`. None is the same as leaving an option out."""

    target: Any
    groups: Any
    time: Any
    weights: Any
    folds: Any
    task: Task | None
    positive: Any
    keep: Sequence[str]
    drop: Sequence[str]
    use: Sequence[str]
    format: Format | None
    sheet: str | None
    labels: str | Path | None
    id: str | None
    transpose: bool
    delimiter: str | None
    header: bool | None
    skip: int | None
    quotes: bool | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    missing: Sequence[str] | None
    date_format: str | None
    exact_labels: bool
    nominal: Sequence[str]
    numeric: Sequence[str]
    text: Sequence[str]
    width: int | None


def load(source: Any, *, needs_target: bool = True, **options: Unpack[LoadOptions]) -> Dataset:
    """Read a path, `-`, `builtin:NAME`, a frame, an array, a sparse matrix, a Table or a Dataset.

    Unless it `needs_target`, a source without one gives a Dataset whose target is `NO_TARGET`.
    """
    if isinstance(source, Dataset):
        return reload(source, *split_options(options))
    return lay_out(source, needs_target=needs_target, **options)[0]


def load_with_table(source: Any, *, needs_target: bool = True, **options: Unpack[LoadOptions]) -> tuple[Dataset, Table]:
    """A Dataset, and every row and column of its source as written, from one reading."""
    if isinstance(source, Dataset):
        data = load(source, **options)
        return data, table_of(source, ReadingOptions())
    data, layout = lay_out(source, needs_target=needs_target, **options)
    return data, layout.table


def lay_out(source: Any, *, needs_target: bool = True, **options: Unpack[LoadOptions]) -> tuple[Dataset, Layout]:
    """A Dataset, and what each column of its source was taken for."""
    choices, reading = split_options(options)
    table = table_of(source, reading, target=choices.get("target"))
    layout = Layout(table, choices, reading, source)
    try:
        return layout.dataset(needs_target=needs_target), layout
    except InputError as error:
        if needs_target or "target" in choices or table.target is None:
            raise
        # The target that the format implies will not do, and none is needed.
        table = table.replace(target=None, notices=(*table.notices, f"Took no target, as {error}."))
    layout = Layout(table, choices, reading, source)
    return layout.dataset(needs_target=False), layout


def table_of(source: Any, options: ReadingOptions, expected: Sequence[str] = (), target: Any = None) -> Table:
    """The cells of a source. The `expected` names, if any, tell a header from a row of data."""
    refuse_if_stranded()
    if isinstance(source, Table):
        return source
    if isinstance(source, Dataset):
        return dataset_table(source)
    if isinstance(source, str) and source.startswith(PREFIX):
        return builtin_table(source)
    if isinstance(source, str | os.PathLike):
        from winnowlab.files.read import read_table

        return read_table(os.fspath(source), options, expected, target if isinstance(target, str) else None)
    for name in sorted(options.given().keys() & _ONLY_FOR_FILES):
        raise InputError(f"{name} is an option for files, and the data is in memory; leave it out")
    return memory_table(source)


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], ReadingOptions]:
    """The choices about columns that were made, and the reading options."""
    for name in options.keys() - LoadOptions.__annotations__.keys():
        raise unknown("option", name, LoadOptions.__annotations__)
    choices = {name: value for name, value in options.items() if name in CHOICES and value is not None}
    return choices, ReadingOptions.of({name: value for name, value in options.items() if name not in CHOICES})
