"""Figures of how the methods of a comparison stand: groups, ranks, and what a score costs."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from winnowlab.core.arrays import Floats
from winnowlab.reports import canvas
from winnowlab.reports.canvas import BLUE, GREY, INK, MUTED, ORANGE, styled
from winnowlab.stats import nemenyi_cliques
from winnowlab.studies.summary import Place

_ROWS_FOR_A_CLIQUE = 0.45


@styled()
def scott_knott(places: Sequence[Place], dots: Floats, lows: Floats, highs: Floats, label: str, note: str) -> Figure:
    """A dot and a range for each method, in bands by group."""
    right = canvas.widest([f"Group {places[-1].group}"]) + canvas.ROW
    axes = canvas.row_axes([place.method for place in places], label, right=right, row=canvas.ROW + 2, note=note)
    for group, members in itertools.groupby(range(len(places)), lambda row: places[row].group):
        rows, (colour, marker) = list(members), canvas.look(group - 1)
        axes.hlines(rows, lows[rows], highs[rows], color=colour, linewidth=1.5)
        axes.plot(dots[rows], rows, marker, color=colour, markeredgecolor=INK, markeredgewidth=0.5, markersize=6)
        canvas.beside(axes, 1, rows[0], f"Group {group}", color=MUTED)
        if rows[0]:
            axes.axhline(rows[0] - 0.5, color=GREY, linewidth=0.6)
    if lows.dtype.kind == "i":
        canvas.fit_x(axes, highs, whole=True)
    return canvas.figure_of(axes)


@styled()
def critical_difference(places: Sequence[Place], difference: float, note: str) -> Figure:
    """Demšar's diagram, with all names on one side, where long ones fit."""
    places = sorted(places, key=lambda place: place.mean_rank)
    ranks = np.array([place.mean_rank for place in places])
    cliques = [clique for clique in nemenyi_cliques(ranks, difference) if len(clique) > 1]
    gap = int(np.ceil(_ROWS_FOR_A_CLIQUE * len(cliques) + 0.5))
    axes = canvas.row_axes([""] * gap + [place.method for place in places], "", top=58, note=note)
    low, high, ceiling = np.floor(ranks[0]), np.ceil(ranks[-1]), axes.get_ylim()[1]
    high = max(high, low + difference)
    left = low - 0.04 * (high - low)
    elbows = [[(rank, ceiling), (rank, row), (left, row)] for row, rank in enumerate(ranks, gap)]
    axes.add_collection(LineCollection(elbows, colors=MUTED, linewidths=0.6))
    axes.plot(ranks, np.arange(len(ranks)) + gap, "o", color=BLUE, markersize=4)
    for number, clique in enumerate(cliques):
        y = _ROWS_FOR_A_CLIQUE * number - 0.1
        axes.plot([ranks[clique].min(), ranks[clique].max()], [y, y], color=INK, linewidth=2.5, solid_capstyle="round")
    axes.set_xlim(left, high + 0.01 * (high - low))
    canvas.fit_x(axes, ranks, whole=True)
    axes.xaxis.tick_top()
    axes.spines["top"].set_visible(True)
    axes.grid(False)
    ruler = ceiling - 2.1
    axes.plot([low, low + difference], [ruler, ruler], "|-", color=ORANGE, markeredgewidth=1.5, clip_on=False)
    axes.text(low, ruler - 0.6, f"Critical difference: {difference:.2f}")
    canvas.beside(axes, 0, ceiling - 0.8, "Mean rank", color=MUTED)
    return canvas.figure_of(axes)


@styled()
def trade_off(places: Sequence[Place], costs: Floats, cost_label: str, label: str, note: str) -> Figure:
    """Each method's score against a cost. Colour and shape give its group."""
    names, scores = [place.method for place in places], np.array([place.score for place in places])
    groups = np.array([place.group for place in places])
    distinct = np.unique(groups).tolist()
    axes = canvas.plot_axes(cost_label, label, top=canvas.key_height(len(distinct), 6), named=names, note=note)
    marks = []
    for group in distinct:
        (colour, marker), rows = canvas.look(group - 1), groups == group
        marks += axes.plot(costs[rows], scores[rows], marker, color=colour, markeredgecolor=INK, markeredgewidth=0.5)
    canvas.fit_x(axes, costs)
    canvas.key_above(axes, marks, [f"Group {group}" for group in distinct], 6)
    canvas.name_at_right(axes, costs, scores, names)
    return canvas.figure_of(axes)
