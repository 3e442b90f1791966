"""LIBSVM: a number for the class, then the features that are not zero."""

from pathlib import Path

import numpy as np
import polars as pl

from winnowlab.core.errors import counted, listing
from winnowlab.files.table import labelled
from winnowlab.files.writers.lines import in_plain_notation, sparse_lines, write_lines
from winnowlab.files.writers.output import Output, lost_weights, number_texts


def write_libsvm(output: Output, path: Path) -> list[str]:
    left_out = sorted({*output.passed, *output.of_kind("text")} - {output.target})
    features = sorted(set(range(len(output.names))) - {*left_out, output.target})
    classes, notices = _classes(output)
    cells = sparse_lines(output, features, in_plain_notation(output), first=1, marks=(":", " ", "nan"))
    if features and output.n_rows and not output.column_numbers(features[-1]).any():
        cells[0] = f"{cells[0]} {len(features)}:0".lstrip()  # Readers take the highest index for the width.
    lines = (classes + " " + cells).str.strip_chars_end()
    with path.open("wb") as file:
        write_lines(lines, file)

    def names(positions: list[int]) -> str:
        return listing(output.names[position] for position in positions)

    notices.append(f"LIBSVM holds no names: its features 1, 2, ... are {names(features)}.")
    if left_out:
        notices.append(f"LIBSVM holds only features and the class, so these are left out: {names(left_out)}.")
    if nominal := [position for position in features if output.kinds[position] == "nominal"]:
        notices.append(f"LIBSVM holds only numbers, so labels are numbered from 0 in {names(nominal)}.")
    if dates := [position for position in features if output.kinds[position] == "date"]:
        notices.append(f"LIBSVM holds only numbers, so dates are seconds since 1970 in {names(dates)}.")
    if n_missing := int(lines.str.count_matches("nan").sum()):
        notices.append(f"Wrote nan for {counted(n_missing, 'missing value')}; not every reader of LIBSVM takes that.")
    return notices + lost_weights(output, "LIBSVM")


def _classes(output: Output) -> tuple[pl.Series, list[str]]:
    if output.target is None:
        return pl.repeat("0", output.n_rows, eager=True), ["LIBSVM needs a class and there is none, so each is 0."]
    numbers, labels = output.column_numbers(output.target), output.labels.get(output.target, ())
    values = pl.Series(labels, dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()
    if labels and np.isfinite(values).all() and len(set(values)) == len(labels):
        return labelled(numbers, labels).fill_null("nan"), []
    legend = listing(f"{number} is {label}" for number, label in enumerate(labels))
    notices = [f"LIBSVM holds only numbers, so the classes are numbered: {legend}."] if labels else []
    return number_texts(pl.Series(numbers, nan_to_null=True)).fill_null("nan"), notices
