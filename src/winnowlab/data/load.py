"""The one way from any source to a Dataset."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from winnowlab.data.builtin import PREFIX, builtin_table
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Bystander, Dataset, Target, exact_weights
from winnowlab.data.matrix import Matrix
from winnowlab.files.options import Format, ReadingOptions
from winnowlab.files.read import read_table
from winnowlab.files.table import Table, default_names, number_text


class LoadOptions(TypedDict, total=False):
    """The roles of columns, then the fields of `ReadingOptions`. None is the same as leaving an option out."""

    target: Any
    groups: Any
    time: Any
    weights: Any
    folds: Any
    positive: Any
    keep: Sequence[str]
    drop: Sequence[str]
    use: Sequence[str]
    format: Format | None
    sheet: str | None
    labels: str | Path | None
    id: str | None
    transpose: bool
    delimiter: str | None
    header: bool | None
    skip: int | None
    quotes: bool | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    missing: Sequence[str] | None
    date_format: str | None
    exact_labels: bool
    nominal: Sequence[str]
    numeric: Sequence[str]
    text: Sequence[str]
    width: int | None


def load(source: Any, **options: Unpack[LoadOptions]) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str | Path):
        table = builtin_table(str(source)) if str(source).startswith(PREFIX) else read_table(source, ReadingOptions())
    else:
        table = Table("data", default_names(source.shape[1]), source)
    labels = dict(table.labels)
    for at, kind in table.kinds.items():
        if kind == "written":
            found, table.numbers[:, at] = np.unique(table.cells([at])[0].to_list(), return_inverse=True)
            labels[at] = tuple(found.tolist())
    target, position = options.get("target"), table.target
    if isinstance(target, str):
        position = {"first": 0, "last": len(table.names) - 1}.get(target)
        position = table.names.index(target) if position is None else position
    if position in labels:
        classes, y = labels[position], table.column_numbers(position)
    else:
        found, y = np.unique(target if position is None else table.column_numbers(position), return_inverse=True)
        classes = tuple(map(number_text if found.dtype.kind == "f" else str, found))
    y = y.astype(np.uint32)
    weights = options.get("weights")
    data = Dataset(
        Cells(Matrix.from_sparse(table.numbers) if table.sparse else Matrix.from_dense(table.numbers)),
        table.names,
        Target(
            "class" if position is None else table.names[position],
            classes,
            len(classes) - 1 - int(np.bincount(y)[::-1].argmin()),
        ),
        y,
        exact_weights(np.ones(len(y)) if weights is None else weights),
        labels,
        source=table.source,
    )
    if position is None:
        return data
    data = data.take_columns(np.delete(np.arange(data.n_features), position))
    return data.replace(cells=Cells(data.values), bystanders=(Bystander(data.target.name, position, "target"),))
