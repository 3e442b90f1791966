"""A file's bytes, unpacked."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from winnowlab.core.errors import InputError
from winnowlab.files.readers.limits import check_unpacked

STANDARD_INPUT = "-"

_CHUNK = 2**26


def source_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def read_content(path: str) -> bytes:
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else Path(path).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path!r}: {getattr(error, 'strerror', error)}; check the path") from None
    return _unpack(content, source_name(path)) if content.startswith(b"\x1f\x8b") else content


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
