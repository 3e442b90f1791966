"""Adding up the columns' evidence: for all of them at once, or for many subsets."""

import threading

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.core.subsets import Moves
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, Runs, batches, stored_cells, stored_rows
from winnowlab.learners.base import SubsetLearner, SubsetPredictor
from winnowlab.learners.naive_bayes.evidence import Weigher
from winnowlab.learners.naive_bayes.model import fit
from winnowlab.learners.softmax import softmax


class NaiveBayes(SubsetLearner, name="naive_bayes"):
    """Naive Bayes, with a normal curve for each numeric column and class, and counts for nominal ones."""

    def predict(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        """Without columns it gives its priors, which are smoothed."""
        return self.probabilities(train, test, seed)

    def probabilities(self, train: Dataset, test: Dataset, seed: int) -> Floats:
        """Dense rows are weighed cell by cell, which spares coding them."""
        if test.sparse:
            return super().probabilities(train, test, seed)
        weigher, (source, rows), turn = Weigher.of(fit(train)), test.cells.origin(), threading.Lock()
        sums = np.zeros((train.n_classes - 1, test.n_rows + 1), np.int64)

        def weigh(start: int, stop: int) -> None:
            own = np.zeros((train.n_classes, test.n_rows + 1), np.int64)
            for first, cells in batches(source, rows, start, stop):
                weigher.add(Runs(cells.cells, cells.starts), first, np.zeros(cells.n_columns, np.int64), own)
            with turn:
                sums[:] += _leads(own)

        parallel_blocks(weigh, train.n_features, test.n_rows * train.n_classes)
        out = np.empty((train.n_classes, 1, test.n_rows))
        _to_probabilities(sums, weigher.units_per_nat, _log_priors(train), 0, np.empty((2, test.n_rows)), out)
        return np.ascontiguousarray(out[:, 0].T)

    def subset_predictor(self, train: Dataset, test: Dataset, seed: int) -> SubsetPredictor:
        """Each distinct test value is weighed once, so a subset's prediction is a sum."""
        weigher, codes, log_priors = Weigher.of(fit(train)), test.codes, _log_priors(train)
        n_classes, n_rows, n_columns = train.n_classes, test.n_rows, train.n_features
        # A column's slots in `evidence` are its levels and then one for a missing value.
        slots = codes.level_starts + np.arange(n_columns + 1)
        evidence = np.zeros((n_classes, slots[-1]), np.int64)

        def weigh(start: int, stop: int) -> None:
            weigher.add(Runs(codes.levels, codes.level_starts[start : stop + 1]), start, slots[start:stop], evidence)

        parallel_blocks(weigh, n_columns, evidence.size / max(n_columns, 1))
        table = (_leads(evidence), slots, codes.zero_codes, codes.matrix, weigher.units_per_nat)

        def predict(moves: Moves) -> Floats:
            out = np.empty((n_classes, moves.n_moves, n_rows))
            sums, spare = np.zeros((2, n_classes - 1, n_rows + 1), np.int64), np.empty((2, n_rows))
            _predict(*table, log_priors, *moves, np.ones(n_columns, np.int64), sums, spare, out)
            return out.transpose(1, 2, 0)

        return predict


def _log_priors(train: Dataset) -> Floats:
    return np.where(train.class_weights > 0, np.log1p(train.class_weights), -np.inf)


def _leads(evidence: Ints) -> Ints:
    """How far each class lies above the first. It spoils `evidence`."""
    evidence[1:] -= evidence[0]
    return evidence[1:]


@kernel
def _predict(
    evidence: Ints,
    slots: Ints,
    zero_codes: Indices,
    codes: Matrix,
    per_nat: float,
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
        _to_probabilities(of_move, per_nat, log_priors, move, spare, out)


@kernel
def _to_probabilities(sums: Ints, per_nat: float, log_priors: Floats, move: int, spare: Floats, out: Floats) -> None:
    """From each class's lead over the first, in loops that vectorise. A line's last place holds what all rows share."""
    n_rows, unit = out.shape[2], 1 / per_nat
    for row in range(n_rows):
        out[0, move, row] = log_priors[0]
    for label in range(1, len(out)):
        scores, own, shared, prior = out[label, move], sums[label - 1], sums[label - 1, n_rows], log_priors[label]
        for row in range(n_rows):
            scores[row] = prior + (own[row] + shared) * unit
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
