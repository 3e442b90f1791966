"""Hall's correlation-based merit: columns that tell much about the target, and little about each other."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.jit import kernel
from winnowlab.core.subsets import Moves, Scores
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.bins import mdl_bins
from winnowlab.data.views.class_tables import Statistic, class_scores
from winnowlab.data.views.correlations import correlations, with_outcome
from winnowlab.data.views.redundancy import Redundancy

Singles = NDArray[np.float32]
Between = Callable[[int, Ints], Floats]  # the links of one column to others

_LEAST_UNCERTAINTY = 1e-6
# Pairs of columns that are remembered (128 MB), and that one kernel call sees.
_MOST_KEPT_PAIRS = 1 << 25
_MOST_STACKED_PAIRS = 1 << 22


class CfsObjective:
    """merit = sum of relevance / sqrt(size + 2 * sum of links), where both are symmetrical uncertainties.

    For a numeric target, both are correlations.

    A column's links to the others are computed when it first joins a parent. Each column's sum of links to the
    parent is kept up to date, so that a move of one column takes a constant time.
    """

    def __init__(self, data: Dataset) -> None:
        relevance, self.one_bin, between = _by_correlation(data) if data.target.numeric else _by_uncertainty(data)
        self.relevance = _as_in_weka(relevance).astype(np.float64)
        # Links are kept for the columns with several bins, in order. All others share a last place, of zeros.
        varied = np.flatnonzero(~self.one_bin)
        self.places = np.full(data.n_features, len(varied))
        self.places[varied] = np.arange(len(varied))
        self.links = _links_on_demand(between, varied)
        self._in_parent = np.zeros(data.n_features, np.bool_)
        self._to_parent = np.zeros(len(varied) + 1)

    def score(self, moves: Moves) -> Scores:
        self._move_to(moves.parent)
        merits, within = np.empty(moves.n_moves), self._links_within(moves)
        _merits(*moves, self._in_parent, self.relevance, self.places, self._to_parent, within, merits)
        return Scores(merits, np.empty((moves.n_moves, 0)))

    def _move_to(self, parent: Ints) -> None:
        in_parent = np.zeros(len(self._in_parent), np.bool_)
        in_parent[parent] = True
        for column in (in_parent != self._in_parent).nonzero()[0].tolist():
            self._to_parent += self.links(column) if in_parent[column] else -self.links(column)
        self._in_parent = in_parent

    def _links_within(self, moves: Moves) -> Floats:
        """For each move, the links among its own flips, in both directions, negated where one goes in and one out."""
        within = np.zeros(moves.n_moves)
        if len(moves.flips) < 2 or moves.is_single:
            return within
        lengths = np.diff(moves.starts)
        columns = np.flatnonzero(np.bincount(moves.flips[(lengths > 1).repeat(lengths)]))
        signs, places = np.where(self._in_parent[moves.flips], -1.0, 1.0), self.places[moves.flips]
        step = max(1, _MOST_STACKED_PAIRS // len(self._to_parent))
        for start in range(0, len(columns), step):
            stacked, lines = columns[start : start + step], np.full(len(self.places), -1)
            lines[stacked] = np.arange(len(stacked))
            links = np.array([self.links(column) for column in stacked.tolist()])
            _add_links_within(moves.starts, lines[moves.flips], places, signs, links, within)
        return within


def _by_uncertainty(data: Dataset) -> tuple[Floats, Flags, Between]:
    bins = data.view(mdl_bins)
    relevance = class_scores(data, bins, Statistic.SYMMETRICAL_UNCERTAINTY)
    return relevance, bins.level_counts < 2, Redundancy(data, bins).between


def _by_correlation(data: Dataset) -> tuple[Floats, Flags, Between]:
    every = data.view(correlations)

    def between(column: int, others: Ints) -> Floats:
        return every.with_column(column).take(others)

    return with_outcome(data), data.constant, between


def _as_in_weka(uncertainties: Floats) -> Singles:
    """Single precision, which also leaves sums in double precision exact, so that they can be undone."""
    return (uncertainties * (uncertainties >= _LEAST_UNCERTAINTY)).astype(np.float32)


def _links_on_demand(between: Between, varied: Ints) -> Callable[[int], Singles]:
    @functools.lru_cache(_MOST_KEPT_PAIRS // (len(varied) + 1))
    def links(column: int) -> Singles:
        found = np.zeros(len(varied) + 1)
        found[:-1] = between(column, varied) * (varied != column)
        return _as_in_weka(found)

    return links


@kernel
def _add_links_within(starts: Ints, lines: Ints, places: Ints, signs: Floats, links: Singles, within: Floats) -> None:
    """Add the links of each flip that has a line in `links` to the other flips of its move."""
    for move in range(len(within)):
        for flip in range(starts[move], starts[move + 1]):
            if lines[flip] >= 0:
                total = 0.0
                for other in range(starts[move], starts[move + 1]):
                    total += signs[other] * links[lines[flip], places[other]]
                within[move] += signs[flip] * total


@kernel
def _merits(
    parent: Ints,
    flips: Ints,
    starts: Ints,
    in_parent: Flags,
    relevance: Floats,
    places: Ints,
    to_parent: Floats,
    within: Floats,
    merits: Floats,
) -> None:
    """Each merit from the parent's two sums and the flipped columns' shares of them."""
    parent_relevance, parent_spread = 0.0, 0.0
    for column in parent:
        parent_relevance += relevance[column]
        parent_spread += 1 + to_parent[places[column]]
    for move in range(len(merits)):
        total, spread = parent_relevance, parent_spread + within[move]
        for column in flips[starts[move] : starts[move + 1]]:
            sign = -1.0 if in_parent[column] else 1.0
            total += sign * relevance[column]
            spread += sign * (1 + 2 * to_parent[places[column]])
        merits[move] = total / np.sqrt(spread) if spread > 0.5 else 0.0
