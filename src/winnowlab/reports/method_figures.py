"""Figures of a comparison's methods by data set, by a swept parameter, and by the columns that they chose."""

import collections
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from winnowlab.core.arrays import Floats
from winnowlab.reports import canvas
from winnowlab.reports.canvas import COLOURS, FAINT, INK, MUTED, TEXT, styled
from winnowlab.reports.labels import shortened
from winnowlab.studies.summary import OPTIMISTIC

_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "++++", "oo")
_MOST_UPRIGHT_BARS = 66
_PANEL_WIDTH = 44.0  # points, at the least
_MOST_HEAT_COLUMNS = 20
_MOST_MARKED = 25  # points on a line


def has_key(n_methods: int, n_data: int) -> bool:
    """Where bars would be too many to tell apart by a key, each has its name."""
    return n_methods <= len(COLOURS) and n_data > 1 and n_methods * n_data <= _MOST_UPRIGHT_BARS


@styled()
def grouped_bars(methods: Sequence[str], data: Sequence[str], values: Floats, label: str, note: str) -> Figure:
    """`values` has a row for each method."""
    if has_key(len(methods), len(data)):
        return _upright_bars(methods, data, values, label, note)
    return _bar_panels(methods, data, values, f"Bars: {shortened([label], 30)[0]}. {note}".strip())


def _upright_bars(methods: Sequence[str], data: Sequence[str], values: Floats, label: str, note: str) -> Figure:
    columns = max(int(canvas.WIDTH // (canvas.widest(shortened(methods)) + 46)), 1)
    axes = canvas.plot_axes("Data set", label, top=canvas.key_height(len(methods), columns), note=note)
    width, bars = 0.8 / len(methods), []
    for number, row in enumerate(values):
        at = np.arange(len(data)) - 0.4 + (number + 0.5) * width
        look = {"color": COLOURS[number], "hatch": _HATCHES[number], "edgecolor": "white", "linewidth": 0}
        bars.append(axes.bar(at, row, 0.92 * width, **look))  # type: ignore[arg-type]
    room = canvas.size_of(axes)[0] / len(data)
    short = shortened(data, max(int(room / 5.6), 12))
    crowded = canvas.widest(short) > room
    axes.set_xticks(range(len(data)), short, size=TEXT - crowded, rotation=18 * crowded)
    axes.set(xlim=(-0.5, len(data) - 0.5), xlabel="")
    canvas.key_above(axes, bars, methods, columns)
    return canvas.figure_of(axes)


def _bar_panels(methods: Sequence[str], data: Sequence[str], values: Floats, note: str) -> Figure:
    """A panel for each data set, all on one scale, in as many bands as it takes."""
    room = canvas.WIDTH - canvas.widest(shortened(methods)) - 2 * canvas.ROW
    longest = canvas.widest(shortened(data, 16)) + TEXT
    n_bands = -(-len(data) // max(int(room // max(_PANEL_WIDTH, longest)), 1))
    across = -(-len(data) // n_bands)
    axes = canvas.row_axes(["", "", *methods] * n_bands, "", top=0, row=canvas.ROW - 2, note=note)
    known = np.where(np.isfinite(values), values, 0)
    low, high = min(known.min(), 0), max(known.max(), 0)
    scale = 0.92 / (high - low or 1)
    for number, name in enumerate(shortened(data, max(16, int(room / across / 6)))):
        band, x = divmod(number, across)
        rows, zero = band * (len(methods) + 2) + 2 + np.arange(len(methods)), x - low * scale
        axes.text(x, float(rows[0]) - 0.9, name, color=MUTED)
        canvas.rectangles(axes, x, x + 0.92, rows, 0.84, facecolors="#f4f6f8")
        canvas.rectangles(axes, zero, zero + scale * known[:, number], rows, 0.84, facecolors="#a5d2ee")
        for row, value in zip(rows.tolist(), values[:, number], strict=True):
            text = "" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.3g}".rstrip(".")
            axes.text(x + 0.03 / n_bands, row, text, size=TEXT - 1.5, va="center_baseline")
    axes.set_xlim(0, across)
    return canvas.figure_of(axes)


@styled()
def sweep(lines: Mapping[str, Mapping[float | str, float]], parameter: str, label: str, note: str) -> Figure:
    """A line for each method, through its score at each value of the parameter."""
    axes = canvas.plot_axes(parameter, label, named=list(lines), note=note)
    swept = list(dict.fromkeys(value for line in lines.values() for value in line))
    in_words = any(isinstance(value, str) for value in swept)
    ends = []
    looks = [canvas.look(number) for number in range(len(lines))]
    for (name, line), (colour, marker) in zip(lines.items(), looks, strict=True):
        x, y = np.array(sorted((swept.index(at) if in_words else at, score) for at, score in line.items())).T
        dashes = "--" if name.endswith(OPTIMISTIC) else "-"
        axes.plot(x, y, dashes, color=colour, marker=marker, markersize=4, markevery=-(-len(x) // _MOST_MARKED))
        ends.append((x[-1], y[-1]))
    if in_words:
        axes.set_xticks(range(len(swept)), shortened([str(value) for value in swept], 14))
    else:
        canvas.fit_x(axes, np.array(swept), whole=all(isinstance(value, int) for value in swept))
    canvas.name_at_right(axes, [x for x, _ in ends], [y for _, y in ends], list(lines), looks)
    return canvas.figure_of(axes)


@styled()
def chosen_map(chosen: Mapping[str, Mapping[str, float]], note: str) -> Figure:
    """For each method, the share of the folds that chose each of the commonest columns."""
    totals: collections.Counter[str] = collections.Counter()
    for by_column in chosen.values():
        totals.update(by_column)
    columns = [name for name, _ in totals.most_common(_MOST_HEAT_COLUMNS)]
    if len(totals) > len(columns):
        note = f"The commonest {len(columns)} of {len(totals):,} columns. {note}".strip()
    shares = np.array([[by_column.get(name, 0.0) for name in columns] for by_column in chosen.values()])
    short = shortened(columns, 28)
    axes = canvas.row_axes(list(chosen), "", top=canvas.widest(short) + canvas.ROW, right=52, note=note or " ")
    y, x = np.indices(shares.shape).reshape(2, -1)
    blues = colormaps["Blues"]
    canvas.rectangles(axes, x - 0.47, x + 0.47, y, 0.92, facecolors=blues(shares.ravel()))
    axes.set_xlim(-0.5, max(len(columns), 8) - 0.5)
    for place, name in enumerate(short):
        axes.text(place, -0.8, name, rotation=90, rotation_mode="anchor", va="center_baseline", color=INK)
    steps = (1.0, 0.5, 0.0)
    key = [canvas.swatch(FAINT, markerfacecolor=blues(share), markersize=9) for share in steps]
    look = {"frameon": False, "handletextpad": 0, "borderpad": 0, "borderaxespad": 0}
    axes.legend(key, [f"{share:.0%}" for share in steps], loc="lower left", bbox_to_anchor=(1, 0), **look)
    return canvas.figure_of(axes)
