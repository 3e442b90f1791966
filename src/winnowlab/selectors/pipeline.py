"""Steps and a selector, fitted together on training rows and on nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from winnowlab.data.dataset import Dataset
from winnowlab.prepare.base import Step, Transform
from winnowlab.prepare.run import fit_steps
from winnowlab.selectors.base import Choice, SelectionMethod
from winnowlab.validation.context import Context


class FittedPipeline(NamedTuple):
    prepared: Dataset  # the training rows after the steps: what the selector saw
    transforms: tuple[Transform, ...]
    choice: Choice

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.prepared.names[column] for column in self.choice.columns)

    def prepare(self, data: Dataset) -> Dataset:
        for transform in self.transforms:
            data = transform.apply(data)
        return data


def fit_pipeline(steps: Sequence[Step], method: SelectionMethod, train: Dataset, context: Context) -> FittedPipeline:
    prepared, transforms = fit_steps(steps, train, context.seed)
    check_method(method, prepared, context)
    return FittedPipeline(prepared, transforms, method.choose(prepared, context))


def check_method(method: SelectionMethod, data: Dataset, context: Context) -> None:
    """Refuse, before any work, data that the method cannot take and limits that it cannot meet."""
    data.check_taken_by(method)
    data.positions(context.keep)
    method.check(data, context)
