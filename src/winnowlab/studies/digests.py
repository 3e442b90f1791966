"""Short names for data and methods, by their content, so that the store knows what it has done before."""

import dataclasses
import hashlib
import inspect
import secrets
import sys
from collections.abc import Iterator

import numpy as np

from winnowlab.catalog.names import catalog
from winnowlab.core.method import Method
from winnowlab.data.dataset import Dataset


def digest(*parts: object) -> str:
    """Arrays count by their bytes, and all else by its `repr`."""
    hasher = hashlib.sha256()
    for part in parts:
        content = np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        hasher.update(hashlib.sha256(content).digest())
    return hasher.hexdigest()[:24]


def data_digest(data: Dataset) -> str:
    texts = [(name, column.tolist()) for name, column in data.texts.items()]
    by_row = (data.actual, data.weights, data.groups, data.time, data.folds)
    target = (data.target.classes, data.target.positive, data.rows_are_independent)
    return digest(*data.values, *by_row, data.names, sorted(data.labels.items()), target, texts)


def method_digest(method: Method) -> str:
    """Our methods count by their text. A user's own also counts by its code, which may change under one name."""
    return digest(method, *[_code_of(value) for part in method.parts() for value in _outside_objects(part)])


def _outside_objects(part: Method) -> Iterator[object]:
    if type(part) not in catalog().values():
        yield part
        yield from (getattr(part, field.name) for field in dataclasses.fields(part))


def _code_of(value: object) -> tuple[bytes, str]:
    """Cloudpickle writes out what a script or notebook defines, and only names what a module does."""
    import cloudpickle

    try:
        pickled = cloudpickle.dumps(value)
    except Exception:
        return secrets.token_bytes(), ""  # Nothing shows that it is unchanged, so it runs anew.
    module = getattr(value, "__module__", None)
    if module is None or module == "__main__" or module.startswith("winnowlab."):
        return pickled, ""
    try:
        return pickled, inspect.getsource(sys.modules[module])
    except (KeyError, OSError, TypeError):
        return pickled, ""
