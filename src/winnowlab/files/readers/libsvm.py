"""Sparse rows: LIBSVM's `label index:value ...`, and the NIPS 2003 forms that have pairs or indices alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.files.options import Format, ReadingOptions
from winnowlab.files.readers.limits import check_columns
from winnowlab.files.readers.tokens import Tokens
from winnowlab.files.table import Table, default_names, labelled

if TYPE_CHECKING:
    import polars as pl

# With these changes, ARFF's rules cut the rows. What else it would take for syntax becomes part of a word.
_AS_ARFF = bytes.maketrans(b":#%,{}'\"", b" %??????")
_QUERY = "qid"


def read_sparse_rows(text: bytes, source: str, form: Format, options: ReadingOptions, expected: Sequence[str]) -> Table:
    text = text if text.endswith(b"\n") else text + b"\n"
    rows = _Rows(text, source, form)
    has_zero = "c0" in expected[:1] or bool((rows.indices == 0).any())
    columns = rows.indices - (not has_zero)
    seen = int(columns.max(initial=-1)) + 1
    declared = options.width or _width_beside(source)
    if declared is not None and seen > declared:
        raise rows.broken(
            int(rows.value_tokens[columns.argmax()]),
            f"an index is past the width of {declared:,}; correct it, or give --width",
        )
    width = max(
        declared or seen,
        sum(bool(re.fullmatch(r"c\d+", name)) for name in expected)
        + (has_zero and "c0" not in expected[:1] and bool(expected)),
    )
    check_columns(source, width, sparse=True)
    stored = csr_array((np.arange(len(columns)) + 1, columns, rows.starts), shape=(len(rows.starts) - 1, width)).tocsc()
    numbers = stored.astype(np.float64)
    numbers.data = rows.values[stored.data - 1]

    def originals(positions: Sequence[int]) -> list[pl.Series]:
        spans = [slice(*stored.indptr[position : position + 2]) for position in positions]
        return [rows.written(stored.indices[span], rows.value_tokens[stored.data[span] - 1]) for span in spans]

    names = ("c0", *default_names(width - 1)) if has_zero else default_names(width)
    table = Table(
        source, names, numbers, originals=None if form == "indices" else originals, line_of=rows.line_of, bare=True
    )
    if len(rows.query_tokens):
        table = table.with_column(rows.column(rows.query_rows, rows.query_tokens, _QUERY), 0).replace(
            reading={"id": _QUERY}
        )
    if form == "libsvm":
        table = table.with_column(rows.column(np.arange(table.n_rows), rows.firsts, "class"), 0).replace(
            target=len(table.names)
        )
    return table.replace(reading={**table.reading, "width": width})


class _Rows:
    def __init__(self, text: bytes, source: str, form: Format) -> None:
        self.source = source
        self.tokens = tokens = Tokens.of(text.translate(_AS_ARFF))._replace(text=np.frombuffer(text, np.uint8))
        self.firsts = tokens.row_starts[:-1]
        self.lines = tokens.lines(self.firsts)
        # Without a label, a row of zeros is an empty line.
        row_of_line = np.arange(len(self.firsts)) if form == "libsvm" else self.lines - 1
        n_rows = len(self.firsts) if form == "libsvm" else text.count(b"\n")
        if form != "libsvm":
            self.lines = np.arange(n_rows) + 1
        rows = np.repeat(row_of_line, np.diff(tokens.row_starts))
        keys = self._keys(form)
        is_query = self._is_query(keys)
        self.query_rows, self.query_tokens = rows[keys[is_query]], keys[is_query] + 1
        keys = keys[~is_query]
        self.value_tokens = keys + (form != "indices")
        self.values = np.ones(len(keys)) if form == "indices" else self._numbers(self.value_tokens)
        self.indices = self._indices(keys, rows[keys])
        self.starts = np.searchsorted(rows[keys], np.arange(n_rows + 1))

    def line_of(self, row: int) -> int:
        return int(self.lines[row])

    def broken(self, token: int, complaint: str) -> InputError:
        return InputError(f"{self.source}, line {self.tokens.line(token)}: {complaint}")

    def written(self, rows: NDArray[np.integer], tokens: Ints) -> pl.Series:
        spellings, which = self.tokens.distinct(tokens)
        cells = np.full(len(self.lines), float(len(spellings)))
        cells[rows] = which
        return labelled(cells, [*spellings, "0"])

    def column(self, rows: Ints, tokens: Ints, name: str) -> Table:
        numbers = np.zeros((len(self.lines), 1))
        numbers[rows, 0] = self.tokens.numbers[tokens]
        has_words = bool(np.isnan(numbers).any())
        return Table(
            self.source,
            (name,),
            numbers,
            {0: "written"} if has_words else {},
            originals=lambda _: [self.written(rows, tokens)],
        )

    def _keys(self, form: Format) -> Ints:
        """The tokens that are indices, once every other token is known to be a label or an index's value."""
        tokens = self.tokens
        is_key = tokens.text[tokens.ends] == ord(":")
        if form == "indices":
            self._refuse(np.flatnonzero(is_key), "is not a plain index; check --format")
            return np.arange(len(is_key))
        is_value = np.zeros_like(is_key)
        is_value[1:] = is_key[:-1] & (tokens.starts[1:] == tokens.ends[:-1] + 1)
        roles = is_key.astype(np.int8) + is_value
        roles[self.firsts] += form == "libsvm"
        is_wrong = (roles != 1) | (is_key & ~np.append(is_value[1:], False))
        shape = "label index:value" if form == "libsvm" else "index:value"
        self._refuse(np.flatnonzero(is_wrong), f"is out of place; write each row as {shape} index:value ...")
        return np.flatnonzero(is_key)

    def _is_query(self, keys: Ints) -> Flags:
        is_query = np.isnan(self.tokens.numbers[keys])
        spellings, which = self.tokens.distinct(keys[is_query])
        is_query[is_query] = np.array([spelling == _QUERY for spelling in spellings], bool)[which]
        return is_query

    def _indices(self, keys: Ints, rows: Ints) -> Ints:
        indices = self.tokens.numbers[keys]
        self._refuse(
            keys[~(indices >= 0) | (indices != np.floor(indices))], "is not an index; give a whole number from 1"
        )
        check_columns(self.source, indices.max(initial=0), sparse=True)
        places = rows * (int(indices.max(initial=0)) + 1) + indices.astype(np.int64)
        if (np.diff(places) <= 0).any():
            order = places.argsort(kind="stable")
            self._refuse(keys[order[1:][np.diff(places[order]) == 0]], "comes twice in this row; remove one")
        return indices.astype(np.int64)

    def _numbers(self, tokens: Ints) -> Floats:
        values = self.tokens.numbers[tokens]
        unread = np.isnan(values)

        def error(token: int, _column: int) -> InputError:
            return self.broken(token, f"{self.tokens.spelling(token)!r} is not a number; correct it")

        values[unread] = self.tokens.converted(tokens[unread, None], [float], error)[:, 0]
        return values

    def _refuse(self, tokens: Ints, complaint: str) -> None:
        if len(tokens):
            raise self.broken(tokens[0], f"{self.tokens.spelling(tokens[0])!r} {complaint}")


def _width_beside(source: str) -> int | None:
    """The width that a NIPS 2003 set declares in its `.param` file."""
    split = re.fullmatch(r"(.*)_(?:train|valid|test)\.data(?:\.gz)?", source)
    if not split or not (path := Path(f"{split[1]}.param")).is_file():
        return None
    width = re.search(rb"Number of features:\s*(\d{1,15})", path.read_bytes())
    return int(width[1]) if width else None
