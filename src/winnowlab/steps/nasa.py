"""Shepperd and colleagues' rules (2013) for NASA's software metrics: which rows cannot be true."""

import numpy as np

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Dataset

# Each metric, and those that it cannot be below.
_AT_LEAST = {
    "NUMBER_OF_LINES": ("LOC_TOTAL", "LOC_BLANK", "LOC_CODE_AND_COMMENT", "LOC_COMMENTS", "LOC_EXECUTABLE"),
    "LOC_TOTAL": ("LOC_EXECUTABLE", "LOC_CODE_AND_COMMENT"),
    "NUM_OPERANDS": ("NUM_UNIQUE_OPERANDS",),
    "NUM_OPERATORS": ("NUM_UNIQUE_OPERATORS", "CALL_PAIRS"),
}
_COUNT_PREFIXES = ("LOC_", "NUM_", "NUMBER_OF_", "CALL_PAIRS")


def implausible_rows(data: Dataset) -> Flags:
    """Rows with no lines of code, a negative value, or a count that is not whole."""
    metrics = _metrics(data)
    found = np.asarray(_metric(metrics, "LOC_TOTAL") == 0) | np.zeros(data.n_rows, np.bool_)
    for name, values in metrics.items():
        found |= values < 0
        if name.startswith(_COUNT_PREFIXES) or name.endswith("_COUNT"):
            found |= values % 1 > 0
    return np.asarray(found)


def inconsistent_rows(data: Dataset) -> Flags:
    """Rows whose metrics contradict each other. A missing value, or an absent column, breaks no rule."""
    metrics, found = _metrics(data), np.zeros(data.n_rows, np.bool_)
    for larger, smaller_ones in _AT_LEAST.items():
        for smaller in smaller_ones:
            found |= _metric(metrics, larger) < _metric(metrics, smaller)
    operators, operands = _metric(metrics, "NUM_OPERATORS"), _metric(metrics, "NUM_OPERANDS")
    found |= np.abs(_metric(metrics, "HALSTEAD_LENGTH") - operators - operands) > 0
    found |= _metric(metrics, "CYCLOMATIC_COMPLEXITY") > operators + 1
    return found


def _metrics(data: Dataset) -> dict[str, Floats]:
    names = [name.upper() for name in data.names]
    if _AT_LEAST.keys().isdisjoint(names):
        raise InputError(f"{data.source} has none of NASA's metrics, such as LOC_TOTAL; write clean without nasa")
    return dict(zip(names, data.values.to_columns(), strict=True))


def _metric(metrics: dict[str, Floats], name: str) -> Floats | float:
    return metrics.get(name, np.nan)
