"""Writing a table in the format that its file's ending names."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from winnowlab.core.errors import InputError, listing
from winnowlab.files.atomic import PathLike, check_output, replacing

if TYPE_CHECKING:
    from winnowlab.files.writers.output import Output

ENDINGS = (".csv", ".tsv", ".parquet", ".xlsx", ".arff", ".libsvm", ".svm")


def check_table_output(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, a path that `write_table` would refuse."""
    check_output(path, inputs)
    if Path(path).suffix.lower() not in ENDINGS:
        raise InputError(f"the ending of {path} names no format that can be written; use {listing(ENDINGS)}")


def write_table(output: Output, path: PathLike, inputs: Iterable[object] = ()) -> list[str]:
    """Write the file whole or not at all. The notices tell what its format could not hold."""
    from polars.exceptions import PolarsError

    check_table_output(path, inputs)
    if not output.names:
        raise InputError(f"there is no column to write to {path}; carry one along with --pass")
    with replacing(path) as draft:
        try:
            return _write(output, draft, Path(path))
        except PolarsError as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot write {path}: {cause}; choose another format or place") from error


def _write(output: Output, draft: Path, path: Path) -> list[str]:
    from winnowlab.files.writers import arff, delimited, libsvm, parquet

    match path.suffix.lower():
        case ".csv":
            return delimited.write_delimited(output, draft, ",")
        case ".tsv":
            return delimited.write_delimited(output, draft, "\t")
        case ".parquet":
            return parquet.write_parquet(output, draft)
        case ".arff":
            return arff.write_arff(output, draft, path.stem)
        case ".xlsx":
            from winnowlab.files.writers.excel import write_excel

            return write_excel(output, draft)
        case _:
            return libsvm.write_libsvm(output, draft)
