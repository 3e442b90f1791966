"""Telling a file's format from its name or from how it starts."""

import re
from pathlib import PurePath

from winnowlab.files.options import Format

_ENDINGS: dict[Format, str] = {
    "delimited": ".csv",
    "arff": ".arff",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "parquet": ".parquet .pq",
    "libsvm": ".libsvm .svm .svmlight",
    "mat": ".mat",
}
_SIGNATURES: dict[Format, tuple[bytes, ...]] = {
    "excel": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "parquet": (b"PAR1",),
    "mat": (b"MATLAB ",),
}
_ARFF = re.compile(rb"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_PAIRS = re.compile(rb"(?:[ \t]*+(?:qid:)?\d++:[-+]?(?:[\d.]++(?:e[-+]?\d++)?|nan|inf))++\s*+(?:#.*)?", re.IGNORECASE)
_LABEL = re.compile(rb"[^\s:;,\"]++[ \t]*+")
_SAMPLED_LINES = 50


def format_by_ending(path: str) -> Format | None:
    ending = PurePath(path.lower().removesuffix(".gz")).suffix
    return next((name for name, endings in _ENDINGS.items() if ending in endings.split()), None)


def binary_format(content: bytes) -> Format | None:
    return next((name for name, starts in _SIGNATURES.items() if content.startswith(starts)), None)


def text_format(text: bytes, path: str) -> Format:
    """Any format of text but `messages`, which shows only once the fields are known."""
    if _ARFF.match(text):
        return "arff"
    if (named := format_by_ending(path)) in ("arff", "libsvm") or named == "delimited":
        return named or "delimited"
    lines = [line.strip() for line in first_lines(text, _SAMPLED_LINES)]
    lines = [line for line in lines if line and not line.startswith(b"#")]
    if lines and all(_PAIRS.fullmatch(line) for line in lines):
        return "pairs"
    rests = [line[label.end() :] if (label := _LABEL.match(line)) else b"?" for line in lines]
    if any(rests) and all(not rest or _PAIRS.fullmatch(rest) for rest in rests):
        return "libsvm"
    return "indices" if _lists_indices(lines) else "delimited"


def first_lines(text: bytes, count: int) -> list[bytes]:
    end = 0
    for _ in range(count):
        end = text.find(b"\n", end) + 1 or len(text)
    return text[:end].removesuffix(b"\n").split(b"\n")


def _lists_indices(lines: list[bytes]) -> bool:
    """Whether lines of unequal length each hold rising whole numbers."""
    if not all(re.fullmatch(rb"[0-9 ]+", line) for line in lines):
        return False
    rows = [[float(word) for word in line.split()] for line in lines]
    return len(set(map(len, rows))) > 1 and all(row == sorted(set(row)) and row[0] > 0 for row in rows)
