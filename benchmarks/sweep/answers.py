"""What a job found, in a few numbers, to tell whether two sides did like work."""

from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.sweep.shapes import N_PLANTED
from winnowlab.api.evaluation import Evaluation
from winnowlab.api.prepare import Prepared
from winnowlab.api.rank import Rankings
from winnowlab.api.selection import Selection

# Columns, or a figure: a score, a count of components, or the sum of a changed table.
Answer = list[int] | float | None

# The sides' folds, bins and random numbers differ.
_LEAST_SHARED, _TOLERANCE = 0.5, 0.1


def answer_of(result: Any) -> Answer:
    """A peer gives a vector of scores, a list of columns, a figure or a table."""
    if isinstance(result, Rankings):
        return answer_of(result.scores)
    if isinstance(result, Selection):
        return float(len(result.names)) if result.choice.projection else result.indices.tolist()
    if isinstance(result, Evaluation):
        return abs(float(result.mean))
    if isinstance(result, Prepared):
        return float(np.nansum(np.abs(result.data.values.cells)))
    if sparse.issparse(result):
        return float(abs(result).sum())
    if isinstance(result, np.ndarray) and result.ndim == 2:
        return float(np.nansum(np.abs(result)))
    if isinstance(result, np.ndarray):
        return np.argsort(-np.nan_to_num(result), kind="stable")[:N_PLANTED].tolist()
    if isinstance(result, list):
        return [int(column) for column in result]
    return abs(float(result)) if isinstance(result, int | float) else None


def agree(ours: Answer, theirs: Answer) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(set(ours) & set(theirs)) >= _LEAST_SHARED * max(len(ours), len(theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return abs(ours - theirs) <= _TOLERANCE * max(ours, theirs, 1)
    return False
