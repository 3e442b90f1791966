from typing import Annotated

from winnowlab.cli.completing import naming
from winnowlab.cli.options import Json

_ANY_METHOD = naming("ranker", "selector", "search", "learner", "step", "measure")


def methods(name: Annotated[str | None, _ANY_METHOD] = None, /, *, json: Json = False) -> None:
    """List the methods, their parameters, and what data they take.

    For example:
      winnowlab methods relieff

    Args:
        name: One method, to see its parameters explained, or one kind, such as `rankers`.
    """
    from winnowlab.api.listing import Listing
    from winnowlab.cli.output import show

    show(Listing.of(name), json)
