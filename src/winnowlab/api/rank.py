"""Scoring every column."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from winnowlab.api.job import JobOptions, as_list, describe, start_job
from winnowlab.api.notices import Notices
from winnowlab.api.reported import Reported
from winnowlab.catalog.resolve import resolve
from winnowlab.core.arrays import Floats
from winnowlab.core.errors import InputError, counted
from winnowlab.core.frames import make_frame
from winnowlab.core.pool import threads
from winnowlab.prepare.run import fit_steps
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.reports.display import MOST_LISTED, Block, Grid
from winnowlab.selectors.pipeline import check_has_columns

if TYPE_CHECKING:
    from winnowlab.reports.outline import Page


DEFAULT_RANKER = "forest_importance"


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Rankings(Reported):
    """The columns' scores by one ranker or several. Higher is better."""

    names: tuple[str, ...]
    by_method: Mapping[str, Ranking]
    about: str
    notices: Sequence[str] = ()
    source: str = "data"

    @property
    def scores(self) -> Floats:
        """In the order of `names`; with several rankers, a row for each."""
        scores = np.array([ranking.scores for ranking in self.by_method.values()])
        return scores[0] if len(scores) == 1 else scores

    @property
    def ranked(self) -> list[str]:
        """The names, the best by the first ranker first."""
        return [self.names[column] for column in self._order]

    def to_frame(self) -> Any:
        """A row for each column, the best first, with each ranker's score."""
        scores = {method: ranking.scores[self._order] for method, ranking in self.by_method.items()}
        return make_frame({"column": self.ranked, "rank": np.arange(1, len(self.names) + 1), **scores})

    def to_json(self) -> dict[str, Any]:
        scores = {
            method: {self.names[column]: ranking.scores[column] for column in ranking.order.tolist()}
            for method, ranking in self.by_method.items()
        }
        return {"scores": scores, "notices": self.notices}

    def _page(self) -> "Page":
        from winnowlab.api.pages import rankings_page

        return rankings_page(self)

    def blocks(self) -> Iterator[Block]:
        yield self.about
        rows = [
            (place, self.names[column], *(ranking.scores[column] for ranking in self.by_method.values()))
            for place, column in enumerate(self._order[:MOST_LISTED], 1)
        ]
        yield Grid(("", "Column", *self.by_method), rows)
        if len(self.names) > MOST_LISTED:
            yield f"And {counted(len(self.names) - MOST_LISTED, 'more column')}; --json or .to_frame() has them all."

    @property
    def _order(self) -> list[int]:
        return list(next(iter(self.by_method.values())).order.tolist())


def rank(data: Any, method: Any = DEFAULT_RANKER, **options: Unpack[JobOptions]) -> Rankings:
    """Score every column.

    Args:
        data: Whatever `read` takes, or a Dataset.
        method: A ranker, as text or an object, or a function `(X, y) -> scores`; or a list of them.
        options: `steps`, `seed`, `jobs`, and the options of `read`.
    """
    rankers = [resolve(one, Ranker) for one in as_list(method)]
    if not rankers:
        raise InputError("the list of rankers is empty; give at least one")
    with threads(options.get("jobs")):
        job = start_job(data, **options)
        prepared, _ = fit_steps(job.steps, job.data, job.context.seed)
        check_has_columns(prepared)
        by_method: dict[str, Ranking] = {}
        for ranker in rankers:
            prepared.check_taken_by(ranker)
            label = f"{ranker} #{len(by_method) + 1}" if str(ranker) in by_method else str(ranker)
            by_method[label] = ranker.rank(prepared, job.context)
    notices = Notices((*prepared.notices, *job.context.notices), prepared)
    return Rankings(prepared.names, by_method, describe(job.data), notices, job.data.source)
