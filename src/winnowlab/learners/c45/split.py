"""Choosing a node's split: the best gain ratio among the columns whose gain is at least average."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Flags, Floats, Indices, Ints
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.learners.c45.tree import EPSILON, LEAF
from winnowlab.learners.symbolic.lookup import last_at_most
from winnowlab.learners.symbolic.memo import Memo, claim_slot
from winnowlab.learners.symbolic.sweep import Sweep, sweep_column, weight_between
from winnowlab.learners.symbolic.training import Training
from winnowlab.learners.symbolic.weights import Scale, log_rows, one_row

_UNUSABLE = -1.0
_SPENT = -2.0  # unusable in all nodes below too
_NEVER = 1 << 62
_GAIN_SLACK = 1e-3
# A cut leaves a tenth of a class's average weight on each side, but need not leave more than 25 rows.
_SIDE_SHARE, _AMPLE_SIDE = 0.1, 25
# Values that lie closer are not cut apart. The second bound keeps a column in tiny units usable.
_LEAST_GAP, _LEAST_GAP_IN_RANGE = 1e-5, 1e-3
# Just over a half, so that rounding cannot put a level that lies midway on the upper side.
_MIDWAY = 0.5 + 1e-9


# A column's best split at a node. A numeric one is between the codes `lower` and `upper`.
SPLIT = np.dtype([("key", np.int64), ("gain", float), ("ratio", float), ("lower", np.uint32), ("upper", np.uint32)])


class Candidates(NamedTuple):
    """The columns of the subset, by their places in it."""

    splits: NDArray[Any]  # at the current node
    in_average: Flags
    spent_at: Ints  # the height in the stack of tasks of the node where a column had too few rows left to split
    memo: Memo

    @classmethod
    def blank(cls, n_columns: int, memo: Memo) -> "Candidates":
        return cls(np.empty(n_columns, SPLIT), np.empty(n_columns, np.bool_), np.empty(n_columns, np.int64), memo)


@helper
def enlist(candidates: Candidates, training: Training, columns: Ints, total: int) -> None:
    """Start a tree. Columns with very many labels stay out of the average gain, unless all are such."""
    most_labels = 0.3 * total / one_row(training.scale)
    any_in_average = False
    for place in range(len(columns)):
        candidates.spent_at[place] = _NEVER
        candidates.in_average[place] = training.label_counts[columns[place]] < most_labels
        any_in_average |= candidates.in_average[place]
    for place in range(len(columns)):
        candidates.in_average[place] |= not any_in_average


@helper
def rate_columns(
    candidates: Candidates,
    sweep: Sweep,
    training: Training,
    columns: Ints,
    rows: Indices,
    node: Any,
    least: float,
    height: int,
    n_classes: int,
) -> None:
    """Find each column's best split of `rows` that leaves the weight `least` in two branches."""
    for place in range(len(columns)):
        if candidates.spent_at[place] <= height:
            continue
        slot, is_known = claim_slot(candidates.memo, node["key"], columns[place], len(rows), len(columns))
        split = candidates.memo[slot]
        if not is_known:
            n_present = sweep_column(sweep, training.codes, columns[place], rows, n_classes)
            _rate_column(split, sweep, training, columns[place], n_present, node["weight"], least, n_classes)
        candidates.splits[place] = split
        candidates.spent_at[place] = height if split["gain"] == _SPENT else _NEVER


@helper
def best_split(candidates: Candidates, training: Training, columns: Ints) -> tuple[int, int]:
    """The column and its cut, or LEAF. A cut is the highest training value that is not above the midpoint."""
    splits, sum_of_gains, n_gains = candidates.splits, 0.0, 0
    for place in range(len(columns)):
        if splits[place]["gain"] > _UNUSABLE and candidates.in_average[place]:
            sum_of_gains, n_gains = sum_of_gains + splits[place]["gain"], n_gains + 1
    if n_gains == 0:
        return LEAF, 0
    least_gain, best, best_ratio = sum_of_gains / n_gains - _GAIN_SLACK, LEAF, 0.0
    for place in range(len(columns)):
        if splits[place]["gain"] >= least_gain and splits[place]["ratio"] > best_ratio + EPSILON:
            best, best_ratio = place, splits[place]["ratio"]
    if best == LEAF:
        return LEAF, 0
    if training.label_counts[columns[best]]:
        return columns[best], 0
    levels, lower, upper = column_levels(training.codes, columns[best]), splits[best]["lower"], splits[best]["upper"]
    middle = levels[lower] + (levels[upper] * _MIDWAY - levels[lower] * _MIDWAY)
    return columns[best], lower + last_at_most(levels[lower:upper], middle)


@helper
def _rate_column(
    split: Any, sweep: Sweep, training: Training, column: int, n_present: int, total: int, least: float, n_classes: int
) -> None:
    if n_present < 2 or _weight(sweep, 1, n_present, n_classes) < least:
        split["gain"] = _SPENT
        return
    scale = training.scale
    before = _entropy(sweep, scale, 0, n_present, n_classes)
    if training.label_counts[column]:
        gain, spread = _rate_labels(sweep, scale, n_present, before, total, least, n_classes)
    else:
        levels = column_levels(training.codes, column)
        gain, spread, line = _rate_cuts(sweep, scale, levels, n_present, before, total, least, n_classes)
        split["lower"], split["upper"] = sweep.present[line - 1], sweep.present[line]
    unknown = total - _weight(sweep, 0, n_present, n_classes)
    split_information = _times_log(scale, total) - spread - _times_log(scale, unknown)
    split["gain"], split["ratio"] = gain, gain * total / split_information


@helper
def _rate_labels(
    sweep: Sweep, scale: Scale, n_present: int, before: float, total: int, least: float, n_classes: int
) -> tuple[float, float]:
    """The gain of one branch for each label, and the sum of w log w over the branches."""
    after, spread, n_ample = 0.0, 0.0, 0
    for line in range(n_present):
        weight = _weight(sweep, line, line + 1, n_classes)
        after += _entropy(sweep, scale, line, line + 1, n_classes)
        spread += _times_log(scale, weight)
        n_ample += weight >= least
    return ((before - after) / total if n_ample >= 2 else _UNUSABLE), spread


@helper
def _rate_cuts(
    sweep: Sweep, scale: Scale, levels: Floats, n_present: int, before: float, total: int, least: float, n_classes: int
) -> tuple[float, float, int]:
    """As `_rate_labels` for the best cut, less the bits that it takes to name it; and the first line above it."""
    known, row = _weight(sweep, 0, n_present, n_classes), one_row(scale)
    least = max(least, min(_AMPLE_SIDE * row, _SIDE_SHARE * known / n_classes) - EPSILON * row)
    first, last = 1, n_present - 1
    while first <= last and _weight(sweep, 0, first, n_classes) < least:
        first += 1
    while first <= last and _weight(sweep, last, n_present, n_classes) < least:
        last -= 1
    gap = min(_LEAST_GAP, _LEAST_GAP_IN_RANGE * (levels[-1] - levels[0]))
    best, lowest, margin, n_cuts = 0, before, EPSILON * total, 0
    for line in range(first, last + 1):
        if levels[sweep.present[line - 1]] + gap >= levels[sweep.present[line]]:
            continue
        n_cuts += 1
        after = _entropy(sweep, scale, 0, line, n_classes) + _entropy(sweep, scale, line, n_present, n_classes)
        if after < lowest - margin:
            best, lowest = line, after
    gain = (before - lowest - row * log_rows(scale, n_cuts * row)) / total if best else 0.0
    if gain < EPSILON:
        return _UNUSABLE, 0.0, 1
    lower_side = _weight(sweep, 0, best, n_classes)
    return gain, _times_log(scale, lower_side) + _times_log(scale, known - lower_side), best


@helper
def _weight(sweep: Sweep, start: int, stop: int, n_classes: int) -> int:
    total = 0
    for place in range(n_classes):
        total += weight_between(sweep, start, stop, place, n_classes)
    return total


@helper
def _entropy(sweep: Sweep, scale: Scale, start: int, stop: int, n_classes: int) -> float:
    """The class entropy of some lines, times their weight."""
    total, terms = 0, 0.0
    for place in range(n_classes):
        weight = weight_between(sweep, start, stop, place, n_classes)
        total, terms = total + weight, terms + _times_log(scale, weight)
    return _times_log(scale, total) - terms


@helper
def _times_log(scale: Scale, weight: int) -> float:
    return weight * log_rows(scale, weight)
