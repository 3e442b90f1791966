from winnowlab.cli.options import Columns, DataArgument, Json, Running, Steps
from winnowlab.cli.reading import Reading
from winnowlab.cli.writing import Out, Passed
from winnowlab.files.write import check_table_output


def prepare(
    data: DataArgument,
    /,
    *,
    out: Out,
    steps: Steps = (),
    passed: Passed = (),
    json: Json = False,
    columns: Columns = Columns(),
    running: Running = Running(),
    reading: Reading = Reading(),
) -> None:
    """Run steps on a whole table, and write the result. With no steps, convert the file.

    For example:
      winnowlab prepare raw.csv -s 'impute(median)' -s clean --out tidy.arff
    """
    from winnowlab.api import prepare as api
    from winnowlab.cli.output import show, showing_progress

    check_table_output(out, [data, reading.labels])
    options = columns.keywords() | running.keywords() | reading.keywords()
    with showing_progress():
        written = api.prepare(data, list(steps), passed=passed, **options).write(out)
    show(written, json)
