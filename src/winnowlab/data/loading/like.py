"""Reading a test file or new data the way an earlier source was read, without guessing again."""

import dataclasses
import difflib
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from winnowlab.core.errors import InputError, counted, listing
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.assemble import assemble
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.interpret import interpret, interpret_as, vector_as_table, without_missing_numbers
from winnowlab.data.loading.layout import own_weights
from winnowlab.data.loading.load import LoadOptions, split_options, table_of
from winnowlab.data.loading.roles import check_finite, trusted, with_roles
from winnowlab.data.schema import NUMERIC, ColumnType, Schema
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.formats import format_by_ending
from winnowlab.files.table import Table

# What cells mean holds for any source. Where they lie in a file is seen anew, and the names confirm it.
_MEANINGS = ("decimal", "missing", "date_format", "exact_labels", "numeric")
_LAYOUT = ("sheet", "transpose", "quotes", "encoding")
_UNMARKED_FORMATS = ("pairs", "indices", "messages")


def load_like_with_table(
    source: Any,
    schema: Schema,
    columns: Sequence[str] | None = None,
    labelled: bool = True,
    **options: Unpack[LoadOptions],
) -> tuple[Dataset, Table]:
    """The `columns` (by default all features and texts), in that order, with the schema's kinds and labels.

    Unless `labelled`, no target is needed, every row is kept, and `y` is all 0. The `options` are reading
    options that differ for this source, and `target` or `weights` as vectors.

    The Table has the source's cells, under the schema's names where they were matched by position.
    """
    choices, given = split_options(options)
    reading = _reading(source, schema, given)
    table = without_missing_numbers(table_of(source, reading, schema.names, schema.target.name), reading)
    wanted = (*schema.features, *schema.texts) if columns is None else tuple(columns)
    table = _with_known_names(table, schema, wanted)
    positions = {name: position for position, name in enumerate(table.names)}
    _check_present(wanted, positions, table.source)
    texts = set(schema.texts).intersection(wanted)
    features = np.array([positions[name] for name in wanted if name not in texts], np.int64)
    # Where the decimal mark is a point, plain numbers need no second look.
    is_plain = not (table.textual and reading.decimal == ",")
    special = [name for name in wanted if not is_plain or name in schema.types or positions[name] in table.kinds]
    read = interpret_as(table, {positions[name]: schema.type_of(name) for name in special}, reading)
    roles = _roles(table, schema, choices, reading, source) if labelled else {}
    notices = [column.notice for column in (*map(read.get, sorted(read)), *roles.values()) if column and column.notice]
    data = assemble(table, features, read, schema.target).replace(
        texts={name: read[positions[name]].texts() for name in wanted if name in texts},
        notices=(*table.notices, *notices),
        schema=schema,
    )
    if labelled and not table.n_rows:
        raise InputError(f"{table.source} has no rows; give a table with data in it")
    return (with_roles(data, roles) if labelled else data), table


def typed_columns(table: Table, schema: Schema, positions: Sequence[int]) -> list[Column]:
    """Any columns of a table with their kinds and values, for writing to a format that has types.

    Labels are as this table has them. A column that the schema does not describe is guessed at.
    """
    reading = _reading(table, schema, ReadingOptions())
    features = set(schema.features)
    types = {at: schema.type_of(table.names[at]) for at in positions if table.names[at] in features}
    columns = interpret_as(table, {at: dataclasses.replace(one, labels=()) for at, one in types.items()}, reading)
    if others := set(positions) - types.keys():
        guessed, _ = interpret(table, dataclasses.replace(reading, numeric=()), table.kinds.keys() - others)
        columns |= {at: guessed.get(at) or Column.as_declared(table, at) for at in others}
    return [columns[position] for position in positions]


def _reading(source: Any, schema: Schema, given: ReadingOptions) -> ReadingOptions:
    remembered = {name: schema.reading[name] for name in _MEANINGS if name in schema.reading}
    if isinstance(source, str | os.PathLike):
        remembered |= {name: schema.reading[name] for name in _LAYOUT if name in schema.given}
        if schema.reading.get("format") in _UNMARKED_FORMATS and not format_by_ending(os.fspath(source)):
            remembered["format"] = schema.reading["format"]
        if given.labels and "id" in schema.given:
            remembered["id"] = schema.reading["id"]
    return ReadingOptions.of(remembered | given.given())


def _with_known_names(table: Table, schema: Schema, wanted: Sequence[str]) -> Table:
    """Name the columns by position, if one of the two sources has no names."""
    if table.named and (schema.named or set(wanted) <= set(table.names)):
        return table
    target = schema.roles.get("target")
    layouts = [schema.names, tuple([name for name in schema.names if name != target]), schema.features]
    if table.target is not None and table.target == len(table.names) - 1:  # Labels from elsewhere come last.
        layouts = [(*names, schema.target.name) for names in layouts[1:]] + layouts
    for names in layouts:
        if len(names) == len(table.names):
            return table.replace(names=names)
    raise InputError(
        f"{table.source} has {counted(len(table.names), 'column')}, and the first data had"
        f" {counted(len(schema.features), 'feature')}; without names to match, give the same columns in the same order"
    )


def _check_present(wanted: Sequence[str], present: Mapping[str, int], source: str) -> None:
    if lacking := [name for name in wanted if name not in present]:
        spare = {name.casefold(): name for name in sorted(present.keys() - wanted or present)}
        nearest = difflib.get_close_matches(lacking[0].casefold(), spare, n=1, cutoff=0)
        hint = f" (the nearest name there is {spare[nearest[0]]!r})" if nearest else ""
        noun, it = ("column", "it") if len(lacking) == 1 else ("columns", "them")
        raise InputError(f"{source} lacks the {noun} {listing(map(repr, lacking), 5)}{hint}; add or rename {it}")


def _roles(
    table: Table, schema: Schema, choices: Mapping[str, Any], reading: ReadingOptions, source: Any
) -> dict[str, Column]:
    """The target, and the weights if this source has them too."""
    roles = {} if table.weights is None else {"weights": own_weights(table)}
    target_type = ColumnType("nominal", schema.target.classes)
    if schema.target.numeric:
        target_type = ColumnType(notation=schema.type_of(schema.target.name).notation)
    for role, wanted in (("target", target_type), ("weights", NUMERIC)):
        choice = choices.get(role)
        name = (
            choice
            if isinstance(choice, str) and choice in table.names
            else schema.roles.get(role, schema.target.name if role == "target" else None)
        )
        if choice is not None and not isinstance(choice, str):
            roles[role] = interpret_as(vector_as_table(choice, role, table.n_rows, source), {0: wanted}, reading)[0]
        elif name in table.names or (role == "target" and table.target is not None):
            position = table.names.index(name) if name in table.names else table.target
            assert position is not None
            roles[role] = interpret_as(table, {position: wanted}, reading)[position]
    if "target" not in roles:
        raise InputError(f"{table.source} lacks the target {schema.target.name!r}; add that column, or give its labels")
    if schema.target.numeric:
        check_finite(trusted(roles["target"]))
    elif roles["target"].new_labels:
        new, known = listing(map(repr, roles["target"].new_labels), 3), listing(map(repr, schema.target.classes))
        raise InputError(f"{table.source} has the class {new}, and training has {known}; rename it, or remove its rows")
    return roles
