"""From a path to a Table, in whatever format. Each format's libraries are imported only if it is met."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from winnowlab.core.errors import InputError, listing
from winnowlab.files.names import respelled
from winnowlab.files.options import Format, ReadingOptions
from winnowlab.files.readers.content import read_content, source_name
from winnowlab.files.readers.formats import binary_format, text_format
from winnowlab.files.readers.joining import with_labels
from winnowlab.files.readers.text import as_utf8
from winnowlab.files.table import Table

_ONLY_FOR: dict[str, tuple[Format, ...]] = {
    "sheet": ("excel",),
    "transpose": ("delimited", "excel", "parquet", "mat"),
    "width": ("libsvm", "pairs", "indices"),
}


def read_table(path: str, options: ReadingOptions, expected: Sequence[str] = (), target: str | None = None) -> Table:
    """The `expected` names tell a header from data, and `target` picks the column of a labels file."""
    content, source = read_content(path), source_name(path)
    table = _with_expected_names(_parse(content, source, options, expected), expected)
    if options.transpose and table.kinds.get(0) == "written" and table.cells([0])[0].is_unique().all():
        table = table.replace(reading={**table.reading, "id": table.names[0]})  # the samples' names
    if options.labels is None:
        return table
    own = ReadingOptions(missing=options.missing)
    if table.reading["format"] == "excel" and not Path(options.labels).exists():
        own, source = dataclasses.replace(own, sheet=str(options.labels)), f"the sheet {options.labels}"
    else:
        content, source = read_content(str(options.labels)), source_name(str(options.labels))
    return with_labels(table, _labels(content, source, own, options.id, table.n_rows), options.id, target)


def _with_expected_names(table: Table, expected: Sequence[str]) -> Table:
    if not (expected and table.named) or (names := respelled(table.names, expected)) == table.names:
        return table
    pairs = [f"{own!r} for {name!r}" for own, name in zip(table.names, names, strict=True) if own != name]
    return table.replace(names=names, notices=(*table.notices, f"Took the column {listing(pairs, 3)}."))


def _labels(content: bytes, source: str, options: ReadingOptions, key: str | None, n_rows: int) -> Table:
    labels = _parse(content, source, options, [key] if key else ())
    if key is None and labels.reading.get("delimiter") == " ":  # one label on each line, though it has a space
        options = dataclasses.replace(options, delimiter="tab")
        labels = _parse(content, source, options, ())
    if key is None and "header" in labels.reading and labels.n_rows == n_rows + (-1 if labels.named else 1):
        return _parse(content, source, dataclasses.replace(options, header=not labels.named), ())
    return labels


def _parse(content: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    form, found = options.format or binary_format(content, source), {}
    if form not in ("excel", "parquet", "mat"):
        content, found["encoding"] = as_utf8(content, options.encoding, source)
        form = form or ("delimited" if options.delimiter else text_format(content, source))
    for option in _ONLY_FOR.keys() & options.given().keys():
        if form not in _ONLY_FOR[option]:
            raise InputError(f"--{option} does not apply to {source}, whose format is {form}; leave it out")
    table = _read_as(form, content, source, options, expected)
    return table.replace(reading={"format": form, **found, **table.reading})


def _read_as(form: Format, content: bytes, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    match form:
        case "arff":
            from winnowlab.files.readers.arff import read_arff

            return read_arff(content, source)
        case "libsvm" | "pairs" | "indices":
            from winnowlab.files.readers.libsvm import read_sparse_rows

            return read_sparse_rows(content, source, form, options, expected)
        case "delimited" | "messages":
            from winnowlab.files.readers.delimited import read_delimited, read_messages

            return (read_messages if form == "messages" else read_delimited)(content, source, options, expected)
        case "excel":
            from winnowlab.files.readers.excel import read_excel

            return read_excel(content, source, options, expected)
        case "parquet":
            from winnowlab.files.readers.parquet import read_parquet

            return read_parquet(content, source, options, expected)
        case "mat":
            from winnowlab.files.readers.matlab import read_matlab

            return read_matlab(content, source, options)
