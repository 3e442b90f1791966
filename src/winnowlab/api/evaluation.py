"""An honest estimate, and all that its held-out predictions can tell."""

from __future__ import annotations

import collections
import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from winnowlab import stats
from winnowlab.api.reported import Reported
from winnowlab.catalog.names import of_kind
from winnowlab.catalog.resolve import resolve
from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.core.frames import make_frame
from winnowlab.core.method import Takes
from winnowlab.core.scores import score_text
from winnowlab.data.dataset import Target
from winnowlab.learners.base import Learner
from winnowlab.reports.display import Block, Grid
from winnowlab.stats.paired import CorrectedT, t_test
from winnowlab.stats.subsets import Stability, stability_of_names
from winnowlab.validation.estimate import Estimate, HeldOut, deviation, estimate, resampled
from winnowlab.validation.measures.base import ClassMeasure, Measure
from winnowlab.validation.measures.counts import confusion
from winnowlab.validation.units import POOLED_WIDENING

if TYPE_CHECKING:
    from winnowlab.reports.outline import Page


_FAIRLY_STABLE, _STABLE = 0.4, 0.75  # Nogueira's bounds


class FoldResult(NamedTuple):
    repeat: int
    fold: int
    n_train: int
    kept: tuple[str, ...]
    n_candidates: int
    held_out: HeldOut
    rows: Ints  # those that it tests


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Reported):
    """How a learner does on rows that neither it nor the selection has seen."""

    method: str
    learner: Learner
    measure: Measure
    target: Target
    folds: tuple[FoldResult, ...]
    scheme: str  # how the rows were split, in words
    too_few_rows: bool  # whether the test rows, or their groups, are too few to trust the estimate
    units: Ints  # `units_of` the tested table
    about: str = ""
    baseline: Evaluation | None = None  # all columns, on the same folds
    notices: Sequence[str] = ()

    @property
    def mean(self) -> float:
        """Over the folds in which the measure is defined."""
        return self._estimate.mean

    @property
    def std(self) -> float:
        """Over those folds; with one test set or folds of one row, over resamples of the test rows or their groups."""
        return deviation(self.scores if self._resampled is None else self._resampled)

    @property
    def scores(self) -> Floats:
        """For each fold; NaN where the measure is undefined."""
        return self._estimate.by_fold

    @property
    def classes(self) -> tuple[str, ...]:
        return () if self.target.numeric else self.target.classes

    @property
    def confusion(self) -> Floats:
        """Actual classes in rows and predicted ones in columns, for one repeat on average."""
        if self.target.numeric:
            return np.zeros((0, 0))
        truth, probabilities = HeldOut.pooled(self._held_out)
        return np.asarray(confusion(truth, probabilities[np.newaxis])[0] / self._n_repeats)

    @property
    def frequencies(self) -> dict[str, float]:
        """The share of the folds that chose each column, for those that any fold chose, the commonest first."""
        counts = collections.Counter(name for fold in self.folds for name in fold.kept)
        return {name: count / len(self.folds) for name, count in counts.most_common()}

    @property
    def stability(self) -> Stability | None:
        """Nogueira's index: 1 if every fold chose the same columns, and about 0 for chance."""
        if len(self.folds) < 2:
            return None
        return stability_of_names([fold.kept for fold in self.folds], max(fold.n_candidates for fold in self.folds))

    @property
    def difference(self) -> CorrectedT | None:
        """The selection less all columns, with Nadeau and Bengio's corrected 95% interval.

        With one test set or pooled folds, its standard error comes from the same resamples of both.
        """
        if self.baseline is None or np.isnan(self.std):
            return None
        if self._resampled is not None and self.baseline._resampled is not None:
            widening = POOLED_WIDENING if self._estimate.pooled else 1.0
            error = widening * deviation(self._resampled - self.baseline._resampled)
            n_units = len(np.unique(np.concatenate(self._tested_units)))
            return t_test(self.mean - self.baseline.mean, error, n_units - 1) if n_units > 1 else None
        defined = ~np.isnan(self.scores - self.baseline.scores)
        ratio = sum(len(fold.held_out.truth.y) for fold in self.folds) / sum(fold.n_train for fold in self.folds)
        return stats.corrected_t_test(self.scores[defined], self.baseline.scores[defined], ratio)

    def score(self, measure: Any) -> float:
        """The same predictions by another measure, such as `"recall(average=weighted)"`."""
        measure = resolve(measure, Measure)
        if measure.name not in self._fitting(Measure):
            raise InputError(f"{measure} is not for {self.target.task}; choose from {listing(self._fitting(Measure))}")
        return estimate(measure, self._held_out).mean

    def measures(self) -> dict[str, float]:
        """Every measure that fits the target."""
        return {name: self.score(name) for name in self._fitting(Measure)}

    def by_class(self) -> dict[str, dict[str, float]]:
        """Each measure of one class against the rest: for every class, and their `weighted` mean."""
        table = {}
        for name in self._fitting(ClassMeasure):
            measure = resolve(f"{name}(average=positive)", Measure)
            table[name] = {
                label: estimate(measure, [fold.for_class(number) for fold in self._held_out]).mean
                for number, label in enumerate(self.classes)
            } | {"(weighted)": self.score(f"{name}(average=weighted)")}
        return table

    def to_frame(self) -> Any:
        """A row for each fold, with its number of columns and every measure."""
        folds = {name: [getattr(fold, name) for fold in self.folds] for name in ("repeat", "fold")}
        values = {name: estimate(resolve(name, Measure), self._held_out).by_fold for name in self._fitting(Measure)}
        return make_frame({**folds, "columns": [len(fold.kept) for fold in self.folds], **values})

    def to_json(self) -> dict[str, Any]:
        difference, stability, baseline = self.difference, self.stability, self.baseline
        return {
            "learner": str(self.learner),
            "measure": str(self.measure),
            "scheme": self.scheme,
            "mean": self.mean,
            "std": self.std,
            "by_fold": self.scores,
            "sizes": [len(fold.kept) for fold in self.folds],
            "too_few_rows": self.too_few_rows,
            "all_columns": baseline and {"mean": baseline.mean, "std": baseline.std, "by_fold": baseline.scores},
            "difference": difference and difference._asdict(),
            "stability": stability and stability._asdict(),
            "frequencies": self.frequencies,
            "measures": self.measures(),
            "by_class": self.by_class(),
            "classes": self.classes,
            "confusion": self.confusion,
        }

    def blocks(self) -> Iterator[Block]:
        if self.about:
            yield self.about
        if self.too_few_rows or np.isnan(self.mean):
            yield f"There are too few rows to judge the selection: {self.measure} could be almost anything."
            return
        yield f"{self.learner}, {self.scheme}:"
        rows = [self._row("Selection"), *([self.baseline._row("All columns")] if self.baseline else [])]
        yield Grid(("", "Columns", str(self.measure), "Spread (sd)"), rows)
        if difference := self.difference:
            mean, lower, upper = (score_text(value, self.mean, "+") for value in difference[:3])
            yield f"Selection less all columns: {mean} (95% interval {lower} to {upper})."
        if (stability := self.stability) and not np.isnan(stability.value):
            word = "high" if stability.value > _STABLE else "fair" if stability.value >= _FAIRLY_STABLE else "low"
            yield f"Stability across folds: {stability.value:.2f}, {word} (1: always the same columns; 0: chance)."

    def detail_blocks(self) -> Iterator[Block]:
        """Every measure, for each class too, and the confusion matrix."""
        by_class = self.by_class()
        labels = [*self.classes, "(weighted)"] if by_class else []
        rows = [
            (name, value, *(by_class.get(name, {}).get(label) for label in labels))
            for name, value in self.measures().items()
        ]
        yield Grid(("Measure", "Overall", *labels), rows)
        counts = [(label, *map(round, row)) for label, row in zip(self.classes, self.confusion, strict=True)]
        if counts:
            yield Grid(("Actual \\ predicted", *self.classes), counts)

    def _fitting(self, kind: type[Measure]) -> list[str]:
        task = Takes.NUMERIC_TARGET if self.target.numeric else Takes.CLASSES
        return [name for name, measure in of_kind(kind).items() if task in measure.takes]

    def _page(self) -> Page:
        from winnowlab.api.pages import evaluation_page

        return evaluation_page(self)

    def _row(self, title: str) -> tuple[object, ...]:
        sizes = [len(fold.kept) for fold in self.folds]
        size = f"{min(sizes):,}" if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,}"
        return title, size, score_text(self.mean), "" if np.isnan(self.std) else score_text(self.std, self.mean)

    @functools.cached_property
    def _estimate(self) -> Estimate:
        return estimate(self.measure, self._held_out)

    @functools.cached_property
    def _resampled(self) -> Floats | None:
        return resampled(self.measure, self._held_out, self._tested_units)

    @property
    def _tested_units(self) -> list[Ints]:
        return [self.units[fold.rows] for fold in self.folds]

    @property
    def _held_out(self) -> list[HeldOut]:
        return [fold.held_out for fold in self.folds]

    @property
    def _n_repeats(self) -> int:
        return len({fold.repeat for fold in self.folds})

    def undefined_notices(self) -> tuple[str, ...]:
        count = int(np.isnan(self.scores).sum())
        if self._estimate.pooled:
            return (f"The folds are too small to have their own {self.measure}, so their predictions are pooled.",)
        return (
            (f"{self.measure} is undefined in {counted(count, 'fold')}, which the mean leaves out.",) if count else ()
        )
