import time
from typing import Annotated

from cyclopts import Parameter

from winnowlab.cli.completing import File, naming
from winnowlab.cli.options import Columns, DataArgument, Json, Model, Running, Size, Splitting, Steps, number_or_text
from winnowlab.cli.reading import Reading
from winnowlab.cli.reporting import Report, check_report, write_report
from winnowlab.cli.writing import OptionalOut, Passed


def select(
    data: DataArgument,
    /,
    *,
    method: Annotated[str | None, Parameter(name=("--method", "-m")), naming("selector", "ranker")] = None,
    k: Size = None,
    steps: Steps = (),
    out: OptionalOut = None,
    passed: Passed = (),
    save: File | None = None,
    budget: float | None = None,
    report: Report = None,
    details: Annotated[bool, Parameter(negative=())] = False,
    json: Json = False,
    columns: Columns = Columns(),
    model: Model = Model(),
    splitting: Splitting = Splitting(),
    running: Running = Running(),
    reading: Reading = Reading(),
) -> None:
    """Choose the columns that matter, and estimate how good a model on them is.

    `--folds 0` skips the estimate.

    For example:
      winnowlab select churn.csv --target left --out small.csv --save churn.json

    Args:
        method: A selector or a ranker; `winnowlab methods` lists them. By default `auto`.
        k: How many columns to keep: a count, a share or `log2`.
        save: Write the selection as JSON, for `winnowlab apply`.
        budget: Seconds for the whole command, for `auto` or a search.
        details: Also show why each other column was dropped, every measure, and the confusion matrix.
    """
    started = time.monotonic()
    from winnowlab.api import select as api
    from winnowlab.api.evaluate import DEFAULT_SELECTOR
    from winnowlab.api.written import passed_columns
    from winnowlab.catalog.resolve import resolve_selector
    from winnowlab.cli.output import notify, show, showing_progress
    from winnowlab.core.errors import InputError
    from winnowlab.data.loading.load import table_of
    from winnowlab.files.atomic import check_outputs
    from winnowlab.files.options import ReadingOptions
    from winnowlab.files.write import check_table_output
    from winnowlab.validation.folds import DEFAULT_FOLDS

    selector = resolve_selector(method or DEFAULT_SELECTOR, k and number_or_text(k))
    inputs = [data, reading.labels, splitting.test, splitting.test_labels]
    check_outputs([out, save], inputs)
    check_report(report, inputs, [out, save])
    if out:
        check_table_output(out, inputs)
    elif passed:
        raise InputError("--pass adds columns to the file of --out; give --out too")
    options = {} if splitting.test else {"folds": DEFAULT_FOLDS}
    for group in (columns, model, splitting, running, reading):
        options |= group.keywords()
    with showing_progress():
        table = table_of(data, ReadingOptions.of(reading.keywords()), target=columns.target)
        passed_columns(passed, table.names, (), ())
        if budget and budget > 0:  # Starting and reading count too.
            budget = max(budget - (time.monotonic() - started), 1e-3)
        selection = api.select(table, selector, budget=budget, steps=list(steps), **options)  # type: ignore[arg-type]
    more = (
        [*selection.dropped_blocks(), *(selection.estimate.detail_blocks() if selection.estimate else ())]
        if details
        else []
    )
    show(selection, json, more)
    if save:
        selection.save(save)
    if out:
        written = selection.recipe.write(table, out, passed)
        notify([*written.notices, *map(str, written.blocks())])
    write_report(selection, report)
