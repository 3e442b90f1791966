"""Transforms that keep a few numbers for each numeric column, and change each column by itself."""

import dataclasses
from collections.abc import Set
from typing import Any, Self

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.steps.base import Transform


@dataclasses.dataclass(frozen=True, eq=False)
class ByColumn(Transform):
    """A subclass adds fields that are arrays, with one entry, or one row, for each name."""

    names: tuple[str, ...]

    def state(self) -> dict[str, Any]:
        lists = {field: getattr(self, field).tolist() for field in self._array_fields()}
        return {name: {field: lists[field][place] for field in lists} for place, name in enumerate(self.names)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        arrays = (finite([column[field] for column in state.values()]) for field in cls._array_fields())
        return cls(tuple(state), *arrays)

    def narrowed(self, outputs: Set[str]) -> tuple[Self, Set[str]]:
        kept = [place for place, name in enumerate(self.names) if name in outputs]
        arrays = (getattr(self, field)[kept] for field in self._array_fields())
        return type(self)(tuple(self.names[place] for place in kept), *arrays), outputs

    @classmethod
    def _array_fields(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)[1:]]


def finite(saved: object) -> Floats:
    """Numbers from a saved state."""
    numbers = np.array(saved, np.float64)
    if not np.isfinite(numbers).all():
        raise ValueError("a number is missing or infinite")
    return numbers
