"""The search for MIC's best grid.

A grid has bins of equal weight along one axis, and the best parts along the other. Both are runs of levels, so the
work grows with the number of distinct values, and not with the number of rows.
"""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.data.codes import Codes
from winnowlab.data.matrix import expand_column
from winnowlab.data.views.tallies import line_total, run_entropy, sum_lines, tally

# Entropies are whole multiples of 2**-54 bits a row, since the least of whole numbers vectorises and of floats not.
_FIXED_POINT = 2.0**54
_ROUNDING = 1e-13
_MIXED = -1


class Scratch(NamedTuple):
    logs: Floats
    sizes: Floats  # of the levels that go into bins
    clump_sizes: Floats
    bin_of: Ints
    clump_of: Ints
    merged: Ints  # for each clump, the larger one that it joins
    costs: Ints  # of a part from each clump to the present one
    first_starts: Ints  # for each number of parts, the first clump at which the last part may still start
    before: Floats  # clumps x bins: the weight in earlier clumps
    least: Ints  # parts x clumps: the least cost of the clumps so far


@kernel
def score_against_classes(
    codes: Codes,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    alpha: float,
    clumps: int,
    start: int,
    stop: int,
    table: Floats,
    turned: Floats,
    scratch: Scratch,
    scores: Floats,
) -> None:
    """Each column's MIC, from its tally and not its rows.

    Grids are tried both ways round. With two classes, the one that has a bin for each is enough.
    """
    width = len(class_weights)
    for column in range(start, stop):
        height = tally(codes, column, y, weights, class_weights, table)
        total, n_classes = sum_lines(table, 0, height, width, scratch.sizes), 0
        for place in range(width):
            n_classes += scratch.sizes[place] > 0
        scores[column] = 0.0
        if height < 2 or n_classes < 2:
            continue
        cells = max(total**alpha, 4.0)
        most_bins = 2 if n_classes == 2 else min(int(cells / 2), len(y))
        oriented = table[:height]
        for turn in range(1 if n_classes == 2 else 2):
            if turn:
                oriented = turned[: width * height].reshape(width, height)
                for line in range(height):
                    for place in range(width):
                        oriented[place, line] = table[line, place]
            scores[column] = max(scores[column], _best_grid(oriented, cells, most_bins, clumps, scratch))


@helper
def _best_grid(table: Floats, cells: float, most_bins: int, clumps: int, scratch: Scratch) -> float:
    """Put the table's places into 2, 3, ... bins, and part its lines as finely as each count of bins allows."""
    height, width = table.shape
    total = sum_lines(table, 0, height, width, scratch.sizes)
    best, n_filled = 0.0, 0
    for place in range(width):
        n_filled += scratch.sizes[place] > 0
    for wanted in range(2, most_bins + 1):
        n_bins, most_parts = _equipartition(scratch.sizes[:width], total, wanted, scratch.bin_of), int(cells / wanted)
        score, is_coarse = _score_grid(table, total, n_bins, most_parts, clumps, scratch)
        best = max(best, score)
        if n_bins == n_filled and not is_coarse:
            break  # Later grids have the same bins, and only fewer parts.
    return best


@kernel
def score_against_numbers(
    codes: Codes,
    y: Indices,
    weights: Floats,
    totals: Floats,
    alpha: float,
    clumps: int,
    start: int,
    stop: int,
    x: Indices,
    room: Floats,
    bin_of: Ints,
    scratch: Scratch,
    scores: Floats,
) -> None:
    """Each column's MIC with a numeric target.

    A tally of levels by levels would be quadratic in the rows, so each grid tallies them by its own few bins.
    """
    for place in range(len(scratch.bin_of)):
        scratch.bin_of[place] = place
    for column in range(start, stop):
        expand_column(codes.matrix, column, codes.zero_codes[column], x)
        n_levels, scores[column] = codes.level_starts[column + 1] - codes.level_starts[column], 0.0
        for turn in range(2 if n_levels > 1 else 0):
            lines, places, height, width = (y, x, len(totals), n_levels) if turn else (x, y, n_levels, len(totals))
            sizes, total, n_filled = scratch.sizes[:width], 0.0, 0
            for place in range(width):
                sizes[place] = 0.0
            for row in range(len(x)):
                if x[row] < n_levels:
                    n_filled += sizes[places[row]] == 0
                    sizes[places[row]] += weights[row]
                    total += weights[row]
            cells = max(total**alpha, 4.0)
            for wanted in range(2, min(int(cells / 2), len(x)) + 1):
                n_bins = _equipartition(sizes, total, wanted, bin_of)
                for place in range(height * n_bins):
                    room[place] = 0.0
                table = room[: height * n_bins].reshape(height, n_bins)
                for row in range(len(x)):
                    if x[row] < n_levels:
                        table[lines[row], bin_of[places[row]]] += weights[row]
                score, is_coarse = _score_grid(table, total, n_bins, int(cells / wanted), clumps, scratch)
                scores[column] = max(scores[column], score)
                if n_bins == n_filled and not is_coarse:
                    break


@helper
def _score_grid(
    table: Floats, total: float, n_bins: int, most_parts: int, clumps: int, scratch: Scratch
) -> tuple[float, bool]:
    """With the table's places in the bins of `scratch.bin_of`. Also tells whether clumps had to be merged."""
    n_clumps = _clump(table, scratch)
    is_coarse = n_clumps > clumps * most_parts
    if is_coarse:
        n_clumps = _equipartition(scratch.clump_sizes[:n_clumps], total, clumps * most_parts, scratch.merged)
        for line in range(len(table)):
            scratch.clump_of[line] = scratch.merged[scratch.clump_of[line]]
    if n_bins < 2 or n_clumps < 2:
        return 0.0, is_coarse
    before = scratch.before[: (n_clumps + 1) * n_bins].reshape(n_clumps + 1, n_bins)
    _accumulate_clumps(table, scratch, before)
    return _best_parts(before, total, min(most_parts, n_clumps), scratch), is_coarse


@helper
def _equipartition(sizes: Floats, total: float, wanted: int, bin_of: Ints) -> int:
    """Deal blocks, in order and whole, into at most `wanted` bins of about equal weight. Returns how many."""
    last, filled, unplaced, target = 0, 0.0, total, total / wanted
    for block in range(len(sizes)):
        size = sizes[block]
        if size > 0 and filled > 0 and abs(filled + size - target) >= abs(filled - target):
            last, filled = last + 1, 0.0
            target = unplaced / (wanted - last)
        bin_of[block] = last
        filled += size
        unplaced -= size
    return last + 1


@helper
def _clump(table: Floats, scratch: Scratch) -> int:
    """Join neighbouring lines that lie wholly in one bin: no best cut falls between them. Returns the clumps' count."""
    count, previous = 0, _MIXED
    for line in range(len(table)):
        lowest, highest = table.shape[1], _MIXED
        for place in range(table.shape[1]):
            if table[line, place] > 0:
                lowest, highest = min(lowest, scratch.bin_of[place]), scratch.bin_of[place]
        if highest != _MIXED:
            own = lowest if lowest == highest else _MIXED
            if own == _MIXED or own != previous:
                scratch.clump_sizes[count] = 0.0
                count += 1
            scratch.clump_sizes[count - 1] += line_total(table, line, table.shape[1])
            previous = own
        scratch.clump_of[line] = max(count - 1, 0)
    return count


@helper
def _accumulate_clumps(table: Floats, scratch: Scratch, before: Floats) -> None:
    for place in range(before.size):
        scratch.before[place] = 0.0
    for line in range(len(table)):
        for place in range(table.shape[1]):
            before[scratch.clump_of[line] + 1, scratch.bin_of[place]] += table[line, place]
    for clump in range(1, len(before)):
        for place in range(before.shape[1]):
            before[clump, place] += before[clump - 1, place]


@helper
def _best_parts(before: Floats, total: float, most_parts: int, scratch: Scratch) -> float:
    """The best score of any number of parts, by dynamic programming over where the last part starts.

    Cutting never adds entropy. So a start that does no better than one part fewer can never be the best later on,
    and the scan leaves such starts behind.
    """
    least, costs, first_starts = scratch.least, scratch.costs, scratch.first_starts
    n_clumps, n_bins, unit = len(before) - 1, before.shape[1], _FIXED_POINT / total
    for cuts in range(most_parts):
        first_starts[cuts] = 0
        least[cuts, 0] = 0
    for end in range(1, n_clumps + 1):
        for start in range(end):
            costs[start] = np.int64(run_entropy(before, start, end, scratch.logs)[0] * unit)
        least[0, end] = costs[0]
        for cuts in range(1, most_parts):
            fewer, first = least[cuts - 1], first_starts[cuts]
            least[cuts, end] = _least_sum(fewer[first:end], costs[first:end])
            while first < end and fewer[first] + costs[first] >= fewer[end]:
                first += 1
            first_starts[cuts] = first
    best = 0.0
    for cuts in range(1, most_parts):
        gain = (least[0, n_clumps] - least[cuts, n_clumps]) / _FIXED_POINT
        best = max(best, gain / math.log2(min(cuts + 1, n_bins)))
    return min(best, 1.0) if best > _ROUNDING else 0.0


@helper
def _least_sum(first: Ints, second: Ints) -> int:
    least = first[0] + second[0]
    for position in range(len(first)):
        least = min(least, first[position] + second[position])
    return int(least)
