"""One column, once its meaning is known."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.frozen import Replaceable
from winnowlab.data.schema import NUMERIC, ColumnType
from winnowlab.files.table import Table, number_text


@dataclasses.dataclass(frozen=True)
class Column(Replaceable):
    table: Table
    position: int
    type: ColumnType
    values: Floats  # numbers, seconds since 1970, or positions among the type's labels or texts; NaN if missing
    doubt: str = ""  # why the values cannot be trusted: the error to raise if they are needed
    notice: str = ""
    new_labels: tuple[str, ...] = ()  # those that an earlier source lacked, and that were taken as missing

    @classmethod
    def as_declared(cls, table: Table, position: int) -> Self:
        """A column that is not text, with the meaning that its source gives it."""
        declared = {"nominal": ColumnType("nominal", table.labels.get(position, ())), "date": ColumnType("date")}
        return cls(
            table, position, declared.get(table.kinds.get(position, ""), NUMERIC), table.column_numbers(position)
        )

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    @functools.cached_property
    def known(self) -> Floats:
        is_missing = np.isnan(self.values)
        return self.values[~is_missing] if is_missing.any() else self.values

    @functools.cached_property
    def levels_and_counts(self) -> tuple[Floats, Ints]:
        """The distinct known values, rising, and how often each occurs."""
        return np.unique(self.known, return_counts=True)

    @property
    def identities(self) -> Floats:
        """As `known`, but numbers too long for a float, as some ids are, stay apart."""
        if self.has_labels or np.abs(self.known).max(initial=0) < 2**53:
            return self.known
        ranks = self.table.cells([self.position])[0].rank("dense").to_numpy()
        return np.asarray(ranks, np.float64)[~np.isnan(self.values)]

    @property
    def has_labels(self) -> bool:
        return self.type.kind in ("nominal", "text")

    def as_nominal(self) -> Self:
        """The column with each distinct value as a label; numbers come in rising order."""
        if self.has_labels:
            return self.replace(type=ColumnType("nominal", self.type.labels), doubt="")
        if self.table.kinds.get(self.position) == "boolean":
            return self.replace(type=ColumnType("nominal", ("False", "True")))
        levels, values = self.levels_and_counts[0], self.values
        if not np.array_equal(levels, np.arange(len(levels))):
            values = np.where(np.isnan(values), np.nan, levels.searchsorted(values))
        return self.replace(type=ColumnType("nominal", tuple(map(number_text, levels.tolist()))), values=values)

    def relabelled(self, numbers: Sequence[float], labels: tuple[str, ...]) -> Self:
        """The column with new labels, given the new number of each old one."""
        values = np.array([*numbers, np.nan])[self._label_numbers()]
        return self.replace(type=ColumnType("nominal", labels), values=values)

    def texts(self) -> NDArray[np.object_]:
        """Each row's label or text, and an empty string where it is missing. A no-break space parts words too."""
        texts = [label.replace("\N{NO-BREAK SPACE}", " ") for label in self.type.labels]
        return np.array([*texts, ""], object)[self._label_numbers()]

    def _label_numbers(self) -> NDArray[np.int64]:
        return np.where(np.isnan(self.values), -1, self.values).astype(np.int64)
