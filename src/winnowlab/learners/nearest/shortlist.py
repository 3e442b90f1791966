"""From estimated distances to the few points that may be among the k nearest, almost without branches."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Words
from winnowlab.core.bits import trailing_zeros
from winnowlab.core.jit import helper
from winnowlab.core.lanes import (
    WIDTH,
    Singles,
    as_bits,
    choose,
    farther,
    largest,
    lesser,
    load,
    load_until,
    nearer,
    padded,
    spread,
    store,
)

# Distances that agree to this share of a column's range differ only by rounding: 0.2 is as far from 0.1 as from 0.3.
_TIE = 2.0**-42
_ROUNDING = 2.0**-24
# Above every estimate, but for the infinity that bars a point.
_UNBOUNDED = 2.0**127


class Slack(NamedTuple):
    """Estimates further apart than `relative * d + root * sqrt(d) + absolute` are in their true order, and not tied."""

    relative: float
    root: float
    absolute: float


class Shortlist(NamedTuple):
    """Room for one query's candidates. It is also where buckets and hits are kept on the way."""

    points: Indices
    estimates: Singles
    places: Singles  # how many of the k places each would fill
    exact: Floats
    hits: Words


def new_shortlist(n_points: int) -> Shortlist:
    room = 2 * (n_points + WIDTH)
    singles = np.zeros(room, np.float32), np.zeros(room, np.float32)
    return Shortlist(np.empty(room, np.uint32), *singles, np.empty(room), np.empty(room, np.uint64))


def places_filled(weights: Floats) -> Floats:
    """How many neighbours each row counts as: a weight of 2 is two copies, and a light row is still one."""
    return np.maximum(np.floor(weights + 0.5), 1.0)


@helper
def rounding_slack(n_axes: int, extent: float, squared: bool) -> Slack:
    """Three times the bound on float32's error, where the query or every point is within `extent` of the origin."""
    relative, moved = 3 * (n_axes + 8) * _ROUNDING, 12 * _ROUNDING * extent
    root = moved * (math.sqrt(n_axes) if squared else 0.0)
    return Slack(relative, root, moved * choose(squared, moved, 1.0) * n_axes)


@helper
def blur(estimate: float, slack: Slack) -> float:
    return slack.relative * estimate + slack.root * math.sqrt(estimate) + slack.absolute


@helper
def tied_up_to(distance: float, squared: bool) -> float:
    """The greatest exact distance that ties with this one."""
    length = np.sqrt(distance) if squared else distance
    length += _TIE * (1 + length)
    return length * length if squared else length


@helper
def shortlist(estimates: Singles, start: int, stop: int, k: int, slack: Slack, found: Shortlist) -> int:
    """List the points of a stretch that may be as near as its k-th nearest. Returns their number.

    `estimates` must go on for a tile beyond `stop`.
    """
    return list_within(estimates, start, stop, kth_bound(estimates, start, stop, k, slack, found), found)


@helper
def kth_bound(estimates: Singles, start: int, stop: int, k: int, slack: Slack, found: Shortlist) -> float:
    """No point with a greater estimate is as near as the k-th nearest.

    One pass deals the points into buckets. The k-th least of the buckets' minima bounds the k-th least of all,
    and with twice k buckets few other points are under it.
    """
    if stop - start <= k:
        return _UNBOUNDED
    n_buckets = padded(2 * k)
    for bucket in range(0, n_buckets, WIDTH):
        least, first = spread(np.inf), start + bucket
        while first + WIDTH <= stop:
            least = nearer(load(estimates, first), least)
            first += n_buckets
        store(found.estimates, bucket, nearer(load_until(estimates, min(first, stop), stop, np.inf), least))
        store(found.places, bucket, spread(1.0))
    kth = kth_estimate(found, n_buckets, k)
    bound: float = lesser(kth + blur(kth, slack), _UNBOUNDED)
    return bound


@helper
def kth_estimate(found: Shortlist, count: int, k: int) -> float:
    """The least estimate up to which k places are filled, or else the greatest, by counting what lies below each."""
    found.places[count] = 0
    kth = spread(0.0)
    for first in range(0, count, WIDTH):
        own, even, odd = load_until(found.estimates, first, count, 0.0), spread(0.0), spread(0.0)
        for pair in range((count + 1) // 2):
            even = choose(found.estimates[2 * pair] < own, even + found.places[2 * pair], even)
            odd = choose(found.estimates[2 * pair + 1] < own, odd + found.places[2 * pair + 1], odd)
        kth = farther(choose(even + odd < k, own, 0.0), kth)
    value: float = largest(kth)
    return value


@helper
def list_within(estimates: Singles, start: int, stop: int, bound: float, found: Shortlist) -> int:
    """Note the tiles with a point within the bound first, since a branch on each tile would often be mispredicted."""
    n_hits, first = np.uint64(0), start
    while first < stop:
        bits = as_bits(load(estimates, first) <= bound)
        found.hits[n_hits] = np.uint64(first) << np.uint64(WIDTH) | bits
        n_hits += np.uint64(bits != 0)
        first += WIDTH
    count, hit = np.uint64(0), np.uint64(0)
    while hit < n_hits:
        # A tile with more hits goes to the back of the queue, so the loop has no inner one.
        word = found.hits[hit]
        point = (word >> np.uint64(WIDTH)) + np.uint64(trailing_zeros(word))
        found.points[count], found.estimates[count] = point, estimates[point]
        count += np.uint64(point < np.uint64(stop))
        found.hits[n_hits] = word = word & (word - np.uint64(1))
        n_hits += np.uint64(np.uint32(word) != 0)
        hit += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]
