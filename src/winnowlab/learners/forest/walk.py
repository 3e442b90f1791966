"""The best cut of a numeric column among many classes, by walking the node's rows in order.

Buckets take a step for each class at each value. With l and t for a class's weight on the left and in all, the spread
is a sum of (l * weight - t * left)^2, and so follows from the sums of l * l and l * t, which a row changes in one step.
"""

import numpy as np

from winnowlab.core.jit import helper
from winnowlab.core.lanes import WIDTH, choose, load, store
from winnowlab.data.codes import column_levels
from winnowlab.learners.forest.buckets import find_keys
from winnowlab.learners.forest.state import Cut, Training, Work, spread_of_lanes, target_of, weight_of

# Walking past a row costs about as much as this many lanes of a bucket.
_LANES_PER_ROW = 2
# In a node of up to this weight, no step of the spread is rounded.
_EXACT_WEIGHT, _ROUNDING = 2.0**13, 2.0**-40


@helper
def suits_walk(training: Training, column: int, count: int, has_zeros: bool) -> bool:
    if training.n_lanes == 1 or has_zeros or training.label_counts[column]:
        return False
    return len(column_levels(training.codes, column)) * training.n_lanes > _LANES_PER_ROW * count


@helper
def cut_by_walking(training: Training, work: Work, column: int, count: int, best: Cut) -> Cut:
    """Missing values come last. They are tried on the right, and then on the left."""
    if count <= WIDTH:
        _order_few(work, count)
    else:
        _order_by_counting(training, work, column, count)
    order, codes, n_known = work.entry_order, work.entry_codes, count
    while n_known and codes[order[n_known - 1]] == len(column_levels(training.codes, column)):
        n_known -= 1
    for moved in range(1 + (n_known < count)):
        gain, place, heavier_left = _walk(training, work, n_known if moved else count, count, best.gain)
        if place >= 0:
            missing_left = moved == 1 if n_known < count else heavier_left
            best = Cut(gain, column, codes[order[place]] + 0, codes[order[place + 1]] + 0, missing_left, False)
    return best


@helper
def _order_few(work: Work, count: int) -> None:
    """An entry's place is the number of keys below its own, counted for all at once, one in each lane."""
    keys = work.few_keys
    for entry in range(count):
        keys[entry] = work.entry_codes[entry] * WIDTH + entry
    own = load(keys, 0)
    below = own - own
    for entry in range(count):
        below = choose(keys[entry] < own, below + 1.0, below)
    store(keys, WIDTH, below)
    for entry in range(count):
        work.entry_order[np.uint32(keys[WIDTH + entry])] = entry


@helper
def _order_by_counting(training: Training, work: Work, column: int, count: int) -> None:
    last, ranked = find_keys(training, work, column, count)
    keys, starts = work.entry_keys if ranked else work.entry_codes, work.buckets
    for entry in range(count):
        starts[keys[entry]] += 1
    total = 0
    for key in range(last):
        total, starts[key] = total + starts[key], total
    for entry in range(count):
        work.entry_order[np.uint64(starts[keys[entry]])] = entry
        starts[keys[entry]] += 1
    for key in range(last):
        starts[key] = 0


@helper
def _walk(training: Training, work: Work, stop: int, count: int, best_gain: float) -> tuple[float, int, bool]:
    """The best gain above `best_gain`, the last place on its left (negative if none), and whether the left is heavier.

    The walk begins with the places from `stop` to `count`, as negative ones.
    """
    order, codes, weight, of_totals = work.entry_order[:count], work.entry_codes, 0.0, 0.0
    for lane in range(training.n_lanes):
        work.sums[lane], total = 0, float(target_of(training, work.totals[lane]))
        weight, of_totals = weight + total, of_totals + total * total
    sums, best_place, best_left = (0, 0, 0), -1, 0.0
    margin = _ROUNDING * weight * weight * (weight > _EXACT_WEIGHT)
    for place in range(stop - count, stop - 1):
        sums = _move_left(training, work, order[place], sums)
        left, squares, products = float(sums[0]), float(sums[1]), float(sums[2])
        spread = weight * (weight * squares - left * products) + left * (left * of_totals - weight * products)
        balance = left * (weight - left)
        if (spread + margin * left * left > best_gain * balance) & (codes[order[place]] != codes[order[place + 1]]):
            if margin:  # Rounded as the buckets' is, so that both break ties alike.
                spread = spread_of_lanes(training, work, left, weight)
            if spread > best_gain * balance and spread / balance > best_gain:
                best_gain, best_place, best_left = spread / balance, place, left
    return best_gain, best_place, 2 * best_left > weight


@helper
def _move_left(training: Training, work: Work, entry: int, sums: tuple[int, int, int]) -> tuple[int, int, int]:
    """The left's weight, and its sums of l * l and l * t, with one more entry."""
    lane, amount = work.entry_lanes[entry], work.entry_amounts[entry]
    own, before = weight_of(training, amount), target_of(training, work.sums[lane])
    work.sums[lane] += amount
    return sums[0] + own, sums[1] + own * (2 * before + own), sums[2] + own * target_of(training, work.totals[lane])
