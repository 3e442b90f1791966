"""Areas under the ROC and precision-recall curves, for many models at once.

The bits of a probability sort as it does. With the row's class packed into their lowest place, NumPy's vectorised
sort of plain words does all the ordering, several times faster than finding the order of the rows.
"""

import numpy as np

from winnowlab.core.arrays import Floats, Indices, Words
from winnowlab.core.bits import trailing_zeros
from winnowlab.core.jit import helper, kernel

_ONE = np.uint64(1)
_WORD_BITS = 64


def roc_areas(scores: Floats, y: Indices, weights: Floats, label: int) -> Floats:
    """For each row of `scores`, which are the probabilities of the class `label`."""
    keys, are_weights_equal = _keys(scores, y, weights, label)
    areas = np.empty(len(keys))
    if are_weights_equal:
        keys.sort()
        _mann_whitney(keys, areas)
    else:
        _walk_down(*_sorted_with_weights(keys, weights), areas, np.empty(len(keys)))
    return areas


def precision_recall_areas(scores: Floats, y: Indices, weights: Floats, label: int) -> Floats:
    keys, are_weights_equal = _keys(scores, y, weights, label)
    areas = np.empty(len(keys))
    if are_weights_equal:
        keys.sort()
        _walk_down(keys, weights[np.newaxis], np.empty(len(keys)), areas)
    else:
        _walk_down(*_sorted_with_weights(keys, weights), np.empty(len(keys)), areas)
    return areas


def _keys(scores: Floats, y: Indices, weights: Floats, label: int) -> tuple[Words, bool]:
    keys = np.empty(scores.shape, np.uint64)
    return keys, _pack(np.ascontiguousarray(scores).view(np.uint64), y, weights, label, keys)


def _sorted_with_weights(keys: Words, weights: Floats) -> tuple[Words, Floats]:
    return np.sort(keys), weights[keys.argsort()]


@kernel
def _pack(bits: Words, y: Indices, weights: Floats, label: int, keys: Words) -> bool:
    """Keys that a plain sort orders: each score's bits, with the sign shifted out and the row's class put in.

    Returns whether all weights are equal.
    """
    for model in range(len(keys)):
        for row in range(len(y)):
            keys[model, row] = (bits[model, row] << _ONE) | np.uint64(y[row] == label)
    n_others = 0
    for row in range(len(weights)):
        n_others += weights[row] != weights[0]
    return n_others == 0


@kernel
def _mann_whitney(sorted_keys: Words, areas: Floats) -> None:
    """The sum of the positives' ranks, less half the ties. Both loops vectorise; the second marks ties in a word."""
    n_rows = sorted_keys.shape[1]
    for model in range(len(areas)):
        keys = sorted_keys[model]
        positives = ranks = tied_pairs = 0
        for place in range(n_rows):
            is_positive = int(np.int64(keys[place] & _ONE))
            positives += is_positive
            ranks += place & -is_positive
        for first in range(0, n_rows - 1, _WORD_BITS):
            block, marks = keys[first : first + _WORD_BITS + 1], np.uint64(0)
            for place in range(len(block) - 1):
                marks |= np.uint64(block[place] ^ block[place + 1] == _ONE) << np.uint64(place)
            while marks:
                tied_pairs += _pairs_tied_at(keys, first + trailing_zeros(marks))
                marks &= marks - _ONE
        wins = ranks - positives * (positives - 1) // 2
        areas[model] = (wins - tied_pairs / 2) / (positives * (n_rows - positives))


@helper
def _pairs_tied_at(keys: Words, last_negative: int) -> int:
    """The run of negatives that ends here, times the run of positives of the same score that follows it."""
    negative, start, stop = keys[last_negative], last_negative, last_negative + 1
    while start >= 0 and keys[np.uint64(start)] == negative:
        start -= 1
    while stop < len(keys) and keys[np.uint64(stop)] == negative + _ONE:
        stop += 1
    return (last_negative - start) * (stop - last_negative - 1)


@kernel
def _walk_down(sorted_keys: Words, sorted_weights: Floats, roc: Floats, precision_recall: Floats) -> None:
    """Both areas in one walk, where a run of equal scores is one step. One row of weights may serve all models."""
    n_rows = sorted_keys.shape[1]
    for model in range(len(sorted_keys)):
        keys, weights = sorted_keys[model], sorted_weights[min(model, len(sorted_weights) - 1)]
        found = called = found_before = called_before = pairs = precisions = 0.0
        for step in range(n_rows):
            place = np.uint64(n_rows - 1 - step)
            found += weights[place] * np.int64(keys[place] & _ONE)
            called += weights[place]
            if place == 0 or keys[place - _ONE] ^ keys[place] > _ONE:
                pairs += (called - found - called_before + found_before) * (found + found_before)
                precisions += (found - found_before) * found / called
                found_before, called_before = found, called
        roc[model] = pairs / (2 * found * (called - found))
        precision_recall[model] = precisions / found
