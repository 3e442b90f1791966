"""The one way from any source to a Dataset."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from winnowlab.core.errors import InputError, unknown
from winnowlab.data.build import CHOICES, DROPPED, Layout, vector_roles
from winnowlab.data.builtin import PREFIX, builtin_table
from winnowlab.data.column import Column
from winnowlab.data.dataset import Bystander, Dataset, Target
from winnowlab.data.roles import ROLES, class_column, position_of, with_classes, with_roles
from winnowlab.files.frames import memory_table
from winnowlab.files.options import Format, ReadingOptions, as_names
from winnowlab.files.table import CellKind, Table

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


def load(source: Any, **options: Unpack[LoadOptions]) -> Dataset:
    """Read a path, `-`, `builtin:NAME`, a frame, an array, a sparse matrix, a Table or a Dataset."""
    if isinstance(source, Dataset):
        return _reload(source, *split_options(options))
    return lay_out(source, **options)[0]


def load_with_table(source: Any, *, needs_target: bool = True, **options: Unpack[LoadOptions]) -> tuple[Dataset, Table]:
    """A Dataset, and every row and column of its source as written, from one reading.

    Unless it `needs_target`, a source without one gives a Dataset whose target is `NO_TARGET`.
    """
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
    if isinstance(source, Table):
        return source
    if isinstance(source, Dataset):
        return _dataset_table(source)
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


def _dataset_table(data: Dataset) -> Table:
    """The features, the texts and the classes of a Dataset."""
    numbers = data.values.to_sparse() if data.sparse else data.values.to_columns().T
    kinds: dict[int, CellKind] = dict.fromkeys(data.labels, "nominal")
    named = data.schema is None or data.schema.named
    table = Table(data.source, data.names, numbers, kinds, data.labels, named=named, bare=True)
    for name, texts in data.texts.items():
        table = table.with_column(memory_table(texts[:, None]).replace(names=(name,), kinds={0: "text"}), 0)
    classes = Table("", (data.target.name,), data.y[:, None], {0: "nominal"}, {0: data.target.classes})
    table = table.with_column(classes, 0)
    return table.replace(target=len(table.names) - 1, weights=data.weights if (data.weights != 1).any() else None)


def _reload(data: Dataset, choices: Mapping[str, Any], reading: ReadingOptions) -> Dataset:
    """Apply to a Dataset the options that do not need its source."""
    for name in reading.given():
        raise InputError(f"{name} cannot apply to a Dataset, which is already read; give it when reading")
    known = {**(data.schema.roles if data.schema else {}), "target": data.target.name}
    names = {role: choices[role] for role in ROLES if isinstance(choices.get(role), str)}
    names = {role: name for role, name in names.items() if name != known.get(role)}
    if names.get("groups") == "none" and "none" not in data.names:
        data = data.replace(groups=None)
        del names["groups"]
    wanted = (*as_names(choices.get("keep")), *as_names(choices.get("use")))
    for bystander in data.bystanders:
        if bystander.name in (*names.values(), *wanted) and bystander.name not in data.names:
            raise InputError(
                f"this Dataset was read without {bystander.name!r} ({bystander.reason}); give the option when reading"
            )
    roles = vector_roles(choices, data.n_rows, None, reading)
    reasons = {position_of(name, data.names): role for role, name in names.items()}
    if reasons:
        table = _dataset_table(data)
        roles |= {role: Column.as_declared(table, position_of(name, data.names)) for role, name in names.items()}
    gone = {bystander.name for bystander in data.bystanders}
    dropped = as_names(choices.get("drop"))
    reasons |= {position_of(name, data.names): DROPPED for name in dropped if name not in gone}
    if "target" in roles:
        roles["target"] = class_column(roles["target"])
        data = data.replace(target=Target(roles["target"].name, roles["target"].type.labels, 0))
    if reasons or data.texts.keys() & dropped:
        data = _without(data, reasons).replace(
            texts={name: texts for name, texts in data.texts.items() if name not in dropped}
        )
    if not roles and "positive" not in choices:
        return data
    positive = choices.get("positive", None if "target" in roles else data.target.classes[data.target.positive])
    data = with_classes(with_roles(data, roles), positive)
    if data.schema is None:
        return data
    return data.replace(
        schema=dataclasses.replace(data.schema, target=data.target, roles={**data.schema.roles, **names})
    )


def _without(data: Dataset, reasons: Mapping[int, str]) -> Dataset:
    """Turn features into bystanders."""
    in_source = np.delete(np.arange(data.n_features + len(data.bystanders)), [one.position for one in data.bystanders])
    added = [Bystander(data.names[column], int(in_source[column]), reason) for column, reason in reasons.items()]
    schema = data.schema
    if schema:
        schema = dataclasses.replace(schema, aside={**schema.aside, **{one.name: one.reason for one in added}})
    bystanders = tuple(sorted([*data.bystanders, *added], key=lambda one: one.position))
    return data.take_columns(np.delete(np.arange(data.n_features), list(reasons))).replace(
        bystanders=bystanders, schema=schema
    )
