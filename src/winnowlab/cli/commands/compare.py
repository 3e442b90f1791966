from collections.abc import Sequence
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from winnowlab.cli.comparing import Storing, show_comparison
from winnowlab.cli.completing import File, naming
from winnowlab.cli.options import Columns, Json, Methods, Running, Size, Splitting, Steps, number_or_text
from winnowlab.cli.reading import Reading
from winnowlab.core.errors import InputError

_ESTIMATE = Parameter(group="Estimate")


def compare(
    *data: File,
    method: Annotated[Methods, naming("selector", "ranker")] = (),
    k: Size = None,
    steps: Steps = (),
    sweep: str | None = None,
    scott_knott: Literal["classic", "esd", "esd_nonparametric"] = "classic",
    alpha: float = 0.05,
    json: Json = False,
    columns: Columns = Columns(),
    learner: Annotated[Sequence[str], _ESTIMATE, naming("learner")] = ("forest",),
    measure: Annotated[Sequence[str], _ESTIMATE, naming("measure")] = (),
    splitting: Splitting = Splitting(),
    holdout: Annotated[float | None, _ESTIMATE] = None,
    bootstrap: Annotated[int | None, _ESTIMATE] = None,
    optimistic: Annotated[bool, _ESTIMATE, Parameter(negative=())] = False,
    storing: Storing = Storing(),
    running: Running = Running(),
    reading: Reading = Reading(),
) -> int:
    """Compare methods across data sets, on the same folds.

    The exit status is 1 if a task failed.

    For example:
      winnowlab compare a.arff b.arff -m all -m cfs --repeats 10 --out results/

    Args:
        data: Files, or `builtin:wine`, `builtin:wdbc` and `builtin:planted`.
        method: A selector or a ranker; give -m once for each.
        k: How many columns to keep, for every method that leaves it open: a count, a share or `log2`.
        sweep: A parameter and its values, as in `k=5,10,20`, for every method that has it.
        scott_knott: The test that puts the methods in groups. By default `classic`.
        alpha: The level of all tests. By default 0.05.
        learner: A model; give it once for each. By default `forest`.
        measure: A measure; give it once for each. Selections are made for the first. By default `auc` or `r2`.
        holdout: Test on this share of the rows, in place of folds.
        bootstrap: Test on the rows that each of this many draws leaves out, in place of folds.
        optimistic: Select on all rows, test rows included. The scores are too high, and are labelled so.
    """
    from winnowlab.api import compare as api

    options: dict[str, Any] = {"steps": steps, "sweep": sweep and _sweep(sweep), "optimistic": optimistic}
    options |= {"learner": learner, "measure": measure or None, "holdout": holdout, "bootstrap": bootstrap}
    options |= {"k": k and number_or_text(k), "scott_knott": scott_knott, "alpha": alpha}
    for group in (columns, splitting, storing, running, reading):
        options |= group.keywords()
    return show_comparison(lambda: api.compare(list(data), list(method), **options), storing, json)


def _sweep(text: str) -> dict[str, list[int | float | str]]:
    parameter, _, values = text.partition("=")
    if not values:
        raise InputError(f"--sweep is {text!r}; give a parameter and its values, as in k=5,10,20")
    return {parameter.strip(): [number_or_text(value.strip()) for value in values.split(",")]}
