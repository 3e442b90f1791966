"""Summing a node's rows by their value in one column, in rising order, without sorting."""

import numpy as np

from winnowlab.core.arrays import Indices
from winnowlab.core.bits import popcount
from winnowlab.core.jit import helper
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.learners.forest.state import Training, Work

# A binary search for a row costs about as much as walking this many stored cells.
_SEARCH_STEPS = 16


@helper
def set_entry(training: Training, work: Work, entry: int, row: int) -> None:
    weight = training.weights[row] * work.draws[training.units[row]]
    work.entry_lanes[entry] = training.lanes[row]
    work.entry_amounts[2 * entry] = weight
    work.entry_amounts[2 * entry + 1] = weight * training.targets[row]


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
def fill_buckets(training: Training, work: Work, column: int, rows: Indices) -> tuple[int, bool]:
    """Fill buckets from 1 up, in the order of their codes. Returns the last, and whether bucket b is code b - 1.

    A column with few levels gets a bucket for each. Otherwise only the levels at this node get one.
    """
    codes = training.codes
    cells = stored_cells(codes.matrix, column)
    top_code = codes.level_starts[column + 1] - codes.level_starts[column] - 1 + codes.has_missing[column]
    count = len(rows)
    if codes.matrix.sparse:
        count = find_stored(codes.matrix, column, rows, work)
        if count == 0:
            return 0, True
        for entry in range(count):
            work.entry_codes[entry] = cells[work.entry_cells[entry]]
            set_entry(training, work, entry, rows[work.entry_places[entry]])
    elif top_code < _direct_limit(count):
        for entry in range(count):
            _add_entry(training.n_lanes, work, entry, cells[rows[entry]])
        return top_code + 1, True
    else:
        for entry in range(count):
            work.entry_codes[entry] = cells[rows[entry]]

    has_zeros = count < len(rows)
    work.entry_codes[count] = codes.zero_codes[column]
    shift, n_keys = _shift_to_fit(top_code, count), count + has_zeros
    keys = work.entry_codes
    if shift:
        keys = work.entry_keys
        top_code = _close_gaps(work, n_keys, top_code, shift)
    last = _mark_keys(work, keys, n_keys, top_code)
    for entry in range(count):
        rank = _rank(work, keys[entry])
        work.bucket_codes[rank + 1] = work.entry_codes[entry]
        _add_entry(training.n_lanes, work, entry, rank)
    if has_zeros:
        zeros = _rank(work, keys[count]) + 1
        work.bucket_codes[zeros] = codes.zero_codes[column]
        for lane in range(training.n_lanes):
            rest = work.totals[lane]
            for bucket in range(1, last + 1):
                rest -= work.buckets[bucket * training.n_lanes + lane]
            work.buckets[zeros * training.n_lanes + lane] = rest
    return last, False


@helper
def _direct_limit(count: int) -> int:
    return count + 16


@helper
def _add_entry(n_lanes: int, work: Work, entry: int, rank: np.uint32) -> None:
    if n_lanes == 2:
        work.buckets[2 * rank + 2] += work.entry_amounts[2 * entry]
        work.buckets[2 * rank + 3] += work.entry_amounts[2 * entry + 1]
    else:
        first = np.uint32(n_lanes) * (rank + 1)
        work.buckets[first] += work.entry_amounts[2 * entry]
        work.buckets[first + work.entry_lanes[entry]] += work.entry_amounts[2 * entry + 1]


@helper
def _mark_keys(work: Work, keys: Indices, count: int, top_key: int) -> int:
    """Set a bit for each key, so that a key's rank is the number of bits below it. Returns how many differ."""
    n_words = (top_key >> 6) + 1
    for word in range(n_words):
        work.bitmap[word] = 0
    for entry in range(count):
        work.bitmap[keys[entry] >> 6] |= np.uint64(1) << np.uint64(keys[entry] & 63)
    distinct = 0
    for word in range(n_words):
        work.ranks_before[word] = distinct
        distinct += popcount(work.bitmap[word])
    return distinct


@helper
def _rank(work: Work, key: np.uint32) -> np.uint32:
    below = work.bitmap[key >> 6] & ((np.uint64(1) << np.uint64(key & 63)) - np.uint64(1))
    return np.uint32(work.ranks_before[key >> 6] + popcount(below))


@helper
def _shift_to_fit(top_code: int, count: int) -> int:
    shift = 0
    while top_code >> (shift + 6) > 4 * count + 32:
        shift += 6
    return shift


@helper
def _close_gaps(work: Work, count: int, top_code: int, shift: int) -> int:
    """Where few entries are spread over many levels, rank their codes' high bits first, six bits at a time."""
    top_key = top_code >> shift
    for entry in range(count):
        work.entry_keys[entry] = work.entry_codes[entry] >> shift
    while shift:
        top_key = (_mark_keys(work, work.entry_keys, count, top_key) << 6) - 1
        shift -= 6
        for entry in range(count):
            low_bits = (work.entry_codes[entry] >> shift) & 63
            work.entry_keys[entry] = (_rank(work, work.entry_keys[entry]) << 6) | low_bits
    return top_key
