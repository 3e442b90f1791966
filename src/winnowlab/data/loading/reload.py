"""A Dataset as a source: the options that can still apply to it, and its Table and Schema."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Bystander, Dataset, Target
from winnowlab.data.loading.aside import FREE_TEXT
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.layout import DROPPED, vector_roles
from winnowlab.data.loading.roles import ROLES, position_of, with_roles
from winnowlab.data.loading.targets import is_numeric_task, settle_target, target_column, target_of
from winnowlab.data.schema import ColumnType, Schema
from winnowlab.files.frames import memory_table
from winnowlab.files.options import ReadingOptions, as_names
from winnowlab.files.table import CellKind, Table


def dataset_table(data: Dataset) -> Table:
    """The features, the texts and the target of a Dataset."""
    numbers = data.values.to_sparse() if data.sparse else data.values.to_columns().T
    kinds: dict[int, CellKind] = dict.fromkeys(data.labels, "nominal")
    named = data.schema is None or data.schema.named
    table = Table(data.source, data.names, numbers, kinds, data.labels, named=named, bare=True)
    for name, texts in data.texts.items():
        table = table.with_column(memory_table(texts[:, None]).replace(names=(name,), kinds={0: "text"}), 0)
    table = table.with_column(target_table(data.target, data.actual), 0)
    return table.replace(target=len(table.names) - 1, weights=data.weights if (data.weights != 1).any() else None)


def target_table(target: Target, values: NDArray[Any]) -> Table:
    """A table of one column: the numbers, or the classes that the values stand for."""
    table = Table("", (target.name,), values.astype(np.float64)[:, None], bare=True)
    return table if target.numeric else table.replace(kinds={0: "nominal"}, labels={0: target.classes})


def schema_of(data: Dataset) -> Schema:
    """The schema of a Dataset's columns as they are now, whatever its source held."""
    types = {data.names[column]: ColumnType("nominal", labels) for column, labels in data.labels.items()}
    types |= {name: ColumnType("text") for name in data.texts}
    aside, names = dict.fromkeys(data.texts, FREE_TEXT), (*data.names, *data.texts)
    return Schema(names, types, aside, {}, data.target, named=True, sparse=data.sparse, reading={}, given=())


def reload(data: Dataset, choices: Mapping[str, Any], reading: ReadingOptions) -> Dataset:
    """Apply the options that do not need the source. A role that a column already has is left as it is."""
    for name in reading.given():
        raise InputError(f"{name} cannot apply to a Dataset, which is already read; give it when reading")
    known = {**(data.schema.roles if data.schema else {}), "target": data.target.name}
    names = {role: choices[role] for role in ROLES if isinstance(choices.get(role), str)}
    names = {role: name for role, name in names.items() if name != known.get(role)}
    if names.get("groups") == "none" and "none" not in data.names:
        data = data.replace(groups=None, rows_are_independent=True)
        del names["groups"]
    _check_not_gone(data, {*names.values(), *as_names(choices.get("keep")), *as_names(choices.get("use"))})
    roles = vector_roles(choices, data.n_rows, None, reading)
    roles |= {
        role: Column.as_declared(dataset_table(data), position_of(name, data.names)) for role, name in names.items()
    }
    data = _without(
        data, {**dict.fromkeys(as_names(choices.get("drop")), DROPPED), **{roles[role].name: role for role in names}}
    )
    if "target" not in roles and "task" in choices and is_numeric_task(choices["task"]) != data.target.numeric:
        roles["target"] = Column.as_declared(target_table(data.target, data.actual), 0)
    if not roles and "positive" not in choices:
        return data
    positive = data.target.positive_class
    if "target" in roles:
        roles["target"], positive = target_column(roles["target"], choices.get("task")), None
        data = data.replace(target=target_of(roles["target"]))
    data = settle_target(with_roles(data, roles), choices.get("positive", positive))
    if data.schema is None:
        return data
    return data.replace(
        schema=dataclasses.replace(data.schema, target=data.target, roles={**data.schema.roles, **names})
    )


def _check_not_gone(data: Dataset, wanted: set[str]) -> None:
    for name, _, reason in data.bystanders:
        if name in wanted and name not in data.names:
            raise InputError(f"this Dataset was read without {name!r} ({reason}); give the option when reading")


def _without(data: Dataset, reasons: Mapping[str, str]) -> Dataset:
    """Turn features into bystanders, and give up texts."""
    if data.texts.keys() & reasons:
        data = data.replace(texts={name: texts for name, texts in data.texts.items() if name not in reasons})
    gone = {bystander.name for bystander in data.bystanders}
    columns = {position_of(name, data.names): reason for name, reason in reasons.items() if name not in gone}
    if not columns:
        return data
    in_source = data.source_positions
    added = [Bystander(data.names[column], int(in_source[column]), reason) for column, reason in columns.items()]
    schema = data.schema
    if schema:
        schema = dataclasses.replace(schema, aside={**schema.aside, **{one.name: one.reason for one in added}})
    bystanders = tuple(sorted([*data.bystanders, *added], key=lambda one: one.position))
    return data.take_columns(np.delete(np.arange(data.n_features), list(columns))).replace(
        bystanders=bystanders, schema=schema
    )
