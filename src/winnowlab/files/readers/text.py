"""A text file's bytes in the one form that the readers take: UTF-8, with a line feed in each line's end."""

import codecs
import math
import re
from typing import Any

from charset_normalizer import from_bytes

from winnowlab.core.errors import InputError

_BARE_RETURN = re.compile(rb"[^\r\n]*+\r(?!\n)")  # ends the first line
# A table is no prose, so the library is kept from judging how natural the text looks: that takes UTF-8 with a € for a
# code page, and one Western file in five for another script. The first of these that can decode the bytes wins.
_CHOICE: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"],
    "threshold": math.inf,
    "steps": 1,
    "chunk_size": 1,
    "preemptive_behaviour": False,
}


def as_utf8(content: bytes, encoding: str | None, source: str) -> tuple[bytes, str]:
    """The text, with no byte-order mark, and the encoding that it had."""
    text, encoding = _as_told(content, encoding, source) if encoding else _as_detected(content, source)
    if text.count(b"\0", 0, 100) > 5:
        raise _not_text(source)
    if _BARE_RETURN.match(text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.removeprefix(codecs.BOM_UTF8), encoding


def _as_told(content: bytes, encoding: str, source: str) -> tuple[bytes, str]:
    try:
        return content.decode(encoding).encode(errors="replace"), encoding
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot read {source} as {encoding}: {error}; give another --encoding") from None


def _as_detected(content: bytes, source: str) -> tuple[bytes, str]:
    match = from_bytes(content, **_CHOICE).best()
    if match is None:
        raise _not_text(source)
    return (content if match.encoding == "utf_8" else str(match).encode(errors="replace")), match.encoding


def _not_text(source: str) -> InputError:
    return InputError(f"{source} is neither text nor a known kind of table; if it is text, give --encoding")
