"""The maximal information coefficient of Reshef et al., by their approximation."""

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.method import Takes, param
from winnowlab.core.pool import parallel_blocks
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.forecast import Quadratic
from winnowlab.data.views.tallies import blank_table, tabulate_logs
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.mic.grids import Scratch, score_against_classes, score_against_numbers
from winnowlab.validation.context import Context

_MOST_STATES = 1 << 27  # a gigabyte for each thread


class Mic(Ranker, name="mic"):
    """The maximal information coefficient. It takes labels, and more than two classes, in sorted order."""

    takes = Takes.ANY_TARGET

    alpha: float = param(default=0.6, above=0, at_most=1, doc="A grid has at most rows ** alpha cells.")
    clumps: int = param(default=15, at_least=1, doc="Places that are tried for each cut of a grid.")

    def cost(self, data: Dataset) -> Quadratic:
        parts = data.n_rows**self.alpha / 2
        clumps = np.minimum(data.codes.level_counts, self.clumps * parts)
        return Quadratic(float((clumps**2 * np.minimum(clumps, parts)).sum()), power=3 * self.alpha)

    def scores(self, data: Dataset, context: Context) -> Floats:
        ordered, numeric = _in_label_order(data), data.target.numeric
        codes, scores = ordered.codes, np.empty(data.n_features)
        y = np.unique(data.outcome, return_inverse=True)[1].astype(np.uint32) if numeric else ordered.y
        totals, logs = np.bincount(y, data.weights, data.n_classes).astype(np.float64), tabulate_logs(data.weights)
        longest = max(int(codes.level_counts.max()), len(totals))
        most_parts = min(longest, int(max(data.weights.sum() ** self.alpha, 4) / 2))
        most_clumps = min(longest, self.clumps * most_parts)
        if most_parts * (longest if numeric else most_clumps) > _MOST_STATES:
            raise InputError(f"mic would need grids of {most_parts:,} parts; lower alpha, the rows or their weights")
        task = (codes, y, data.weights, totals, float(self.alpha), self.clumps)

        def score_columns(start: int, stop: int) -> None:
            most_bins = most_parts if numeric else data.n_classes
            before = np.empty((most_clumps + 1) * min(most_parts, most_bins) + most_bins * most_parts)
            least = np.empty((most_parts, most_clumps + 1), np.int64)
            sizes, numbers = np.empty((2, longest)), np.empty((5, longest + 1), np.int64)
            scratch = Scratch._make((logs, *sizes, *numbers, before, least))
            if numeric:
                room = np.empty(data.n_rows, np.uint32), np.empty(longest * most_parts), np.empty(longest + 1, np.int64)
                score_against_numbers(*task, start, stop, *room, scratch, scores)
            else:
                table = blank_table(codes, data.n_classes)
                score_against_classes(*task, start, stop, table, np.empty(table.size), scratch, scores)

        work = codes.matrix.cells_per_column + most_clumps**2 * most_parts * (most_parts if numeric else 1)
        parallel_blocks(score_columns, data.n_features, work, "mic")
        return scores


def _in_label_order(data: Dataset) -> Dataset:
    """With labels and classes numbered in sorted order, whatever order a file declared them in."""
    y = _sorted_places(data.target.classes)[data.y].astype(np.uint32)
    if not data.labels:
        return data.replace(y=y)
    values = data.values._replace(cells=data.values.cells.copy())
    for column, labels in data.labels.items():
        cells, places = values.cells[values.starts[column] : values.starts[column + 1]], _sorted_places(labels)
        known = ~np.isnan(cells)
        # The first label stays 0, since a sparse column leaves it out.
        cells[known] = (places - places[0])[cells[known].astype(np.int64)]
    return data.replace(y=y, cells=Cells(values))


def _sorted_places(labels: tuple[str, ...]) -> Ints:
    try:
        return np.argsort([float(label) for label in labels], kind="stable").argsort()
    except ValueError:
        return np.argsort(labels, kind="stable").argsort()
