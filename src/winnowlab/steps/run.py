"""Running a list of steps."""

import dataclasses
from collections.abc import Collection, Sequence

from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.steps.base import DatasetStep, Step, Transform
from winnowlab.steps.clean import Clean
from winnowlab.steps.edits import noted
from winnowlab.steps.impute import Impute
from winnowlab.steps.words import Words


def fit_steps(steps: Sequence[Step], train: Dataset, seed: int) -> tuple[Dataset, tuple[Transform, ...]]:
    """Fit each step on what the one before it left."""
    transforms = []
    for step, step_seed in _seeded(steps, seed):
        step.check(train)
        train, transform = step.fit(train, step_seed)
        if transform:
            transforms.append(transform)
    return train, tuple(transforms)


def run_once(
    steps: Sequence[Step], data: Dataset, test: Dataset | None, seed: int, keep: Collection[str] = ()
) -> tuple[Dataset, Dataset | None, tuple[Step, ...]]:
    """Run the steps that come before any split, and give back the others for the folds.

    The columns of `keep` are never dropped. What happens to `test` is told in the notices of `data`.
    """
    steps = _with_kept_words(steps, data, keep)
    once = [_ahead_of(steps[:place], step) for place, step in enumerate(steps) if step.runs_once]
    if not all(step.runs_once for step in steps[: len(once)]):
        data = noted(data, "clean and add_noise change the data set itself, so they ran before the other steps.")
    for step, step_seed in _seeded(once, seed):
        assert isinstance(step, DatasetStep)
        step.check(data)
        if test is not None:
            test = test.take_columns(test.positions(data.names))
        data = step.prepare(data, step_seed, keep)
        if test is not None:
            changed = step.prepare_test(test.replace(notices=()), data, derive(step_seed, "test"))
            data = noted(data, *(f"In the test set: {notice}" for notice in changed.notices))
            test = changed.replace(notices=test.notices)
    return data, test, tuple(step for step in steps if not step.runs_once)


def run_all(steps: Sequence[Step], data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset:
    """Run every step, in the order given, on a data set that is not going to be split."""
    for step, step_seed in _seeded(_with_kept_words(steps, data, keep), seed):
        step.check(data)
        data = step.prepare(data, step_seed, keep)
    return data


def _with_kept_words(steps: Sequence[Step], data: Dataset, keep: Collection[str]) -> list[Step]:
    words = [name for name in keep if name not in data.names]
    return [step.keeping(data, words) if words and isinstance(step, Words) else step for step in steps]


def _ahead_of(earlier: Sequence[Step], step: Step) -> Step:
    """A `clean` that was meant to follow `impute` must leave it the rows to fill."""
    is_filled = any(isinstance(other, Impute) and other.by != "drop" for other in earlier)
    return dataclasses.replace(step, missing=False) if isinstance(step, Clean) and is_filled else step


def _seeded(steps: Sequence[Step], seed: int) -> list[tuple[Step, int]]:
    """A step's seed does not change when steps of other names come before it."""
    names = [step.name for step in steps]
    return [(step, derive(seed, step.name, names[:place].count(step.name))) for place, step in enumerate(steps)]
