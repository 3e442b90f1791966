"""The keys of a study, with their types, and checking a table against them."""

import numbers
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from winnowlab.catalog.resolve import type_choices
from winnowlab.core.errors import unknown
from winnowlab.data.loading.load import LoadOptions
from winnowlab.studies.faults import Faults

Grouping = Literal["classic", "esd", "esd_nonparametric"]
Optimistic = bool | Literal["both"]


class DataSettings(LoadOptions, total=False):
    """A data set inherits these from its collection, and that from the study."""

    steps: Sequence[Any]
    repeats: int
    holdout: float
    bootstrap: int
    test: Any
    test_labels: str | Path
    diagnose: Any
    sizes: Any


class MethodSettings(TypedDict, total=False):
    """A method inherits these in the same way."""

    k: Any
    sweep: Mapping[str, Any]
    optimistic: Optimistic


class DataKeys(DataSettings, total=False):
    path: Any
    name: str


class MethodKeys(MethodSettings, total=False):
    method: Any
    label: str
    family: str
    steps: Sequence[Any]


class CollectionKeys(DataSettings, MethodSettings, total=False):
    data: Sequence[Any]
    methods: Sequence[Any]
    parameters: Mapping[str, Any]


class StudyKeys(CollectionKeys, total=False):
    title: str
    description: str
    seed: int
    learner: Sequence[Any]
    measure: Sequence[Any]
    alpha: float
    scott_knott: Grouping
    collections: Mapping[str, Any]
    contrast: Sequence[str]
    watch: Sequence[str]


class RangeKeys(TypedDict, total=False):
    first: int
    last: int
    step: int


def checked_table(table: object, keys: type, where: str, faults: Faults) -> dict[str, Any]:
    """The entries that `keys` knows and whose values fit. One item stands for a list of it, and None for no entry."""
    if not isinstance(table, Mapping):
        faults.add(where, f"{table!r} is not a table; write its keys, as in {{ key = value }}")
        return {}
    hints, fitting = typing.get_type_hints(keys), {}
    for key, value in table.items():
        if key not in hints:
            faults.add(where, unknown("key", key, hints))
        elif value is not None:
            choices = type_choices(hints[key])
            takes_list = any(typing.get_origin(choice) is Sequence for choice in choices)
            if takes_list and not isinstance(value, list | tuple):
                value = [value]
            if any(_fits(value, choice) for choice in choices):
                fitting[key] = value
            else:
                wanted = " or ".join(dict.fromkeys(filter(None, map(_in_words, choices))))
                faults.add(where, f"{key} cannot be {table[key]!r}; give {wanted}")
    return fitting


def _fits(value: Any, hint: Any) -> bool:
    origin, inside = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return isinstance(value, str) and value in inside
    if origin is Sequence:
        return all(_fits(item, inside[0]) for item in value)
    if hint in (int, float):
        return isinstance(value, numbers.Integral if hint is int else numbers.Real) and not isinstance(value, bool)
    return hint is Any or isinstance(value, origin or hint)


def _in_words(hint: Any) -> str | None:
    origin = typing.get_origin(hint)
    if origin is Literal:
        return " or ".join(f'"{word}"' for word in typing.get_args(hint))
    words = {Sequence: "a list of texts", Mapping: "a table", int: "a whole number", float: "a number"}
    return {**words, str: "a text in quotes", bool: "true or false"}.get(origin or hint)
