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
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.rankers.evidence import Evidence
from winnowlab.reports.display import MOST_LISTED, Block, Grid
from winnowlab.selectors.pipeline import check_has_columns
from winnowlab.steps.run import fit_steps

if TYPE_CHECKING:
    from winnowlab.reports.outline import Page


DEFAULT_RANKER = "forest_importance"

_OF_A_TEST = ("direction", "p", "q")
_SIGNS = {1: "+", 0: "", -1: "-"}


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
        return _stacked([ranking.scores for ranking in self.by_method.values()])

    @property
    def direction(self) -> Floats:
        """1 if higher values go with the positive class or a higher target, -1 if lower ones do, and else 0."""
        return self._of_tests("direction")

    @property
    def p(self) -> Floats:
        """Laid out as `scores`, like `direction` and `q`. All three are NaN for a ranker without a test."""
        return self._of_tests("p")

    @property
    def q(self) -> Floats:
        """The p-values after Benjamini and Hochberg's adjustment."""
        return self._of_tests("q")

    @property
    def ranked(self) -> list[str]:
        """The names, the best by the first ranker first."""
        return [self.names[column] for column in self._order]

    def to_frame(self) -> Any:
        """A row for each column, the best first, with each ranker's score and its test's direction, p and q."""
        return make_frame(self.table())

    def table(self) -> dict[str, Any]:
        """The columns of `to_frame`."""
        numbers = {method: ranking.scores for method, ranking in self.by_method.items()}
        for method, evidence in self._tested.items():
            prefix = f"{method} " if len(self.by_method) > 1 else ""
            numbers |= {prefix + part: getattr(evidence, part) for part in _OF_A_TEST}
        ordered = {title: values[self._order] for title, values in numbers.items()}
        return {"column": self.ranked, "rank": np.arange(1, len(self.names) + 1), **ordered}

    def to_json(self) -> dict[str, Any]:
        def named(method: str, values: Floats) -> dict[str, float]:
            order = self.by_method[method].order
            return dict(zip(map(self.names.__getitem__, order.tolist()), values[order].tolist(), strict=True))

        scores = {method: named(method, ranking.scores) for method, ranking in self.by_method.items()}
        tests = {
            part: {method: named(method, getattr(evidence, part)) for method, evidence in self._tested.items()}
            for part in _OF_A_TEST
        }
        return {"scores": scores, **tests, "notices": self.notices}

    def _page(self) -> "Page":
        from winnowlab.api.pages import rankings_page

        return rankings_page(self)

    def blocks(self) -> Iterator[Block]:
        yield self.about
        shown = self._order[:MOST_LISTED]
        table: list[tuple[str, Any]] = [("", range(1, len(shown) + 1)), ("Column", self.ranked[:MOST_LISTED])]
        table += [(method, ranking.scores[shown]) for method, ranking in self.by_method.items()]
        for method, evidence in list(self._tested.items())[:1]:  # More would not fit a terminal.
            n_passing = int((evidence.q <= 0.05).sum())
            yield f"The test of {method} passes {counted(n_passing, 'column')} at a false discovery rate (q) of 0.05."
            if evidence.direction.any():
                table.append(("Direction", [_SIGNS[sign] for sign in evidence.direction[shown].tolist()]))
            table += [("p", evidence.p[shown]), ("q", evidence.q[shown])]
        header, columns = zip(*table, strict=True)
        yield Grid(header, list(zip(*columns, strict=True)))
        if len(self.names) > MOST_LISTED:
            yield f"And {counted(len(self.names) - MOST_LISTED, 'more column')}; --json or .to_frame() has them all."

    @property
    def _order(self) -> list[int]:
        return list(next(iter(self.by_method.values())).order.tolist())

    @property
    def _tested(self) -> dict[str, Evidence]:
        return {method: ranking.evidence for method, ranking in self.by_method.items() if ranking.evidence}

    def _of_tests(self, part: str) -> Floats:
        untested = np.full(len(self.names), np.nan)
        return _stacked([getattr(one.evidence, part) if one.evidence else untested for one in self.by_method.values()])


def _stacked(by_ranker: list[Floats]) -> Floats:
    return np.array(by_ranker[0] if len(by_ranker) == 1 else by_ranker)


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
        job = start_job(data, None, any(ranker.uses_target for ranker in rankers), **options)
        prepared, _ = fit_steps(job.steps, job.data, job.context.seed)
        check_has_columns(prepared)
        by_method: dict[str, Ranking] = {}
        for ranker in rankers:
            prepared.check_taken_by(ranker)
            label = f"{ranker} #{len(by_method) + 1}" if str(ranker) in by_method else str(ranker)
            by_method[label] = ranker.rank(prepared, job.context)
    notices = Notices((*prepared.notices, *job.context.notices), prepared)
    return Rankings(prepared.names, by_method, describe(job.data), notices, job.data.source)
