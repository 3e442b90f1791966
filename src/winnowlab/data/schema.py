"""How a source was read: all that it takes to read another one the same way. It holds no rows."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, Self

from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Target
from winnowlab.files.table import Kind


@dataclasses.dataclass(frozen=True)
class ColumnType:
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    notation: str | None = None  # a date's format, or a decimal mark that differs from the file's


NUMERIC = ColumnType()


@dataclasses.dataclass(frozen=True, repr=False)
class Schema:
    names: tuple[str, ...]  # every column of the source
    types: Mapping[str, ColumnType]  # of all but plain numbers; only features have their labels listed
    aside: Mapping[str, str]  # the columns that are not features, with the reason
    roles: Mapping[str, str]  # the columns that are the target, groups, time, weights and folds
    target: Target
    named: bool  # False if columns are known only by position
    sparse: bool
    reading: Mapping[str, Any]  # the reading options, as given or guessed
    given: tuple[str, ...]  # which of those were given

    @property
    def features(self) -> tuple[str, ...]:
        return tuple([name for name in self.names if name not in self.aside]) if self.aside else self.names

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(name for name, column in self.types.items() if column.kind == "text")

    def type_of(self, name: str) -> ColumnType:
        return self.types.get(name, NUMERIC)

    def narrowed(self, columns: Iterable[str]) -> Self:
        """Without the labels of other columns than these, which is all that reading these again needs."""
        wanted = set(columns)
        types = {
            name: kept if name in wanted else dataclasses.replace(kept, labels=()) for name, kept in self.types.items()
        }
        return dataclasses.replace(self, types=types)

    def to_json(self) -> dict[str, Any]:
        types = {
            name: {field: _plain(value) for field, value in vars(column).items() if value}
            for name, column in self.types.items()
        }
        return {
            name: _plain(value) for name, value in (vars(self) | {"types": types, "target": vars(self.target)}).items()
        }

    @classmethod
    def from_json(cls, state: Mapping[str, Any]) -> Self:
        try:
            target = Target(**_frozen(state["target"]))
            types = {name: ColumnType(**_frozen(column)) for name, column in state["types"].items()}
            fields = _frozen(state)
            fields.update(types=types, target=target, reading=_frozen(state["reading"]))
            return cls(**fields)
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"the saved columns are damaged ({error}); save the selection again") from None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(value) if isinstance(value, tuple) else value


def _frozen(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
