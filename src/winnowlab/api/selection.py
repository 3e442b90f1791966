"""The result of `select`."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from winnowlab.api.evaluation import Evaluation
from winnowlab.api.recipe import Recipe
from winnowlab.api.reported import Reported
from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import counted, listing
from winnowlab.core.frames import frame_of_rows
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Bystander, Dataset
from winnowlab.data.loading.load import LoadOptions
from winnowlab.data.views.correlations import most_alike
from winnowlab.files.atomic import PathLike
from winnowlab.reports.display import MOST_LISTED, Block, Grid
from winnowlab.searches.trace import Trace
from winnowlab.selectors.base import Choice

if TYPE_CHECKING:
    from winnowlab.reports.outline import Page


class Verdict(NamedTuple):
    """What became of one column, and why."""

    column: str
    status: str  # kept, dropped or set aside
    score: float
    reason: str
    most_like: str | None = None  # among the other kept columns
    correlation: float = np.nan  # with that one, absolute


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Selection(Reported):
    """The columns to keep. It pickles without the rows that it was made from."""

    recipe: Recipe
    indices: Ints
    """Where the kept columns stand in the data as given or, if a step made new columns, among those."""
    candidates: tuple[str, ...]
    """The columns that competed, in the order of `scores`."""
    choice: Choice
    bystanders: tuple[Bystander, ...]
    about: str
    measure: str
    """The one that the selection is for."""
    estimate: Evaluation | None
    _data: Dataset  # only for what is worked out when first asked for
    notices: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """The kept columns, in the data's order; for `pca`, the new ones."""
        return list(self.recipe.names)

    @property
    def scores(self) -> Floats:
        """For each of the `candidates`; NaN where the method has none."""
        return np.full(len(self.candidates), np.nan) if self.choice.scores is None else self.choice.scores

    @property
    def trace(self) -> Trace | None:
        """Every subset that was evaluated, if the method searched."""
        return self.choice.trace

    @property
    def partial(self) -> bool:
        """Whether the search was interrupted."""
        return self.choice.partial

    def transform(self, data: Any, **options: Unpack[LoadOptions]) -> Any:
        """The kept columns of other data, after any steps. A frame gives a frame, and an array an array."""
        return self.recipe.transform(data, **options)

    def save(self, path: PathLike) -> None:
        """Write readable JSON, which `wl.load` and `winnowlab apply` take."""
        self.recipe.save(path)

    def verdicts(self) -> list[Verdict]:
        """One for every column of the input: the kept ones first, and then by score."""
        (nearest, strengths), scores, kept = self._likeness, self.scores, set(self.choice.columns.tolist())
        competed = (
            Verdict(
                self.candidates[column],
                "kept" if column in kept else "dropped",
                float(scores[column]),
                self.choice.reasons[column],
                self.candidates[nearest[column]] if nearest[column] >= 0 else None,
                float(strengths[column]) if nearest[column] >= 0 else np.nan,
            )
            for column in self.order.tolist()
        )
        return [*competed, *(Verdict(one.name, "set aside", np.nan, one.reason) for one in self.bystanders)]

    def to_frame(self) -> Any:
        """A row for every column of the input, with its status, score, the reason, and the kept column most like it."""
        return frame_of_rows(Verdict._fields, self.verdicts())

    def to_json(self) -> dict[str, Any]:
        return {
            "method": self.recipe.method,
            "selected": self.names,
            "summary": self.choice.summary,
            "partial": self.partial,
            "target": self.recipe.schema.target.name or None,
            "positive": self.recipe.schema.target.positive_class,
            "task": self.recipe.schema.target.task,
            "estimate": self.estimate and self.estimate.to_json(),
            "columns": [verdict._asdict() for verdict in self.verdicts()],
            "notices": self.notices,
        }

    def blocks(self) -> Iterator[Block]:
        yield self.about
        yield self.choice.summary
        if self.choice.projection:
            yield f"New columns: {listing(self.names)}."
        elif self.names:
            yield from self._kept_blocks()
        if self.estimate:
            yield from self.estimate.blocks()

    def dropped_blocks(self) -> Iterator[Block]:
        rows = [
            (one.column, one.score, one.reason, one.most_like and f"{one.most_like} ({one.correlation:.2f})")
            for one in self.verdicts()
            if one.status != "kept"
        ]
        yield Grid(("Not kept", "Score", "Why", "Most like"), rows)

    def _page(self) -> "Page":
        from winnowlab.api.pages import selection_page

        return selection_page(self)

    def _kept_blocks(self) -> Iterator[Block]:
        n_kept, scores = len(self.choice.columns), self.scores
        shown = self.order[: min(n_kept, MOST_LISTED)].tolist()
        names = [self.candidates[column] for column in shown]
        table: dict[str, list[Any]] = {f"Keep {n_kept:,} of {len(self.candidates):,}": names}
        if not np.isnan(scores[shown]).all():
            table["Score"] = scores[shown].tolist()
        if self.estimate and len(self.estimate.folds) > 1:
            shares = self.estimate.frequencies
            table["Chosen in"] = [f"{shares.get(name, 0):.0%} of folds" for name in names]
        yield Grid(list(table), list(zip(*table.values(), strict=True)))
        if n_kept > MOST_LISTED:
            yield f"And {counted(n_kept - MOST_LISTED, 'more column')}; --json or .names has them all."

    @property
    def order(self) -> Ints:
        """The places of the `candidates`: the kept ones first, and then by score."""
        is_dropped = ~np.isin(np.arange(len(self.candidates)), self.choice.columns)
        is_constant = np.array([reason == "constant" for reason in self.choice.reasons], np.bool_)
        return np.lexsort((-rounded(np.fmax(self.scores, -np.inf)), is_constant, is_dropped))

    @functools.cached_property
    def _likeness(self) -> tuple[Ints, Floats]:
        return most_alike(self._data, self.choice.columns)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_likeness": self._likeness, "_data": None}
