"""The options that mean the same in every command."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from winnowlab.core.errors import InputError

DataArgument = Annotated[str, Parameter(allow_leading_hyphen=True)]
Json = Annotated[bool, Parameter(negative=(), help="Print one JSON document, and nothing else, on standard output.")]
Steps = Annotated[
    Sequence[str],
    Parameter(
        name=("--step", "-s"), show_default=False, help="A step such as `impute(median)`; give -s once for each."
    ),
]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    def keywords(self) -> dict[str, Any]:
        """The options that were given, as the Python functions take them."""
        return {name: value for name, value in vars(self).items() if value is not None and value != ()}


@Parameter(name="*", group="Columns", show_default=False)
@dataclasses.dataclass(frozen=True, kw_only=True)
class Columns(Options):
    target: Annotated[str | None, Parameter(name=("--target", "-t"))] = None
    """The column to predict: a name, `first` or `last`."""
    task: str | None = None
    """`classes` or `numbers`; by default it is inferred from the target."""
    positive: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """The class of interest; by default the rarer."""
    groups: str | None = None
    """A column whose rows stay together in every split, or `none`."""
    time: str | None = None
    """A column that orders the rows; tests are then on later rows."""
    weights: str | None = None
    """A column of row weights."""
    keep: Sequence[str] = ()
    """Force a column in."""
    drop: Sequence[str] = ()
    """Leave a column out."""
    use: Sequence[str] = ()
    """Let a column that was set aside compete."""


@Parameter(name="*", group="Running", show_default=False)
@dataclasses.dataclass(frozen=True, kw_only=True)
class Running(Options):
    seed: int | None = None
    """The same seed gives the same answer. By default 0."""
    jobs: Annotated[int | None, Parameter(name=("--jobs", "-j"))] = None
    """Threads; by default one for each core."""


@Parameter(name="*", group="Estimate", show_default=False)
@dataclasses.dataclass(frozen=True, kw_only=True)
class Model(Options):
    learner: str | None = None
    """The model that the selection is for. By default `forest`."""
    measure: str | None = None
    """What the selection is judged by. By default `auc`, or `r2` for numbers."""


@Parameter(name="*", group="Estimate", show_default=False)
@dataclasses.dataclass(frozen=True, kw_only=True)
class Splitting(Options):
    folds: str | None = None
    """A number (by default 10), `loo`, or a column that gives each row's fold."""
    repeats: int | None = None
    """How often the rows are dealt into folds."""
    test: str | None = None
    """A file to test on, in place of folds."""
    test_labels: str | None = None
    """The classes of the test file, where they are in a file of their own."""

    def keywords(self) -> dict[str, Any]:
        given = super().keywords()
        if self.folds is not None:
            given["folds"] = number_or_text(self.folds)
        if given.pop("test_labels", None):
            if not self.test:
                raise InputError("--test-labels belongs to a test file; give --test too")
            given["test"] = (self.test, self.test_labels)
        return given


def number_or_text(text: str) -> int | float | str:
    for number_type in (int, float):
        try:
            return number_type(text)
        except ValueError:
            continue
    return text
