"""Weka's ARFF, with sparse rows for sparse data."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import polars as pl

from winnowlab.core.errors import listing
from winnowlab.files.table import labelled
from winnowlab.files.writers.lines import in_plain_notation, sparse_lines, write_lines
from winnowlab.files.writers.output import Output, number_texts

_NEEDS_QUOTES = re.compile(r"""[\s\x00-\x1f,{}'"%\\]|^\??$|^@""")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def write_arff(output: Output, path: Path, relation: str) -> list[str]:
    texts, types = in_plain_notation(output), dict.fromkeys(range(len(output.names)), "numeric")
    for position in range(len(output.names)):
        if output.kinds[position] != "numeric":
            types[position], texts[position] = _type_and_texts(output, position)
    # Readers take the last attribute for the class.
    order = sorted(types, key=lambda position: position == output.target)
    attributes = [f"@attribute {_quoted(output.names[position])} {types[position]}" for position in order]
    with path.open("wb") as file:
        file.write("\n".join([f"@relation {_quoted(relation)}", "", *attributes, "", "@data", ""]).encode())
        lines = _sparse_rows(output, order, texts) if output.sparse else _dense_rows(output, order, texts)
        if output.weights is not None:
            lines += ",{" + number_texts(pl.Series(output.weights)) + "}"
        write_lines(lines, file)
    return _notices(output)


def _type_and_texts(output: Output, position: int) -> tuple[str, pl.Series]:
    if output.kinds[position] == "nominal":
        labels = [_quoted(label) for label in output.labels[position]]
        return f"{{{','.join(labels)}}}", labelled(output.column_numbers(position), labels)
    if output.kinds[position] == "text":
        texts = output.originals[position].cast(pl.String)
        return "string", pl.Series([None if text is None else _quoted(text) for text in texts], dtype=pl.String)
    dates = output.dates(position)
    fraction = (".SSS", "%.3f") if (dates.dt.microsecond() > 0).any() else ("", "")
    return f"date \"yyyy-MM-dd'T'HH:mm:ss{fraction[0]}\"", dates.dt.strftime(f"%Y-%m-%dT%H:%M:%S{fraction[1]}")


def _dense_rows(output: Output, order: list[int], texts: dict[int, pl.Series]) -> pl.Series:
    names = [output.names[position] for position in order]
    blocks = (block[names] for block in output.blocks(texts, number_texts))
    written = (block.write_csv(include_header=False, quote_style="never", null_value="?") for block in blocks)
    return pl.Series([line for text in written for line in text.split("\n")[:-1]], dtype=pl.String)


def _sparse_rows(output: Output, order: list[int], texts: dict[int, pl.Series]) -> pl.Series:
    """A text is always stored, as one that is left out would read as the column's first."""
    from scipy.sparse import csc_array

    positions = np.array(output.of_kind("text"), np.int64)
    where = np.tile(np.arange(output.n_rows), len(positions)), positions.repeat(output.n_rows)
    stored = output.numbers + csc_array((np.full(len(where[0]), np.nan), where), shape=output.numbers.shape)
    return (
        "{"
        + sparse_lines(dataclasses.replace(output, numbers=stored), order, texts, first=0, marks=(" ", ",", "?"))
        + "}"
    )


def _notices(output: Output) -> list[str]:
    finer = [at for at in output.of_kind("date") if (output.dates(at).dt.microsecond() % 1000 > 0).any()]
    zoned = [at for at, cells in output.originals.items() if getattr(cells.dtype, "time_zone", None)]
    losses = {"keeps only the milliseconds of": finer, "has no time zones, so it holds in UTC:": zoned}
    return [f"ARFF {loss} {listing(output.names[at] for at in found)}." for loss, found in losses.items() if found]


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(text) else text
