"""Ranking by the lasso's path (Tibshirani, 1996), for numbers and, through logistic regression, for classes."""

import numpy as np

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.method import Takes, param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.encoding import Encoding
from winnowlab.data.views.standardised import Standardised
from winnowlab.rankers.base import DeepeningRanker
from winnowlab.rankers.lasso.fit import LassoFit
from winnowlab.validation.context import Context

# The penalty falls by this factor at each step, down to this share of the one at which the first column enters.
_STEP, _PATH_END = 0.9, 1e-4
# Least squares needs only covariances, which pay for themselves on tall data with up to this many columns.
_MOST_CONDENSED = 500


class Lasso(DeepeningRanker, name="lasso"):
    """The greatest L1 penalty at which a linear model of the standardised columns uses the column.

    For classes the model is logistic, of each class against the rest. The mean or the mode fills missing values, and a
    nominal column has the score of its best label.
    """

    takes = Takes.ANY_TARGET

    alpha: float | None = param(
        default=None, above=0, doc="Score by the size of the coefficient at this penalty, which is per row of loss."
    )

    def scores(self, data: Dataset, context: Context) -> Floats:
        encoding, scores = Encoding.fit(data).varying(), np.zeros(data.n_features)
        if len(encoding.sources) == 0:
            return scores
        n_rows = max(data.weights.sum(), data.n_rows)
        design = Standardised.of(data, encoding, np.full(data.n_rows, np.sqrt(n_rows / (n_rows - 1))))
        responses, unit = _responses(data)
        fits = [_start(design, response, data) for response in responses]
        if fits and self.alpha is not None:
            np.maximum.at(scores, encoding.sources, _coefficient_sizes(fits, self.alpha / unit))
        elif fits:
            depth = self.depth_for(data, context)
            np.maximum.at(scores, encoding.sources, _entry_penalties(fits, encoding, depth))
        return scores * unit


def _responses(data: Dataset) -> tuple[list[Floats], float]:
    """What each model predicts, and its unit. A target that does not vary has no model."""
    if data.target.numeric:
        unit = float(np.ptp(data.outcome))
        return [(data.outcome - data.outcome[0]) / unit] if unit else [], unit
    present = np.unique(data.y)
    classes = present if len(present) > 2 else present[present != data.y[0]]
    return [(data.y == label).astype(np.float64) for label in classes], 1.0


def _start(design: Standardised, response: Floats, data: Dataset) -> LassoFit:
    shares = data.weights / data.weights.sum()
    if data.target.numeric and design.n_outputs <= min(data.n_rows // 8, _MOST_CONDENSED):
        design, response = design.condensed(shares, response)
        shares = np.full(len(response), 1 / len(response))
    return LassoFit(design, response, shares, logistic=not data.target.numeric)


def _penalties(fits: list[LassoFit], least: float | None = None) -> Floats:
    """The steps of the path, below the penalty at which no column is in use."""
    greatest = max(fit.pulls.max() for fit in fits)
    least = greatest * _PATH_END if least is None else least
    if greatest <= max(least, 1e-12):
        return np.zeros(0)
    return np.geomspace(greatest, least, 1 + int(np.ceil(np.log(least / greatest) / np.log(_STEP))))[1:]


def _coefficient_sizes(fits: list[LassoFit], alpha: float) -> Floats:
    for penalty in _penalties(fits, alpha):
        for fit in fits:
            fit.move_to(penalty)
    return np.asarray(np.abs([fit.coefficients for fit in fits]).max(axis=0))


def _entry_penalties(fits: list[LassoFit], encoding: Encoding, depth: int) -> Floats:
    """Between two steps an entry is interpolated. An output that never enters has its pull at the last step."""
    entries = np.zeros(len(encoding.sources))
    penalties, place = np.append(max(fit.pulls.max() for fit in fits), _penalties(fits)), 0
    while place + 1 < len(penalties) and len(np.unique(encoding.sources[entries > 0])) < depth:
        is_out = entries == 0
        place = _leap(fits, penalties[:-1], place, is_out) + 1
        before, penalty = penalties[place - 1 : place + 1]
        for fit in fits:
            short = np.maximum(before - fit.pulls, 0.0)
            fit.move_to(penalty)
            new = np.flatnonzero(is_out & (fit.coefficients != 0))
            crossing = short[new] / (short[new] + fit.overshoots(new))
            entries[new] = np.maximum(entries[new], before - (before - penalty) * crossing)
    pulls = np.max([fit.pulls for fit in fits], axis=0)
    return np.where(entries > 0, entries, np.minimum(pulls, penalties[place]) * (pulls > 1e-12))


def _leap(fits: list[LassoFit], penalties: Floats, place: int, is_out: Flags) -> int:
    """Go past the steps at which no output enters, and return the place reached.

    A pull seldom grows faster than the penalty falls (Tibshirani and others, 2012). Where one has, this goes back.
    """
    hardest = max(fit.pulls[is_out].max(initial=0.0) for fit in fits)
    farthest = int(np.count_nonzero(penalties > (penalties[place] + hardest) / 2)) - 1
    for reached in range(farthest, place - 1, -1) if farthest > place + 1 else ():
        for fit in fits:
            fit.move_to(penalties[reached])
        if not any(fit.coefficients[is_out].any() for fit in fits):
            return reached
    return place
