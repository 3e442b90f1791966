"""A Dataset as outside code expects it."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Dataset


def as_arrays(data: Dataset) -> tuple[Any, NDArray[Any]]:
    """Copies of X and y. X is sparse if the data is, with NaN for missing and numbers for labels and classes."""
    y = data.outcome.copy() if data.target.numeric else data.y.astype(np.int64)
    if not data.sparse:
        return data.values.to_columns().T.copy(order="F"), y
    return by_row(data.values.to_sparse()), y


def by_row(columns: Any) -> Any:
    """A sparse array as CSR with positions of 32 bits, as many estimators refuse those of 64."""
    table = columns.tocsr()
    table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
    return table


def weights_for(function: Callable[..., object], data: Dataset, owner: object) -> dict[str, Floats]:
    """The keyword that hands over the row weights, if there are any. Ignoring them is no option."""
    if np.all(data.weights == 1):
        return {}
    parameters = inspect.signature(function).parameters.values()
    if not any(one.name == "sample_weight" or one.kind is one.VAR_KEYWORD for one in parameters):
        raise InputError(f"{owner} takes no sample_weight, and the rows have weights; leave the weights out")
    return {"sample_weight": data.weights.copy()}
