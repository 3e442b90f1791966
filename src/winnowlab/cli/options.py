"""The options that mean the same in every command."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from winnowlab.cli.completing import File, naming
from winnowlab.core.errors import InputError

FileOrInput = Annotated[File, Parameter(allow_leading_hyphen=True)]
DataArgument = Annotated[
    FileOrInput,
    Parameter(help="A file, `-` for standard input, or `builtin:wine`, `builtin:wdbc` or `builtin:planted`."),
]
Json = Annotated[bool, Parameter(negative=(), help="Print one JSON document, and nothing else, on standard output.")]
Size = Annotated[str | None, Parameter(name=("--k", "-k"), metavar="SIZE")]
Methods = Annotated[Sequence[str], Parameter(name=("--method", "-m"))]
Steps = Annotated[
    Sequence[str],
    Parameter(name=("--step", "-s"), help="A step such as `impute(median)`; give -s once for each."),
    naming("step"),
]
_COLUMN = Parameter(metavar="COLUMN")
_Column = Annotated[str | None, _COLUMN]
_Columns = Annotated[Sequence[str], _COLUMN]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    def keywords(self) -> dict[str, Any]:
        """The options that were given, as the Python functions take them."""
        return {name: value for name, value in vars(self).items() if value is not None and value != ()}


@Parameter(name="*", group="Columns")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Columns(Options):
    target: Annotated[_Column, Parameter(name=("--target", "-t"))] = None
    """The column to predict: a name, `first` or `last`."""
    task: str | None = None
    """`classes` or `numbers`; by default it is inferred from the target."""
    positive: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """The class of interest; by default the rarer."""
    groups: _Column = None
    """A column whose rows stay together in every split, or `none`."""
    time: _Column = None
    """A column that orders the rows; tests are then on later rows."""
    weights: _Column = None
    """A column of row weights."""
    keep: _Columns = ()
    """Force a column in."""
    drop: _Columns = ()
    """Leave a column out."""
    use: _Columns = ()
    """Let a column that was set aside compete."""


@Parameter(name="*", group="Running")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Running(Options):
    seed: int | None = None
    """The same seed gives the same answer. By default 0."""
    jobs: Annotated[int | None, Parameter(name=("--jobs", "-j"))] = None
    """Threads; by default one for each core."""


@Parameter(name="*", group="Estimate")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Model(Options):
    learner: Annotated[str | None, naming("learner")] = None
    """The model that the selection is for. By default `forest`."""
    measure: Annotated[str | None, naming("measure")] = None
    """What the selection is judged by. By default `auc`, or `r2` for numbers."""


@Parameter(name="*", group="Estimate")
@dataclasses.dataclass(frozen=True, kw_only=True)
class Splitting(Options):
    folds: str | None = None
    """A number (by default 10), `loo`, or a column that gives each row's fold."""
    repeats: int | None = None
    """How often the rows are dealt into folds."""
    test: File | None = None
    """A file to test on, in place of folds."""
    test_labels: File | None = None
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
