from typing import Annotated

from winnowlab.cli.completing import naming
from winnowlab.cli.options import Columns, DataArgument, Json, Methods, Running, Steps
from winnowlab.cli.reading import Reading
from winnowlab.cli.reporting import Report, check_report, write_report


def rank(
    data: DataArgument,
    /,
    *,
    method: Annotated[Methods, naming("ranker")] = (),
    steps: Steps = (),
    report: Report = None,
    json: Json = False,
    columns: Columns = Columns(),
    running: Running = Running(),
    reading: Reading = Reading(),
) -> None:
    """Score every column.

    For example:
      winnowlab rank CM1.arff -m info_gain -m 'relieff(neighbors=5)'

    Args:
        method: A ranker; give -m once for each. By default `forest_importance`.
    """
    from winnowlab.api import rank as api
    from winnowlab.cli.output import show, showing_progress

    check_report(report, [data, reading.labels])
    options = columns.keywords() | running.keywords() | reading.keywords()
    with showing_progress():
        rankings = api.rank(data, list(method) or api.DEFAULT_RANKER, steps=list(steps), **options)
    show(rankings, json)
    write_report(rankings, report)
