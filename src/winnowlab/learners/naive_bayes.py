"""Weka's naive Bayes, in logarithms.

Each distinct test value's log-likelihoods are computed once, so a subset's prediction is a sum. They are held as
whole numbers: sums are then exact, and a column that is taken out of a parent leaves no trace that could break a tie.
"""

import math

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.subsets import Moves
from winnowlab.data.codes import Codes, column_levels
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.learners.base import SubsetLearner, SubsetPredictor
from winnowlab.learners.softmax import softmax

_UNITS_PER_NAT = 2.0**36
_LOG_FLOOR = math.log(1e-75)
_STRIP_SERIES = tuple(1 / (4**term * math.factorial(2 * term + 1)) for term in range(1, 7))
_NARROW = 1.6  # Below this, the series errs by less than a unit.
_LEAST_DEVIATION = 1 / 6  # in steps of a column's precision
_PRECISION_OF_A_CONSTANT = 0.01
# The floor is on a density, so it would swallow every value of a column whose numbers are huge.
_MOST_PRECISION = 1e30
_STEPS_FOR_A_CELL = 5


class NaiveBayes(SubsetLearner, name="naive_bayes"):
    """Naive Bayes, with a normal curve for each numeric column and class, and counts for nominal ones."""

    def predict(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        """Without columns it gives its priors, which are smoothed."""
        return self.probabilities(train, test, seed)

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        class_weights, codes = train.class_weights, test.codes
        evidence = _evidence(train, codes, class_weights)
        log_priors = np.where(class_weights > 0, np.log1p(class_weights), -np.inf)
        # A column's slots in `evidence` are its levels and then one for a missing value.
        slots = codes.level_starts + np.arange(train.n_features + 1)
        table = (evidence, slots, codes.zero_codes, codes.matrix)
        n_classes, n_rows, n_columns = train.n_classes, test.n_rows, train.n_features

        def predict(moves: Moves) -> Floats:
            out = np.empty((n_classes, moves.n_moves, n_rows))
            # The last place of each class holds what all rows share.
            sums, spare = np.zeros((2, n_classes - 1, n_rows + 1), np.int64), np.empty((2, n_rows))
            _predict(*table, log_priors, *moves, np.ones(n_columns, np.int64), sums, spare, out)
            return out.transpose(1, 2, 0)

        return predict


def _evidence(train: Dataset, test: Codes, class_weights: Floats) -> Ints:
    """(classes but the first, test levels): how far each level's log-likelihood lies above the first class's."""
    codes, n_classes = train.codes, train.n_classes
    evidence = np.zeros((n_classes, len(test.levels) + train.n_features), np.int64)

    def weigh(start: int, stop: int) -> None:
        counts = np.empty((n_classes + 1, train.n_rows + 1))
        rows = (train.y, train.weights, class_weights)
        _weigh_levels(codes, *rows, train.label_counts, test, start, stop, counts, evidence)

    cells_each = len(codes.matrix.cells) / max(train.n_features, 1)
    parallel_blocks(weigh, train.n_features, cells_each * _STEPS_FOR_A_CELL)
    return np.asarray(evidence[1:] - evidence[0])


@kernel
def _weigh_levels(
    train: Codes,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    label_counts: Ints,
    test: Codes,
    start: int,
    stop: int,
    counts: Floats,
    evidence: Ints,
) -> None:
    """Fit each column from its classes' weights by level, which are the same for dense and sparse cells."""
    for column in range(start, stop):
        levels, asked = column_levels(train, column), column_levels(test, column)
        _count_by_level(train, column, y, weights, class_weights, counts)
        precision = _precision(levels)
        steps = counts[-1, : len(levels)]
        # Steps count from the lowest level, so that a large offset does not swallow small differences.
        origin = np.rint(levels[0] / precision) if len(levels) else 0.0
        for level in range(len(levels)):
            steps[level] = np.rint(levels[level] / precision) - origin
        for label in range(len(class_weights)):
            known = class_weights[label] - counts[label, len(levels)]
            out = evidence[label, test.level_starts[column] + column :]
            if label_counts[column]:
                _weigh_labels(levels, counts[label], known + label_counts[column], asked, out)
            else:
                mean, deviation = _normal_curve(steps, counts[label], known) if known else (-origin, _LEAST_DEVIATION)
                _weigh_numbers(mean, deviation, precision, origin, asked, out)


@helper
def _count_by_level(
    codes: Codes, column: int, y: Indices, weights: Floats, class_weights: Floats, counts: Floats
) -> None:
    cells, rows = stored_cells(codes.matrix, column), stored_rows(codes.matrix, column)
    n_codes = len(column_levels(codes, column)) + 1
    for label in range(len(class_weights)):
        for code in range(n_codes):
            counts[label, code] = 0.0
    for position in range(len(cells)):
        counts[y[rows[position]], cells[position]] += weights[rows[position]]
    if len(cells) < len(y):
        for label in range(len(class_weights)):
            left_out = class_weights[label]
            for code in range(n_codes):
                left_out -= counts[label, code]
            counts[label, codes.zero_codes[column]] = left_out


@helper
def _precision(levels: Floats) -> float:
    """The mean gap. Gaps are added one by one, as the last bit decides which way values on a half are rounded."""
    total = 0.0
    for level in range(len(levels) - 1):
        total += levels[level + 1] - levels[level]
    return total / (len(levels) - 1) if len(levels) > 1 else _PRECISION_OF_A_CONSTANT


@helper
def _normal_curve(steps: Floats, counts: Floats, total: float) -> tuple[float, float]:
    mean = squares = 0.0
    for level in range(len(steps)):
        mean += counts[level] * steps[level]
    mean /= total
    for level in range(len(steps)):
        squares += counts[level] * (steps[level] - mean) ** 2
    return mean, max(math.sqrt(squares / total), _LEAST_DEVIATION)


@helper
def _weigh_numbers(mean: float, deviation: float, precision: float, origin: float, asked: Floats, out: Ints) -> None:
    """The density of the normal curve's mass within half a step of each rounded value."""
    width, log_precision = 1 / deviation, math.log(min(precision, _MOST_PRECISION))
    log_peak = math.log(width / math.sqrt(2 * math.pi))
    last_step, units = np.nan, 0
    for level in range(len(asked)):
        step = np.rint(asked[level] / precision) - origin
        if step != last_step:
            log_likelihood = _log_mass(abs(step - mean) * width, width, log_peak) - log_precision
            last_step, units = step, _units(log_likelihood if log_likelihood > _LOG_FLOOR else _LOG_FLOOR)
        out[level] = units


@helper
def _log_mass(z: float, width: float, log_peak: float) -> float:
    """Of the standard normal curve around z >= 0. It comes from the upper tail, where `erfc` is accurate.

    A narrow strip takes a series in the even Hermite polynomials, which is faster and does not cancel.
    """
    if width * (z + 2) < _NARROW:
        total, hermite, before, power = 1.0, 1.0, 0.0, 1.0
        for term in range(len(_STRIP_SERIES)):
            hermite, before = (z * z - (4 * term + 1)) * hermite - 2 * term * (2 * term - 1) * before, hermite
            power *= width * width
            total += _STRIP_SERIES[term] * power * hermite
        return log_peak - z * z / 2 + math.log(total)
    return math.log((math.erfc((z - width / 2) * math.sqrt(0.5)) - math.erfc((z + width / 2) * math.sqrt(0.5))) / 2)


@helper
def _weigh_labels(levels: Floats, counts: Floats, total: float, asked: Floats, out: Ints) -> None:
    level = 0
    for position in range(len(asked)):
        while level < len(levels) and levels[level] < asked[position]:
            level += 1
        is_seen = level < len(levels) and levels[level] == asked[position]
        out[position] = _units(math.log((counts[level] + 1 if is_seen else 1) / total))


@helper
def _units(nats: float) -> int:
    return int(np.rint(nats * _UNITS_PER_NAT))


@kernel
def _predict(
    evidence: Ints,
    slots: Ints,
    zero_codes: Indices,
    codes: Matrix,
    log_priors: Floats,
    parent: Ints,
    flips: Ints,
    starts: Ints,
    signs: Ints,
    sums: Ints,
    spare: Floats,
    out: Floats,
) -> None:
    """Sum the parent's evidence once; each move then adds or takes away only its own columns'."""
    of_parent, of_move, n_rows = sums[0], sums[1], codes.n_rows
    for column in parent:
        _add_column(evidence, slots[column], zero_codes[column], codes, column, 1, of_parent)
        signs[column] = -1
    for move in range(len(starts) - 1):
        for label in range(len(evidence)):
            for row in range(n_rows + 1):
                of_move[label, row] = of_parent[label, row]
        for column in flips[starts[move] : starts[move + 1]]:
            _add_column(evidence, slots[column], zero_codes[column], codes, column, signs[column], of_move)
        for row in range(n_rows):
            out[0, move, row] = log_priors[0]
        for label in range(1, len(out)):
            scores, own, shared = out[label, move], of_move[label - 1], of_move[label - 1, n_rows]
            prior = log_priors[label]
            for row in range(n_rows):
                scores[row] = prior + (own[row] + shared) * (1 / _UNITS_PER_NAT)
        softmax(out, move, spare)


@helper
def _add_column(evidence: Ints, slot: int, zero_code: int, codes: Matrix, column: int, sign: int, sums: Ints) -> None:
    """All rows get the evidence of a zero, and stored cells the difference."""
    cells, rows = stored_cells(codes, column), stored_rows(codes, column)
    for label in range(len(evidence)):
        by_code, total = evidence[label, slot:], sums[label]
        of_zero = by_code[zero_code]
        total[codes.n_rows] += sign * of_zero
        if codes.sparse:
            for position in range(len(cells)):
                total[rows[position]] += sign * (by_code[cells[position]] - of_zero)
        else:
            for row in range(len(cells)):
                total[row] += sign * (by_code[cells[row]] - of_zero)
