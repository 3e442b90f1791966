"""Making one rule: grow it on two thirds of the rows, and prune it on the rest."""

from typing import Any, NamedTuple

import numpy as np

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.bits import random_word
from winnowlab.core.jit import helper
from winnowlab.learners.ripper.rules import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    MOST_CONDITIONS,
    NEGATIVE,
    POSITIVE,
    Rules,
    extend_by_condition,
    keep_matching,
    set_condition,
    weigh,
)
from winnowlab.learners.symbolic.memo import Memo, claim_slot
from winnowlab.learners.symbolic.sweep import Sweep, sweep_column, weight_between
from winnowlab.learners.symbolic.training import Training
from winnowlab.learners.symbolic.weights import Scale, in_rows, log_rows, one_row

# Thresholds that share one bound on their gain.
_BLOCK = 8
# A condition on the column that was just swept: its gain, its line and its sign.
_Choice = tuple[float, int, int]
# A column's best condition, and the weights that it covers. If those are 0, no condition is better than `gain`.
OFFER = np.dtype([("gain", float), *((field, np.int64) for field in ("key", "sign", "code", "positive", "total"))])


class Grower(NamedTuple):
    """What growing needs, besides the rule and its rows."""

    columns: Ints
    min_rows: float
    sweep: Sweep
    memo: Memo


class Lists(NamedTuple):
    """Room for lists of rows."""

    remaining: Indices
    growing: Indices
    pruning: Indices
    covered: Indices


@helper
def draw_thirds(rows: Indices, seed: np.uint64, lists: Lists) -> tuple[int, int]:
    """Of each three rows in turn, one is for pruning. As rows are in order of class, that stratifies."""
    n_pruning, word = len(rows) // 3, np.uint64(0)
    for group in range(n_pruning):
        word = word >> np.uint64(16) if group & 3 else random_word(seed, group)
        pick, three = ((word & np.uint64(0xFFFF)) * np.uint64(3)) >> np.uint64(16), np.uint64(3 * group)
        lists.pruning[group] = rows[three + pick]
        lists.growing[2 * group] = rows[three + np.uint64(pick == 0)]
        lists.growing[2 * group + 1] = rows[three + np.uint64(2) - np.uint64(pick == 2)]
    for position in range(3 * n_pruning, len(rows)):
        lists.growing[position - n_pruning] = rows[position]
    return len(rows) - n_pruning, n_pruning


@helper
def grow_rule(
    rules: Rules, training: Training, grower: Grower, rule: int, rows: Indices, key: int, kept: Indices
) -> None:
    """Add conditions of the highest FOIL gain while the rule covers negatives. It covers `rows`, known by `key`."""
    sweep = grower.sweep
    positive, total = weigh(rules, training.weights, rows)
    while 0 < positive < total and rules.lengths[rule] < MOST_CONDITIONS:
        condition = rules.conditions[rule, rules.lengths[rule]]
        sweep.totals[NEGATIVE], sweep.totals[POSITIVE] = total - positive, positive
        _show_only(sweep, training, rows, 1)
        positive, total = _best_condition(training, grower, rows, key, condition)
        _show_only(sweep, training, rows, 0)
        if in_rows(training.scale, positive) < grower.min_rows:
            return
        rules.lengths[rule] += 1
        key = extend_by_condition(key, condition)
        rows = kept[: keep_matching(training.codes, condition, rows, kept, rules.spare_column)]


@helper
def prune_rule(rules: Rules, training: Training, rule: int, rows: Indices, by_accuracy: bool, kept: Indices) -> None:
    """Keep the rule's best prefix, the shortest among equals: by its own precision, or by accuracy on all the rows."""
    if len(rows) == 0:
        return
    best, best_worth, one = 0, -np.inf, one_row(training.scale)
    for length in range(rules.lengths[rule] + 1):
        if length:
            condition = rules.conditions[rule, length - 1]
            rows = kept[: keep_matching(training.codes, condition, rows, kept, rules.spare_column)]
        positive, total = weigh(rules, training.weights, rows)
        worth = 2.0 * positive - total if by_accuracy else (positive + one) / (total + 2 * one)
        if worth > best_worth:
            best, best_worth = length, worth
    rules.lengths[rule] = best


@helper
def _show_only(sweep: Sweep, training: Training, rows: Indices, factor: int) -> None:
    """A sparse column's sweep meets all rows, so only those in question may have a weight."""
    if training.codes.matrix.sparse:
        for row in rows:
            sweep.weights[row] = training.weights[row] * factor


@helper
def _best_condition(training: Training, grower: Grower, rows: Indices, key: int, condition: Any) -> tuple[int, int]:
    """Fills in `condition`. Returns the positive and total weight that it covers: zeros if none has a gain."""
    totals = grower.sweep.totals
    before = _log_precision(training.scale, totals[POSITIVE], totals[POSITIVE] + totals[NEGATIVE])
    best_gain, covered = 0.0, (0, 0)
    for column in grower.columns:
        slot, is_known = claim_slot(grower.memo, key, column, len(rows), len(grower.columns))
        offer = grower.memo[slot]
        if not is_known or (offer["total"] == 0 and offer["gain"] > best_gain):
            _make_offer(offer, training, grower.sweep, column, rows, before, best_gain)
        if offer["gain"] > best_gain:
            best_gain, covered = offer["gain"], (offer["positive"], offer["total"])
            set_condition(condition, training.codes, column, offer["sign"], offer["code"])
    return covered


@helper
def _make_offer(
    offer: Any, training: Training, sweep: Sweep, column: int, rows: Indices, before: float, to_beat: float
) -> None:
    n_present = sweep_column(sweep, training.codes, column, rows, 2)
    if training.label_counts[column]:
        first_rows = training.first_rows[training.codes.level_starts[column] :]
        gain, line, sign = _best_label(sweep, training.scale, n_present, before, first_rows)
    else:
        at_most = _best_threshold(sweep, training.scale, n_present, before, AT_MOST, (to_beat, 0, 0))
        gain, line, sign = _best_threshold(sweep, training.scale, n_present, before, AT_LEAST, at_most)
    offer["gain"], offer["sign"], offer["code"] = gain, sign, sweep.present[line]
    offer["positive"], offer["total"] = _covered(sweep, n_present, line, sign) if gain > to_beat else (0, 0)


@helper
def _best_label(sweep: Sweep, scale: Scale, n_present: int, before: float, first_rows: Indices) -> _Choice:
    best_gain, best = 0.0, 0
    for line in range(n_present):
        gain = _gain(scale, _between(sweep, line, line + 1), before)
        is_earlier = first_rows[sweep.present[line]] < first_rows[sweep.present[best]]
        if gain > best_gain or (gain == best_gain and is_earlier):
            best_gain, best = gain, line
    return best_gain, best, EQUAL


@helper
def _best_threshold(sweep: Sweep, scale: Scale, n_present: int, before: float, sign: int, best: _Choice) -> _Choice:
    """`best`, or a threshold with a higher gain.

    None in a block does better than to take the block's positives without its negatives, which rules out most blocks.
    """
    for start in range(0, n_present, _BLOCK):
        stop = min(start + _BLOCK, n_present)
        inside = weight_between(sweep, start, stop, POSITIVE, 2)
        positive, total = _between(sweep, 0, start) if sign == AT_MOST else _between(sweep, stop, n_present)
        if _gain(scale, (positive + inside, total + inside), before) > best[0]:
            for line in range(start, stop):
                gain = _gain(scale, _covered(sweep, n_present, line, sign), before)
                if gain > best[0]:
                    best = gain, line, sign
    return best


@helper
def _covered(sweep: Sweep, n_present: int, line: int, sign: int) -> tuple[int, int]:
    return _between(sweep, 0 if sign == AT_MOST else line, n_present if sign == AT_LEAST else line + 1)


@helper
def _between(sweep: Sweep, start: int, stop: int) -> tuple[int, int]:
    """The positive and the total weight of some lines."""
    positive = weight_between(sweep, start, stop, POSITIVE, 2)
    return positive, positive + weight_between(sweep, start, stop, NEGATIVE, 2)


@helper
def _gain(scale: Scale, covered: tuple[int, int], before: float) -> float:
    return covered[0] * (_log_precision(scale, covered[0], covered[1]) - before)


@helper
def _log_precision(scale: Scale, positive: int, total: int) -> float:
    return log_rows(scale, positive + one_row(scale)) - log_rows(scale, total + one_row(scale))
