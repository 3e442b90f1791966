from winnowlab.cli.options import Columns, DataArgument, Json
from winnowlab.cli.reading import Reading


def inspect(
    data: DataArgument, /, *, json: Json = False, columns: Columns = Columns(), reading: Reading = Reading()
) -> None:
    """Show how a file is read, and what looks wrong in it.

    For example:
      winnowlab inspect churn.csv --target left
    """
    from winnowlab.api import inspect as api
    from winnowlab.cli.output import show

    show(api.inspect(data, **columns.keywords() | reading.keywords()), json)
