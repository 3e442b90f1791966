"""A task is one method with one learner on one split. What it is, and what came of it."""

import dataclasses
from typing import NamedTuple

from winnowlab.core.arrays import Floats


class Task(NamedTuple):
    split: str  # a digest of the data and of the split's rows
    cell: str  # a digest of the method, the learner and all else that the result depends on
    repeat: int
    fold: int


@dataclasses.dataclass(frozen=True, eq=False)
class Result:
    scores: dict[str, float]
    subset: tuple[str, ...]
    n_candidates: int  # the columns that the method chose from
    size: int  # the columns that the learner saw, which a method such as pca makes anew
    select_seconds: float
    learn_seconds: float
    notices: tuple[str, ...]
    probabilities: Floats


class Outcome(NamedTuple):
    task: Task
    result: Result | str  # or the error


def error_text(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
