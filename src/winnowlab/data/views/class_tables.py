"""Statistics of each binned column's table against the class. Bins and classes without rows do not count."""

import enum

import numpy as np

from winnowlab.core.arrays import Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.tallies import (
    blank_table,
    information,
    line_total,
    spread_missing,
    sum_lines,
    symmetrical_uncertainty,
    tally,
)


class Statistic(enum.IntEnum):
    INFO_GAIN = enum.auto()
    GAIN_RATIO = enum.auto()
    SYMMETRICAL_UNCERTAINTY = enum.auto()
    CHI_SQUARED = enum.auto()
    GINI = enum.auto()
    SIGNIFICANCE = enum.auto()


class Missing(enum.IntEnum):
    SPREAD = enum.auto()
    SEPARATE = enum.auto()
    SKIP = enum.auto()


def class_scores(data: Dataset, bins: Codes, statistic: Statistic, missing: Missing = Missing.SPREAD) -> Floats:
    scores, class_weights = np.empty(data.n_features), data.class_weights
    rules = int(statistic), int(missing)  # Numba is slow to find the type of an enum.

    def score_columns(start: int, stop: int) -> None:
        scratch = blank_table(bins, data.n_classes + 1), np.empty(data.n_classes)
        _score_columns(bins, data.y, data.weights, class_weights, *rules, start, stop, *scratch, scores)

    parallel_blocks(score_columns, data.n_features, 3 * bins.matrix.cells_per_column)
    return scores


@kernel
def _score_columns(
    bins: Codes,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    statistic: int,
    missing: int,
    start: int,
    stop: int,
    table: Floats,
    totals: Floats,
    scores: Floats,
) -> None:
    """Score columns from their tables. One with a single bin needs none, unless its gaps count as a bin."""
    width = len(class_weights)
    for column in range(start, stop):
        gaps_count = bins.has_missing[column] and missing == Missing.SEPARATE
        if bins.level_starts[column + 1] - bins.level_starts[column] + gaps_count < 2:
            scores[column] = 0.0
            continue
        height = tally(bins, column, y, weights, class_weights, table)
        if bins.has_missing[column] and missing == Missing.SPREAD:
            spread_missing(table, height, width, totals)
        scores[column] = _score(statistic, table, height + gaps_count, width, totals)


@helper
def _score(statistic: int, table: Floats, height: int, width: int, totals: Floats) -> float:
    if statistic == Statistic.SYMMETRICAL_UNCERTAINTY:
        return symmetrical_uncertainty(table, height, width, totals)
    if statistic == Statistic.SIGNIFICANCE:
        return _significance(table, height, width, totals)
    if statistic == Statistic.CHI_SQUARED or statistic == Statistic.GINI:
        chi_squared, gini = _squared_gaps(table, height, width, totals)
        return gini if statistic == Statistic.GINI else chi_squared
    mutual, own, _ = information(table, height, width, totals)
    return mutual / own if statistic == Statistic.GAIN_RATIO and mutual > 0 else mutual


@helper
def _squared_gaps(table: Floats, height: int, width: int, totals: Floats) -> tuple[float, float]:
    """Chi-squared and the fall in Gini impurity. Both sum the squares of P(class | bin) - P(class)."""
    total = sum_lines(table, 0, height, width, totals)
    chi_squared, gini = 0.0, 0.0
    for line in range(height):
        in_line = line_total(table, line, width)
        for place in range(width):
            if totals[place] > 0:
                prior = totals[place] / total
                gap = table[line, place] / in_line - prior
                chi_squared += in_line * gap * gap / prior
                gini += in_line * gap * gap
    return chi_squared, gini / total


@helper
def _significance(table: Floats, height: int, width: int, totals: Floats) -> float:
    """The mean of two mean total variations: of the classes in and out of a bin, and of the bins likewise."""
    total = sum_lines(table, 0, height, width, totals)
    by_bin, by_class, n_classes = 0.0, 0.0, 0
    for place in range(width):
        n_classes += totals[place] > 0
    if n_classes < 2:
        return 0.0
    for line in range(height):
        in_line = line_total(table, line, width)
        for place in range(width):
            cell, in_class = table[line, place], totals[place]
            if in_class > 0:
                by_bin += abs(cell / in_line - (in_class - cell) / (total - in_line))
                by_class += abs(cell / in_class - (in_line - cell) / (total - in_class))
    return (by_bin / height + by_class / n_classes) / 4
