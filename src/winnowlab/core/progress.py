"""Progress of long work. The library reports it; whoever listens decides how it is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def track(label: str | None, total: int | None = None) -> Iterator[Advance]:
    """Give a function that counts finished units. Work nested in tracked work is not shown."""
    listener = _listener.get()
    if listener is None or label is None:
        yield lambda _units: None
    else:
        with listener(label, total) as advance, listening(None):
            yield advance
