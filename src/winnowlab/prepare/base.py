"""What a step supplies: a fitted form that applies itself to any rows, and has a JSON state."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from winnowlab.core.method import Method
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


class Step(Method, ABC, kind="step"):
    # A step that changes the data set itself runs once, before any split, and is never replayed.
    runs_once: ClassVar[bool] = False

    @abstractmethod
    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform | None]:
        """The training rows as changed, with notices added, and what to do to other rows, if anything."""
