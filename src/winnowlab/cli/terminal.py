"""How wide and how plain the output is."""

import os
from typing import TextIO

from rich.console import Console

_PIPE_WIDTH = 80


def console_for(stream: TextIO) -> Console:
    """Rich alone would take a pipe's width from the terminal behind it, and keep bold type under NO_COLOR."""
    width = None if stream.isatty() else _PIPE_WIDTH
    return Console(file=stream, width=width, color_system=None if os.environ.get("NO_COLOR") else "auto")
