"""Summing a node's rows by their value in one column, in rising order, without sorting."""

import numpy as np

from winnowlab.core.arrays import Indices
from winnowlab.core.bits import popcount, take_bits
from winnowlab.core.jit import helper
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.learners.forest.state import Training, Work

# A binary search for a row costs about as much as walking this many stored cells.
_SEARCH_STEPS = 16
# Scanning this many empty buckets costs about as much as ranking the keys.
_SPARE_BUCKETS = 16
_STRIPES = 4


@helper
def set_entry(training: Training, work: Work, entry: int, row: int) -> None:
    work.entry_amounts[entry] = work.drawn_amounts[row]
    if training.n_lanes > 1:
        work.entry_lanes[entry] = training.lanes[row]


@helper
def mark_places(rows: Indices, work: Work) -> None:
    for place in range(len(rows)):
        work.places[rows[place]] = place


@helper
def find_stored(matrix: Matrix, column: int, rows: Indices, work: Work) -> int:
    """List the marked rows that a sparse column stores, by walking the column or, if it is long, searching it."""
    stored = stored_rows(matrix, column)
    count = 0
    if len(stored) < _SEARCH_STEPS * len(rows):
        for cell in range(len(stored)):
            place = min(work.places[stored[cell]], np.uint32(len(rows) - 1))
            work.entry_places[count], work.entry_cells[count] = place, cell
            count += rows[place] == stored[cell]
        return count
    low = 0
    for place in range(len(rows)):
        high = len(stored) - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if stored[middle] < rows[place] else (low, middle)
        work.entry_places[count], work.entry_cells[count] = place, low
        count += stored[low] == rows[place]
    return count


@helper
def list_entries(training: Training, work: Work, column: int, rows: Indices) -> tuple[int, bool]:
    """Give each entry its code. Returns their number, and whether the last one stands for a sparse column's zeros."""
    codes = training.codes
    cells = stored_cells(codes.matrix, column)
    count, has_zeros = len(rows), False
    if codes.matrix.sparse:
        count = find_stored(codes.matrix, column, rows, work)
        if count == 0:
            return 0, False
        for entry in range(count):
            work.entry_codes[entry] = cells[work.entry_cells[entry]]
            set_entry(training, work, entry, rows[work.entry_places[entry]])
        has_zeros = count < len(rows)  # One entry stands for them all, and is filled in last.
        work.entry_codes[count], work.entry_amounts[count] = codes.zero_codes[column], 0
        count += has_zeros
    else:
        for entry in range(count):
            work.entry_codes[entry] = cells[rows[entry]]
    return count, has_zeros


@helper
def find_keys(training: Training, work: Work, column: int, count: int) -> tuple[int, bool]:
    """Returns how many keys there can be, and `ranked`.

    A column with few levels has its codes as keys. Otherwise the keys are `ranked`: the codes' ranks at this node.
    """
    codes = training.codes
    last = codes.level_starts[column + 1] - codes.level_starts[column] + codes.has_missing[column]
    ranked = last > count + _SPARE_BUCKETS
    if ranked:
        last = _rank_codes(work, count, last - 1)
    return last, ranked


@helper
def fill_buckets(training: Training, work: Work, count: int, has_zeros: bool, last: int, ranked: bool) -> None:
    """Add each entry to the bucket after its key."""
    n_lanes, keys = training.n_lanes, work.entry_keys if ranked else work.entry_codes
    if n_lanes == 1 and 2 * _STRIPES * last < count:
        _add_in_stripes(work, keys, count, last)
    elif n_lanes == 1:
        for entry in range(count):
            work.buckets[keys[entry] + 1] += work.entry_amounts[entry]
    else:
        for entry in range(count):
            work.buckets[np.uint32(n_lanes) * (keys[entry] + 1) + work.entry_lanes[entry]] += work.entry_amounts[entry]
    if has_zeros:
        for lane in range(n_lanes):
            rest = work.totals[lane]
            for bucket in range(1, last + 1):
                rest -= work.buckets[bucket * n_lanes + lane]
            work.buckets[(keys[count - 1] + 1) * n_lanes + lane] = rest


@helper
def _add_in_stripes(work: Work, keys: Indices, count: int, last: int) -> None:
    """Where many entries share a key, each would wait for the one before. So they take turns at several sums."""
    for entry in range(count):
        work.stripes[keys[entry] * _STRIPES + (entry & (_STRIPES - 1))] += work.entry_amounts[entry]
    for key in range(last):
        total = 0
        for stripe in range(_STRIPES):
            total += work.stripes[key * _STRIPES + stripe]
            work.stripes[key * _STRIPES + stripe] = 0
        work.buckets[key + 1] = total


@helper
def code_of(work: Work, bucket: int, ranked: bool) -> int:
    return work.bucket_codes[bucket] + 0 if ranked else bucket - 1


@helper
def _rank_codes(work: Work, count: int, top_code: int) -> int:
    """Returns how many codes differ. A code's rank is the number of bits below its own in a bitmap of them all.

    Where few entries are spread over very many levels, the codes' high bits are ranked first, six bits at a time.
    """
    shift = 0
    while top_code >> (shift + 6) > 4 * count + 32:
        shift += 6
    source, keys = work.entry_keys if shift else work.entry_codes, work.entry_keys
    if shift:
        for entry in range(count):
            keys[entry] = work.entry_codes[entry] >> shift
    n_words = (top_code >> (shift + 6)) + 1
    while True:
        for entry in range(count):
            work.seen[source[entry]] = 1  # Setting bits instead would make each entry wait for the one before.
        n_keys = 0
        for word in range(n_words):
            work.ranks_before[word] = n_keys
            work.bitmap[word] = bits = take_bits(work.seen, word)
            n_keys += popcount(bits)
        for entry in range(count):
            key = source[entry]
            below = work.bitmap[key >> 6] & ((np.uint64(1) << np.uint64(key & 63)) - np.uint64(1))
            keys[entry] = rank = np.uint32(work.ranks_before[key >> 6] + popcount(below))
            work.bucket_codes[rank + 1] = work.entry_codes[entry]
        if shift == 0:
            return n_keys
        shift, n_words = shift - 6, n_keys
        for entry in range(count):
            keys[entry] = (keys[entry] << 6) | ((work.entry_codes[entry] >> shift) & 63)
