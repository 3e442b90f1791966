"""How the fields of a delimited file are separated and quoted."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from winnowlab.core.errors import InputError

SPACE = " "  # stands for any run of spaces and tabs
NO_DELIMITER = "\x1f"

_NAMED = {"tab": "\t", "space": SPACE, "comma": ",", "semicolon": ";", "bar": "|", "none": NO_DELIMITER, "\\t": "\t"}
_USUAL = "\t;|,"  # A comma comes last, as it is also found in numbers.
_HINT = re.compile(rb'"?sep=([\t;|,])')
_SAMPLED_BYTES = 2**17

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))


class Dialect(NamedTuple):
    delimiter: str
    quotes: bool = True
    backslashes: bool = False  # a quote inside a field is \" and not ""

    def rows(
        self, text: bytes, source: str, first_line: int = 1, strict: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and fields."""
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n")
        is_padded = self.quotes and f'{self.delimiter} "'.encode() in text[:_SAMPLED_BYTES]
        if self.delimiter == SPACE:
            lines = (line.replace("\t", " ").strip() for line in lines)
        elif is_padded:
            padding = re.compile(f'" +(?={re.escape(self.delimiter)}|\r?$)')
            lines = (padding.sub('"', line) for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=is_padded or self.delimiter == SPACE,
            strict=strict,
        )
        line = first_line
        try:
            for fields in reader:
                yield line, fields
                line = first_line + reader.line_num
        except csv.Error as error:
            if strict:
                cure = 'write a quote inside a field as "", or give --no-quotes'
                raise InputError(
                    f"{source}, line {line}: a quote or a line does not end properly ({error}); {cure}"
                ) from None


def given_delimiter(option: str) -> str:
    delimiter = _NAMED.get(option, option)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"the delimiter is {option!r}; give one character, or tab or space")
    return delimiter


def delimiter_name(delimiter: str) -> str:
    return next((name for name, mark in _NAMED.items() if mark == delimiter), delimiter)


def guess_delimiter(sample: bytes) -> str:
    """The delimiter that cuts the most lines into equally many fields."""
    if hint := _HINT.match(sample):
        return hint[1].decode()
    agreement = {mark: _agreement(sample, mark) for mark in _USUAL}
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best] < 0.6 and _agreement(sample, SPACE) > max(0.6, agreement[best]):
        return SPACE
    return best if agreement[best] > 0.25 else NO_DELIMITER


def _agreement(sample: bytes, delimiter: str) -> float:
    """The share of rows that have the commonest number of fields, with quotes or without."""
    if delimiter.encode() not in sample:
        return 0.0
    shares = []
    for quotes in (True, False) if delimiter == "\t" and b'"' in sample else (True,):
        if b'"' in sample or delimiter == SPACE:
            rows = (fields for _, fields in Dialect(delimiter, quotes).rows(sample, "", strict=False))
            counts = Counter(len(row) for row in rows if row and not row[0].startswith("# "))
        else:
            lines = (line for line in sample.splitlines() if line.strip() and not line.startswith(b"# "))
            counts = Counter(line.count(delimiter.encode()) + 1 for line in lines)
        shares.append(max((rows for fields, rows in counts.items() if fields > 1), default=0) / max(counts.total(), 1))
    return max(shares)
