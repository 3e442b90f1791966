"""Numbering subsets, so that one met again is known without keeping its columns."""

import numpy as np

from winnowlab.core.arrays import Indices, Ints, Words
from winnowlab.core.bits import random_word
from winnowlab.core.jit import helper, kernel
from winnowlab.core.subsets import Moves

_FIRST_ROOM = 1024


class SubsetIndex:
    """A hash table of 64-bit keys. A subset's key is the XOR of a random word for each of its columns (Zobrist),
    so a move's key costs only its flips. Among ten million subsets, two share a key in 3 runs of a million.
    """

    def __init__(self) -> None:
        self._count = 0
        self._keys = np.empty(_FIRST_ROOM, np.uint64)
        self._slots = np.zeros(2 * _FIRST_ROOM, np.uint32)

    def number(self, moves: Moves) -> tuple[Ints, Ints]:
        """Each move's number, counting distinct subsets from 0, and the moves that bring a new subset."""
        n_placed = self._count
        if self._count + moves.n_moves > len(self._keys):
            room = 1 << (self._count + moves.n_moves).bit_length()
            keys, self._keys = self._keys, np.empty(room, np.uint64)
            self._keys[: self._count] = keys[: self._count]
            self._slots, n_placed = np.zeros(2 * room, np.uint32), 0
        numbers, new = np.empty(moves.n_moves, np.int64), np.empty(moves.n_moves, np.int64)
        n_new = _number(*moves, self._keys, self._slots, n_placed, self._count, numbers, new)
        self._count += n_new
        return numbers, new[:n_new]


@helper
def _slot_of(key: np.uint64, keys: Words, slots: Indices) -> np.int64:
    slot = np.int64(key & np.uint64(len(slots) - 1))
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _number(
    parent: Ints,
    flips: Ints,
    starts: Ints,
    keys: Words,
    slots: Indices,
    n_placed: int,
    count: int,
    numbers: Ints,
    new: Ints,
) -> int:
    """Look each move up by linear probing, and add it if absent. A slot holds a number plus 1, or 0 if free."""
    for number in range(n_placed, count):
        slots[_slot_of(keys[number], keys, slots)] = number + 1
    seed = parent_key = np.uint64(0)
    for column in parent:
        parent_key ^= random_word(seed, column)
    n_new = 0
    for move in range(len(numbers)):
        key = parent_key
        for place in range(starts[move], starts[move + 1]):
            key ^= random_word(seed, flips[place])
        slot = _slot_of(key, keys, slots)
        if not slots[slot]:
            keys[count + n_new], new[n_new] = key, move
            n_new += 1
            slots[slot] = count + n_new
        numbers[move] = slots[slot] - 1
    return n_new
