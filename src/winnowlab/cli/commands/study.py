from collections.abc import Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from winnowlab.cli.comparing import Storing, show_comparison
from winnowlab.cli.completing import File
from winnowlab.cli.options import Json, Methods, Running

_PART = Parameter(group="Part")


def study(
    file: File | None = None,
    /,
    *,
    optimistic: bool | None = None,
    data_dir: File | None = None,
    copy: File | None = None,
    json: Json = False,
    collection: Annotated[Sequence[str], _PART] = (),
    data: Annotated[Sequence[str], _PART] = (),
    method: Annotated[Methods, _PART] = (),
    repeats: Annotated[int | None, _PART] = None,
    storing: Storing = Storing(),
    running: Running = Running(),
) -> int:
    """Run the comparison that a TOML file describes, or a shipped study.

    The exit status is 1 if a task failed.

    For example:
      winnowlab study my-study.toml --out results/
      winnowlab study xu2016 --collection aeeem -m ranking --out results/

    Args:
        file: The study file, or a shipped study's name. Without it, the shipped studies are listed.
        data_dir: A folder in which public data is looked for before it is downloaded; or set WINNOWLAB_DATA.
        copy: Run nothing, but write the shipped study to this new file, to edit.
        optimistic: Select on all rows, or inside each fold, whatever the file says.
        collection: Run only this collection; give it once for each.
        data: Run only the data sets of this name; give it once for each.
        method: Run only the methods of this label or family; give -m once for each.
        repeats: Run this many repeats, whatever the file says.
    """
    from winnowlab.api import compare as api
    from winnowlab.api.shipped import ShippedStudies, copy_study
    from winnowlab.cli.output import notify, show
    from winnowlab.core.errors import InputError

    if file is None:
        if copy or storing.out:
            raise InputError("no study is named; give a file, or a name from the list of `winnowlab study`")
        show(ShippedStudies(), json)
        return 0
    if copy is not None:
        copy_study(str(file), copy)
        notify([f"Edit {copy}, and run it with `winnowlab study`."])
        return 0
    options: dict[str, Any] = {"collections": collection, "data": data, "methods": method, "repeats": repeats}
    options |= storing.keywords() | running.keywords()
    return show_comparison(lambda: api.study(file, optimistic=optimistic, data_dir=data_dir, **options), storing, json)
