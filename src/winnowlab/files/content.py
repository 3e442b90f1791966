"""A file's bytes, unpacked, and as UTF-8 if they are text."""

import gzip
import io
import math
import re
import sys
import zlib
from pathlib import Path

from winnowlab.core.errors import InputError
from winnowlab.files.limits import check_unpacked

STANDARD_INPUT = "-"

_BARE_RETURN = re.compile(rb"[^\r\n]*+\r(?!\n)")  # ends the first line
_CHUNK = 2**26
# What spreadsheets and editors write. More would spoil the guess: cp1250 is then taken for most of cp1252.
_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 cp932 gb18030"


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
    if encoding is None and content.isascii() and b"\0" not in content[:4096]:
        text, encoding = content, "ascii"  # It is UTF-8 as it stands.
    else:
        decoded, encoding = _decode(content, encoding, source)
        text = decoded.removeprefix("\ufeff").encode(errors="replace")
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

    guesses = from_bytes(content, threshold=math.inf, cp_isolation=_ENCODINGS.split())
    # The library goes by how natural a text looks, which a table never does. No text is valid UTF-8 by chance.
    guess = min(guesses, key=lambda one: one.encoding != "utf_8" or b"\0" in content[:4], default=None)
    if guess is None or "\0\0" in str(guess)[:4096]:
        raise InputError(f"{source} is neither text nor a known kind of table; if it is text, give --encoding")
    return str(guess), guess.encoding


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
