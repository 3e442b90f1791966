"""How results show themselves. A result supplies sentences and grids; terminal and notebook forms are derived."""

import html
import io
import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

WIDTH = 80
MOST_LISTED = 60  # columns or classes, in a result that is printed
# Control characters, and the marks that reorder text: a name could use either to rewrite a terminal's screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Grid(NamedTuple):
    """A small table. Numbers are formatted here and aligned right; anything else is text."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def holds_numbers(self, column: int) -> bool:
        return any(isinstance(row[column], int | float | np.number) for row in self.rows)


Block = str | Grid


class Shown(ABC):
    notices: Sequence[str] = ()

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """What to say, with the conclusion first."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """What `--json` prints, once `plain` has been over it."""

    def __repr__(self) -> str:
        from rich.console import Console

        text = io.StringIO()
        print_blocks(Console(file=text, width=WIDTH, color_system=None, force_jupyter=False), self._with_notices())
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        return "\n".join(map(block_as_html, self._with_notices()))

    def _with_notices(self) -> Iterator[Block]:
        yield from self.blocks()
        yield from (f"Note: {notice}" for notice in self.notices)


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def cell_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        number = float(value)
        return "" if math.isnan(number) else f"{number:,.0f}" if 1e3 <= abs(number) < 1e9 else f"{number:#.4g}"
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(value)


def print_blocks(console: "Console", blocks: Iterable[Block]) -> None:
    """Grids stand apart; sentences follow each other. Nothing in them is read as markup."""
    previous: Block | None = None
    for block in blocks:
        if previous is not None and (isinstance(block, Grid) or isinstance(previous, Grid)):
            console.print()
        console.print(_renderable(block))
        previous = block


def block_as_html(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{html.escape(printable(block))}</p>"
    sides = ["right" if block.holds_numbers(column) else "left" for column in range(len(block.header))]

    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (html.escape(cell_text(cell)) for cell in cells)
        return "".join(f'<{tag} style="text-align:{s}">{text}</{tag}>' for s, text in zip(sides, texts, strict=True))

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in block.rows)
    return f"<table><thead><tr>{line('th', block.header)}</tr></thead><tbody>{body}</tbody></table>"


def plain(value: Any) -> Any:
    """A value that strict JSON can hold: NaN becomes null, and infinity the largest number there is."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return None if math.isnan(value) else max(-sys.float_info.max, min(value, sys.float_info.max))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, Sequence) and not isinstance(value, str) else value


def _renderable(block: Block) -> "RenderableType":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    if isinstance(block, str):
        return Text(printable(block))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, title in enumerate(block.header):
        is_numeric = block.holds_numbers(column)
        table.add_column(Text(printable(title)), justify="right" if is_numeric else "left", overflow="fold")
    for row in block.rows:
        table.add_row(*(Text(cell_text(cell)) for cell in row))
    return table
