"""The subsets that a search may try. It moves units: single columns, and blocks that go in or out together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from winnowlab.core.arrays import Flags, Ints
from winnowlab.core.errors import InputError, counted
from winnowlab.core.subsets import Moves


class Space:
    """Every subset holds the forced columns and some units, which are numbered by their lowest columns.

    A block with a forced column is forced whole. Units of nothing but idle columns are left out, except for
    as many as an exact size needs, which are the padding.
    """

    def __init__(self, idle: Flags, forced: Ints, blocks: Sequence[Ints], k: int | None, exact: bool) -> None:
        leaders = np.arange(len(idle))
        for block in blocks:
            leaders[block] = block.min()
        is_forced, is_useful = _spread(forced, leaders), _spread(~idle, leaders)
        self.forced = is_forced.nonzero()[0]
        self.exact = exact and k is not None
        self.most = len(idle) if k is None else k
        if len(self.forced) > self.most:
            forced_in = counted(len(self.forced), "column")
            raise InputError(f"k is {k}, but {forced_in} are forced in, blocks included; raise k, or force fewer")
        self._units = _grouped(is_useful & ~is_forced, leaders)
        self.sizes = self._units.starts[1:] - self._units.starts[:-1]
        self.n_units = len(self.sizes)
        self.unit_of = np.full(len(idle), -1)  # for each column; -1 if it is in none
        self.unit_of[self._units.flips] = np.arange(self.n_units).repeat(self.sizes)
        self.has_blocks = self.n_units < len(self._units.flips)
        self.padding = self._pad(_grouped(~is_useful & ~is_forced, leaders)) if self.exact else self.forced[:0]
        self.fixed = np.sort(np.concatenate((self.forced, self.padding)))
        self.room = self.most - len(self.fixed)  # for the units' columns

    def nothing(self) -> Flags:
        return np.zeros(self.n_units, np.bool_)

    def columns(self, held: Flags) -> Ints:
        """The subset that holds these units, rising."""
        columns = self.unit_columns(held)
        return np.sort(np.concatenate((self.fixed, columns))) if self.has_blocks or len(self.fixed) else columns

    def unit_columns(self, held: Flags) -> Ints:
        return self._units.flips[held.repeat(self.sizes) if self.has_blocks else held]

    def columns_of(self, unit: int) -> Ints:
        return self._units.between(unit, unit + 1).flips

    def units_in(self, columns: Ints) -> Flags:
        return np.isin(self._units.flips[self._units.starts[:-1]], columns)

    def size(self, held: Flags) -> int:
        return len(self.fixed) + int(self.sizes[held].sum() if self.has_blocks else np.count_nonzero(held))

    def alone(self, held: Flags) -> Moves:
        """One subset, as the move that flips nothing."""
        return Moves(self.columns(held), np.zeros(0, np.int64), np.zeros(2, np.int64))

    def moves(self, held: Flags, flips: Ints, starts: Ints) -> Moves:
        """From moves that flip units to moves that flip columns."""
        if not self.has_blocks:
            return Moves(self.columns(held), self._units.flips[flips], starts)
        flipped = self._units.take(flips)
        return Moves(self.columns(held), flipped.flips, flipped.starts[starts])

    def additions(self, held: Flags) -> Ints:
        """The units that may come in."""
        return self._within((~held).nonzero()[0], self.most - self.size(held))

    def removals(self, held: Flags) -> Ints:
        """The units that may go out."""
        units = held.nonzero()[0]
        return self._within(units, self.size(held) - self.most) if self.exact else units

    def fill(self, order: Ints, count: int, fewest: int) -> Flags:
        """Of the units that fit when taken in this order: the first `count`, and more if the size limits ask it."""
        fitting = order[_first_that_fit(self.sizes[order], self.room, self.exact)]
        lacking = self.room if self.exact else fewest - len(self.fixed)
        needed = int(np.searchsorted(self.sizes[fitting].cumsum(), lacking)) + 1 if lacking > 0 else 0
        held = self.nothing()
        held[fitting[: max(count, needed)]] = True
        return held

    def _within(self, units: Ints, gap: int) -> Ints:
        """Those that fit the gap and, for an exact size, leave one that the others can close."""
        if not self.has_blocks:
            return units if gap > 0 else units[:0]
        counts = Counter(self.sizes[units].tolist())
        fitting = [size for size in counts if size <= gap]
        if self.exact:
            fitting = [size for size in fitting if _sums(counts - Counter([size])) >> (gap - size) & 1]
        return units[np.isin(self.sizes[units], fitting)]

    def _pad(self, spare: Moves) -> Ints:
        room, spare_sizes = self.most - len(self.forced), np.diff(spare.starts)
        useful_sums, spare_sums = (_sums(Counter(sizes.tolist())) for sizes in (self.sizes, spare_sizes))
        for count in range(room + 1):
            if spare_sums >> count & 1 and useful_sums >> (room - count) & 1:
                return spare.take(_first_that_fit(spare_sizes, count, True)).flips
        raise InputError(f"no choice of whole blocks has exactly {counted(self.most, 'column')}; change k")


def _spread(columns: Ints | Flags, leaders: Ints) -> Flags:
    """These columns, and all that share a block with them."""
    flags = np.zeros(len(leaders), np.bool_)
    flags[leaders[columns]] = True
    return flags[leaders]


def _grouped(wanted: Flags, leaders: Ints) -> Moves:
    columns = wanted.nonzero()[0]
    columns = columns[leaders[columns].argsort(kind="stable")]
    return Moves(columns[:0], columns, np.concatenate((leaders[columns] == columns, [True])).nonzero()[0])


def _sums(counts: Counter[int]) -> int:
    """A number whose bit s is set if some of these sizes add up to s."""
    sums = 1
    for size, count in counts.items():
        for power in range(count.bit_length()):  # Bundles of 1, 2, 4, ... and the rest make up any count.
            sums |= sums << size * min(1 << power, count + 1 - (1 << power))
    return sums


def _first_that_fit(sizes: Ints, room: int, exact: bool) -> Ints:
    if sizes.sum() == len(sizes):
        return np.arange(min(room, len(sizes)))
    later, taken = Counter(sizes.tolist()), []
    for place, size in enumerate(sizes.tolist()):
        later[size] -= 1
        if size <= room and (not exact or _sums(later) >> (room - size) & 1):
            taken.append(place)
            room -= size
    return np.array(taken, np.int64)
