"""A file's bytes, unpacked, and as UTF-8 if they are text."""

import gzip
import io
import math
import re
import sys
import zlib
from pathlib import Path
from typing import Any

from winnowlab.core.errors import InputError
from winnowlab.files.readers.limits import check_unpacked

STANDARD_INPUT = "-"

_BARE_RETURN = re.compile(rb"[^\r\n]*+\r(?!\n)")  # ends the first line
_CHUNK = 2**26
# A table is no prose, so the library is kept from judging how natural the text looks: that takes UTF-8 with a € for a
# code page, and one Western file in five for another script. The first of these that can decode the bytes wins.
_CHOICE: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"],
    "threshold": math.inf,
    "steps": 1,
    "chunk_size": 1,
    "preemptive_behaviour": False,
}


def source_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def read_content(path: str) -> bytes:
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else Path(path).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path!r}: {getattr(error, 'strerror', error)}; check the path") from None
    return _unpack(content, source_name(path)) if content.startswith(b"\x1f\x8b") else content


def as_utf8(content: bytes, encoding: str | None, source: str) -> tuple[bytes, str]:
    """The text, with no byte-order mark and with a line feed in each line's end, and the encoding that it had."""
    if encoding is None and content.isascii():
        text, encoding = content, "ascii"  # There is nothing to convert, and two copies cost as much as parsing.
    else:
        decoded, encoding = _decode(content, encoding, source)
        text = decoded.removeprefix("\ufeff").encode(errors="replace")
    if text.count(b"\0", 0, 100) > 5:
        raise _not_text(source)
    if _BARE_RETURN.match(text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text, encoding


def _decode(content: bytes, encoding: str | None, source: str) -> tuple[str, str]:
    if encoding:
        try:
            return content.decode(encoding), encoding
        except (LookupError, ValueError) as error:
            raise InputError(f"cannot read {source} as {encoding}: {error}; give another --encoding") from None
    from charset_normalizer import from_bytes

    match = from_bytes(content, **_CHOICE).best()
    if match is None:
        raise _not_text(source)
    return str(match), match.encoding


def _not_text(source: str) -> InputError:
    return InputError(f"{source} is neither text nor a known kind of table; if it is text, give --encoding")


def _unpack(packed: bytes, source: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(packed)) as stream:
            first = stream.read(_CHUNK)
            if len(first) < _CHUNK:
                return first
            # Measure the rest without keeping it, so that refusing it takes little memory.
            size = len(first)
            while chunk := stream.read(_CHUNK):
                size += len(chunk)
                check_unpacked(source, size)
        return gzip.decompress(packed)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot unpack {source}: {error}; fetch or pack it again") from None
