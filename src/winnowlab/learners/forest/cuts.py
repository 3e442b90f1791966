"""The best two-way split of a node, by the gain in Gini's index or in variance."""

from typing import Any

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.bits import random_below
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.learners.forest.buckets import code_of, fill_buckets, find_keys, list_entries
from winnowlab.learners.forest.state import Cut, Training, Work, spread_of_lanes, target_of, total_weight, weight_of
from winnowlab.learners.forest.walk import cut_by_walking, suits_walk


@helper
def best_cut(training: Training, work: Work, rows: Indices, seed: np.uint64) -> Cut:
    """Try columns drawn by the node's own seed, going on past `n_tried` until one of them can be cut."""
    best = Cut(-1.0, 0, 0, 0, False, False)
    columns, drawn = work.columns, 0
    while drawn < len(columns) and (drawn < training.n_tried or best.gain < 0):
        other = work.swaps[drawn] = drawn + random_below(seed, drawn, len(columns) - drawn)
        columns[drawn], columns[other] = columns[other], columns[drawn]
        column: Any = np.int64(columns[drawn])
        drawn += 1
        count, has_zeros = list_entries(training, work, column, rows)
        if count == 0:
            continue
        if suits_walk(training, column, count, has_zeros):
            best = cut_by_walking(training, work, column, count, best)
            continue
        last, ranked = find_keys(training, work, column, count)
        fill_buckets(training, work, count, has_zeros, last, ranked)
        if last > 1:
            if training.label_counts[column]:
                best = _cut_labels(training, work, column, last, ranked, best)
            else:
                best = _cut_numbers(training, work, column, last, ranked, best)
        _clear(work.buckets, (last + 1) * training.n_lanes)
    # With the order restored, a node's draws do not depend on which other nodes were grown.
    for undone in range(drawn - 1, -1, -1):
        other = work.swaps[undone]
        columns[undone], columns[other] = columns[other], columns[undone]
    return best


@helper
def _clear(sums: Ints, count: int) -> None:
    for position in range(count):
        sums[position] = 0


@helper
def _scan(training: Training, buckets: Ints, last: int, work: Work, best_gain: float) -> tuple[float, int, bool]:
    """The best gain above `best_gain`, the last bucket on its left (or -1), and whether the left is heavier.

    Gains are compared as fractions, so only an improvement costs a division.
    """
    n_lanes = training.n_lanes
    weight, target = float(total_weight(training, work.totals, 0)), float(target_of(training, work.totals[0]))
    best_bucket, best_left, running = -1, 0.0, 0
    if n_lanes > 1:
        _clear(work.sums, n_lanes)
    for bucket in range(last):
        if n_lanes == 1:
            running += buckets[bucket]
            left = float(weight_of(training, running))
            spread = (target_of(training, running) * weight - target * left) ** 2
        else:
            for lane in range(n_lanes):
                amount = buckets[np.uint64(bucket * n_lanes + lane)]
                work.sums[lane] += amount
                running += amount
            left = float(weight_of(training, running))
            spread = spread_of_lanes(training, work, left, weight)
        balance = left * (weight - left)
        if spread > best_gain * balance and spread / balance > best_gain:
            best_gain, best_bucket, best_left = spread / balance, bucket, left
    return best_gain, best_bucket, 2 * best_left > weight


@helper
def _cut_numbers(training: Training, work: Work, column: int, last: int, ranked: bool, best: Cut) -> Cut:
    """Missing values are the last bucket. They are tried on the right, and then, moved to bucket 0, on the left."""
    buckets, n_lanes = work.buckets, training.n_lanes
    has_missing = (
        training.codes.has_missing[column]
        and code_of(work, last, ranked) == len(column_levels(training.codes, column))
        and total_weight(training, buckets, last * n_lanes) > 0
    )
    for moved in range(1 + has_missing):
        if moved:
            for lane in range(n_lanes):
                buckets[lane] = buckets[last * n_lanes + lane]
        gain, bucket, heavier_left = _scan(training, buckets, last - moved, work, best.gain)
        if bucket > 0:
            above = bucket + 1
            while total_weight(training, buckets, above * n_lanes) == 0:
                above += 1
            missing_left = moved == 1 if has_missing else heavier_left
            best = Cut(gain, column, code_of(work, bucket, ranked), code_of(work, above, ranked), missing_left, False)
    return best


@helper
def _cut_labels(training: Training, work: Work, column: int, last: int, ranked: bool, best: Cut) -> Cut:
    """Order the labels by their mean target, which holds the best split, or by the commonest class's share.

    Missing is one more label. Labels with equal shares stay together, so their names never matter.
    """
    n_lanes, order, shares = training.n_lanes, work.label_order, work.label_shares
    commonest = 0
    for lane in range(1, n_lanes):
        if work.totals[lane] > work.totals[commonest]:
            commonest = lane
    n_labels = 0
    for bucket in range(1, last + 1):
        weight = total_weight(training, work.buckets, bucket * n_lanes)
        if weight:
            order[n_labels] = bucket
            shares[bucket] = target_of(training, work.buckets[bucket * n_lanes + commonest]) / weight
            n_labels += 1
    _shell_sort(order, n_labels, shares)
    merged = 0
    for place in range(n_labels):
        if place and shares[order[place]] != shares[order[place - 1]]:
            merged = place
        for lane in range(n_lanes):
            work.label_buckets[merged * n_lanes + lane] += work.buckets[order[place] * n_lanes + lane]
    gain, cut_place, heavier_left = _scan(training, work.label_buckets, merged, work, best.gain)
    _clear(work.label_buckets, n_labels * n_lanes)
    if cut_place < 0:
        return best
    # A label's side is its stamp, plus 1 for the left. A new stamp outdates all earlier sides at once.
    stamp = work.label_sides[-1] = work.label_sides[-1] + 2
    missing_left = heavier_left
    levels = column_levels(training.codes, column)
    for place in range(n_labels):
        code, is_left = code_of(work, order[place] + 0, ranked), shares[order[place]] <= shares[order[cut_place]]
        if code == len(levels):
            missing_left = is_left
        else:
            work.label_sides[int(levels[code])] = stamp + is_left
    return Cut(gain, column, stamp, 0, missing_left, heavier_left)


@helper
def _shell_sort(order: Indices, count: int, keys: Floats) -> None:
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 3 else 1
        for start in range(gap, count):
            item, place = order[start], start
            while place >= gap and keys[order[place - gap]] > keys[item]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = item
