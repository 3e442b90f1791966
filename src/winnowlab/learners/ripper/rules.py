"""The arrays that hold a list of rules, and which rows each rule covers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import helper
from winnowlab.data.codes import Codes, column_levels
from winnowlab.data.matrix import Matrix
from winnowlab.learners.symbolic.lookup import cell_at
from winnowlab.learners.symbolic.memo import extend
from winnowlab.learners.symbolic.training import Training, whole_column

# Growing stops here. A rule of such length is all but certain to be pruned to a shorter one.
MOST_CONDITIONS = 64
NEGATIVE, POSITIVE = 0, 1
# The owner of the rows that no rule covers. Rules are numbered from 1.
NO_RULE = 0
# A list that outgrows its room is learnt again, and more rows make more rules.
_FIRST_ROOM, _ROWS_PER_RULE = 64, 256

AT_MOST, EQUAL, AT_LEAST = range(3)
# A condition holds for the codes from `low` to `high`, or the values from `least` to `most`: never for a missing one.
_CONDITION = np.dtype([("column", np.int64), ("low", np.int64), ("high", np.int64), ("least", float), ("most", float)])


class Rules(NamedTuple):
    conditions: NDArray[Any]  # rules x MOST_CONDITIONS
    lengths: Ints
    owners: Indices  # for each training row, the first rule that covers it
    sides: Indices  # for each training row, whether it is of the class that is being learnt
    claims: Ints  # rules x sides: the weight of the rows that each rule owns
    trial_claims: Ints
    spare_column: Indices

    @classmethod
    def blank(cls, n_rows: int, room: int) -> "Rules":
        n_rules = room * (_FIRST_ROOM + n_rows // _ROWS_PER_RULE)
        owners, sides, spare_column = np.empty((3, n_rows), np.uint32)
        claims, trial_claims = np.zeros((2, n_rules, 2), np.int64)
        conditions, lengths = np.empty((n_rules, MOST_CONDITIONS), _CONDITION), np.empty(n_rules, np.int64)
        return cls(conditions, lengths, owners, sides, claims, trial_claims, spare_column)


@helper
def set_condition(condition: Any, codes: Codes, column: int, sign: int, code: int) -> None:
    levels = column_levels(codes, column)
    condition["column"], condition["low"], condition["high"] = column, code, code
    condition["least"] = condition["most"] = levels[code]
    if sign == AT_MOST:
        condition["low"], condition["least"] = 0, -np.inf
    if sign == AT_LEAST:
        condition["high"], condition["most"] = len(levels) - 1, np.inf


@helper
def extend_by_rules(key: int, rules: Rules, first: int, end: int) -> int:
    for rule in range(first, end):
        key = extend(key, rules.lengths[rule])
        for position in range(rules.lengths[rule]):
            key = extend_by_condition(key, rules.conditions[rule, position])
    return key


@helper
def extend_by_condition(key: int, condition: Any) -> int:
    return extend(extend(extend(key, condition["column"]), condition["low"]), condition["high"])


@helper
def copy_rule(rules: Rules, source: int, rule: int) -> None:
    rules.lengths[rule] = rules.lengths[source]
    for position in range(rules.lengths[source]):
        rules.conditions[rule, position] = rules.conditions[source, position]


@helper
def keep_matching(codes: Codes, condition: Any, rows: Indices, kept: Indices, spare_column: Indices) -> int:
    """Copy the rows that meet a condition to `kept`, which may be `rows`, without a branch, and count them."""
    cells = whole_column(codes, condition["column"], spare_column)
    low, width = np.uint64(condition["low"]), np.uint64(condition["high"] - condition["low"])
    n_kept = np.uint64(0)
    for row in rows:
        kept[n_kept] = row
        n_kept += np.uint64(cells[row] - low <= width)
    return int(np.int64(n_kept))


@helper
def keep_covered(rules: Rules, codes: Codes, rule: int, rows: Indices, kept: Indices) -> int:
    """As `keep_matching`, for all of a rule's conditions."""
    if rules.lengths[rule] == 0:
        for position in range(len(rows)):
            kept[position] = rows[position]
    for position in range(rules.lengths[rule]):
        rows = kept[: keep_matching(codes, rules.conditions[rule, position], rows, kept, rules.spare_column)]
    return len(rows)


@helper
def weigh(rules: Rules, weights: Ints, rows: Indices) -> tuple[int, int]:
    """The weight of the positive rows, and of all."""
    positive = total = 0
    for row in rows:
        positive, total = positive + weights[row] * rules.sides[row], total + weights[row]
    return positive, total


@helper
def move_claim(rules: Rules, claims: Ints, weights: Ints, row: int, rule: int) -> None:
    claims[rules.owners[row], rules.sides[row]] -= weights[row]
    claims[rule, rules.sides[row]] += weights[row]


@helper
def give(rules: Rules, weights: Ints, rows: Indices, rule: int) -> None:
    for row in rows:
        move_claim(rules, rules.claims, weights, row, rule)
        rules.owners[row] = rule


@helper
def hand_on(rules: Rules, training: Training, rows: Indices, first: int, end: int, kept: Indices) -> None:
    """Give each of the rows to the first rule from `first` on that covers it."""
    give(rules, training.weights, rows, NO_RULE)
    for rule in range(end - 1, first - 1, -1):
        give(rules, training.weights, kept[: keep_covered(rules, training.codes, rule, rows, kept)], rule)


@helper
def first_covering(rules: Rules, first: int, end: int, values: Matrix, row: int) -> int:
    """The first of some rules that covers a row of values, or NO_RULE."""
    for rule in range(first, end):
        if _covers(rules, rule, values, row):
            return rule
    return NO_RULE


@helper
def _covers(rules: Rules, rule: int, values: Matrix, row: int) -> bool:
    for position in range(rules.lengths[rule]):
        condition = rules.conditions[rule, position]
        if not condition["least"] <= cell_at(values, condition["column"], row) <= condition["most"]:
            return False
    return True
