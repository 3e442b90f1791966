"""Votes for a tile of 32 queries at once, one in each lane. Side by side on the sweep, they share voters."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Words
from winnowlab.core.bits import trailing_zeros
from winnowlab.core.jit import helper, kernel
from winnowlab.core.lanes import (
    WIDTH,
    Lanes,
    Singles,
    aligned,
    as_bits,
    choose,
    farther,
    load,
    nearer,
    padded,
    spread,
    store,
)
from winnowlab.learners.nearest.axes import difference
from winnowlab.learners.nearest.dense import DensePoints, add_axes, four_zeros, load_four, locate_next_four, store_four
from winnowlab.learners.nearest.ladder import FAR, clear, insert_copies, insert_four, rung
from winnowlab.learners.nearest.shortlist import Shortlist, Slack, blur, new_shortlist, rounding_slack
from winnowlab.learners.nearest.sweep import Sweep, Window
from winnowlab.learners.nearest.votes import Voters, settle


class Subset(NamedTuple):
    """Axes, and how they are reached from the base."""

    axes: Indices
    base: Indices
    added: Indices
    removed: Indices
    keeps_base: bool  # whether the distances on the base will be read again


class Room(NamedTuple):
    on_base: Singles  # a row of lanes for each voter, kept from subset to subset
    estimates: Singles  # a row of lanes for each listed voter
    listed: Indices  # the voters that were near enough to some query when they were met
    single: Indices  # those of the latest tile that fill one place, by their place in the list
    ladder: Singles
    ballots: Words  # a voter, and the lanes that it votes in
    calls: Words  # a voter, and the lanes in which it is a close call
    found: Shortlist


def new_room(n_voters: int, k: int) -> Room:
    size = padded(n_voters) + 1

    def lanes(count: int) -> Singles:
        return aligned(np.empty((count + 1) * WIDTH, np.float32))

    lists = np.empty(size, np.uint32), np.empty(WIDTH + 4, np.uint32)
    words = np.empty(size * WIDTH, np.uint64), np.empty(size, np.uint64)
    return Room(lanes(size), lanes(size), *lists, lanes(k), *words, new_shortlist(n_voters))


@kernel
def vote_tile(
    points: DensePoints,
    voters: Voters,
    sweep: Sweep,
    tile: int,
    subset: Subset,
    known: Window,
    room: Room,
    votes: Floats,
) -> Window:
    """Add to `votes`, with shape (lanes, classes), for the queries from `tile` on.

    It meets tiles of voters outwards from the queries' own place until none further out can be near enough. `known` is
    where the distances on the base are in `room` already, and the result is where they are now.
    """
    slack = rounding_slack(len(subset.axes) + 2 * len(subset.removed), 1.0, True)
    at_worst = _widened(slack, _most_removed(points, tile, subset.removed))
    clear(room.ladder, voters.k)
    shadows, bound, radius, count = load(sweep.shadows, tile), spread(FAR), spread(FAR), 0
    start = stop = home = sweep.homes[tile // WIDTH]
    while True:
        goes_down = as_bits(shadows - radius <= sweep.most_before[start]) != 0
        goes_up = as_bits(sweep.least_after[stop] <= shadows + radius) != 0
        if not (goes_down or goes_up):
            break
        goes_down &= not goes_up or home - start < stop - home
        number = start - 1 if goes_down else stop
        start, stop = start - goes_down, stop + (not goes_down)
        is_known = known[0] <= number < known[1]
        met = _meet(points, len(voters.places), tile, number * WIDTH, subset, is_known, bound, count, room)
        if met > count:
            _climb(voters, count, met, room)
            kth, count = rung(room.ladder, voters.k - 1), met
            width = blur(kth, at_worst)
            bound = kth + width
            if len(subset.removed) == 0:  # Without an axis of the line, a distance may be shorter than its shadow.
                radius = math.sqrt(bound + width)  # The second width covers the shadows' own rounding.
    cancelled = spread(0.0)
    for entry in range(count if len(subset.removed) else 0):
        on_base = load(room.on_base, room.listed[entry] * WIDTH)
        cancelled = farther(choose(load(room.estimates, entry * WIDTH) <= bound, on_base, 0.0), cancelled)
    _count_votes(points, voters, tile, subset.axes, count, _widened(slack, cancelled), room, votes)
    return min(start, known[0]), max(stop, known[1])


@helper
def _most_removed(points: DensePoints, tile: int, removed: Indices) -> Lanes:
    """No voter is further from a query than a missing value is."""
    total = spread(0.0)
    for axis in removed:
        reach = difference(
            load(points.tiles, tile * len(points.axes) + axis * WIDTH), spread(np.nan), points.axes[axis]
        )
        total = total + reach * reach
    return total


@helper
def _widened(slack: Slack, cancelled: Lanes) -> Slack:
    """Subtracting axes leaves the rounding of the larger sum, which had up to `cancelled` more in it."""
    return Slack(slack.relative, slack.root, slack.absolute + slack.relative * cancelled)


@helper
def _meet(
    points: DensePoints,
    n_voters: int,
    tile: int,
    first: int,
    subset: Subset,
    is_known: bool,
    bound: Lanes,
    count: int,
    room: Room,
) -> int:
    """List those of a tile of voters that are within some query's bound. Returns the list's new length."""
    for quarter in range((min(WIDTH, n_voters - first) + 3) // 4):
        voter = first + 4 * quarter
        four = locate_next_four(points, voter)
        if is_known:
            sums = load_four(room.on_base, voter * WIDTH, WIDTH)
        else:
            sums = add_axes(points, tile, four, subset.base, True, four_zeros())
            if subset.keeps_base:
                store_four(room.on_base, voter * WIDTH, WIDTH, sums)
        a, b, c, d = add_axes(points, tile, four, subset.added, True, sums)
        if len(subset.removed):
            p, q, r, s = add_axes(points, tile, four, subset.removed, True, four_zeros())
            a, b, c, d = abs(a - p), abs(b - q), abs(c - r), abs(d - s)
        if as_bits(nearer(nearer(a, b), nearer(c, d)) <= bound) == 0:
            continue
        count = _list(room, count, voter, a, bound, n_voters)
        count = _list(room, count, voter + 1, b, bound, n_voters)
        count = _list(room, count, voter + 2, c, bound, n_voters)
        count = _list(room, count, voter + 3, d, bound, n_voters)
    return count


@helper
def _list(room: Room, count: int, voter: int, estimates: Lanes, bound: Lanes, n_voters: int) -> int:
    store(room.estimates, count * WIDTH, estimates)
    room.listed[np.uint64(count)] = voter
    return count + int((as_bits(estimates <= bound) != 0) & (voter < n_voters))


@helper
def _climb(voters: Voters, start: int, stop: int, room: Room) -> None:
    """Put a stretch of the list on the ladder: single rows four at a time, then the voters that stand for several."""
    n_single, several = 0, np.uint64(0)
    for entry in range(start, stop):
        is_single = voters.places[room.listed[np.uint64(entry)]] == 1
        room.single[np.uint64(n_single)] = entry
        n_single, several = n_single + is_single, several | np.uint64(not is_single) << np.uint64(entry - start)
    store(room.estimates, stop * WIDTH, spread(FAR))
    for spare in range(3):
        room.single[n_single + spare] = stop
    for quarter in range((n_single + 3) // 4):
        entries, estimates = room.single[4 * quarter :], room.estimates
        a, b = load(estimates, entries[0] * WIDTH), load(estimates, entries[1] * WIDTH)
        insert_four(
            room.ladder, voters.k, (a, b, load(estimates, entries[2] * WIDTH), load(estimates, entries[3] * WIDTH))
        )
    while several:
        entry = start + trailing_zeros(several)
        copies = int(min(voters.places[room.listed[entry]], voters.k))
        insert_copies(room.ladder, voters.k, load(room.estimates, entry * WIDTH), copies)
        several &= several - np.uint64(1)


@helper
def _count_votes(
    points: DensePoints, voters: Voters, tile: int, axes: Indices, count: int, slack: Slack, room: Room, votes: Floats
) -> None:
    """Every voter up to the k-th estimate or close to it votes. Where several are close, the losers' votes go again."""
    kth = rung(room.ladder, voters.k - 1)
    low, high = kth - blur(kth, slack), kth + blur(kth, slack)
    asking = (np.uint64(1) << np.uint64(len(votes))) - np.uint64(1)
    n_ballots = n_calls = once = twice = np.uint64(0)
    for entry in range(count):
        estimates, voter = load(room.estimates, entry * WIDTH), np.uint64(room.listed[entry]) << np.uint64(WIDTH)
        voting = as_bits(estimates <= high) & asking
        close = voting & ~as_bits(estimates < low)
        room.ballots[n_ballots], room.calls[n_calls] = voter | voting, voter | close
        n_ballots, n_calls = n_ballots + np.uint64(voting != 0), n_calls + np.uint64(close != 0)
        once, twice = once | close, twice | once & close
    _cast(voters, room.ballots, n_ballots, votes)
    while twice:
        lane, n_close, open_places = trailing_zeros(twice), 0, voters.k
        for call in room.calls[:n_calls]:
            room.found.points[np.uint64(n_close)] = call >> np.uint64(WIDTH)
            n_close += int(call >> np.uint64(lane) & np.uint64(1))
        store(room.estimates, 0, low)
        for number in range(voters.k):
            open_places -= room.ladder[number * WIDTH + lane] < room.estimates[lane]
        settle(points, tile + lane, axes, voters, room.found, n_close, open_places, votes[lane])
        twice &= twice - np.uint64(1)


@helper
def _cast(voters: Voters, ballots: Words, n_ballots: np.uint64, votes: Floats) -> None:
    """A voter with more lanes goes to the back of the queue, so there is no inner loop to mispredict."""
    turn = np.uint64(0)
    while turn < n_ballots:
        word = ballots[turn]
        voter, lane = word >> np.uint64(WIDTH), np.uint64(trailing_zeros(word))
        for label in range(votes.shape[1]):
            votes[lane, label] += voters.ballots[voter, label]
        ballots[n_ballots] = word = word & (word - np.uint64(1))
        n_ballots, turn = n_ballots + np.uint64(np.uint32(word) != 0), turn + np.uint64(1)
