"""Steps and a selector, fitted together on training rows and on nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Dataset
from winnowlab.selectors.base import Choice, SelectionMethod
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.edits import names_of
from winnowlab.steps.run import fit_steps
from winnowlab.validation.context import Context


class FittedPipeline(NamedTuple):
    prepared: Dataset  # the training rows after the steps: what the selector saw
    transforms: tuple[Transform, ...]
    choice: Choice

    @property
    def names(self) -> tuple[str, ...]:
        return names_of(self.prepared, self.choice.columns)

    @property
    def output_names(self) -> tuple[str, ...]:
        """As `names`, unless the selector makes new columns of those."""
        return self.choice.apply(self.prepared.take_rows([0])).names if self.choice.projection else self.names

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
    check_has_columns(data)
    data.check_taken_by(method)
    data.positions(context.keep)
    method.check(data, context)


def check_has_columns(data: Dataset) -> None:
    if data.n_features == 0:
        cure = "turn its text into columns with the step words" if data.texts else "let one compete with --use"
        raise InputError(f"{data.source} has no column left to choose from; {cure}")
