"""Reading and writing tables after a fork.

Polars' threads do not survive a fork, and it waits for them for ever. So a process that was forked after Polars had
been loaded hands that work to a fresh interpreter, which lives as long as it does.
"""

import functools
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from winnowlab.core.errors import InputError

if TYPE_CHECKING:
    from winnowlab.core.deputy import Deputy

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_deputy: "Deputy | None" = None


def refuse_if_stranded() -> None:
    """For work that cannot be handed over, since its result would hold Polars' objects."""
    if _deputy is not None:
        raise InputError("this needs Polars, which hangs after a fork; start processes with spawn or forkserver")


def needs_polars(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function whose arguments and result can be pickled."""

    @functools.wraps(function)
    def here_or_afresh(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if _deputy is None:
            return function(*arguments, **keywords)
        return _deputy.call(functools.partial(here_or_afresh, *arguments, **keywords))

    return here_or_afresh


def _after_fork() -> None:
    global _deputy
    if "polars" in sys.modules:
        from winnowlab.core.deputy import Deputy

        _deputy = Deputy()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
