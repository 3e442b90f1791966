"""From a path to a Table."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.files.arff import read_arff
from winnowlab.files.options import ReadingOptions
from winnowlab.files.table import Table, default_names


def read_table(path: str | Path, options: ReadingOptions, expected: Sequence[str] = ()) -> Table:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    if Path(path).suffix.lower() == ".arff":
        return read_arff(content, str(path))
    import polars as pl

    rows = [row for row in csv.reader(content.decode().splitlines()) if row]
    named = pl.Series(rows[0]).cast(float, strict=False).is_null().all()
    names = tuple(rows.pop(0)) if named else default_names(len(rows[0]))
    columns = [pl.Series(column) for column in zip(*rows, strict=True)]
    numbers = np.array([column.cast(float, strict=False).to_numpy() for column in columns]).T
    kinds = dict.fromkeys(np.flatnonzero(np.isnan(numbers).any(axis=0)).tolist(), "written")
    return Table(str(path), names, numbers, kinds, originals=lambda at: [columns[i] for i in at], named=named)
