"""Work that methods share within a fold. It is done once, and its time is charged to each that uses it.

Otherwise the first method in a study would pay for the sorting and binning of all the others. Loading and
compiling kernels is charged to none.
"""

import dataclasses
import time
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from numba.core import event

from winnowlab.data.codes import Codes
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix

Value = TypeVar("Value")


@dataclasses.dataclass(eq=False)
class _Cost:
    own_seconds: float = 0.0
    nested_seconds: float = 0.0
    compiling_since: list[float] = dataclasses.field(default_factory=list)  # a kernel compiles its helpers in turn
    uses: set["_Cost"] = dataclasses.field(default_factory=set)  # directly or not


class _Done(NamedTuple):
    value: Any
    cost: _Cost


_running: ContextVar[_Cost | None] = ContextVar("running_work", default=None)


class _LeaveOutCompiling(event.Listener):  # type: ignore[misc]
    """Numba calls it in the thread that waits for its compiler."""

    def on_start(self, _: object) -> None:
        if cost := _running.get():
            cost.compiling_since.append(time.perf_counter())

    def on_end(self, _: object) -> None:
        if cost := _running.get():
            start = cost.compiling_since.pop()
            cost.nested_seconds += 0.0 if cost.compiling_since else time.perf_counter() - start


event.register("numba:compiler_lock", _LeaveOutCompiling())


class SharedWork:
    def __init__(self) -> None:
        self._done: dict[Hashable, _Done] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._done:
            self._done[key] = _do(make)
        value: Value = self._done[key].value
        if user := _running.get():
            cost = self._done[key].cost
            user.uses.update({cost}, cost.uses)
        return value

    def seconds(self, key: Hashable) -> float:
        """How long this work would have taken with nothing shared."""
        cost = self._done[key].cost
        return cost.own_seconds + sum(used.own_seconds for used in cost.uses)


def _do(make: Callable[[], object]) -> _Done:
    cost, user = _Cost(), _running.get()
    token, start = _running.set(cost), time.perf_counter()
    try:
        value = make()
    finally:
        _running.reset(token)
    seconds = time.perf_counter() - start
    cost.own_seconds = max(0.0, seconds - cost.nested_seconds)
    if user:
        user.nested_seconds += seconds
    return _Done(value, cost)


def sharing_views(data: Dataset) -> Dataset:
    """The same data, whose views count as shared work. Data made from it is plain again."""
    return _SharingDataset(**data.__getstate__())


class _SharingDataset(Dataset):
    @property
    def _work(self) -> SharedWork:
        work: SharedWork = self.__dict__.setdefault("_shared_work", SharedWork())
        return work

    @property
    def values(self) -> Matrix:
        return self._work.get("values", lambda: self.cells.values)

    @property
    def codes(self) -> Codes:
        return self._work.get("codes", lambda: self.cells.codes)

    def view(self, make: Callable[[Dataset], Value]) -> Value:
        return self._work.get(make, lambda: make(self))

    def replace(self, **changes: Any) -> Dataset:  # type: ignore[override]
        return Dataset(**self.__getstate__() | changes)
