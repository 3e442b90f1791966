"""CSV and TSV."""

import itertools
from pathlib import Path

import polars as pl

from winnowlab.files.formulas import defused, defused_notice
from winnowlab.files.writers.output import Output, lost_weights, number_texts


def write_delimited(output: Output, path: Path, separator: str) -> list[str]:
    # A duration is written as its number of seconds.
    columns, n_defused = {at: cells for at, cells in output.as_given().items() if cells.dtype != pl.Duration}, 0
    for position, cells in columns.items():
        if position not in output.verbatim and cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            texts = cells.cast(pl.String)
            safe = {text: defused(text) for text in texts.drop_nulls().unique() if defused(text) != text}
            columns[position] = texts.replace(safe)
            n_defused += int(texts.is_in(list(safe)).sum())
    names = [name if position in output.verbatim else defused(name) for position, name in enumerate(output.names)]
    n_defused += sum(safe_name != name for safe_name, name in zip(names, output.names, strict=True))

    def new_numbers(numbers: pl.Series) -> pl.Series:
        return number_texts(numbers).str.replace(".", output.decimal, literal=True)

    # In a single column, a missing value would otherwise be an empty line, which readers skip.
    missing = '""' if len(names) == 1 else ""
    with path.open("wb") as file:
        header = pl.DataFrame([names], orient="row")
        for block in itertools.chain([header], output.blocks(columns, new_numbers)):
            block.write_csv(file, separator=separator, include_header=False, null_value=missing)
    return [defused_notice(n_defused)] * (n_defused > 0) + lost_weights(output, "Delimited text")
