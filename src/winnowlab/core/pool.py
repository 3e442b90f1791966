"""The one thread pool. Kernels release the GIL, so threads use every core and share all data.

The caller always works too, and takes on spare threads between items. So maps nest freely: an inner one runs
in its own thread while the outer one keeps all cores busy, and spreads out when the outer one runs dry.
"""

import contextvars
import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from winnowlab.core.blas import limited_blas
from winnowlab.core.errors import InputError
from winnowlab.core.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 256
# About a third of a millisecond of simple steps: less would not pay for waking a thread.
_LEAST_WORK = 200_000
# About a tenth of a second: Ctrl-C and progress are seen only between blocks.
_MOST_WORK = 200_000_000
_BLOCKS_PER_THREAD = 4


class _Abandoned(BaseException):
    """Ends work whose outer map has failed or was interrupted."""


class _Crew:
    def __init__(self, size: int) -> None:
        self.size = size
        self.spare = threading.Semaphore(size - 1)


_crew: contextvars.ContextVar[_Crew | None] = contextvars.ContextVar("crew", default=None)
# The errors of each map that this work is part of.
_outer_errors: contextvars.ContextVar[tuple[dict[int, BaseException], ...]] = contextvars.ContextVar(
    "errors", default=()
)
_executor: ThreadPoolExecutor


def _start_executor() -> None:
    global _executor
    _executor = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="winnowlab")


_start_executor()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_executor)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    crew = _crew.get()
    return crew.size if crew else 1


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Let the work inside use `jobs` threads. None and -1 mean every core, -2 all but one, and so on."""
    if jobs is not None and (jobs == 0 or not hasattr(jobs, "__index__")):
        raise InputError(f"jobs is {jobs!r}; give a number of threads, or -1 for every core")
    jobs = -1 if jobs is None else jobs
    size = jobs if jobs > 0 else max(1, core_count() + 1 + jobs)
    token = _crew.set(_Crew(min(size, _MOST_THREADS)))
    try:
        with limited_blas(size) if size < core_count() else nullcontext():
            yield
    finally:
        _crew.reset(token)


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item], label: str | None = None) -> list[Result]:
    """`function` of each item, in order. The first error stops the rest. A label shows progress."""
    crew = _crew.get() or _Crew(1)
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}
    outer_errors, positions = _outer_errors.get(), itertools.count()
    helpers: list[Future[None]] = []
    # Then BLAS's own threads would only fight ours.
    takes_the_cores = crew.size > 1 and len(items) > 1

    # It is handed itself: naming itself would make a cycle, which keeps `function`'s arrays until the collector runs.
    def work(itself: Callable[..., None]) -> None:
        while not errors and (position := next(positions)) < len(items):
            try:
                if any(outer_errors):
                    raise _Abandoned
                if position + 1 < len(items) and crew.spare.acquire(blocking=False):
                    helpers.append(_executor.submit(contextvars.copy_context().run, _help_out, itself, crew))
                results[position] = function(items[position])
                advance(1)
            except BaseException as error:
                errors[position] = error

    token = _outer_errors.set((*outer_errors, errors))
    try:
        with track(label, len(items)) as advance, limited_blas(1) if takes_the_cores else nullcontext():
            work(work)
            for running in helpers:  # Helpers may add to this list until they end.
                wait([running])
    except KeyboardInterrupt as interrupt:
        errors[-1] = interrupt
    finally:
        _outer_errors.reset(token)
    if errors:
        raise errors[min(errors, key=lambda position: (isinstance(errors[position], _Abandoned), position))]
    return [results[position] for position in range(len(items))]


def _help_out(work: Callable[..., None], crew: _Crew) -> None:
    try:
        work(work)
    finally:
        crew.spare.release()


def parallel_blocks(
    function: Callable[[int, int], Result], count: int, work_each: float, label: str | None = None
) -> list[Result]:
    """`function(start, stop)` over blocks of range(count), given roughly how many steps one item takes.

    The blocks depend on the number of threads, so a result must not depend on where they are cut.
    """
    work = count * work_each
    for_threads = min(thread_count() * _BLOCKS_PER_THREAD, work // _LEAST_WORK) if thread_count() > 1 else 1
    n_blocks = int(max(1, min(count, max(for_threads, work // _MOST_WORK))))
    if n_blocks == 1:
        return [function(0, count)]
    edges = [count * block // n_blocks for block in range(n_blocks + 1)]
    return parallel_map(lambda block: function(*block), list(itertools.pairwise(edges)), label)
