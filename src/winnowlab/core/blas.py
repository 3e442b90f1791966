"""Keeping the threads of NumPy's and SciPy's matrix products within `jobs`."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_turn = threading.Lock()
_limits: list[int] = []
_own_sizes: list[tuple[Any, int]] = []


@contextmanager
def limited_blas(size: int) -> Iterator[None]:
    """The limit is the whole process's, so of calls that overlap, the strictest holds."""
    with _turn:
        if not _limits:
            _own_sizes[:] = [(library, library.num_threads) for library in _libraries(len(sys.modules))]
        _apply(size, size)
        _limits.append(size)
    try:
        yield
    finally:
        with _turn:
            _limits.remove(size)
            _apply(size, min(_limits, default=sys.maxsize))


def _apply(changed: int, most: int) -> None:
    """A limit that comes or goes matters only if it is stricter than all the others."""
    if changed < min(_limits, default=sys.maxsize):
        for library, own in _own_sizes:
            if own > changed:
                library.set_num_threads(min(own, most))


@functools.lru_cache(1)
def _libraries(_n_modules: int) -> Any:
    """Finding them takes longer than a small job does, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
