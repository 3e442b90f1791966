from winnowlab.cli.options import Json


def methods(name: str | None = None, /, *, json: Json = False) -> None:
    """List the methods, their parameters, and what data they take.

        winnowlab methods relieff

    Args:
        name: One method, to see its parameters explained, or one kind, such as `rankers`.
    """
    from winnowlab.api.listing import Listing
    from winnowlab.cli.output import show

    show(Listing.of(name), json)
