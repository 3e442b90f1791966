"""Smoothing numeric columns within bins of equal width."""

import dataclasses
from typing import Any, Literal, Self

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.jit import kernel
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.tallies import level_weights
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.by_column import ByColumn
from winnowlab.steps.edits import dense, names_of, noted, numeric_columns, positions_of, with_cells
from winnowlab.steps.summaries import Summary, ranges, summarise


@dataclasses.dataclass(frozen=True, eq=False)
class Smoothing(ByColumn):
    """A staircase for each column: a value that reaches n of the cuts becomes `values[n]`."""

    cuts: Floats
    values: Floats

    def apply(self, data: Dataset) -> Dataset:
        if not self.names:
            return data
        data = dense(data) if self._moves_zeros else data
        cells = data.values.cells.copy()
        _replace_by_stairs(cells, data.values.starts, positions_of(data, self.names), self.cuts, self.values)
        return noted(with_cells(data, cells), f"smooth changed {counted(len(self.names), 'numeric column')}.")

    @property
    def _moves_zeros(self) -> bool:
        return bool(np.take_along_axis(self.values, (self.cuts <= 0).sum(axis=1, keepdims=True), axis=1).any())

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        smoothing = super().from_state(state)
        if state and (smoothing.cuts.ndim != 2 or smoothing.values.shape != (len(state), smoothing.cuts.shape[1] + 1)):
            raise ValueError("there must be one more value than cuts")
        return smoothing


class Smooth(Step, name="smooth"):
    """Cut each numeric column into bins of equal width, and replace a value by its bin's mean, median or boundary.

    A bin holds its lower limit; a value out of range goes to the end bin; an empty bin gives its middle.
    With `keep_zeros=True` it takes sparse data too.
    """

    takes = Takes.ANY_TARGET & ~Takes.SPARSE

    by: Literal["mean", "median", "boundary"] = param(
        doc="what replaces a value; the boundary is the nearer one, or else the lower", default="median", kw_only=False
    )
    bins: int = param(doc="how many bins", default=10, at_least=1, at_most=1000)
    observed: bool = param(doc="take a bin's smallest and largest training values as its boundaries", default=False)
    keep_zeros: bool = param(doc="leave every 0 as it is", default=False)

    def check(self, data: Dataset) -> None:
        if data.sparse and not self.keep_zeros:
            raise InputError(f"smooth cannot take {data.source}, which has sparse columns; add keep_zeros=True")

    def check_parameters(self) -> None:
        if self.observed and self.by != "boundary":
            raise InputError(f"smooth({self.by}) uses no boundaries; write smooth(boundary, observed=True)")

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform]:
        edges, summary = self._bins(train)
        middles = edges[:, :-1] / 2 + edges[:, 1:] / 2

        def or_middles(values: Floats) -> Floats:
            return np.where(np.isnan(values), middles.reshape(-1), values).reshape(middles.shape)

        if self.by != "boundary":
            cuts, values = edges[:, 1:-1], or_middles(summary.means if self.by == "mean" else summary.medians)
        elif self.observed:
            cuts, values = _nearer_boundary(edges, or_middles(summary.lows), or_middles(summary.highs))
        else:
            cuts, values = _nearer_boundary(edges, edges[:, :-1], edges[:, 1:])
        if self.keep_zeros:
            cuts, values = _with_stair_for_zero(cuts, values)
        columns = numeric_columns(train)
        smoothing = Smoothing(names_of(train, columns), cuts.take(columns, axis=0), values.take(columns, axis=0))
        return smoothing.apply(train), smoothing

    def _bins(self, train: Dataset) -> tuple[Floats, Summary]:
        """Each column's edges, and a summary of each bin of each column."""
        levels, starts = train.codes.levels, train.codes.level_starts
        lows, highs = (ends[:, None] for ends in ranges(train))
        # Dividing last puts an edge on 0.3, not just above it. The power of two keeps the product finite.
        edges = (lows / 4096 + (highs / 4096 - lows / 4096) * np.arange(self.bins + 1) / self.bins) * 4096
        edges[:, -1:] = highs
        n_bins, bin_of_level = train.n_features * self.bins, levels.copy()
        numbers = np.arange(n_bins, dtype=np.float64).reshape(-1, self.bins)
        _replace_by_stairs(bin_of_level, starts, np.arange(train.n_features), edges[:, 1:-1].copy(), numbers)
        bin_starts = bin_of_level.searchsorted(np.arange(n_bins + 1.0))
        return edges, summarise(levels, level_weights(train.codes, train.weights), bin_starts)


def _nearer_boundary(edges: Floats, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
    """Two stairs for each bin. The second starts just above the middle, so that a tie goes down."""
    turns = np.nextafter(lows / 2 + highs / 2, highs)
    shape = (len(edges), 2 * lows.shape[1])
    return np.dstack([turns, edges[:, 1:]]).reshape(shape)[:, :-1], np.dstack([lows, highs]).reshape(shape)


def _with_stair_for_zero(cuts: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The same stairs, but for one that holds 0 alone."""
    around_zero = np.broadcast_to([0.0, np.nextafter(0.0, 1.0)], (len(cuts), 2))
    new_cuts = np.sort(np.hstack([cuts, around_zero]), axis=1)
    n_below = (cuts < 0).sum(axis=1, keepdims=True)
    stairs = np.arange(values.shape[1] + 2)
    new_values = np.take_along_axis(values, np.where(stairs <= n_below, stairs, np.maximum(stairs - 2, 0)), axis=1)
    new_values[:, 1:][new_cuts == 0] = 0
    return new_cuts, new_values


@kernel
def _replace_by_stairs(cells: Floats, starts: Ints, columns: Ints, cuts: Floats, values: Floats) -> None:
    """Replace each known cell of the columns by its stair's value, found by a binary search with no branch."""
    for place in range(len(columns)):
        own_cuts, own_values = cuts[place], values[place]
        own_cells = cells[starts[columns[place]] : starts[columns[place] + 1]]
        for cell in range(len(own_cells)):
            value, stair, width = own_cells[cell], 0, len(own_values)
            while width > 1:
                half = width >> 1
                stair += half * (value >= own_cuts[np.uint64(stair + half - 1)])
                width -= half
            own_cells[cell] = own_values[stair] if value == value else value
