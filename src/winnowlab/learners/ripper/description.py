"""Description lengths: the bits that it takes to send a class's rules, and then the rows that they get wrong."""

import math
from typing import NamedTuple

from winnowlab.core.arrays import Ints
from winnowlab.core.jit import helper
from winnowlab.learners.ripper.rules import NEGATIVE, POSITIVE
from winnowlab.learners.symbolic.weights import Scale, in_rows

# Rules repeat one another, so only half of their bits count.
_REDUNDANCY = 0.5
_NEARLY_CERTAIN = 1 - 1e-12


class Stage(NamedTuple):
    """What is fixed while one class is learnt."""

    label: int
    first_rule: int
    positive: int  # the weights of the rows that earlier classes' rules left
    total: int
    share: float  # the class's, among the classes that are still to be learnt
    n_conditions: int  # that a rule could have


@helper
def rule_bits(stage: Stage, length: int) -> float:
    if length == 0:
        return 0.0
    length_bits = math.log2(length) + 2 * math.log2(math.log2(length)) if length > 1 else 0.0
    return _REDUNDANCY * (length_bits + _subset_bits(stage.n_conditions, length, length / stage.n_conditions))


@helper
def error_bits(stage: Stage, scale: Scale, right: int, wrong: int) -> float:
    """Given the weights of the positive and of the negative rows that the rules cover."""
    covered, uncovered = in_rows(scale, right + wrong), in_rows(scale, stage.total - right - wrong)
    false_alarms, misses = in_rows(scale, wrong), in_rows(scale, stage.positive - right)
    if covered > uncovered:
        expected_alarms, expected_misses = stage.share * (false_alarms + misses), misses
    else:
        expected_alarms, expected_misses = false_alarms, (1 - stage.share) * (false_alarms + misses)
    bits = math.log2(covered + uncovered + 1)
    if covered:
        bits += _subset_bits(covered, false_alarms, expected_alarms / covered)
    if uncovered:
        bits += _subset_bits(uncovered, misses, expected_misses / uncovered)
    return bits


@helper
def net_bits(stage: Stage, scale: Scale, claim: Ints, length: int, right: int, wrong: int) -> float:
    """What a rule takes, less what it saves. Its claim is part of `right` and `wrong`."""
    without = error_bits(stage, scale, right - claim[POSITIVE], wrong - claim[NEGATIVE])
    return rule_bits(stage, length) + error_bits(stage, scale, right, wrong) - without


@helper
def is_mostly_right(claim: Ints) -> bool:
    return bool(claim[POSITIVE] > claim[NEGATIVE])


@helper
def pays(stage: Stage, scale: Scale, claim: Ints, length: int, right: int, wrong: int) -> bool:
    return is_mostly_right(claim) and net_bits(stage, scale, claim, length, right, wrong) < 0


@helper
def sum_claims(claims: Ints, first: int, end: int) -> tuple[int, int]:
    """The weights that some rules get right and wrong."""
    right = wrong = 0
    for rule in range(first, end):
        right, wrong = right + claims[rule, POSITIVE], wrong + claims[rule, NEGATIVE]
    return right, wrong


@helper
def _subset_bits(size: float, chosen: float, chance: float) -> float:
    """The bits that name `chosen` of `size` things, each of which is chosen with some chance."""
    if chance <= 0:
        return 0.0
    chance = min(chance, _NEARLY_CERTAIN)
    return -chosen * math.log2(chance) - (size - chosen) * math.log2(1 - chance)
