"""From the store's tasks to a summary, one cell at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.errors import listing
from winnowlab.data.copies import copies_notices
from winnowlab.stats.subsets import stability_of_names
from winnowlab.studies.contrast import contrasts
from winnowlab.studies.experiment import Experiment, NamedSplit
from winnowlab.studies.plan import Plan
from winnowlab.studies.standings import standing
from winnowlab.studies.store import Store
from winnowlab.studies.summary import (
    PARTS,
    Cell,
    CollectionSummary,
    DataSummary,
    Failure,
    Interval,
    MethodSummary,
    Score,
    Summary,
)
from winnowlab.studies.tasks import Result
from winnowlab.studies.versions import version
from winnowlab.validation.estimate import HeldOut, estimate, spread, with_common_prior
from winnowlab.validation.folds import is_dealt, make_splits, ratio_of_rows
from winnowlab.validation.measures.base import Measure, Truth
from winnowlab.validation.units import shortage, units_of

_MOST_PARTS = 10
_NUMBERS_IN_A_PART = 10
_MOST_NOTICES = 20


class _Layout(NamedTuple):
    """How a data set's held-out predictions make up replicates."""

    replicates: str
    truths: list[Truth]  # for each split
    units: list[Ints]  # for each split
    repeats: list[Ints]  # the splits of each
    parts: list[list[Ints]]  # for each repeat, some of its pooled test rows; only where there are no usable folds
    test_to_train: float


def summarise(plan: Plan, store: Store, n_run: int, notices: Sequence[str]) -> Summary:
    failures: list[Failure] = []
    collections, n_tasks = [], 0
    for name in dict.fromkeys(experiment.collection for experiment in plan.experiments):
        experiments = [experiment for experiment in plan.experiments if experiment.collection == name]
        data = []
        for experiment in experiments:
            splits = experiment.splits()
            n_tasks += len(splits) * len(experiment.cells)
            data.append(_data_summary(experiment, splits, store, failures, plan.watch))
        methods = tuple(variant.about for variant in experiments[0].variants)
        standings = [
            standing(methods, data, str(learner), measure, plan.rules)
            for learner in plan.learners
            for measure in plan.measures
        ]
        collections.append(CollectionSummary(name, methods, tuple(data), tuple(standings)))
    return Summary(
        title=plan.title,
        description=plan.description,
        learners=tuple(map(str, plan.learners)),
        measures=tuple(map(str, plan.measures)),
        seed=plan.seed,
        alpha=plan.rules.alpha,
        version=version(),
        collections=tuple(collections),
        n_tasks=n_tasks,
        n_reused=n_tasks - n_run,
        failures=tuple(failures),
        notices=tuple(notices),
        credits=plan.credits,
        contrasts=tuple(contrasts(plan.contrast, collections, str(plan.measures[0]))),
        watch=plan.watch,
    )


def _data_summary(
    experiment: Experiment, splits: Sequence[NamedSplit], store: Store, failures: list[Failure], watch: Sequence[str]
) -> DataSummary:
    data, layout = experiment.data, _layout(experiment, splits)
    watched = {name for name in data.names for pattern in watch if fnmatchcase(name, pattern)}
    cells: list[Cell] = []
    notices: dict[str, str] = {}
    for (variant, learner_number), cell in experiment.cells.items():
        method, learner = experiment.variants[variant].about, str(experiment.learners[learner_number])
        label = method.label
        stored = [store.result(split.digest, cell) for split in splits]
        results = [result for result in stored if isinstance(result, Result)]
        if errors := [result for result in stored if isinstance(result, str)]:
            failures.append(Failure(experiment.collection, experiment.name, label, learner, errors[0], len(errors)))
            continue
        cells.append(_cell(method, learner, results, layout, experiment, watched))
        for notice in next((result.notices for result in results if result.notices), ()):
            notices.setdefault(notice, f"In a fold of {label}: {notice}")
    test_notices = experiment.test.notices if experiment.test else ()
    is_ours = experiment.test is None and is_dealt(experiment.resampling.folds)
    copies = copies_notices(data) if is_ours else ()
    too_few = shortage(experiment.tested)
    told = list(notices.values())
    if watch and not watched:
        told.insert(0, f"No column matches {listing(watch)}, so none is counted.")
    if len(told) > _MOST_NOTICES:
        told[_MOST_NOTICES:] = [f"The store holds {len(told) - _MOST_NOTICES:,} more notices."]
    return DataSummary(
        name=experiment.name,
        source=data.source,
        n_rows=data.n_rows,
        n_features=data.n_features,
        target=data.target.name,
        task=data.target.task,
        positive=data.target.positive_class,
        steps=experiment.step_texts,
        validation=experiment.resampling.in_words([split.rows for split in splits], experiment.test),
        replicates=layout.replicates,
        cells=tuple(cells),
        notices=(*data.notices, *copies, *too_few, *(f"In the test set: {notice}" for notice in test_notices), *told),
        too_few_rows=bool(too_few),
        test_to_train=layout.test_to_train,
        n_watched=len(watched),
        n_positive=int((data.y == data.target.positive).sum()) if data.target.positive_class else None,
    )


def _layout(experiment: Experiment, splits: Sequence[NamedSplit]) -> _Layout:
    rows, tested = [split.rows for split in splits], experiment.tested
    truths = [Truth.of(tested, split.test) for split in rows]
    every_unit = units_of(tested)
    units = [every_unit[split.test] for split in rows]
    repeat_of = np.array([split.repeat for split in rows])
    repeats = [np.flatnonzero(repeat_of == repeat) for repeat in np.unique(repeat_of)]
    test_to_train = ratio_of_rows(rows)
    fewest = max(measure.fewest_rows for measure in experiment.measures)
    if experiment.test is None and sum(len(truth.y) >= fewest and np.ptp(truth.y) > 0 for truth in truths) > 1:
        kind = "folds" if len(repeats) == 1 else "splits" if len(repeats) == len(rows) else "repeats"
        return _Layout(kind, truths, units, repeats, [], test_to_train)
    parts = [_parts(experiment, np.concatenate([rows[at].test for at in repeat])) for repeat in repeats]
    one_model = len(rows) == len(repeats)
    return _Layout(PARTS, truths, units, repeats, parts, 0.0 if one_model else 1 / max(len(parts[0]) - 1, 1))


def _parts(experiment: Experiment, rows: Ints) -> list[Ints]:
    """Deal test rows into parts that hold every class, to see how much a score varies with the rows."""
    data = experiment.tested.take_rows(rows).replace(time=None)
    room = data.n_rows // _NUMBERS_IN_A_PART if data.target.numeric else np.unique(data.y, return_counts=True)[1].min()
    n_parts = int(min(_MOST_PARTS, room))
    if n_parts < 2 or (data.groups is not None and np.ptp(data.groups) == 0):
        return [np.arange(len(rows))]
    return [split.test for split in make_splits(data, n_parts, seed=experiment.seed)]


def _cell(
    method: MethodSummary,
    learner: str,
    results: Sequence[Result],
    layout: _Layout,
    experiment: Experiment,
    watched: Iterable[str],
) -> Cell:
    folds = [HeldOut(truth, result.probabilities) for truth, result in zip(layout.truths, results, strict=True)]
    folds = with_common_prior(folds, [result.size == 0 for result in results])
    scores = {str(measure): _score(measure, folds, layout) for measure in experiment.measures}
    optimistic = method.optimistic
    selections = [results[repeat[0]] for repeat in layout.repeats] if optimistic else results
    counts = Counter(name for result in selections for name in result.subset)
    dropped_any = any(len(result.subset) < result.n_candidates for result in selections)
    return Cell(
        method=method.label,
        learner=learner,
        scores=scores,
        size=float(np.mean([result.size for result in results])),
        # Selections on the same rows say nothing of stability.
        stability=_stability(results if dropped_any and not optimistic and experiment.test is None else []),
        seconds=float(np.median([result.select_seconds for result in selections])),
        chosen={name: count / len(selections) for name, count in counts.most_common()} if dropped_any else {},
        watched=sum(counts[name] for name in watched) / len(selections),
    )


def _score(measure: Measure, folds: Sequence[HeldOut], layout: _Layout) -> Score:
    mean, by_fold, _ = estimate(measure, folds)
    if layout.replicates == PARTS:
        by_repeat = [
            _by_part(measure, HeldOut.pooled([folds[at] for at in repeat]), parts)
            for repeat, parts in zip(layout.repeats, layout.parts, strict=True)
        ]
        replicates = np.mean([row[: min(map(len, by_repeat))] for row in by_repeat], axis=0)
    elif layout.replicates == "repeats":
        replicates = np.array([_defined_mean(by_fold[repeat]) for repeat in layout.repeats])
    else:
        replicates = by_fold
    return Score(mean, spread(measure, folds, layout.units), by_fold, replicates)


def _by_part(measure: Measure, rows: HeldOut, parts: Sequence[Ints]) -> list[float]:
    (y, weights, positive), probabilities = rows
    return [measure.score(Truth(y[part], weights[part], positive), probabilities[part]) for part in parts]


def _defined_mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _stability(results: Sequence[Result]) -> Interval:
    if len(results) < 2:
        return Interval(np.nan, np.nan, np.nan)
    n_features = max(result.n_candidates for result in results)
    return Interval(*stability_of_names([result.subset for result in results], n_features)[:3])
