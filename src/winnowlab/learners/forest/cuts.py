"""The best two-way split of a node, by Gini's gain."""

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.bits import random_below
from winnowlab.core.jit import helper
from winnowlab.data.codes import column_levels
from winnowlab.learners.forest.buckets import fill_buckets
from winnowlab.learners.forest.state import Cut, Training, Work


@helper
def best_cut(training: Training, work: Work, rows: Indices, seed: np.uint64) -> Cut:
    """Try columns drawn by the node's own seed, going on past `n_tried` until one of them can be cut."""
    best = Cut(-1.0, 0, 0.0, False, False)
    columns, drawn = work.columns, 0
    while drawn < len(columns) and (drawn < training.n_tried or best.gain < 0):
        other = work.swaps[drawn] = drawn + random_below(seed, drawn, len(columns) - drawn)
        columns[drawn], columns[other] = columns[other], columns[drawn]
        column = np.int64(columns[drawn])
        drawn += 1
        last, direct = fill_buckets(training, work, column, rows)
        if last > 1:
            if training.label_counts[column]:
                best = _cut_labels(training, work, column, last, direct, best)
            else:
                best = _cut_numbers(training, work, column, last, direct, best)
        _clear(work.buckets, (last + 1) * training.n_lanes)
    # With the order restored, a node's draws do not depend on which other nodes were grown.
    for undone in range(drawn - 1, -1, -1):
        other = work.swaps[undone]
        columns[undone], columns[other] = columns[other], columns[undone]
    return best


@helper
def _clear(sums: Floats, count: int) -> None:
    for position in range(count):
        sums[position] = 0.0


@helper
def _scan(buckets: Floats, last: int, work: Work, best_gain: float) -> tuple[float, int, float]:
    """The best gain above `best_gain`, the last bucket on its left (or -1), and the weight there.

    Gains are compared as fractions, so only an improvement costs a division.
    """
    totals, n_lanes = work.totals, len(work.totals)
    weight, target = totals[0], totals[1]
    best_bucket, best_left, left, left_target = -1, 0.0, 0.0, 0.0
    if n_lanes > 2:
        _clear(work.sums, n_lanes)
    for bucket in range(last):
        if n_lanes == 2:
            left += buckets[2 * bucket]
            left_target += buckets[2 * bucket + 1]
            spread = (left_target * weight - target * left) ** 2
        else:
            first = np.uint64(bucket * n_lanes)
            left += buckets[first]
            spread = 0.0
            for lane in range(1, n_lanes):
                work.sums[lane] += buckets[first + np.uint64(lane)]
                spread += (work.sums[lane] * weight - totals[lane] * left) ** 2
        balance = left * (weight - left)
        if spread > best_gain * balance and spread / balance > best_gain:
            best_gain, best_bucket, best_left = spread / balance, bucket, left
    return best_gain, best_bucket, best_left


@helper
def _level(training: Training, work: Work, column: int, bucket: int, direct: bool) -> float:
    """The value of a bucket's rows."""
    levels = column_levels(training.codes, column)
    code = bucket - 1 if direct else np.int64(work.bucket_codes[bucket])
    return levels[code] if code < len(levels) else np.nan


@helper
def _cut_numbers(training: Training, work: Work, column: int, last: int, direct: bool, best: Cut) -> Cut:
    """Missing values are the last bucket. They are tried on the right, and then, moved to bucket 0, on the left."""
    buckets, n_lanes = work.buckets, training.n_lanes
    has_missing = (
        training.codes.has_missing[column]
        and np.isnan(_level(training, work, column, last, direct))
        and buckets[last * n_lanes] > 0
    )
    for moved in range(1 + has_missing):
        if moved:
            for lane in range(n_lanes):
                buckets[lane] = buckets[last * n_lanes + lane]
        gain, bucket, left = _scan(buckets, last - moved, work, best.gain)
        if bucket > 0:
            above = bucket + 1
            while buckets[above * n_lanes] == 0:
                above += 1
            low = _level(training, work, column, bucket, direct)
            high = _level(training, work, column, above, direct)
            middle = low / 2 + high / 2
            threshold = np.inf if np.isnan(high) else middle if low <= middle < high else low
            missing_left = moved == 1 if has_missing else 2 * left > work.totals[0]
            best = Cut(gain, column, threshold, missing_left, False)
    return best


@helper
def _cut_labels(training: Training, work: Work, column: int, last: int, direct: bool, best: Cut) -> Cut:
    """Order the labels by their share of the commonest class, which for two classes holds the best split.

    Missing is one more label. Labels with equal shares stay together, so their names never matter.
    """
    n_lanes, order, shares = training.n_lanes, work.label_order, work.label_shares
    commonest = 1
    for lane in range(2, n_lanes):
        if work.totals[lane] > work.totals[commonest]:
            commonest = lane
    count = 0
    for bucket in range(1, last + 1):
        if work.buckets[bucket * n_lanes] > 0:
            order[count] = bucket
            shares[bucket] = work.buckets[bucket * n_lanes + commonest] / work.buckets[bucket * n_lanes]
            count += 1
    _shell_sort(order, count, shares)
    merged = 0
    for place in range(count):
        if place and shares[order[place]] != shares[order[place - 1]]:
            merged = place
        for lane in range(n_lanes):
            work.label_buckets[merged * n_lanes + lane] += work.buckets[order[place] * n_lanes + lane]
    gain, cut_place, left = _scan(work.label_buckets, merged, work, best.gain)
    _clear(work.label_buckets, count * n_lanes)
    if cut_place < 0:
        return best
    # A label's side is its stamp, plus 1 for the left. A new stamp outdates all earlier sides at once.
    stamp = work.label_sides[-1] = work.label_sides[-1] + 2
    missing_left = heavier_left = 2 * left > work.totals[0]
    for place in range(count):
        label = _level(training, work, column, np.int64(order[place]), direct)
        is_left = shares[order[place]] <= shares[order[cut_place]]
        if np.isnan(label):
            missing_left = is_left
        else:
            work.label_sides[np.int64(label)] = stamp + is_left
    return Cut(gain, column, np.float64(stamp), missing_left, heavier_left)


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
