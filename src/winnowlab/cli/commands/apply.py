from winnowlab.cli.completing import File
from winnowlab.cli.options import FileOrInput, Json
from winnowlab.cli.reading import Reading
from winnowlab.cli.writing import Out, Passed


def apply(
    selection: File,
    data: FileOrInput,
    /,
    *,
    out: Out,
    passed: Passed = (),
    json: Json = False,
    reading: Reading = Reading(),
) -> None:
    """Give new data the columns of a saved selection, and keep every row.

    For example:
      winnowlab apply churn.json next-month.csv --pass customer_id --out next.csv

    Args:
        selection: The file that `select --save` wrote.
        data: A file, or `-` for standard input. It needs neither the target nor the dropped columns.
    """
    from winnowlab.api.recipe import load
    from winnowlab.cli.output import show, showing_progress

    with showing_progress():
        written = load(selection).write(data, out, passed, **reading.keywords())
    show(written, json)
