"""What a ranker's test says of each column."""

import enum
import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints


class Hypothesis(enum.Enum):
    """Which test goes with a ranker."""

    MEANS = enum.auto()
    WELCH = enum.auto()
    SPEARMAN = enum.auto()
    KENDALL = enum.auto()
    CHI_SQUARED = enum.auto()
    G = enum.auto()


class Verdict(NamedTuple):
    direction: Ints
    p: Floats


class Evidence:
    """In column order. The test is run when one of its results is first read."""

    def __init__(self, test: Callable[[], Verdict]) -> None:
        self._test = test

    @property
    def direction(self) -> Ints:
        """1 if higher values go with the positive class or a higher target, -1 if lower ones do.

        It is 0 for a nominal column, and with more than two classes.
        """
        return self._verdict.direction

    @property
    def p(self) -> Floats:
        return self._verdict.p

    @functools.cached_property
    def q(self) -> Floats:
        """Benjamini and Hochberg's adjusted p: the least false discovery rate at which the column is kept."""
        falling, q = np.argsort(self.p)[::-1], np.empty(len(self.p))
        q[falling] = np.minimum.accumulate(self.p[falling] * (len(q) / np.arange(len(q), 0, -1)))
        return q

    @functools.cached_property
    def _verdict(self) -> Verdict:
        return self._test()

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return Evidence, (functools.partial(Verdict, *self._verdict),)  # Without the rows.
