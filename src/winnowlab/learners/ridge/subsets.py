"""Ridge for many small subsets, from the columns' products and one shared factor."""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.subsets import Moves
from winnowlab.data.views.encoding import Encoding
from winnowlab.learners.linear.algebra import LEAST_PIVOT, combine, dot, gram, project, solve
from winnowlab.learners.ridge.problem import Problem

# With more columns, a search meets too few of their pairs for a table of all to pay.
_MOST_TABULATED = 256


class _Room(NamedTuple):
    in_parent: Flags  # by feature
    flipped: Flags
    wanted: Ints  # the outputs of the subset at hand
    factored: Ints  # the outputs that `factor` is of
    factor: Floats
    right: Floats
    coefficients: Floats
    pull: Floats


class HeldColumns(NamedTuple):
    """Encoded columns, dense and standardised, each a row of an array."""

    starts: Ints  # where each feature's outputs begin
    train: Floats
    test: Floats
    products: Floats  # of all pairs, in the lower triangle; empty if they are computed when needed
    with_targets: Floats  # targets x outputs
    means: Floats
    penalty: float

    @classmethod
    def of(cls, problem: Problem, encoding: Encoding) -> "HeldColumns":
        train, test = (encoding.columns(data.values, standardise=True) for data in (problem.train, problem.test))
        if np.any(problem.row_scales != 1):
            train *= problem.row_scales
        starts = encoding.sources.searchsorted(np.arange(problem.train.n_features + 1))
        side = len(train) + 2 if len(train) <= _MOST_TABULATED else 0
        products, with_targets = np.empty((side, side)), np.empty((len(problem.means), len(train)))
        held = cls(starts, train, test, products, with_targets, problem.means, problem.penalty)
        _multiply(held, np.arange(len(train)), np.ones(train.shape[1]), problem.targets)
        return held

    def predict(self, moves: Moves, reach: int) -> Floats:
        """Shape (targets, moves, test rows). No parent, with what a move adds, has more than `reach` outputs."""
        flags, lists = np.zeros((2, len(self.starts)), np.bool_), np.empty((2, reach), np.int64)
        room = _Room._make((*flags, *lists, np.empty((reach, reach)), *np.empty((3, reach))))
        predictions = np.zeros((len(self.means), moves.n_moves, self.test.shape[1]))
        _predict_moves(self, moves, room, predictions)
        return predictions


@kernel
def _multiply(held: HeldColumns, outputs: Ints, ones: Floats, targets: Floats) -> None:
    """The columns' products with each other and with the targets: once, so that no subset reads the rows again."""
    if len(held.products):
        gram(held.train, outputs, ones, held.products)
    for target in range(len(targets)):
        project(held.train, outputs, targets[target], 1, held.with_targets[target])


@kernel
def _predict_moves(held: HeldColumns, moves: Moves, room: _Room, predictions: Floats) -> None:
    """Solve each move's subset, and write its test rows' predictions.

    A subset keeps the rows of Cholesky's factor that it shares with the one before, and adds its own. One that only
    drops an output is solved with its parent's factor, under the constraint that this coefficient is 0.
    """
    for feature in moves.parent:
        room.in_parent[feature] = True
    n_factored = 0
    for move in range(len(moves.starts) - 1):
        flips = moves.flips[moves.starts[move] : moves.starts[move + 1]]
        drops_one = len(flips) == 1 and room.in_parent[flips[0]] and _width(held, flips[0]) == 1
        size = _list_outputs(held, moves.parent, flips[:0] if drops_one else flips, room)
        n_factored = _refactor(held, size, n_factored, room)
        outputs, coefficients, dropped = room.wanted[:size], room.coefficients[:size], 0
        if drops_one:
            for place in range(size):
                room.right[place] = outputs[place] == held.starts[flips[0]]
                dropped = place if room.right[place] else dropped
            solve(room.factor, room.right, room.pull[:size])
        for target in range(len(held.means)):
            for place in range(size):
                room.right[place] = held.with_targets[target, outputs[place]]
            solve(room.factor, room.right, coefficients)
            if drops_one:
                excess = coefficients[dropped] / room.pull[dropped]
                for place in range(size):
                    coefficients[place] -= excess * room.pull[place]
                coefficients[dropped] = 0.0
            predicted = predictions[target, move]
            combine(held.test, outputs, coefficients, 1, predicted)
            for row in range(len(predicted)):
                predicted[row] += held.means[target]


@helper
def _width(held: HeldColumns, feature: int) -> int:
    return int(held.starts[feature + 1] - held.starts[feature])


@helper
def _list_outputs(held: HeldColumns, parent: Ints, flips: Ints, room: _Room) -> int:
    """The parent's that stay, then those that are added. Returns how many."""
    size = 0
    for feature in flips:
        room.flipped[feature] = True
    for place in range(len(parent) + len(flips)):
        feature = parent[place] if place < len(parent) else flips[place - len(parent)]
        if room.flipped[feature] != room.in_parent[feature]:
            for output in range(held.starts[feature], held.starts[feature + 1]):
                room.wanted[size] = output
                size += 1
    for feature in flips:
        room.flipped[feature] = False
    return size


@helper
def _refactor(held: HeldColumns, size: int, n_factored: int, room: _Room) -> int:
    """Make the factor that of the wanted outputs, with reciprocals on its diagonal, as `solve` takes it."""
    shared = 0
    while shared < min(size, n_factored) and room.factored[shared] == room.wanted[shared]:
        shared += 1
    for line in range(shared, size):
        room.factored[line] = output = room.wanted[line]
        row = room.factor[line]
        if len(held.products):
            for place in range(line + 1):
                row[place] = held.products[max(output, room.wanted[place]), min(output, room.wanted[place])]
        else:
            project(held.train, room.wanted[: line + 1], held.train[output], 1, row)
        for place in range(line):
            row[place] = (row[place] - dot(row[:place], room.factor[place])) * room.factor[place, place]
        pivot = row[line] + held.penalty - dot(row[:line], row)
        row[line] = 1 / math.sqrt(max(pivot, LEAST_PIVOT * row[line]))
    return size
