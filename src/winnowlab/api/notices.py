"""A result's notices."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from winnowlab.data.dataset import Dataset
from winnowlab.data.giveaways import giveaway_notices


class Notices(Sequence[str]):
    """Those given, and then any column that gives the target away, which is looked for only if someone reads them."""

    def __init__(self, given: Iterable[str], data: Dataset) -> None:
        self._given, self._data = tuple(given), data

    @functools.cached_property
    def _all(self) -> tuple[str, ...]:
        return (*self._given, *giveaway_notices(self._data))

    def __getitem__(self, position: Any) -> Any:
        return self._all[position]

    def __len__(self) -> int:
        return len(self._all)

    def __repr__(self) -> str:
        return repr(self._all)

    def __reduce__(self) -> tuple[type, tuple[tuple[str, ...]]]:
        return tuple, (self._all,)  # Without the rows.
