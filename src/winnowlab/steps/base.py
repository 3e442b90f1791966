"""What a step supplies: a fitted form that applies itself to any rows, and has a JSON state."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Set
from typing import Any, ClassVar, Self

from winnowlab.core.method import Method, Takes
from winnowlab.data.dataset import Dataset


class Transform(ABC):
    """What a step, or a method that makes new columns, learnt from training rows. It keeps no rows."""

    @abstractmethod
    def apply(self, data: Dataset) -> Dataset:
        """Change the columns, and keep every row, in order."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """All that `from_state` needs, as JSON values."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...

    def narrowed(self, outputs: Set[str]) -> tuple[Self, Set[str]]:
        """The part of a step's transform that makes these columns, and the columns that it makes them from."""
        return self, outputs


class Step(Method, ABC, kind="step"):
    takes: ClassVar[Takes] = Takes.ANY_TARGET
    # A step that changes the data set itself runs once, before any split, and is never replayed.
    runs_once: ClassVar[bool] = False

    def check(self, data: Dataset) -> None:
        """Raise `InputError` if the step, with its parameters, cannot take this data."""
        data.check_taken_by(self)

    @abstractmethod
    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform | None]:
        """The training rows as changed, with notices added, and what to do to other rows, if anything."""

    def prepare(self, data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset:
        """A whole data set as changed, fit to be written. The columns of `keep` stay in it."""
        return self.fit(data, seed)[0]


class DatasetStep(Step):
    """A step that runs once."""

    runs_once = True

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, None]:
        return self.prepare(train, seed), None

    @abstractmethod
    def prepare(self, data: Dataset, seed: int, keep: Collection[str] = ()) -> Dataset: ...

    @abstractmethod
    def prepare_test(self, test: Dataset, prepared: Dataset, seed: int) -> Dataset:
        """A separate test set with its rows treated alike, and with the columns of the prepared data set."""
