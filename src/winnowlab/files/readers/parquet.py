"""Parquet."""

import io
from collections.abc import Sequence

import polars as pl

from winnowlab.core.errors import InputError
from winnowlab.files.frames import frame_table
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.grid import Grid
from winnowlab.files.readers.grid_table import grid_table
from winnowlab.files.readers.limits import check_columns, check_unpacked
from winnowlab.files.table import Table


def read_parquet(content: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    try:
        lazy = pl.scan_parquet(io.BytesIO(content))
        width = len(lazy.collect_schema())
        check_columns(source, width)
        check_unpacked(source, width * lazy.select(pl.len()).collect().item())
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"cannot read {source} as Parquet ({str(error).splitlines()[0]}); save it again") from None
    table = frame_table(frame, source)
    if not options.transpose:
        return table
    cells = table.cells(range(width))
    columns = [
        pl.concat([pl.Series([name]), column.cast(pl.String)]) for name, column in zip(table.names, cells, strict=True)
    ]
    return grid_table(Grid.of_columns(columns), source, options, expected).replace(textual=False)
