"""Reading one data set of a study, and checking that every step, method and learner can take it."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError
from winnowlab.data.loading.load import LoadOptions
from winnowlab.learners.base import Learner
from winnowlab.rankers.base import Ranker
from winnowlab.selectors.pipeline import check_method
from winnowlab.studies.diagnosing import check_diagnosis
from winnowlab.studies.digests import data_digest, digest, method_digest
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.faults import Faults
from winnowlab.studies.resampling import Resampling, with_rows_grouped
from winnowlab.studies.selections import Selections
from winnowlab.studies.sources import Source
from winnowlab.studies.variants import Variant, resolve_steps
from winnowlab.validation.measures.base import Measure
from winnowlab.validation.measures.default import measure_for


class Common(NamedTuple):
    """What holds for every data set of a study."""

    learners: tuple[Learner, ...]
    measures: tuple[Measure, ...]  # empty for the default
    seed: int
    read: Callable[..., Any]  # the reader that `evaluate` uses, so that both see the same data
    first: Experiment | None = None  # all others must have its task


def make_experiment(
    collection: str, source: Source, variants: Sequence[Variant], common: Common, faults: Faults
) -> Experiment | None:
    """None if the data set cannot be read or split."""
    settings, (learners, measures, seed, _, first) = source.settings, common
    all_steps = resolve_steps(settings.get("steps", ()), "steps", faults)
    with faults.at(f"{collection}/{source.name}" if collection else source.name):
        read = common.read(settings["path"], _test(settings), steps=all_steps, seed=seed, **_load_options(settings))
        data, test, steps, keep = read.data, read.test, read.steps, read.context.keep
        if first and first.data.target.task != data.target.task:
            tasks = f"its target holds {data.target.task}, and that of {first.title} {first.data.target.task}"
            raise InputError(f"{tasks}; give both one task, or compare them apart")
        measures = tuple(measure_for(data, measure) for measure in measures or [None])
        content = digest(data_digest(read.loaded), test and data_digest(test))
        counts = (settings.get("repeats", 1), settings.get("holdout"), settings.get("bootstrap"))
        resampling = Resampling(read.outer_folds, *counts).checked(data, test, seed)
        context = digest(content, *map(method_digest, (*all_steps, measures[0])), keep, seed)
        learner_digests = [method_digest(learner) for learner in learners]
        experiment = Experiment(
            collection=collection,
            name=source.name,
            data=with_rows_grouped(data) if resampling.bootstrap else data,
            test=test,
            data_digest=content,
            steps=steps,
            step_texts=tuple(map(str, all_steps)),
            resampling=resampling,
            variants=tuple(variants),
            learners=learners,
            measures=measures,
            keep=keep,
            seed=seed,
            cells={
                (variant_number, learner_number): digest(context, variant.digest, learner)
                for variant_number, variant in enumerate(variants)
                for learner_number, learner in enumerate(learner_digests)
            },
            context_digest=context,
            diagnosed_by=resolve(settings["diagnose"], Ranker) if "diagnose" in settings else None,
            sizes=settings.get("sizes", "auto"),
        )
        _check_methods(experiment, faults)
        check_diagnosis(experiment)
        return experiment
    return None


def _load_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key in LoadOptions.__annotations__}


def _test(settings: Mapping[str, Any]) -> Any:
    if "test_labels" not in settings:
        return settings.get("test")
    if "test" not in settings:
        raise InputError("test_labels is given without a test file; give test too")
    return settings["test"], settings["test_labels"]


def _check_methods(experiment: Experiment, faults: Faults) -> None:
    """Steps fitted on all rows show what kind of data a method will meet. Nothing of them is kept."""
    on_all_rows = Selections(experiment.data, experiment.steps, experiment.context)
    for variant in experiment.variants:
        for learner in experiment.learners:
            with faults.at(experiment.title):
                if variant.about.optimistic and experiment.test is not None:
                    raise InputError("a test file cannot be selected on; leave out the test or optimistic")
                prepared, _ = on_all_rows.prepared(variant)
                prepared.check_taken_by(learner)
                check_method(variant.method, prepared, dataclasses.replace(experiment.context, learner=learner))
