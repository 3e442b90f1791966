"""Results go to standard output; progress and notices to standard error."""

import contextlib
import json
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator

from numba.core import event
from rich.console import Console

from winnowlab.cli.terminal import console_for
from winnowlab.core.progress import Advance, listening
from winnowlab.reports.display import Block, Shown, plain, print_blocks, printable

# Work that ends sooner than this shows no bar.
_SECONDS_BEFORE_BAR = 0.5


def show(result: Shown, as_json: bool, more: Iterable[Block] = ()) -> None:
    if as_json:
        print(json.dumps(plain(result.to_json()), indent=2, allow_nan=False))
    else:
        _print(console_for(sys.stdout), (*result.blocks(), *more))
    notify(result.notices)


def notify(notices: Iterable[str]) -> None:
    sys.stdout.flush()
    width = console_for(sys.stderr).width
    for notice in notices:
        # A path stays whole, so that it can be copied.
        lines = textwrap.wrap(f"Note: {printable(notice)}", width, break_long_words=False, break_on_hyphens=False)
        print(*lines, sep="\n", file=sys.stderr)


def _print(console: Console, blocks: Iterable[Block]) -> None:
    if console.is_terminal:
        print_blocks(console, blocks)
        return
    with console.capture() as captured:
        print_blocks(console, blocks)
    for line in captured.get().splitlines():
        print(line.rstrip())


@contextlib.contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, draw bars for long work, and say when kernels are being compiled."""
    if not sys.stderr.isatty():
        yield
        return
    console = console_for(sys.stderr)

    @contextlib.contextmanager
    def bar(label: str, total: int | None) -> Iterator[Advance]:
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        task = progress.add_task(label, total=total)
        delay = threading.Timer(_SECONDS_BEFORE_BAR, progress.start)
        delay.start()
        try:
            yield lambda units: progress.advance(task, units)
        finally:
            delay.cancel()
            delay.join()
            progress.live.stop()

    with listening(bar), event.install_listener("numba:compile", _CompileNotice(console)):
        yield


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self, console: Console) -> None:
        self._console: Console | None = console

    def on_start(self, _event: object) -> None:
        console, self._console = self._console, None
        if console:
            console.print("compiling, first run only", style="dim")

    def on_end(self, _event: object) -> None:
        pass
