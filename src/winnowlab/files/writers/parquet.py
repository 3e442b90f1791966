"""Parquet."""

import itertools
from pathlib import Path

from polars.io.plugins import register_io_source

from winnowlab.files.writers.output import Output, lost_weights


def write_parquet(output: Output, path: Path) -> list[str]:
    blocks = output.blocks(output.typed())
    first = next(blocks)
    with path.open("wb") as file:
        register_io_source(lambda *_: itertools.chain([first], blocks), schema=first.schema).sink_parquet(file)
    return lost_weights(output, "Parquet")
