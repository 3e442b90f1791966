"""Which figures a comparison has, and the numbers that go into each."""

import collections
import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Self, TypeVar

import numpy as np
from matplotlib.figure import Figure

from winnowlab.core.arrays import Floats
from winnowlab.core.errors import counted, unknown
from winnowlab.reports import column_figures, method_figures, standing_figures
from winnowlab.reports.canvas import MOST_ROWS
from winnowlab.reports.outline import Chart
from winnowlab.studies.summary import OPTIMISTIC, Cell, CollectionSummary, DataSummary, Place, Standing, Summary

Thing = TypeVar("Thing")

_COSTS = {"size": "Columns kept", "stability": "Stability", "seconds": "Seconds to select"}
_SHORTEST_TIME = 1e-3  # milliseconds; a logarithmic axis has no 0


@dataclasses.dataclass(frozen=True)
class View:
    """The results of one learner by one measure, on a collection or on one of its data sets."""

    collection: CollectionSummary
    standing: Standing
    data: tuple[DataSummary, ...]
    cost: str | None = None  # drawn as bars in place of the measure

    @classmethod
    def whole(cls, collection: CollectionSummary, standing: Standing) -> Self:
        return cls(collection, standing, tuple(one for one in collection.data if one.name in standing.data))

    @classmethod
    def named(
        cls, summary: Summary, collection: str | None, learner: str | None, measure: str | None, data: str | None
    ) -> Self:
        """What is not named is the first of its kind, and for `data`, all."""
        found = _pick("collection", collection, {one.name: one for one in summary.collections})
        learner = _pick("learner", learner, {one.learner: one.learner for one in found.standings})
        standings = {one.measure: one for one in found.standings if one.learner == learner}
        view = cls.whole(
            found, _pick("measure", measure, standings | dict.fromkeys(_COSTS, next(iter(standings.values()))))
        )
        if data is not None:
            view = view.on(_pick("data set", data, {one.name: one for one in view.data}))
        return dataclasses.replace(view, cost=measure if measure in _COSTS else None)

    def on(self, data: DataSummary) -> Self:
        return dataclasses.replace(self, data=(data,))

    def cells_of(self, data: DataSummary) -> dict[str, Cell]:
        return {cell.method: cell for cell in data.cells if cell.learner == self.standing.learner}

    def charts(self) -> Iterator[Chart]:
        if not self.standing.places:
            return
        measure, several = self.standing.measure, len(self.data) > 1
        where = f"mean over {len(self.data)} data sets" if several else self.data[0].name
        bars = Chart("bars", f"{self.cost or measure} by method and data set", "Bars start at 0.", self._bars)
        if self.cost:
            yield bars
            return
        dots = (
            "A dot is the mean of a method's groups on the data sets, and a line their range."
            if several
            else "A dot is a method's mean, and a line the range of the scores that were grouped."
        )
        caption = f"{dots} The test cannot tell the methods of one group apart; group 1 is the best."
        yield Chart("scott_knott", "Scott-Knott groups", caption, self._scott_knott)
        if several and (test := self.standing.omnibus):
            caption = "Rank 1 is the best. Nemenyi's test cannot tell apart the methods that a thick line joins."
            draw = functools.partial(
                standing_figures.critical_difference, self._shown, test.critical_difference, self._note
            )
            yield Chart("critical_difference", "Critical-difference diagram", caption, draw)
        yield bars
        if several:
            caption = f"Over the methods' means. {column_figures.BOX_CAPTION}"
            yield Chart("boxes", f"{measure} on each data set", caption, self._boxes)
        for parameter, lines in self._sweeps().items():
            draw = functools.partial(method_figures.sweep, lines, parameter, measure, "")
            yield Chart("sweep", f"{measure} against {parameter}", f"Held-out {measure}: {where}.", draw)
        for kind in ("size", "time"):
            caption = f"{'Upper' if self.standing.higher_is_better else 'Lower'} left is best ({where})."
            yield Chart(kind, f"{measure} against {kind}", caption, functools.partial(self._trade_off, kind))
        first, cells = self.data[0].name, self.cells_of(self.data[0])
        if samples := self._by_fold(cells):
            draw = functools.partial(column_figures.boxes, samples, f"{measure} on {first}", self._note)
            yield Chart("folds", f"{measure} in each split of {first}", column_figures.BOX_CAPTION, draw)
        if chosen := {one.method: cells[one.method].chosen for one in self._shown if cells[one.method].chosen}:
            caption = "The share of the splits in which a method chose a column. Methods that keep all are left out."
            draw = functools.partial(method_figures.chosen_map, chosen, self._note)
            yield Chart("chosen", f"How often each column of {first} was chosen", caption, draw)

    @functools.cached_property
    def _places(self) -> list[Place]:
        if len(self.data) == len(self.standing.data):
            return list(self.standing.places)
        cells, at = self.cells_of(self.data[0]), self.standing.data.index(self.data[0].name)
        places = [
            dataclasses.replace(
                place,
                group=place.groups_by_data[at],
                score=(cell := cells[place.method]).scores[self.standing.measure].mean,
                size=cell.size,
                seconds=cell.seconds,
            )
            for place in self.standing.places
        ]
        sign = -1 if self.standing.higher_is_better else 1
        return sorted(places, key=lambda place: (place.group, sign * place.score))

    @property
    def _shown(self) -> list[Place]:
        return self._places[:MOST_ROWS]

    @property
    def _note(self) -> str:
        return f"The best {MOST_ROWS} of {len(self._places):,}." if len(self._places) > MOST_ROWS else ""

    def _table(self, places: list[Place]) -> Floats:
        """A row for each method, and a column for each data set."""

        def value(cell: Cell) -> float:
            costs = {"size": cell.size, "stability": cell.stability.value, "seconds": cell.seconds}
            return costs[self.cost] if self.cost else cell.scores[self.standing.measure].mean

        by_data = [self.cells_of(data) for data in self.data]
        return np.array([[value(cells[place.method]) for cells in by_data] for place in places])

    def _bars(self) -> Figure:
        places = self._shown
        if method_figures.has_key(len(places), len(self.data)):
            # In the study's order, a method has the same colour in the figure of every measure.
            listed = [method.label for method in self.collection.methods]
            places = sorted(places, key=lambda place: listed.index(place.method))
        methods, data = [place.method for place in places], [one.name for one in self.data]
        label = _COSTS[self.cost] if self.cost else self.standing.measure
        return method_figures.grouped_bars(methods, data, self._table(places), label, self._note)

    def _scott_knott(self) -> Figure:
        measure, places = self.standing.measure, self._shown
        if len(self.data) > 1:
            dots, label = [place.mean_group for place in places], f"Group on each data set, by {measure}"
            spreads = [np.array(place.groups_by_data) for place in places]
        else:
            dots, label, cells = [place.score for place in places], measure, self.cells_of(self.data[0])
            spreads = [np.append(cells[place.method].scores[measure].replicates, place.score) for place in places]
        lows, highs = np.array([(np.nanmin(spread), np.nanmax(spread)) for spread in spreads]).T
        return standing_figures.scott_knott(places, np.array(dots), lows, highs, label, self._note)

    def _boxes(self) -> Figure:
        """Optimistic scores get boxes of their own, so that they never lift the others'."""
        table = self._table(self._places)
        optimistic = np.array([place.method.endswith(OPTIMISTIC) for place in self._places])
        samples = {
            data.name + mark: table[rows, column]
            for column, data in enumerate(self.data)
            for mark, rows in (("", ~optimistic), (OPTIMISTIC, optimistic))
            if rows.any()
        }
        return column_figures.boxes(samples, f"{self.standing.measure} of {counted(len(table), 'method')}")

    def _trade_off(self, kind: str) -> Figure:
        places = self._shown
        costs = [place.size if kind == "size" else max(1000 * place.seconds, _SHORTEST_TIME) for place in places]
        label = _COSTS["size"] if kind == "size" else "Milliseconds to select"
        return standing_figures.trade_off(places, np.array(costs), label, self.standing.measure, self._note)

    def _by_fold(self, cells: Mapping[str, Cell]) -> dict[str, Floats]:
        samples = {place.method: cells[place.method].scores[self.standing.measure].by_fold for place in self._shown}
        return {method: sample for method, sample in samples.items() if np.isfinite(sample).sum() > 1}

    def _sweeps(self) -> dict[str, dict[str, dict[float | str, float]]]:
        """By parameter, by method, by the parameter's value."""
        scores = {place.method: place.score for place in self._places}
        sweeps: dict[str, dict[str, dict[float | str, float]]] = collections.defaultdict(dict)
        for method in self.collection.methods:
            if (point := method.sweep) and method.label in scores:
                sweeps[point.parameter].setdefault(point.series, {})[point.value] = scores[method.label]
        return sweeps


def _pick(what: str, name: str | None, known: Mapping[str, Thing]) -> Thing:
    if name is not None and name not in known:
        raise unknown(what, name, filter(None, known))
    return next(iter(known.values())) if name is None else known[name]
