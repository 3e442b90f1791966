"""The look that all figures share, and their files.

Margins are worked out here, in points, since Matplotlib's layout engines draw a figure several times over.
Names are plain texts beside the axes, which cost a fraction of what ticks do.
"""

import contextlib
import functools
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike

from winnowlab.core.errors import InputError
from winnowlab.files.atomic import PathLike, replacing
from winnowlab.reports.labels import shortened
from winnowlab.studies.summary import OPTIMISTIC

# Okabe and Ito's colours, which stay apart in every kind of colour blindness. Shapes or words always say the same.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#444444", "#f0e442")
BLUE, ORANGE, RED = COLOURS[0], COLOURS[1], COLOURS[3]
INK, MUTED, GREY, FAINT = "#1c2430", "#566070", "#b4bbc5", "#e6e9ed"
MARKERS = "osD^vPX"
Look = tuple[str, str]  # a colour and a marker

WIDTH, ROW, TEXT = 504.0, 14.0, 9.0  # points
MOST_ROWS = 40
FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(("Creator", "Date", "Format", "Type"))},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"dpi": 200, "pil_kwargs": {"compress_level": 2}},
}

_GAP, _EDGE, _BOTTOM, _PLOT_HEIGHT = 6.0, 14.0, 36.0, 200.0
_MOST_POINTS_ACROSS = 60
_STYLE: dict[Any, Any] = {
    "font.size": TEXT,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "winnowlab",
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "savefig.facecolor": "white",
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.edgecolor": GREY,
    "axes.grid": False,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.labelsize": TEXT,
    "axes.labelcolor": INK,
    "text.color": INK,
    "grid.color": FAINT,
    "legend.fontsize": TEXT,
    "lines.markersize": 5,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in {"color": MUTED, "labelsize": TEXT}.items()},
}


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows only those figures that pyplot made, unless they show themselves."""
        return rendered(self, "png")


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Every figure is made and rendered inside this. A `$` is then text."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # An SVG keeps its text as text, so a reader's own fonts draw the letters that Matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def rendered(figure: Figure, ending: str) -> bytes:
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=ending, **FORMATS[ending])
    return buffer.getvalue()


def save_figure(figure: Figure, path: PathLike, inputs: Sequence[object] = ()) -> None:
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in FORMATS:
        raise InputError(f"cannot tell a figure's format from {path}; end it in .svg, .pdf or .png")
    with replacing(path, inputs) as draft:
        draft.write_bytes(rendered(figure, ending))


def look(number: int) -> Look:
    """The lists' lengths differ, so 56 numbers go by before a look comes again."""
    return COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def plot_axes(x_label: str, y_label: str, *, top: float = _GAP, named: Sequence[str] = (), note: str = "") -> Axes:
    """Axes for points and lines, with room at the right for `name_at_right` to write `named`."""
    right = widest(shortened(named)) + 4 * _GAP + _EDGE if named else _EDGE
    axes = _axes(max(_PLOT_HEIGHT, ROW * len(named)), 54, right, top, _note(named, note))
    axes.set(xlabel=shortened([x_label], 70)[0], ylabel=shortened([y_label])[0])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return axes


def row_axes(
    names: Sequence[str], x_label: str, *, top: float = _GAP, right: float = _EDGE, row: float = ROW, note: str = ""
) -> Axes:
    """Axes with a named row at y = 0, 1, ... from the top. An empty name leaves a gap."""
    short = dict(zip(distinct := [name for name in dict.fromkeys(names) if name], shortened(distinct), strict=True))
    left = widest(list(short.values())) + 2 * _GAP
    axes = _axes(row * (len(names) + 0.4), left, right, top, _note(names, note), _BOTTOM if x_label else _GAP)
    axes.set(ylim=(len(names) - 0.3, -0.7), xlabel=shortened([x_label], 60)[0])
    axes.yaxis.set_major_locator(NullLocator())
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]) if x_label else NullLocator())
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_visible(bool(x_label))
    axes.grid(axis="x")
    for place, name in enumerate(names):
        if name:
            beside(axes, 0, place, short[name])
    return axes


def beside(axes: Axes, side: int, y: float, text: str, **style: Any) -> None:
    """Write at the left (0) or the right (1) of the axes."""
    at = offset_copy(axes.get_yaxis_transform(), figure_of(axes), _GAP if side else -_GAP, units="points")
    axes.text(side, y, text, transform=at, ha="left" if side else "right", va="center_baseline", **style)


def name_at_right(axes: Axes, x: ArrayLike, y: ArrayLike, names: Sequence[str], looks: Sequence[Look] = ()) -> None:
    """Name points in the margin, where names never cover each other. Each has a line to its point, and any look."""
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    points = (axes.transData - axes.transAxes).transform(np.column_stack((x, y)))
    order = np.argsort(points[:, 1], kind="stable")
    step = (ROW - 2) / size_of(axes)[1]
    stairs = step * np.arange(len(order))
    wanted = points[order, 1] - stairs
    upwards, downwards = np.maximum.accumulate(wanted), np.minimum.accumulate(wanted[::-1])[::-1]
    heights = np.clip((upwards + downwards) / 2, step / 2, 1 - step / 2 - stairs[-1]) + stairs
    short, edge = shortened(names), 1 + 3 * _GAP / size_of(axes)[0]
    leads = [[points[at], (edge, height)] for at, height in zip(order, heights, strict=True)]
    lines = LineCollection(leads, colors=GREY, linewidths=0.5, transform=axes.transAxes, clip_on=False, zorder=1)
    axes.add_collection(lines, autolim=False)
    for at, height in zip(order, heights, strict=True):
        axes.text(edge + _GAP / size_of(axes)[0], height, short[at], transform=axes.transAxes, va="center_baseline")
    for colour, marker in dict.fromkeys(looks):
        alike = heights[[looks[at] == (colour, marker) for at in order]]
        style: dict[str, Any] = {"color": colour, "markersize": 4, "clip_on": False, "transform": axes.transAxes}
        figure_of(axes).add_artist(Line2D([edge] * len(alike), alike, marker=marker, linestyle="none", **style))
    axes.spines["right"].set_visible(True)
    axes.grid(False)


def key_above(axes: Axes, handles: Sequence[Any], names: Sequence[str], columns: int = 4) -> None:
    """A legend over the whole figure. It needs `key_height` as the top margin."""
    figure_of(axes).legend(handles, shortened(names), loc="upper center", ncols=columns, frameon=False, borderaxespad=0)


def key_height(n_entries: int = 1, columns: int = 4) -> float:
    return ROW * -(-n_entries // columns) + 2 * _GAP


def swatch(colour: str, marker: str = "s", **style: Any) -> Line2D:
    return Line2D([], [], color=colour, marker=marker, linestyle="none", **style)


def rectangles(axes: Axes, left: ArrayLike, right: ArrayLike, y: ArrayLike, height: float = 0.7, **style: Any) -> None:
    """Bars that lie on their side, as one artist."""
    x0, x1, middle = np.broadcast_arrays(left, right, y)
    y0, y1 = middle - height / 2, middle + height / 2
    corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float).transpose(2, 0, 1)
    style.setdefault("linewidths", 0)
    axes.add_collection(PolyCollection(list(corners), **style))


def fit_x(axes: Axes, values: ArrayLike, whole: bool = False) -> None:
    """Make the axis logarithmic if the values span a wide range, and give counts whole ticks."""
    low, high = np.min(np.asarray(values)), np.max(np.asarray(values))
    if 0 < 30 * low < high and not (whole and high <= 200):
        room = max(int(size_of(axes)[0] / 42), 3)  # for so many ticks
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if 2 * np.log10(high / low) < room else (1,), numticks=room + 1)
        )
        axes.xaxis.set_minor_locator(NullLocator())
    elif whole:
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def thinned(axes: Axes, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
    """One point for each small cell of the axes that holds any, so that a million points draw as fast as a few."""
    points = np.column_stack((x, y))
    cells = np.column_stack((axes.xaxis.get_transform().transform(points[:, 0]), points[:, 1]))
    cells = (cells - cells.min(axis=0)) / np.maximum(np.ptp(cells, axis=0), 1e-300) * _MOST_POINTS_ACROSS
    kept = np.unique(cells.round() @ (_MOST_POINTS_ACROSS + 1, 1), return_index=True)[1]
    return points[kept, 0], points[kept, 1]


def size_of(axes: Axes) -> tuple[float, float]:
    """In points."""
    width, height = axes.get_position().size * figure_of(axes).get_size_inches() * 72
    return float(width), float(height)


def widest(texts: Sequence[str]) -> float:
    """In points, and never so much that no room is left to draw in."""
    return min(max(map(_width, texts), default=0.0), 0.55 * WIDTH)


@functools.lru_cache(4096)
def _width(text: str) -> float:
    return float(text_to_path.get_text_width_height_descent(text, FontProperties(size=TEXT), False)[0]) * 1.03


def _note(names: Sequence[str], note: str) -> str:
    warning = "Optimistic: selected on all rows, so the score is too high."
    return f"{warning} {note}".strip() if any(name.endswith(OPTIMISTIC) for name in names) else note


def _axes(height: float, left: float, right: float, top: float, note: str, bottom: float = _BOTTOM) -> Axes:
    bottom += ROW if note else 0
    total = height + top + bottom
    figure = Picture(figsize=(WIDTH / 72, total / 72))
    if note:
        figure.text(1 - _GAP / WIDTH, 4 / total, note, ha="right", color=MUTED, size=TEXT - 1)
    return figure.add_axes((left / WIDTH, bottom / total, 1 - (left + right) / WIDTH, height / total))
