"""Figures of one data set: its columns' scores, and how they were chosen."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from winnowlab.core.arrays import Flags, Floats, Ints
from winnowlab.reports import canvas
from winnowlab.reports.canvas import BLUE, FAINT, GREY, INK, MOST_ROWS, MUTED, ORANGE, RED, styled
from winnowlab.reports.display import cell_text
from winnowlab.reports.labels import shortened
from winnowlab.searches.trace import Trace

BOX_CAPTION = "A box spans the quartiles, with the median; whiskers reach up to 1.5 boxes on, and rings lie beyond."
_MOST_MARKED = 70  # points on a curve


@styled()
def score_bars(
    names: Sequence[str], scores: Floats, label: str, marked: Flags | None = None, key: Sequence[str] = ()
) -> Figure:
    """The first columns' scores. `key` names the `marked` ones and the others."""
    shown = scores[:MOST_ROWS]
    axes = _column_rows(names, label, canvas.widest([cell_text(score) for score in shown]), marked, key)
    lengths = _within_reach(shown)
    _bars(axes, lengths, marked)
    low, high = min(lengths.min(initial=0), 0), max(lengths.max(initial=0), 0)
    axes.set_xlim(low, high + 0.02 * (high - low) if high > low else 1)
    for place, score in enumerate(shown):
        canvas.beside(axes, 1, place, cell_text(score).replace("inf", "∞"), color=MUTED)
    return canvas.figure_of(axes)


@styled()
def score_profile(scores: Floats, label: str) -> Figure:
    """Every column's score against its rank, for tables too wide to name their columns."""
    ranked = np.sort(scores[~np.isnan(scores)])[::-1]
    n_infinite = np.isinf(ranked).sum()
    axes = canvas.plot_axes("Rank", label, note=f"Infinite, and drawn at the edge: {n_infinite:,}." * bool(n_infinite))
    ranks = np.unique(np.geomspace(1, len(ranked), 600).round().astype(np.int64))
    axes.plot(ranks, _within_reach(ranked)[ranks - 1], color=BLUE)
    canvas.fit_x(axes, ranks, whole=True)
    return canvas.figure_of(axes)


@styled()
def frequency_bars(shares: Mapping[str, float], kept: Sequence[str] | None = None) -> Figure:
    names, values = list(shares), np.array(list(shares.values()))[:MOST_ROWS]
    marked = None if kept is None else np.isin(names[:MOST_ROWS], kept)
    key = ("Kept in the end", "Not kept")
    axes = _column_rows(names, "Share of the folds that chose it", canvas.widest(["100%"]), marked, key)
    _bars(axes, values, marked)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    for place, share in enumerate(values):
        canvas.beside(axes, 1, place, f"{share:.0%}", color=MUTED)
    return canvas.figure_of(axes)


@styled()
def size_curve(
    sizes: Ints,
    means: Floats,
    margins: Floats,
    label: str,
    mark: tuple[int, str],
    level: tuple[float, str] | None = None,
    shade: str = "",
) -> Figure:
    """A score by the number of columns. `mark` names a size, `level` a score, and `shade` what follows the mark."""
    axes = canvas.plot_axes("Number of top columns", label, top=canvas.key_height())
    axes.fill_between(sizes, means - margins, means + margins, color=BLUE, alpha=0.16, linewidth=0)
    axes.plot(sizes, means, color=BLUE, marker="o" if len(sizes) <= _MOST_MARKED else "", markersize=3)
    key = {}
    if (at := sizes == mark[0]).any():
        key[mark[1]] = axes.plot(sizes[at], means[at], "D", color=ORANGE, markeredgecolor=INK, markersize=7)[0]
    if level and np.isfinite(level[0]):
        key[level[1]] = axes.axhline(level[0], color=MUTED, linestyle="--", linewidth=1)
    if shade:
        span = axes.axvspan(mark[0], sizes[-1], facecolor=RED, alpha=0.09, linewidth=0, zorder=0)
        key[shade] = span  # type: ignore[assignment]
    canvas.fit_x(axes, sizes, whole=True)
    canvas.key_above(axes, list(key.values()), list(key))
    return canvas.figure_of(axes)


@styled()
def search_path(trace: Trace) -> Figure:
    """Every evaluated subset by size and score, with the steps that the search took."""
    sizes, scores, path = trace.sizes, trace.scores, trace.path
    defined = np.isfinite(scores)
    note = f"Search score: {shortened([trace.objective], 60)[0]}. It is no estimate of performance."
    axes = canvas.plot_axes("Columns in the subset", "Search score", top=canvas.key_height(), note=note)
    canvas.fit_x(axes, sizes[defined], whole=True)
    cloud = canvas.thinned(axes, sizes[defined], scores[defined])
    last = path[-1:]
    lines = [
        *axes.plot(*cloud, "o", color=GREY, markersize=3, markeredgewidth=0),
        *axes.plot(sizes[path], scores[path], color=BLUE, marker="o" * (len(path) <= _MOST_MARKED), markersize=4),
        *axes.plot(sizes[last], scores[last], "D", color=ORANGE, markeredgecolor=INK, markersize=7),
    ]
    canvas.key_above(axes, lines, (f"Evaluated: {len(trace):,}", "Path of the search", "Result"))
    return canvas.figure_of(axes)


@styled()
def boxes(samples: Mapping[str, Floats], label: str, note: str = "") -> Figure:
    """A box for each sample."""
    row = canvas.ROW * (1.8 if len(samples) <= 12 else 1)
    axes = canvas.row_axes(list(samples), label, row=row, note=note)
    for place, sample in enumerate(samples.values()):
        values = sample[np.isfinite(sample)]
        if len(values) == 0:
            continue
        low, median, high = np.percentile(values, [25, 50, 75])
        near = (values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))
        axes.plot([values[near].min(), values[near].max()], [place, place], color=MUTED, linewidth=1, zorder=1)
        canvas.rectangles(axes, [low], high, place, 0.6, facecolors=FAINT, edgecolors=MUTED, linewidths=0.8, zorder=2)
        axes.plot([median, median], [place - 0.3, place + 0.3], color=BLUE, linewidth=2, solid_capstyle="butt")
        if len(far := np.unique(values[~near])):
            axes.plot(far, np.full(len(far), place), "o", color=MUTED, markersize=3, markerfacecolor="none")
    return canvas.figure_of(axes)


def _column_rows(
    names: Sequence[str], label: str, value_width: float, marked: Flags | None, key: Sequence[str]
) -> Axes:
    note = f"The first {MOST_ROWS} of {len(names):,} columns." if len(names) > MOST_ROWS else ""
    has_key = marked is not None and not marked[:MOST_ROWS].all()
    axes = canvas.row_axes(
        names[:MOST_ROWS], label, top=canvas.key_height(has_key), right=value_width + canvas.ROW, note=note
    )
    if has_key:
        canvas.key_above(axes, [canvas.swatch(BLUE), canvas.swatch(MUTED, markerfacecolor=FAINT)], key)
    return axes


def _bars(axes: Axes, lengths: Floats, marked: Flags | None) -> None:
    """The marked ones are dark and the others pale, which needs no sight of colour."""
    solid = np.ones(len(lengths), np.bool_) if marked is None else marked[: len(lengths)]
    faces, edges = np.where(solid, BLUE, FAINT), np.where(solid, BLUE, MUTED)
    canvas.rectangles(axes, 0, lengths, np.arange(len(lengths)), facecolors=faces, edgecolors=edges, linewidths=0.5)


def _within_reach(scores: Floats) -> Floats:
    """An infinite score goes a little beyond the largest finite one, and an absent one to 0."""
    edge = 1.2 * np.minimum(np.abs(scores[np.isfinite(scores)]).max(initial=0), 1e300) or 1.0
    return np.clip(np.nan_to_num(scores), -edge, edge)
