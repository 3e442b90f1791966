from typing import Annotated, Any

from cyclopts import Parameter

from winnowlab.cli.completing import naming
from winnowlab.cli.options import Columns, DataArgument, Json, Model, Running, Splitting, Steps, number_or_text
from winnowlab.cli.reading import Reading
from winnowlab.cli.reporting import Report, check_report, write_report


def diagnose(
    data: DataArgument,
    /,
    *,
    method: Annotated[str | None, Parameter(name=("--method", "-m")), naming("ranker")] = None,
    sizes: str = "auto",
    steps: Steps = (),
    report: Report = None,
    json: Json = False,
    columns: Columns = Columns(),
    model: Model = Model(),
    splitting: Splitting = Splitting(),
    holdout: Annotated[float | None, Parameter(group="Estimate")] = None,
    running: Running = Running(),
    reading: Reading = Reading(),
) -> None:
    """Score a model on more and more of the top columns, and say whether the rest are noise.

    For example:
      winnowlab diagnose sonar.csv --target last --report sonar.html

    Args:
        method: A ranker. By default `forest_importance`.
        sizes: `all`, a list such as `5,10,20`, or by default `auto`: every size up to 64 columns, then wider steps.
        holdout: Test on this share of the rows, 20 times unless --repeats is given, in place of folds.
    """
    from winnowlab.api import diagnose as api
    from winnowlab.api.rank import DEFAULT_RANKER
    from winnowlab.cli.output import show, showing_progress

    check_report(report, [data, reading.labels, splitting.test, splitting.test_labels])
    options: dict[str, Any] = {"steps": list(steps), "holdout": holdout}
    options["sizes"] = sizes if sizes.isalpha() else [number_or_text(size) for size in sizes.split(",")]
    for group in (columns, model, splitting, running, reading):
        options |= group.keywords()
    with showing_progress():
        diagnosis = api.diagnose(data, method or DEFAULT_RANKER, **options)
    show(diagnosis, json)
    write_report(diagnosis, report)
