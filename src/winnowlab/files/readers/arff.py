"""Weka's ARFF: dense and sparse rows, quotes and escapes, dates, strings and row weights."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.files.readers.arff_header import Attribute, read_attributes, unquote
from winnowlab.files.readers.tokens import CLOSE, OPEN, Converter, Tokens
from winnowlab.files.table import CellKind, Table, labelled

if TYPE_CHECKING:
    import polars as pl

_DATA = re.compile(rb"\n[ \t]*@data\b", re.IGNORECASE)
_KINDS: dict[str, CellKind] = {"nominal": "nominal", "string": "written", "date": "date"}
_DATE_PART = re.compile(r"'([^']*)'|([a-zA-Z])\2*|.")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | {
    letter: f"%{code}" for letter, code in zip("yMdHhmsSaDEZzX", "YmdHIMSfpjazzz", strict=True)
}


def read_arff(text: bytes, source: str) -> Table:
    data = _DATA.search(text)
    if not data:
        raise InputError(f"{source} has no @data line; add one between the attributes and the rows")
    attributes = read_attributes(text[: data.start()].decode(), source)
    rows = _Rows(Tokens.of(text if text.endswith(b"\n") else text + b"\n", data.end()), attributes, source)
    return Table(
        source,
        tuple([attribute.name for attribute in attributes]),
        rows.numbers(),
        kinds={at: _KINDS[attribute.type] for at, attribute in enumerate(attributes) if attribute.type != "numeric"},
        labels={at: attribute.labels for at, attribute in enumerate(attributes) if attribute.type == "nominal"},
        originals=rows.written,
        line_of=rows.line_of,
        target=len(attributes) - 1,
        weights=rows.weights,
    )


class _Rows:
    """Which token is in which cell. Tokens that the kernel left unread get their numbers here."""

    def __init__(self, tokens: Tokens, attributes: list[Attribute], source: str) -> None:
        self.tokens, self.attributes, self.source = tokens, attributes, source
        self.firsts, self.ends = tokens.row_starts[:-1], tokens.row_starts[1:]
        self.weights = self._take_weights()
        self.in_braces = self._starts_with(self.firsts, OPEN)
        self._check_lengths()
        self.sparse_tokens: Any = self._place_sparse() if self.in_braces.any() else None

    def line_of(self, row: int) -> int:
        return self.tokens.line(self.firsts[row])

    def numbers(self) -> Any:
        return self._dense_numbers() if self.sparse_tokens is None else self._sparse_numbers()

    def written(self, positions: Sequence[int]) -> list[pl.Series]:
        return [self._written(position) for position in positions]

    def _written(self, position: int) -> pl.Series:
        attribute, (rows, tokens) = self.attributes[position], self._column(position)
        spellings, which = self.tokens.distinct(tokens)
        # What a sparse row leaves out is zero: the first label, or no text at all.
        omitted = {"numeric": "0", "nominal": next(iter(attribute.labels), "")}.get(attribute.type, "")
        cells = np.full(len(self.firsts), float(len(spellings)))
        cells[rows] = np.where(np.array([spelling == "?" for spelling in spellings], bool)[which], np.nan, which)
        return labelled(cells, [*map(unquote, spellings), omitted])

    def _column(self, position: int) -> tuple[Any, Ints]:
        """The rows that have a token in this column, and those tokens."""
        if self.sparse_tokens is None:
            return slice(None), self.firsts + position
        stored = slice(*self.sparse_tokens.indptr[position : position + 2])
        return self.sparse_tokens.indices[stored], self.sparse_tokens.data[stored] - 1

    def _dense_numbers(self) -> Floats:
        numbers, width = self.tokens.numbers, len(self.attributes)
        cells = numbers.reshape(-1, width) if self.weights is None else numbers[self.firsts[:, None] + np.arange(width)]
        for position in np.flatnonzero(np.isnan(np.einsum("ij->j", cells)) & self._have_type("numeric")):
            cells[:, position] = self._read(int(position))
        # All at once, these are met in the order in which they lie in memory.
        others = np.flatnonzero(self._have_type("nominal", "date"))
        cells[:, others] = self._convert(self.firsts[:, None] + others, [self.attributes[at] for at in others])
        return cells

    def _sparse_numbers(self) -> Any:
        cells = self.sparse_tokens.copy()
        cells.data = self.tokens.numbers[cells.data - 1]
        has_unread = np.bincount(cells.tocoo().col, np.isnan(cells.data), len(self.attributes)) > 0
        for position in np.flatnonzero((has_unread & self._have_type("numeric")) | self._have_type("nominal", "date")):
            cells.data[cells.indptr[position] : cells.indptr[position + 1]] = self._read(int(position))
        return cells

    def _have_type(self, *types: str) -> Flags:
        return np.array([attribute.type in types for attribute in self.attributes])

    def _read(self, position: int) -> Floats:
        attribute, (_, tokens) = self.attributes[position], self._column(position)
        values = self.tokens.numbers[tokens]
        unread = np.isnan(values) | (attribute.type != "numeric")
        values[unread] = self._convert(tokens[unread, None], [attribute])[:, 0]
        return values

    def _convert(self, tokens: Ints, attributes: Sequence[Attribute]) -> Floats:
        def error(token: int, column: int) -> InputError:
            place = f"{self.source}, line {self.tokens.line(token)}, column {attributes[column].name!r}"
            return InputError(f"{place}: {self.tokens.spelling(token)!r} {_complaint(attributes[column])}")

        return self.tokens.converted(tokens, list(map(_converter, attributes)), error)

    def _starts_with(self, tokens: Ints, byte: int) -> Any:
        return self.tokens.text[self.tokens.starts[tokens]] == byte

    def _take_weights(self) -> Floats | None:
        """Cut a closing `{weight}` off the rows that have one."""
        rows = np.flatnonzero((self.ends - self.firsts > 3) & self._starts_with(self.ends - 1, CLOSE))
        rows = rows[self._starts_with(self.ends[rows] - 3, OPEN)]
        if not len(rows):
            return None
        weights = np.ones(len(self.firsts))
        weights[rows] = self._convert(self.ends[rows, None] - 2, [Attribute("weight", "numeric")])[:, 0]
        self.ends = self.ends.copy()
        self.ends[rows] -= 3
        return weights

    def _check_lengths(self) -> None:
        lengths, width = self.ends - self.firsts, len(self.attributes)
        unpaired = (lengths % 2 == 1) | ~self._starts_with(self.ends - 1, CLOSE)
        for row in np.flatnonzero(np.where(self.in_braces, unpaired, lengths != width))[:1]:
            if self.in_braces[row]:
                raise self._broken(row, "this sparse row is broken; write it as {column value, column value}")
            cure = "write ? for a missing value" if lengths[row] < width else "quote values that hold spaces or commas"
            raise self._broken(row, f"{counted(lengths[row], 'value')} for {counted(width, 'attribute')}; {cure}")

    def _place_sparse(self) -> Any:
        """A sparse array of each stored cell's token, counted from 1."""
        from scipy.sparse import csr_array

        width = len(self.attributes)
        counts = np.where(self.in_braces, (self.ends - self.firsts) // 2 - 1, width)
        starts = np.concatenate(([0], np.cumsum(counts)))
        rows = np.repeat(np.arange(len(counts)), counts)
        places, paired = np.arange(starts[-1]) - starts[rows], self.in_braces[rows]
        tokens = self.firsts[rows] + np.where(paired, 2 * places + 2, places)
        columns = np.where(paired, self.tokens.numbers[tokens - 1], places)
        valid = (columns >= 0) & (columns < width) & (columns == np.floor(columns))
        valid[1:] &= (places[1:] == 0) | (columns[1:] > columns[:-1])
        for cell in np.flatnonzero(~valid)[:1]:
            column = self.tokens.spelling(tokens[cell] - 1)
            raise self._broken(rows[cell], f"{column!r} is no column here; give rising numbers from 0 to {width - 1}")
        return csr_array((tokens + 1, columns.astype(np.int64), starts), shape=(len(counts), width)).tocsc()

    def _broken(self, row: int, complaint: str) -> InputError:
        return InputError(f"{self.source}, line {self.line_of(row)}: {complaint}")


def _converter(attribute: Attribute) -> Converter:
    if attribute.type == "numeric":
        return lambda token: float(unquote(token))
    if attribute.type == "nominal":
        numbers = {label: number for number, label in enumerate(attribute.labels)}
        return lambda token: numbers[unquote(token)]
    pattern = _DATE_PART.sub(_strptime_part, attribute.pattern)

    def seconds(token: str) -> float:
        text = re.sub("(UTC|GMT)$", "Z", unquote(token)) if "%z" in pattern else unquote(token)
        moment = datetime.datetime.strptime(text, pattern)
        return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()

    return seconds


def _complaint(attribute: Attribute) -> str:
    if attribute.type == "nominal":
        return f"is not a declared label; declare it, or use one of {listing(map(repr, attribute.labels), 6)}"
    if attribute.type == "date":
        return f"is not a date of the form {attribute.pattern!r}; correct the one or the other"
    return "is not a number; correct it, or write ? for a missing value"


def _strptime_part(part: re.Match[str]) -> str:
    if part[2]:
        return _DATE_FIELDS.get(part[0]) or _DATE_FIELDS.get(part[2], part[0])
    return (part[0] if part[1] is None else part[1] or "'").replace("%", "%%")
