"""The `winnowlab` command. Commands import what they need only when they run, so `--help` is instant."""

import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from winnowlab.cli import commands
from winnowlab.cli.statuses import BROKEN_PIPE, INTERRUPTED, MISTAKE
from winnowlab.cli.terminal import console_for
from winnowlab.core.errors import InputError

_ABOUT = """Which columns of a table matter, how many, and how good a model on them is.

For example:
  winnowlab select builtin:wdbc
  winnowlab select --help"""


def make_app() -> App:
    app = App(
        name="winnowlab",
        help=_ABOUT,
        help_format="plaintext",  # Importing Markdown's parser would take a third of the time.
        console=console_for(sys.stdout),
        default_parameter=Parameter(negative_iterable=(), negative_none=(), show_default=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))
    app.register_install_completion_command(add_to_startup=False)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status. A command may return its own."""
    try:
        return int(make_app()(list(arguments), exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        return _fail(f"{' '.join(str(error).split())} See --help.", MISTAKE)
    except InputError as error:
        return _fail("; ".join([str(error), *getattr(error, "__notes__", ())]), MISTAKE)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains once more on exit.
        return BROKEN_PIPE


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot hold every letter.
    # Imports make many objects that live to the end. Searching them for garbage, then and on exit, only takes time.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    from winnowlab.reports.display import printable

    print(f"winnowlab: {printable(message)}", file=sys.stderr)
    return status
