"""Contingency tables of a coded column against the class or another column, and the information in them.

A table is the top left corner of a scratch array: `height` lines for the column's codes and `width` places in each
for the other's. Line `height` and place `width` hold the missing values. `totals` is scratch, `width` long or more.
"""

import math

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.data.codes import Codes
from winnowlab.data.matrix import stored_cells, stored_rows

_MOST_TABULATED = 1 << 22


def blank_table(codes: Codes, places: int) -> Floats:
    """Scratch that holds the table of any of these columns."""
    return np.zeros((codes.level_counts.max(initial=0) + 1, places))


def tally_levels(codes: Codes, classes: Indices, weights: Floats) -> Floats:
    """The weight of each class's rows at each of `codes.levels`, with shape (levels, classes)."""
    totals = np.bincount(classes, weights).astype(np.float64)
    counts = np.empty((len(codes.levels), len(totals)))
    _tally_levels(codes, classes, weights, totals, blank_table(codes, len(totals)), counts)
    return counts


def level_weights(codes: Codes, weights: Floats) -> Floats:
    """The weight of the rows that hold each of `codes.levels`."""
    return tally_levels(codes, np.zeros(len(weights), np.uint32), weights).reshape(-1)


@kernel
def _tally_levels(codes: Codes, y: Indices, weights: Floats, totals: Floats, table: Floats, counts: Floats) -> None:
    """Stack the columns' tables, without their missing values. Codes index them, so nothing is compared or sorted."""
    for column in range(len(codes.zero_codes)):
        height, lines = tally(codes, column, y, weights, totals, table), counts[codes.level_starts[column] :]
        for place in range(len(totals)):
            for line in range(height):
                lines[line, place] = table[line, place]


@helper
def tally(codes: Codes, column: int, other: Indices, weights: Floats, other_totals: Floats, table: Floats) -> int:
    """Sum the rows' weights by their code and by `other`, and return the height.

    `other_totals` has the weight of each value of `other` over all rows, from which a sparse column's zeros follow.
    """
    height = codes.level_starts[column + 1] - codes.level_starts[column]
    cells, rows = stored_cells(codes.matrix, column), stored_rows(codes.matrix, column)
    flat = table.reshape(table.size)
    for place in range((height + 1) * table.shape[1]):
        flat[place] = 0.0
    if not codes.matrix.sparse:
        for row in range(len(cells)):
            table[cells[row], other[row]] += weights[row]
        return int(height)
    for position in range(len(cells)):
        table[cells[position], other[rows[position]]] += weights[rows[position]]
    for place in range(len(other_totals)):
        unstored = other_totals[place]
        for line in range(height + 1):
            unstored -= table[line, place]
        table[codes.zero_codes[column], place] += unstored
    return int(height)


@helper
def line_total(table: Floats, line: int, width: int) -> float:
    total = 0.0
    for place in range(width):
        total += table[line, place]
    return total


@helper
def sum_lines(table: Floats, start: int, stop: int, width: int, totals: Floats) -> float:
    """Write the sum of some lines to `totals`, and return the sum of that."""
    total = 0.0
    for place in range(width):
        part = 0.0
        for line in range(start, stop):
            part += table[np.uint64(line), place]
        totals[place] = part
        total += part
    return total


@helper
def spread_missing(table: Floats, height: int, width: int, totals: Floats) -> None:
    """Share out the missing line and place by the frequencies of the known values, as Weka does.

    Rows that lack both values follow the rows that have both. Afterwards only `height` by `width` counts.
    """
    with_other = sum_lines(table, 0, height + 1, width, totals)
    with_both = with_other - line_total(table, height, width)
    with_own = with_both
    for line in range(height):
        with_own += table[line, width]
    if with_own == 0 or with_other == 0:
        return
    growth = 1 + table[height, width] / with_both if with_both > 0 else 1.0
    for line in range(height):
        own_share = line_total(table, line, width + 1) / with_own
        for place in range(width):
            spread = own_share * table[height, place] + totals[place] / with_other * table[line, width]
            table[line, place] = table[line, place] * growth + spread


@helper
def entropy_term(share: float) -> float:
    return -share * math.log2(share) if share > 0 else 0.0


@helper
def information(table: Floats, height: int, width: int, totals: Floats) -> tuple[float, float, float]:
    """In bits: the mutual information, the column's own entropy, and the other's."""
    total = sum_lines(table, 0, height, width, totals)
    if total == 0:
        return 0.0, 0.0, 0.0
    mutual, own, other = 0.0, 0.0, 0.0
    for place in range(width):
        other += entropy_term(totals[place] / total)
    for line in range(height):
        in_line = line_total(table, line, width)
        own += entropy_term(in_line / total)
        for place in range(width):
            cell = table[line, place]
            if cell > 0:
                # Ratios, in place of a difference of entropies, give exactly 0 for independent columns.
                mutual += cell * math.log2((cell / in_line) / (totals[place] / total))
    return max(0.0, min(mutual / total, own, other)), own, other


@helper
def symmetrical_uncertainty(table: Floats, height: int, width: int, totals: Floats) -> float:
    mutual, own, other = information(table, height, width, totals)
    return 2 * mutual / (own + other) if mutual > 0 else 0.0


def tabulate_logs(weights: Floats) -> Floats:
    """x log2 x for every sum that whole weights can have. It is empty for other weights."""
    total = weights.sum()
    if total > min(_MOST_TABULATED, 16 * len(weights)) or np.any(weights != np.floor(weights)):
        return np.zeros(0)
    counts = np.arange(total + 1)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


@helper
def x_log_x(weight: float, logs: Floats) -> float:
    if len(logs):
        return float(logs[np.uint64(np.int64(weight))])
    return weight * math.log2(weight) if weight > 0 else 0.0


@helper
def run_entropy(before: Floats, low: int, high: int, logs: Floats) -> tuple[float, float, float]:
    """Of a run of lines, given the sums `before` each: its entropy times its weight, that weight, its filled places."""
    bits, weight, classes = 0.0, 0.0, 0.0
    for place in range(before.shape[1]):
        part = before[np.uint64(high), place] - before[np.uint64(low), place]
        bits -= x_log_x(part, logs)
        weight += part
        classes += part > 0
    return bits + x_log_x(weight, logs), weight, classes
