"""Running a list of steps."""

from collections.abc import Sequence

from winnowlab.core.seeds import derive
from winnowlab.data.dataset import Dataset
from winnowlab.prepare.base import Step, Transform


def fit_steps(steps: Sequence[Step], train: Dataset, seed: int) -> tuple[Dataset, tuple[Transform, ...]]:
    """Fit each step on what the one before it left."""
    transforms = []
    for number, step in enumerate(steps):
        train.check_taken_by(step)
        train, transform = step.fit(train, derive(seed, "step", number))
        if transform:
            transforms.append(transform)
    return train, tuple(transforms)


def run_once(
    steps: Sequence[Step], data: Dataset, test: Dataset | None, seed: int
) -> tuple[Dataset, Dataset | None, tuple[Step, ...]]:
    """Run the steps that come before any split, and give back the others for the folds."""
    data, _ = fit_steps([step for step in steps if step.runs_once], data, seed)
    if test is not None:
        test = test.take_columns(test.positions(data.names))
    return data, test, tuple(step for step in steps if not step.runs_once)
