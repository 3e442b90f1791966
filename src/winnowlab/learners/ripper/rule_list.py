"""Learning one class's rules: add rules while they help, then try to better each, and drop those that do not pay."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.bits import random_word
from winnowlab.core.jit import helper
from winnowlab.learners.ripper.description import (
    Stage,
    error_bits,
    is_mostly_right,
    net_bits,
    pays,
    rule_bits,
    sum_claims,
)
from winnowlab.learners.ripper.grow import Grower, Lists, draw_thirds, grow_rule, prune_rule
from winnowlab.learners.ripper.rules import (
    NEGATIVE,
    NO_RULE,
    POSITIVE,
    Rules,
    copy_rule,
    extend_by_rules,
    give,
    hand_on,
    keep_covered,
    move_claim,
)
from winnowlab.learners.symbolic.learner import NO_ROOM
from winnowlab.learners.symbolic.memo import extend
from winnowlab.learners.symbolic.training import Training

# Adding rules ends when the description is this many bits longer than it has been.
_MOST_SURPLUS = 64.0
# Past the last rule lie the two rivals of the rule that is being optimised.
_N_RIVALS = 2


class Settings(NamedTuple):
    min_rows: float
    optimizations: int
    seed: int
    classes: Ints  # in the order in which they are learnt
    shares: Floats  # of each of them, among itself and those after it
    n_conditions: Ints  # that each column offers


@helper
def learn_class(
    rules: Rules, training: Training, settings: Settings, grower: Grower, lists: Lists, stage: Stage
) -> int:
    """Returns the end of the list of rules, or NO_ROOM.

    Each round goes down the list and then on past its end. So the first, which finds no rules, is the building.
    """
    end = stage.first_rule
    for round_number in range(settings.optimizations + 1):
        round_seed = random_word(np.uint64(settings.seed), round_number)
        rule, surplus = stage.first_rule, 0.0
        while rule < end or rules.claims[NO_RULE, POSITIVE] > 0:
            if end + _N_RIVALS > len(rules.lengths):
                return NO_ROOM
            rows = lists.remaining[: _list_rows_left_for(rules, rule, lists.remaining)]
            if rule < end and not _release(rules, training, lists, rule, end):
                rule += 1
                continue
            seed = random_word(round_seed, rule)
            _make_candidates(rules, training, grower, lists, stage, rule, end, rows, seed)
            if rule < end:
                copy_rule(rules, _best_variant(rules, training, stage, lists, rule, end, rows), rule)
            covered = lists.covered[: keep_covered(rules, training.codes, rule, rows, lists.covered)]
            give(rules, training.weights, covered, rule)
            if rule == end:
                # How far the description now is above its shortest.
                surplus = max(0.0, surplus + _added_bits(rules, training, stage, rule))
                if surplus > _MOST_SURPLUS or not is_mostly_right(rules.claims[rule]):
                    give(rules, training.weights, covered, NO_RULE)
                    break
                end += 1
            rule += 1
        if round_number:
            end = _drop_rules(rules, training, stage, lists, end)
    return end


@helper
def _list_rows_left_for(rules: Rules, rule: int, rows: Indices) -> int:
    """The rows that no earlier rule covers. Less 1 and unsigned, NO_RULE comes after all rules."""
    n_rows = np.uint64(0)
    for row in range(len(rules.owners)):
        rows[n_rows] = row
        n_rows += np.uint64(rules.owners[row] - np.uint64(1) >= np.uint64(rule - 1))
    return int(np.int64(n_rows))


@helper
def _list_rows_of(rules: Rules, first: int, end: int, rows: Indices) -> int:
    """The rows that some rules own."""
    n_rows = np.uint64(0)
    for row in range(len(rules.owners)):
        rows[n_rows] = row
        n_rows += np.uint64(rules.owners[row] - np.uint64(first) < np.uint64(end - first))
    return int(np.int64(n_rows))


@helper
def _release(rules: Rules, training: Training, lists: Lists, rule: int, end: int) -> bool:
    """Hand a rule's rows to the later rules, as if it were not there, and say whether it had any."""
    owned = lists.growing[: _list_rows_of(rules, rule, rule + 1, lists.growing)]
    hand_on(rules, training, owned, rule + 1, end, lists.covered)
    return len(owned) > 0


@helper
def _make_candidates(
    rules: Rules,
    training: Training,
    grower: Grower,
    lists: Lists,
    stage: Stage,
    rule: int,
    end: int,
    rows: Indices,
    seed: np.uint64,
) -> None:
    """Put a rule grown from nothing at `end`, and after it, unless `rule` is new, one grown on from `rule`."""
    n_growing, n_pruning = draw_thirds(rows, seed, lists)
    key = extend_by_rules(extend(int(np.int64(seed)), stage.label), rules, NO_RULE + 1, rule)
    rules.lengths[end] = 0
    if rule < end:
        copy_rule(rules, rule, end + 1)
        n_pruning = _keep_unowned(rules, lists.pruning[:n_pruning])
    for candidate in range(end, end + (_N_RIVALS if rule < end else 1)):
        growing = lists.growing[:n_growing]
        if rules.lengths[candidate]:
            growing = growing[: keep_covered(rules, training.codes, candidate, growing, growing)]
        growing_key = extend_by_rules(key, rules, candidate, candidate + 1)
        grow_rule(rules, training, grower, candidate, growing, growing_key, lists.covered)
        prune_rule(rules, training, candidate, lists.pruning[:n_pruning], rule < end, lists.covered)


@helper
def _keep_unowned(rules: Rules, rows: Indices) -> int:
    n_kept = np.uint64(0)
    for row in rows:
        rows[n_kept] = row
        n_kept += np.uint64(rules.owners[row] == NO_RULE)
    return int(np.int64(n_kept))


@helper
def _best_variant(
    rules: Rules, training: Training, stage: Stage, lists: Lists, rule: int, end: int, rows: Indices
) -> int:
    """The one with the shortest description. Ties favour the original, and then its revision."""
    best, fewest, claims = rule, np.inf, rules.trial_claims
    for variant in (rule, end + 1, end):
        if variant == end + 1 and rules.lengths[variant] == rules.lengths[rule]:
            continue  # Pruning has turned the revision back into the original.
        for other in range(stage.first_rule, end):
            claims[other, NEGATIVE] = rules.claims[other, NEGATIVE]
            claims[other, POSITIVE] = rules.claims[other, POSITIVE]
        for row in lists.covered[: keep_covered(rules, training.codes, variant, rows, lists.covered)]:
            move_claim(rules, claims, training.weights, row, rule)
        bits = rule_bits(stage, rules.lengths[variant]) + _bits_after(rules, training, stage, claims, rule, end)
        if bits < fewest:
            best, fewest = variant, bits
    return best


@helper
def _bits_after(rules: Rules, training: Training, stage: Stage, claims: Ints, rule: int, end: int) -> float:
    """The bits of the errors and of the later rules, supposing that those which no longer pay are dropped."""
    bits = 0.0
    right, wrong = sum_claims(claims, stage.first_rule, end)
    for later in range(rule + 1, end):
        if pays(stage, training.scale, claims[later], rules.lengths[later], right, wrong):
            bits += rule_bits(stage, rules.lengths[later])
        else:
            right, wrong = right - claims[later, POSITIVE], wrong - claims[later, NEGATIVE]
    return bits + error_bits(stage, training.scale, right, wrong)


@helper
def _added_bits(rules: Rules, training: Training, stage: Stage, rule: int) -> float:
    right, wrong = sum_claims(rules.claims, stage.first_rule, rule + 1)
    return net_bits(stage, training.scale, rules.claims[rule], rules.lengths[rule], right, wrong)


@helper
def _drop_rules(rules: Rules, training: Training, stage: Stage, lists: Lists, end: int) -> int:
    """From the end backwards, drop the rules that do not pay. Returns the new end."""
    right, wrong = sum_claims(rules.claims, stage.first_rule, end)
    new_end = first_changed = end
    for rule in range(end - 1, stage.first_rule - 1, -1):
        if not pays(stage, training.scale, rules.claims[rule], rules.lengths[rule], right, wrong):
            right, wrong = right - rules.claims[rule, POSITIVE], wrong - rules.claims[rule, NEGATIVE]
            new_end, first_changed = new_end - 1, rule
            for later in range(rule, new_end):
                copy_rule(rules, later + 1, later)
    if new_end < end:
        owned = lists.growing[: _list_rows_of(rules, first_changed, end, lists.growing)]
        hand_on(rules, training, owned, first_changed, new_end, lists.covered)
    return new_end
