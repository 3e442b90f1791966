"""The held-out score against the number of top columns, and what its shape says of the data (Leng et al. 2010)."""

import dataclasses
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import InputError
from winnowlab.core.pool import parallel_map
from winnowlab.core.subsets import Moves
from winnowlab.core.ties import rounded
from winnowlab.data.dataset import Dataset
from winnowlab.rankers.base import Ranker, Ranking
from winnowlab.selectors.base import forced_columns, forced_first
from winnowlab.selectors.cv_size import candidate_sizes
from winnowlab.selectors.held_out import Fold
from winnowlab.selectors.pipeline import check_has_columns
from winnowlab.stats.paired import corrected_error
from winnowlab.steps.base import Step
from winnowlab.steps.run import fit_steps
from winnowlab.studies.resampling import Resampling
from winnowlab.validation.context import Context
from winnowlab.validation.estimate import HeldOut
from winnowlab.validation.folds import Split, ratio_of_rows
from winnowlab.validation.measures.base import Measure, Truth
from winnowlab.validation.units import POOLED_WIDENING, resamples, shortage, units_of

Sizes = Literal["auto", "all"] | Iterable[int]
Verdict = Literal["falls", "flat", "rises", "no signal", "too few rows"]

EVERY_SIZE_UP_TO, MOST_SIZES = 64, 2000
CLEAR = 2.0  # standard errors
# The best of many sizes is set against no columns at all, so it must clear more.
_CLEAR_OF_NOTHING = 3.0


@dataclasses.dataclass(frozen=True, eq=False)
class Findings:
    ranker: str
    learner: str
    measure: str
    higher_is_better: bool
    scheme: str  # how the rows were split, in words
    sizes: Ints  # rising; the last is all columns
    means: Floats
    errors: Floats  # standard errors of the means
    without_columns: float  # the score of a model that has none
    peak: int  # the size with the best mean
    fall: float  # how much better the peak is than all columns
    fall_error: float
    enough: int  # the smallest size within a standard error of the peak
    verdict: Verdict
    ranked: tuple[str, ...]  # on all rows, the best first
    scores: Floats  # the ranker's, in that order
    notices: tuple[str, ...]
    # With `over_splits`, each split's scores in the order of `ranked`; `scores` are then their means.
    by_split: Floats | None = None

    @property
    def suspects(self) -> tuple[str, ...]:
        return self.ranked[self.peak :] if self.verdict == "falls" else ()

    @property
    def band(self) -> tuple[Floats, Floats]:
        return self.means - CLEAR * self.errors, self.means + CLEAR * self.errors

    def mean_at(self, size: int) -> float:
        return float(self.means[self.sizes.searchsorted(size)])


class _Curves(NamedTuple):
    """Scores with a column for no columns, and then one for each size."""

    means: Floats
    samples: Floats  # a row for each split, or for each resample of the test rows
    error_of: Callable[[Floats], float]  # the standard error of a mean, from its samples

    def errors(self, against: int | None = None) -> Floats:
        """Of the means or, with `against`, of their differences from that one."""
        samples = self.samples if against is None else self.samples - self.samples[:, [against]]
        if len(samples) < 2:
            return np.full(len(self.means), np.nan)
        return np.array([self.error_of(column) for column in samples.T])


def diagnose_data(
    data: Dataset,
    ranker: Ranker,
    context: Context,
    resampling: Resampling,
    *,
    steps: Sequence[Step] = (),
    test: Dataset | None = None,
    sizes: Sizes = "auto",
    over_splits: bool = False,
) -> Findings:
    """Steps and the ranking are made anew from each split's training rows.

    The columns are listed as they rank on all rows or, with `over_splits`, by their mean score in the splits.
    """
    splits = resampling.checked(data, test, context.seed).splits(data, test, context.seed)
    prepared, _ = fit_steps(steps, data, context.seed)
    check_has_columns(prepared)
    prepared.check_taken_by(ranker)
    prepared.check_taken_by(context.learner)
    forced = forced_columns(prepared, context)
    counts = size_counts(sizes, max(len(forced), 1), prepared.n_features)
    rankings: dict[tuple[int, int], tuple[list[float], list[str]]] = {}  # each split's scores and notices

    def predict(split: Split) -> HeldOut:
        fold = Fold.of_test_set(data, test, context, split.repeat) if test else Fold.of(data, split, context)
        held_out, scores = _predict_each_size(fold, ranker, steps, counts)
        if over_splits:
            rankings[split.repeat, split.fold] = (
                [scores.get(name, 0.0) for name in prepared.names],
                fold.context.notices,
            )
        return held_out

    tested = test or data
    curves, notices = _measured(predict, splits, tested, context)
    by_split = np.array([rankings[split][0] for split in sorted(rankings)])
    notices += dict.fromkeys(f"In a split: {notice}" for split in sorted(rankings) for notice in rankings[split][1])
    ranking = Ranking.of(by_split.mean(axis=0), prepared.constant) if over_splits else ranker.rank(prepared, context)
    order = forced_first(ranking.order, forced)
    too_few = shortage(tested)
    errors, merits = curves.errors(), rounded(context.measure.sign * curves.means)
    peak = 1 + int(np.nan_to_num(merits[1:], nan=-np.inf).argmax())
    losses, loss_errors = merits[peak] - merits, rounded(curves.errors(against=peak))
    enough = 1 + int((~(losses > loss_errors))[1:].argmax())
    return Findings(
        ranker=str(ranker),
        learner=str(context.learner),
        measure=str(context.measure),
        higher_is_better=context.measure.higher_is_better,
        scheme=resampling.in_words(splits, test),
        sizes=counts,
        means=curves.means[1:],
        errors=errors[1:],
        without_columns=float(curves.means[0]),
        peak=int(counts[peak - 1]),
        fall=float(losses[-1]),
        fall_error=float(loss_errors[-1]),
        enough=int(counts[enough - 1]),
        verdict="too few rows" if too_few else _verdict(losses, loss_errors),
        ranked=tuple(prepared.names[column] for column in order.tolist()),
        scores=ranking.scores[order],
        notices=(*prepared.notices, *context.notices, *too_few, *notices),
        by_split=by_split[:, order] if over_splits else None,
    )


def _verdict(losses: Floats, errors: Floats) -> Verdict:
    """From how far no columns, and then each size, fall short of the peak."""
    if np.isnan([losses, errors]).any():
        return "too few rows"
    if losses[0] <= _CLEAR_OF_NOTHING * errors[0]:
        return "no signal"
    if losses[-1] > CLEAR * errors[-1]:
        return "falls"
    return "rises" if losses[1] > CLEAR * errors[1] else "flat"


def size_counts(sizes: Sizes, fewest: int, most: int) -> Ints:
    if isinstance(sizes, str) and sizes in ("auto", "all"):
        is_every = sizes == "all" or most <= EVERY_SIZE_UP_TO
        counts = np.arange(fewest, most + 1) if is_every else candidate_sizes(fewest, most)
    else:
        given = list(sizes) if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
        if not given or not all(isinstance(size, numbers.Integral) and int(size) > 0 for size in given):
            raise InputError(f"sizes is {sizes!r}; give auto, all, or whole numbers above 0")
        counts = np.unique([max(min(int(size), most), fewest) for size in (*given, most)])
    if len(counts) > MOST_SIZES:
        raise InputError(f"that is {len(counts):,} sizes, and the most is {MOST_SIZES:,}; list some, or use auto")
    return counts


def _predict_each_size(
    fold: Fold, ranker: Ranker, steps: Sequence[Step], counts: Ints
) -> tuple[HeldOut, dict[str, float]]:
    """The predictions with no columns, and then at each size, along a first axis; and the columns' scores."""
    (train, transforms), test, context = fit_steps(steps, fold.train, fold.context.seed), fold.test, fold.context
    for transform in transforms:
        test = transform.apply(test)
    ranking = ranker.rank(train, context)
    order = forced_first(ranking.order, forced_columns(train, context))
    scores = dict(zip(train.names, ranking.scores.tolist(), strict=True))
    nothing = context.learner.predict(train.take_columns([]), test.take_columns([]), context.seed)
    if train.n_features == 0:
        return HeldOut(Truth.of(fold.test), np.array([nothing] * (len(counts) + 1))), scores
    # A step may leave this split more columns than all rows have; the last size is all of them still.
    prefixes = Moves.of([], [*(np.sort(order[:count]) for count in counts[:-1]), np.sort(order)])
    by_size = context.learner.subset_predictor(train, test, context.seed)(prefixes)
    return HeldOut(Truth.of(fold.test), np.concatenate((nothing[np.newaxis], by_size))), scores


def _measured(
    predict: Callable[[Split], HeldOut], splits: Sequence[Split], tested: Dataset, context: Context
) -> tuple[_Curves, list[str]]:
    """Average over the splits or, where they cannot give a spread of their own, pool their test rows."""
    measure, truth = context.measure, Truth.of(tested)
    scored = [split for split in splits if measure.is_defined(_rows(truth, split.test), tested.n_classes)]
    is_one_test_set = all(np.array_equal(split.test, splits[0].test) for split in splits)
    if len(scored) < 2 or is_one_test_set or all(len(split.test) == 1 for split in splits):
        units = units_of(tested)[np.concatenate([split.test for split in splits])]
        means, samples = _pooled(parallel_map(predict, splits, "diagnosing"), measure, units, context.seed)
        widening = 1 if is_one_test_set else POOLED_WIDENING
        pooled = _Curves(means, samples, lambda column: float(widening * column.std(ddof=1)))
        return pooled, ["The standard errors come from resampling the test rows, as the splits cannot give them."]
    samples = np.array(parallel_map(lambda split: measure.score_each(*predict(split)), scored, "diagnosing"))
    ratio = ratio_of_rows(scored)
    left_out = f"{measure} is undefined in {len(splits) - len(scored):,} of the splits, which the means leave out."
    curves = _Curves(samples.mean(axis=0), samples, lambda column: corrected_error(column, ratio))
    return curves, [left_out] * (len(scored) < len(splits))


def _pooled(folds: Sequence[HeldOut], measure: Measure, units: Ints, seed: int) -> tuple[Floats, Floats]:
    """The scores on all test rows together, and on resamples of them."""
    truth, by_row = HeldOut.pooled([fold._replace(probabilities=fold.probabilities.swapaxes(0, 1)) for fold in folds])
    predictions = np.ascontiguousarray(by_row.swapaxes(0, 1))
    predictions[0] = predictions[0].mean(axis=0)  # for the reason that `with_common_prior` gives
    draws = resamples(units, seed)
    samples = np.array([measure.score_each(_rows(truth, rows), predictions.take(rows, axis=1)) for rows in draws])
    return measure.score_each(truth, predictions), samples[~np.isnan(samples).any(axis=1)]


def _rows(truth: Truth, rows: Ints) -> Truth:
    return truth._replace(y=truth.y[rows], weights=truth.weights[rows])
