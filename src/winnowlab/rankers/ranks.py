"""Rank correlations with the target, without their signs.

Each class is set against the rest, and the results are averaged by the classes' sizes. A nominal column gets the mean
score of its labels' 0/1 indicators. Rows in which the column is missing are left out.
"""

import enum
import math
from typing import ClassVar

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Indices
from winnowlab.core.jit import helper, kernel
from winnowlab.core.method import Takes
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.tallies import blank_table, line_total, tally
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.evidence import Hypothesis
from winnowlab.rankers.outcome_ranks import by_known_rows, count_pairs
from winnowlab.validation.context import Context

_STEPS_PER_CELL = 10


class _Coefficient(enum.IntEnum):
    RHO = enum.auto()
    TAU = enum.auto()
    GAMMA = enum.auto()


class RankCorrelation(Ranker):
    takes = Takes.ANY_TARGET
    coefficient: ClassVar[_Coefficient]

    def scores(self, data: Dataset, context: Context) -> Floats:
        return by_known_rows(data, self._against_numbers) if data.target.numeric else self._against_classes(data)

    def _against_numbers(self, data: Dataset) -> Floats:
        pairs = count_pairs(data, by_ranks=self.coefficient == _Coefficient.RHO)
        most = pairs.untied if self.coefficient == _Coefficient.GAMMA else np.sqrt(pairs.spreads.clip(min=0))
        return np.minimum(np.divide(np.abs(pairs.surplus), most, out=np.zeros(len(most)), where=most > 0), 1.0)

    def _against_classes(self, data: Dataset) -> Floats:
        codes, scores = data.codes, np.empty(data.n_features)
        task = (int(self.coefficient), codes, data.label_counts > 0, data.y, data.weights, data.class_weights)

        def score_columns(start: int, stop: int) -> None:
            table = blank_table(codes, data.n_classes)
            scratch = np.empty((2, data.n_classes)), np.empty(data.n_classes), np.empty(len(table) + 1)
            _score_columns(*task, start, stop, table, *scratch, scores)

        parallel_blocks(score_columns, data.n_features, _STEPS_PER_CELL * codes.matrix.cells_per_column)
        return scores


class Spearman(RankCorrelation, name="spearman"):
    """Spearman's rho: the correlation of the column's mid-ranks with the class, or with the numbers' mid-ranks."""

    coefficient = _Coefficient.RHO
    hypothesis = Hypothesis.SPEARMAN


class Kendall(RankCorrelation, name="kendall"):
    """Kendall's tau-b of the column and the target."""

    coefficient = _Coefficient.TAU
    hypothesis = Hypothesis.KENDALL


class Gamma(RankCorrelation, name="gamma"):
    """Goodman and Kruskal's gamma. It is 1 for any word seen in one class only, so it suits sparse data badly."""

    coefficient = _Coefficient.GAMMA
    hypothesis = Hypothesis.KENDALL


@kernel
def _score_columns(
    coefficient: int,
    codes: Codes,
    nominal: Flags,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    start: int,
    stop: int,
    table: Floats,
    indicator: Floats,
    known: Floats,
    sizes: Floats,
    scores: Floats,
) -> None:
    """Count pairs of rows from each column's tally: against two classes, that takes one pass over the levels."""
    for column in range(start, stop):
        height = tally(codes, column, y, weights, class_weights, table)
        total = 0.0
        for place in range(len(known)):
            known[place] = class_weights[place] - table[height, place]
            total += known[place]
        if not nominal[column]:
            scores[column] = _correlate(coefficient, table, height, known, total, sizes)
            continue
        scores[column] = 0.0
        for line in range(height):
            for place in range(len(known)):
                indicator[0, place], indicator[1, place] = known[place] - table[line, place], table[line, place]
            share = line_total(table, line, len(known)) / total
            scores[column] += share * _correlate(coefficient, indicator, 2, known, total, sizes)


@helper
def _correlate(coefficient: int, table: Floats, height: int, known: Floats, total: float, sizes: Floats) -> float:
    below, rank_squares, untied = 0.0, 0.0, 0.0
    for line in range(height):
        sizes[line] = size = line_total(table, line, len(known))
        rank_squares += size * (2 * below + size - total) ** 2
        untied += size * below
        below += size
    score = 0.0
    for place in range(len(known)):
        # Concordant less discordant pairs. Pairs within the class cancel, so all rows may serve as the rest.
        below, surplus, tied = 0.0, 0.0, 0.0
        for line in range(height):
            surplus += table[line, place] * (2 * below + sizes[line] - total)
            tied += table[line, place] * (sizes[line] - table[line, place])
            below += sizes[line]
        across = known[place] * (total - known[place])
        if coefficient == _Coefficient.GAMMA:
            most = across - tied
        else:
            most = math.sqrt(across * (untied if coefficient == _Coefficient.TAU else rank_squares / total))
        if most > 0:
            score += known[place] * min(abs(surplus) / most, 1.0)
    return score / total if score else 0.0
