"""Adding the classes that another file holds."""

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.errors import InputError, counted, listing, unknown
from winnowlab.files.table import Table


def with_labels(table: Table, labels: Table, key: str | None, target: str | None) -> Table:
    """Add the target as the last column: matched by the `key` column, or else row by row."""
    if key is None and len(labels.names) > 1:
        key = next((name for name in labels.names if name in table.names and labels.named and name != target), None)
        if key is not None:
            raise InputError(f"{labels.source} and {table.source} both have {key!r}; join them with --id {key}")
    if key is not None and labels.named and key not in labels.names and len(labels.names) != 2:
        raise unknown(f"id column of {labels.source}", key, labels.names)
    key_position = None if key is None else labels.names.index(key) if key in labels.names else 0
    position = _target_position(labels, key_position, target)
    if not labels.named:
        labels = labels.replace(
            names=tuple("class" if at == position else name for at, name in enumerate(labels.names))
        )
    if labels.names[position] in table.names:
        raise InputError(
            f"{table.source} has a column {labels.names[position]!r} too; rename one, or leave out --labels"
        )
    rows = None
    if key is not None and key_position is not None:
        table, rows = _match(table, labels, key, key_position, position)
    elif labels.n_rows != table.n_rows:
        raise InputError(
            f"{labels.source} has {counted(labels.n_rows, 'label')} for the {counted(table.n_rows, 'row')} of"
            f" {table.source}; give one for each row, join them with --id, or check --transpose"
        )
    return table.with_column(labels, position, rows).replace(target=len(table.names))


def _target_position(labels: Table, key: int | None, target: str | None) -> int:
    others = [position for position in range(len(labels.names)) if position != key]
    if target in labels.names:
        return labels.names.index(target)
    if len(others) == 1 or (others and target == "last"):
        return others[-1]
    choices = listing(labels.names[position] for position in others) or "none"
    raise InputError(f"it is not clear which column of {labels.source} holds the classes; give --target ({choices})")


def _match(table: Table, labels: Table, key: str, key_position: int, position: int) -> tuple[Table, Ints]:
    own_key = key if key in table.names else table.reading.get("id")
    if own_key is None or (key not in table.names and key not in labels.names):
        raise unknown(f"id column of {table.source}", key, table.names)
    ids, known = _ids(table, table.names.index(own_key)), _ids(labels, key_position)
    classes = labels.cells([position])[0].to_list()
    row_of: dict[str, int] = {}
    for row, name in enumerate(known):
        if name and classes[row_of.setdefault(name, row)] != classes[row]:
            raise InputError(f"{labels.place(row)}: the id {name!r} has another class above; keep one")
    unlabelled, unused = [name for name in ids if name not in row_of], sorted(row_of.keys() - set(ids))
    if len(unlabelled) == len(ids):
        raise InputError(
            f"no id of {table.source} ({listing(ids, 2)}) is in {labels.source} ({listing(known, 2)});"
            " check --id and --transpose"
        )
    notices = [
        f"{counted(len(names), 'id')} of {source} had no match in {other}: {listing(names, 5)}."
        for names, source, other in ((unlabelled, table.source, labels.source), (unused, labels.source, table.source))
        if names
    ]
    # Once a table is transposed, the name above its samples' ids is that of the features, such as "gene".
    names = tuple([key if name == own_key else name for name in table.names])
    table = table.replace(names=names, reading={**table.reading, "id": key}, notices=(*table.notices, *notices))
    return table, np.array([row_of.get(name, -1) for name in ids], np.int64)


def _ids(table: Table, position: int) -> list[str]:
    cells = table.cells([position])[0].to_list()
    return ["" if cell is None else str(cell).strip().removesuffix(".0") for cell in cells]
