"""What gives a result its figures and its report."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from winnowlab.core.errors import InputError, listing
from winnowlab.files.atomic import PathLike
from winnowlab.reports.display import Shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from winnowlab.reports.outline import Chart, Page


class Reported(Shown):
    @abstractmethod
    def _page(self) -> "Page": ...

    def plot(self, kind: str | None = None, path: PathLike | None = None) -> "Figure":
        """One of the report's figures, by default its first. A `path` that ends in .svg, .pdf or .png saves it."""
        page = self._page()
        return draw(page.charts, kind, path, page.inputs)

    def report(self, path: PathLike) -> Path:
        """Write one HTML file that works offline, and give its path. A folder also gets each figure and table."""
        from winnowlab.reports.write import write_report

        return write_report(self._page(), path)


def draw(charts: Sequence["Chart"], kind: str | None, path: PathLike | None, inputs: Sequence[object]) -> "Figure":
    from winnowlab.reports.canvas import save_figure

    if not charts:
        raise InputError("this result has nothing to draw; print it to see what it holds")
    chart = next((chart for chart in charts if kind in (None, chart.kind)), None)
    if chart is None:
        kinds = dict.fromkeys(chart.kind for chart in charts)
        raise InputError(f"this result has no figure {kind!r}; choose from {listing(kinds)}")
    figure = chart.draw()
    if path is not None:
        save_figure(figure, path, inputs)
    return figure
