"""A table as plain numbers: gaps filled, nominal columns one-hot, and each column's mean and deviation."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix, stored_cells, stored_rows
from winnowlab.data.views.means import column_deviation, column_mean, inverse_size

if TYPE_CHECKING:
    from scipy.sparse import csc_array

NUMERIC = -1
# In deviations. A new row is held within it, so that squares and log-odds stay finite.
_FARTHEST = 1e100


class Encoding(NamedTuple):
    """One entry for each output column, in the order of the input's columns.

    A numeric column gives one output, as does a nominal one of up to two labels; any other gives one for each label
    that a training row has. Dense and sparse storage give the same bits.
    """

    sources: Ints  # the input column
    labels: Ints  # the label that the output marks with a 1, or NUMERIC
    fills: Floats  # the input that stands in for a missing one: the mean, or the commonest label
    means: Floats
    deviations: Floats  # with n - 1; exactly 0 if the output is constant

    @classmethod
    def fit(cls, data: Dataset) -> Encoding:
        widths = np.maximum(data.label_counts, 1)
        starts = np.concatenate(([0], widths.cumsum()))
        sources = np.repeat(np.arange(data.n_features), widths)
        label_counts = data.label_counts[sources]
        labels = np.where(label_counts > 0, np.arange(len(sources)) - starts[sources], NUMERIC)
        every = cls(sources, labels, *np.zeros((3, len(sources))))
        _describe(data.values, data.weights, data.weights.sum(), starts, every)
        if not data.labels:
            return every
        return every.take(np.flatnonzero(np.where(label_counts > 2, every.means > 0, labels + 1 == label_counts)))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Encoding:
        sources, labels = (np.array(state[field], np.int64) for field in cls._fields[:2])
        return cls(sources, labels, *(np.array(state[field], np.float64) for field in cls._fields[2:]))

    def state(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return {field: values.tolist() for field, values in self._asdict().items()}

    def take(self, outputs: Ints | slice) -> Encoding:
        return Encoding._make([values[outputs] for values in self])

    def varying(self) -> Encoding:
        return self if self.deviations.all() else self.take(np.flatnonzero(self.deviations))

    def columns(self, values: Matrix, standardise: bool, out: Floats | None = None) -> Floats:
        """Shape (outputs, rows). Of a large sparse table, `take` a few outputs first."""
        out = np.empty((len(self.sources), values.n_rows)) if out is None else out
        _write_columns(values, self, standardise, out)
        return out

    def nonzeros(self, values: Matrix) -> Ints:
        """How many of each output's cells are not 0, before any centring."""
        counts = np.empty(len(self.sources), np.int64)
        _count_nonzeros(values, self, counts)
        return counts

    def sparse(self, values: Matrix, *, scaled: bool = False) -> csc_array[np.float64]:
        """Shape (rows, outputs), perhaps `scaled` by the deviations, but never centred, as that would fill it."""
        from scipy.sparse import csc_array

        starts = np.append(0, self.nonzeros(values).cumsum())
        rows, cells = np.empty(starts[-1], np.int64), np.empty(starts[-1])
        _write_nonzeros(values, self, scaled, rows, cells)
        return csc_array((cells, rows, starts), shape=(values.n_rows, len(self.sources)))


@kernel
def _describe(values: Matrix, weights: Floats, total: float, starts: Ints, out: Encoding) -> None:
    """Fill in each column's statistics. Zeros are weighed by subtraction, whether they are stored or not."""
    n = max(total, values.n_rows)  # Weights that are shares of 1 do not make the rows fewer.
    unbiased = n / (n - 1) if n > 1 else 1.0
    for column in range(len(starts) - 1):
        first, last = starts[column], starts[column + 1]
        if out.labels[first] == NUMERIC:
            mean, _, zeros, largest = column_mean(values, column, weights, total)
            out.fills[first] = out.means[first] = mean
            out.deviations[first] = column_deviation(values, column, weights, mean, zeros, largest, total / unbiased)
            continue
        mode = _count_labels(values, column, weights, total, out.means[first:last])
        for output in range(first, last):
            share = out.means[output] / total
            out.fills[output], out.means[output] = mode, share
            out.deviations[output] = math.sqrt(share * (1 - share) * unbiased)


@helper
def _count_labels(values: Matrix, column: int, weights: Floats, total: float, counts: Floats) -> int:
    """Weigh each label, with the gaps going to the mode, and return that. Of equals it is the first to appear."""
    cells, rows = stored_cells(values, column), stored_rows(values, column)
    missing = 0.0
    counts[0] = total
    for position in range(len(cells)):
        weight = weights[rows[position]]
        counts[0] -= weight
        if cells[position] == cells[position]:
            counts[int(cells[position])] += weight
        else:
            missing += weight
    most, mode = 0.0, 0
    for count in counts:
        most = max(most, count)
    for position in range(len(cells)):
        if rows[position] != position and counts[0] == most:  # A row that is not stored came first.
            break
        if cells[position] == cells[position] and counts[int(cells[position])] == most:
            mode = int(cells[position])
            break
    counts[mode] += missing
    return mode


@helper
def _encoded(value: float, label: int, fill: float) -> float:
    known = value if value == value else fill
    return known if label == NUMERIC else 1.0 * (known == label)


@helper
def _placed(value: float, scaling: tuple[float, float, float, float]) -> float:
    shrink, centre, scale, limit = scaling
    placed = (value * shrink - centre) * scale
    return limit if placed > limit else -limit if placed < -limit else placed


@kernel
def _write_columns(values: Matrix, encoding: Encoding, standardise: bool, out: Floats) -> None:
    """Fill, mark and standardise each output in one pass without branches, and with no division in it."""
    for output in range(len(encoding.sources)):
        source, label, fill = encoding.sources[output], encoding.labels[output], encoding.fills[output]
        cells, rows, column = stored_cells(values, source), stored_rows(values, source), out[output]
        scaling = 1.0, 0.0, 1.0, np.inf
        if standardise:
            deviation = encoding.deviations[output] if encoding.deviations[output] else 1.0
            shrink = inverse_size(deviation)
            scaling = shrink, encoding.means[output] * shrink, 1 / (deviation * shrink), _FARTHEST
        if values.sparse:
            for row in range(values.n_rows):
                column[row] = _placed(_encoded(0.0, label, fill), scaling)
            for position in range(len(cells)):
                column[rows[position]] = _placed(_encoded(cells[position], label, fill), scaling)
        else:
            for row in range(len(cells)):
                column[row] = _placed(_encoded(cells[row], label, fill), scaling)


@kernel
def _count_nonzeros(values: Matrix, encoding: Encoding, counts: Ints) -> None:
    """Rows that are not stored are counted together."""
    for output in range(len(counts)):
        cells, label = stored_cells(values, encoding.sources[output]), encoding.labels[output]
        fill, count = encoding.fills[output], (values.n_rows - len(cells)) * (label == 0)
        for position in range(len(cells)):
            count += _encoded(cells[position], label, fill) != 0
        counts[output] = count


@kernel
def _write_nonzeros(values: Matrix, encoding: Encoding, scaled: bool, out_rows: Ints, out_cells: Floats) -> None:
    """Output after output. Only one that marks the label 0 visits the rows that are not stored."""
    count = 0
    for output in range(len(encoding.sources)):
        source, label, fill = encoding.sources[output], encoding.labels[output], encoding.fills[output]
        cells, rows, position = stored_cells(values, source), stored_rows(values, source), 0
        divisor, limit = (encoding.deviations[output], _FARTHEST) if scaled else (1.0, np.inf)
        for step in range(values.n_rows if label == 0 else len(cells)):
            row = step if label == 0 else np.int64(rows[step])
            is_stored = position < len(cells) and rows[position] == row
            value = _encoded(cells[position] if is_stored else 0.0, label, fill)
            position += is_stored
            if value != 0:
                out_rows[count], out_cells[count] = row, min(max(value / divisor, -limit), limit)
                count += 1
