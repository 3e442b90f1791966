"""A Dataset's cells, and the views of them that are made once, when first asked for."""

from __future__ import annotations

import threading
from collections.abc import Callable

from winnowlab.core.arrays import Ints
from winnowlab.data.codes import Codes, encode
from winnowlab.data.counting import count_codes
from winnowlab.data.matrix import Matrix


class Cells:
    """A matrix, or some rows or some columns of other cells. Nothing is copied or sorted until it is needed."""

    def __init__(self, source: Matrix | Cells, rows: Ints | None = None, columns: Ints | None = None) -> None:
        self.sparse: bool = source.sparse
        self._source, self._rows, self._columns = source, rows, columns
        self._values: Matrix | None = None
        self._codes: Codes | None = None
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Callable[[Matrix], Cells], tuple[Matrix]]:
        return Cells, (self.values,)

    @property
    def values(self) -> Matrix:
        with self._lock:
            if self._values is None:
                self._values = self._take_values()
            return self._values

    @property
    def codes(self) -> Codes:
        with self._lock:
            if self._codes is None:
                self._codes = self._take_codes()
            return self._codes

    def take_rows(self, rows: Ints) -> Cells:
        return Cells(self, rows=rows)

    def take_columns(self, columns: Ints) -> Cells:
        return Cells(self, columns=columns)

    def origin(self) -> tuple[Matrix, Ints | None]:
        """A matrix, and which of its rows these are unless all, for work that gathers a few columns at a time."""
        if self._values is not None or self._rows is None or self.sparse:
            return self.values, None
        assert isinstance(self._source, Cells)
        matrix, rows = self._source.origin()
        return matrix, self._rows if rows is None else rows[self._rows]

    def _take_values(self) -> Matrix:
        if isinstance(self._source, Matrix):
            return self._source
        if self._rows is not None:
            return self._source.values.take_rows(self._rows)
        assert self._columns is not None
        return self._source.values.take_columns(self._columns)

    def _take_codes(self) -> Codes:
        if isinstance(self._source, Cells):
            if self._rows is not None and not self.sparse:
                return self._source.codes.take_dense_rows(self._rows)
            if self._columns is not None and self._source.is_sorted():
                return self._source.codes.take_columns(self._columns)
        return count_codes(self.values) or encode(self.values)

    def is_sorted(self) -> bool:
        """Whether codes can be had without sorting."""
        inherits = isinstance(self._source, Cells) and not self.sparse and self._source.is_sorted()
        return self._codes is not None or inherits
