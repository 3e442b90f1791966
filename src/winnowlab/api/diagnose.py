"""Looking for noise among the columns."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from winnowlab.api.job import JobOptions, describe, start_job, whole_number
from winnowlab.api.notices import Notices
from winnowlab.api.rank import DEFAULT_RANKER
from winnowlab.api.reported import Reported
from winnowlab.catalog.resolve import resolve
from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import listing
from winnowlab.core.frames import make_frame
from winnowlab.core.pool import threads
from winnowlab.rankers.base import Ranker
from winnowlab.reports import diagnosis as wording
from winnowlab.reports.display import Block, Grid
from winnowlab.studies.diagnosis import Findings, Sizes, Verdict, diagnose_data
from winnowlab.studies.resampling import Resampling, check_one_way_to_split

if TYPE_CHECKING:
    from winnowlab.reports.outline import Page

_SMALL_DATA, _SMALL_DATA_REPEATS, _HOLDOUT_REPEATS = 1000, 3, 20
_SIZES_SHOWN = 12


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Reported):
    """The held-out score against the number of top columns. `findings` has every figure."""

    findings: Findings
    source: str
    about: str
    notices: Sequence[str] = ()

    @property
    def verdict(self) -> Verdict:
        return self.findings.verdict

    @property
    def suspects(self) -> list[str]:
        """The columns that are suspected of being noise, the best first. There are none unless the curve falls."""
        return list(self.findings.suspects)

    @property
    def sizes(self) -> Ints:
        return self.findings.sizes

    @property
    def scores(self) -> Floats:
        """The mean held-out score at each of `sizes`."""
        return self.findings.means

    def to_frame(self) -> Any:
        """A row for each size, with its score and the band."""
        return make_frame(self._curve)

    def to_json(self) -> dict[str, Any]:
        found = self.findings
        return {
            "verdict": found.verdict,
            "conclusion": " ".join(wording.conclusions(found)),
            "suspects": found.suspects,
            **{name: getattr(found, name) for name in ("ranker", "learner", "measure", "scheme", "peak", "enough")},
            **{name: getattr(found, name) for name in ("fall", "fall_error", "without_columns", "ranked")},
            "curve": self._curve,
            "notices": list(self.notices),
        }

    def blocks(self) -> Iterator[Block]:
        found = self.findings
        yield from wording.conclusions(found)
        if found.verdict == "too few rows":
            yield self.about
            return
        if found.suspects:
            yield f"Suspected noise, the worst first: {listing(found.suspects[::-1])}."
        spaced = np.geomspace(1, len(found.sizes), _SIZES_SHOWN).round().astype(np.int64) - 1
        shown = {*found.sizes[spaced].tolist(), found.peak, found.enough}
        curve = wording.curve_grid(found)
        rows = [(*row, wording.peak_word(found) * (row[0] == found.peak)) for row in curve.rows if row[0] in shown]
        yield Grid((*curve.header, ""), rows)
        yield self.about
        yield wording.procedure(found)

    @property
    def _curve(self) -> dict[str, Any]:
        low, high = self.findings.band
        return {
            "size": self.sizes,
            "score": self.scores,
            "standard_error": self.findings.errors,
            "low": low,
            "high": high,
        }

    def _page(self) -> "Page":
        return wording.diagnosis_page(self.findings, self.source, self.about, self.notices)


def diagnose(
    data: Any,
    method: Any = DEFAULT_RANKER,
    *,
    sizes: Sizes = "auto",
    repeats: int | None = None,
    holdout: float | None = None,
    test: Any = None,
    **options: Unpack[JobOptions],
) -> Diagnosis:
    """Score a learner on the top 1, 2, ... columns, ranked inside each split, and say whether the rest are noise.

    Args:
        data: Whatever `read` takes, or a Dataset.
        method: A ranker, as text or an object, or a function `(X, y) -> scores`.
        sizes: "all", a list, or "auto": every size up to 64 columns, and ever wider steps with more.
        repeats: By default 20 for `holdout`; for folds, 3 under 1,000 rows and else 1.
        holdout: Test on this share of the rows, in place of folds.
        test: Test on this table, or this pair `(X, y)`, in place of folds.
        options: `learner`, `measure`, `steps`, `keep`, `seed`, `jobs`, `folds` as in `evaluate`, and those of `read`.
    """
    ranker = resolve(method, Ranker)
    check_one_way_to_split({"folds": options.get("folds"), "holdout": holdout, "test": test})
    with threads(options.get("jobs")):
        job = start_job(data, test, **options)
        if repeats is None:
            is_small = job.data.n_rows < _SMALL_DATA and test is None
            repeats = _HOLDOUT_REPEATS if holdout else _SMALL_DATA_REPEATS if is_small else 1
        resampling = Resampling(job.outer_folds, whole_number("repeats", repeats), holdout)
        found = diagnose_data(job.data, ranker, job.context, resampling, steps=job.steps, test=job.test, sizes=sizes)
    return Diagnosis(found, job.data.source, describe(job.data), Notices(found.notices, job.data))
