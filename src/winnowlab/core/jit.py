"""How hot loops are compiled.

A `kernel` is called from Python, releases the GIL and is cached on disk. A `helper` is called only from
compiled code. Neither can allocate: the caller hands in every array, which spares the reference counting in
inner loops and much of the compile time. Loops that must grow their own arrays use `allocating_kernel`.
"""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from winnowlab.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    return _cached(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    return _cached(function, _nrt=True)


def helper(function: Function) -> Function:
    """Compile a function into each of its callers."""
    return _inner(function, forceinline=True)


def slicing_helper(function: Function) -> Function:
    """A helper that returns a view of an array, which only pasting it into its caller makes safe."""
    return cast(Function, numba.njit(inline="always")(function))


def summing_helper(function: Function) -> Function:
    """A helper whose float sums may be reordered, and so vectorise. NaN and infinity keep their meaning."""
    return _inner(function, fastmath={"reassoc", "contract", "nsz"})


def _inner(function: Function, **options: object) -> Function:
    return cast(Function, _dispatcher(function, _nrt=False, no_cpython_wrapper=True, **options))


def _dispatcher(function: Callable[..., Any], **options: object) -> Any:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    # Numba would compile it, and all that it calls, once more for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(tuple(map(numba.types.unliteral, types)), named)
    return dispatcher


def _cached(function: Function, **options: bool) -> Function:
    dispatcher = _dispatcher(function, **options)
    with contextlib.suppress(RuntimeError):  # Where no folder is writable, each process compiles for itself.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
