"""Keeping the threads of NumPy's and SciPy's matrix products within `jobs`."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_turn = threading.Lock()
_restoring = ExitStack()
_n_users = 0


@contextmanager
def limited_blas(size: int) -> Iterator[None]:
    """The limit is the whole process's, so of calls that overlap, the first sets it and the last lifts it."""
    global _n_users
    with _turn:
        if not _n_users:
            for library in _libraries(len(sys.modules)):
                if (own := library.num_threads) > size:
                    library.set_num_threads(size)
                    _restoring.callback(library.set_num_threads, own)
        _n_users += 1
    try:
        yield
    finally:
        with _turn:
            _n_users -= 1
            if not _n_users:
                _restoring.close()


@functools.lru_cache(1)
def _libraries(_n_modules: int) -> Any:
    """Finding them takes longer than a small job does, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
