"""Sizes past which a file is refused before it can fill the memory."""

from winnowlab.core.errors import InputError

MOST_COLUMNS = 2_000_000
MOST_SPARSE_COLUMNS = 5_000_000
MOST_UNPACKED_BYTES = 4 * 2**30


def check_columns(source: str, count: float, *, sparse: bool = False) -> None:
    most = MOST_SPARSE_COLUMNS if sparse else MOST_COLUMNS
    if count > most:
        raise InputError(f"{source} has {count:,.0f} columns, and the limit is {most:,}; give fewer columns")


def check_unpacked(source: str, size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"{source} unpacks to over the limit of {MOST_UNPACKED_BYTES:,} bytes; give a part of it")
