from collections.abc import Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from winnowlab.cli.comparing import Storing, show_comparison
from winnowlab.cli.options import Json, Running

_PART = Parameter(group="Part", show_default=False)


def study(
    file: str,
    /,
    *,
    optimistic: bool | None = None,
    json: Json = False,
    collection: Annotated[Sequence[str], _PART] = (),
    data: Annotated[Sequence[str], _PART] = (),
    method: Annotated[Sequence[str], _PART, Parameter(name=("--method", "-m"))] = (),
    repeats: Annotated[int | None, _PART] = None,
    storing: Storing = Storing(),
    running: Running = Running(),
) -> int:
    """Run the comparison that a TOML file describes. The exit status is 1 if a task failed.

        winnowlab study my-study.toml --out results/

    Args:
        file: The study file.
        optimistic: Select on all rows, or inside each fold, whatever the file says.
        collection: Run only this collection; give it once for each.
        data: Run only the data sets of this name; give it once for each.
        method: Run only the methods of this label or family; give -m once for each.
        repeats: Run this many repeats, whatever the file says.
    """
    from winnowlab.api import compare as api

    options: dict[str, Any] = {"collections": collection, "data": data, "methods": method, "repeats": repeats}
    options |= storing.keywords() | running.keywords()
    return show_comparison(lambda: api.study(file, optimistic=optimistic, **options), storing, json)
