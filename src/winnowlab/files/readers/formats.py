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
    "parquet": (b"PAR1\x15",),
    "mat": (b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"),
}
_ARFF = re.compile(rb"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_PAIRS = re.compile(rb"(?:[ \t]*+(?:qid:)?\d++:[-+]?(?:[\d.]++(?:e[-+]?\d++)?|nan|inf))++\s*+(?:#.*)?", re.IGNORECASE)
_LABEL = re.compile(rb"[^\s:;,\"]++[ \t]*+")
_SAMPLED_LINES = 50


def format_by_ending(path: str) -> Format | None:
    ending = PurePath(path.lower().removesuffix(".gz")).suffix
    return next((name for name, endings in _ENDINGS.items() if ending in endings.split()), None)


def binary_format(content: bytes, path: str) -> Format | None:
    """Many a file named .xls is text, so of the endings only .mat counts: its oldest form has no signature."""
    signed = next((name for name, starts in _SIGNATURES.items() if content.startswith(starts)), None)
    return signed or ("mat" if format_by_ending(path) == "mat" else None)


def text_format(text: bytes, path: str) -> Format:
    if _ARFF.match(text):
        return "arff"
    if (named := format_by_ending(path)) in ("arff", "libsvm", "delimited"):
        return named
    lines = [line.strip() for line in text[: end_of_lines(text, _SAMPLED_LINES)].split(b"\n")]
    lines = [line for line in lines if line and not line.startswith(b"#")]
    if lines and all(_PAIRS.fullmatch(line) for line in lines):
        return "pairs"
    rests = [line[label.end() :] if (label := _LABEL.match(line)) else b"?" for line in lines]
    if any(rests) and all(not rest or _PAIRS.fullmatch(rest) for rest in rests):
        return "libsvm"
    if _lists_indices(lines):
        return "indices"
    return "messages" if _holds_messages(lines) else "delimited"


def end_of_lines(text: bytes, count: int, start: int = 0) -> int:
    """Where the text goes on after so many lines."""
    for _ in range(min(count, len(text))):
        start = text.find(b"\n", start) + 1 or len(text)
    return start


def _holds_messages(lines: list[bytes]) -> bool:
    """Whether each line has a label that recurs, a tab, and mostly one field of several unquoted words."""
    rows = [line.split(b"\t") for line in lines]
    if len(rows) < 4 or any(len(row) < 2 or row[0].startswith(b'"') for row in rows):
        return False
    texts = [row[1] for row in rows if len(row) == 2 and len(row[1].split()) > 2 and b'""' not in row[1]]
    return len(texts) > 0.7 * len(rows) and 2 * len({row[0] for row in rows[1:]}) <= len(rows)


def _lists_indices(lines: list[bytes]) -> bool:
    """Whether lines of unequal length each hold rising whole numbers."""
    if not all(re.fullmatch(rb"[0-9 ]+", line) for line in lines):
        return False
    rows = [[float(word) for word in line.split()] for line in lines]
    return len(set(map(len, rows))) > 1 and all(row == sorted(set(row)) and row[0] > 0 for row in rows)
