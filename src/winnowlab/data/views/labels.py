"""The labels that nominal columns have, tallied by class. A label without rows is not among them."""

from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Ints
from winnowlab.core.jit import kernel
from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import expand_column
from winnowlab.data.views.tallies import blank_table, line_total, tally


class Labels(NamedTuple):
    """The labels of all nominal columns, in one run."""

    columns: Ints  # each label's column
    numbers: Ints  # each label's number in its column
    counts: Floats  # classes x labels: the weight of the rows that have the label
    known: Floats  # classes x labels: the weight of the rows that have any label in that column
    modes: Ints  # of each column that has gaps and labels, the commonest label; among equals, the one seen first

    def imputed(self, class_weights: Floats) -> "Labels":
        """As if each column's mode filled its gaps."""
        counts, everything = self.counts.copy(), np.broadcast_to(class_weights[:, np.newaxis], self.known.shape)
        counts[:, self.modes] += (everything - self.known)[:, self.modes]
        return self._replace(counts=counts, known=everything)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.counts.sum(axis=0) / self.known.sum(axis=0))


def tally_labels(data: Dataset) -> Labels:
    """A view."""
    nominal = np.flatnonzero(data.label_counts)
    codes = data.take_columns(nominal).codes
    counts, known = np.empty((2, data.n_classes, len(codes.levels)))
    modes = np.full(len(nominal), -1)
    scratch = blank_table(codes, data.n_classes), np.empty(data.n_rows, np.uint32)
    if len(nominal):
        _tally_labels(codes, data.y, data.weights, data.class_weights, *scratch, counts, known, modes)
    columns = np.repeat(nominal, codes.level_counts)
    return Labels(columns, codes.levels.astype(np.int64), counts, known, modes[modes >= 0])


@kernel
def _tally_labels(
    codes: Codes,
    y: Indices,
    weights: Floats,
    class_weights: Floats,
    table: Floats,
    expanded: Indices,
    counts: Floats,
    known: Floats,
    modes: Ints,
) -> None:
    """Lay the columns' tallies side by side. The mode is found by row, so that labels' names do not matter."""
    width = len(class_weights)
    for column in range(len(modes)):
        first, height = codes.level_starts[column], tally(codes, column, y, weights, class_weights, table)
        most = 0.0
        for line in range(height):
            most = max(most, line_total(table, line, width))
            for place in range(width):
                counts[place, first + line] = table[line, place]
                known[place, first + line] = class_weights[place] - table[height, place]
        if codes.has_missing[column]:
            expand_column(codes.matrix, column, codes.zero_codes[column], expanded)
            for code in expanded:
                if code < height and line_total(table, code, width) == most:
                    modes[column] = first + code
                    break
