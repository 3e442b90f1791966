"""Rows as lines of text, for ARFF and LIBSVM."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np
import polars as pl

from winnowlab.files.writers.output import Output, number_texts, together

_PLAIN_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def in_plain_notation(output: Output) -> dict[int, pl.Series]:
    """Numeric originals as text: as they went in, unless that was in another notation, such as 1.234,5."""
    texts = {at: cells for at, cells in output.originals.items() if output.kinds[at] == "numeric"}
    texts = {
        at: cells.cast(pl.String) for at, cells in texts.items() if cells.dtype != pl.Duration
    } | output.written_numbers()
    numbers = pl.Series(output.end_to_end(list(texts)), nan_to_null=True)

    def plain(cells: pl.Series) -> pl.Series:
        same = cells.str.contains(_PLAIN_NUMBER) & (cells.cast(pl.Float64, strict=False) == numbers)
        return cells.zip_with(same.fill_null(False), number_texts(numbers))

    return together(texts, plain)


def sparse_lines(
    output: Output, order: Sequence[int], texts: Mapping[int, pl.Series], *, first: int, marks: tuple[str, str, str]
) -> pl.Series:
    """Each row's cells that are not zero, as index and value, for the columns of `order`, counted from `first`.

    The marks stand between index and value, between cells, and for a missing value. `texts` spell some columns.
    """
    from scipy.sparse import csc_array

    between, separator, missing = marks
    stored = csc_array(output.numbers[:, list(order)]).tocoo()
    rows, places, values = (part[stored.data != 0] for part in (stored.row, stored.col, stored.data))
    cells = number_texts(pl.Series(values, nan_to_null=True))
    spelt = [place for place, position in enumerate(order) if position in texts]
    if spelt:
        is_spelt = np.isin(places, spelt)
        source = np.searchsorted(spelt, places[is_spelt]) * output.n_rows + rows[is_spelt]
        cells = cells.scatter(np.flatnonzero(is_spelt), pl.concat([texts[order[at]] for at in spelt]).gather(source))
    entries = pl.Series(places + first).cast(pl.String) + between + cells.fill_null(missing)
    by_row = pl.DataFrame({"row": rows, "entry": entries}).group_by("row").agg(pl.col("entry").str.join(separator))
    return pl.repeat("", output.n_rows, eager=True).scatter(by_row["row"], by_row["entry"])


def write_lines(lines: pl.Series, file: BinaryIO) -> None:
    lines.to_frame().write_csv(file, include_header=False, quote_style="never")
