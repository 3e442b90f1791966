"""MATLAB files with a matrix `X` and, usually, classes `Y`."""

import io
import math
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from winnowlab.core.errors import InputError, listing
from winnowlab.files.frames import memory_table, vector_table
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.limits import check_columns, check_unpacked
from winnowlab.files.table import Table

_MATRICES = ("X", "x", "data", "fea", "features")
_CLASSES = ("Y", "y", "labels", "label", "gnd", "class", "target")


def read_matlab(content: bytes, source: str, options: ReadingOptions) -> Table:
    listed = {name: (shape, kind) for name, shape, kind in _call(whosmat, content, source)}
    matrices = [name for name, (shape, _) in listed.items() if len(shape) == 2 and min(shape) > 1]
    name = next((name for name in _MATRICES if name in listed), matrices[0] if len(matrices) == 1 else None)
    if name is None:
        raise InputError(f"{source} has no matrix X, only {listing(listed) or 'nothing'}; save the features as X")
    classes = next((name for name in _CLASSES if name in listed), None)
    wanted = [name, classes] if classes else [name]
    for shape, kind in map(listed.__getitem__, wanted):
        check_unpacked(source, 0 if kind == "sparse" else math.prod(shape))
    check_columns(source, listed[name][0][0 if options.transpose else -1], sparse=listed[name][1] == "sparse")
    variables = _call(loadmat, content, source, variable_names=wanted)
    table = memory_table(variables[name].T if options.transpose else variables[name], source)
    if classes is None or options.labels:
        return table
    values = _vector(variables[classes])
    if len(values) != table.n_rows:
        cure = "give --transpose" if len(values) == len(table.names) else "save one class for each row"
        raise InputError(
            f"{source} has {table.n_rows:,} rows in {name} and {len(values):,} values in {classes}; {cure}"
        )
    return table.with_column(vector_table(values, classes), 0).replace(target=len(table.names))


def _call(reader: Any, content: bytes, source: str, **settings: Any) -> Any:
    try:
        return reader(io.BytesIO(content), **settings)
    except Exception as error:  # SciPy lets almost any error out of a damaged file.
        raise InputError(f"cannot read {source} as a MATLAB file ({error}); save it again with -v7") from None


def _vector(values: Any) -> Any:
    values = (values.toarray() if hasattr(values, "toarray") else values).ravel()
    return [next(iter(np.ravel(cell)), None) for cell in values] if values.dtype == object else values
