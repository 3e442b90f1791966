"""The one error that a user's mistake raises."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


class InputError(ValueError):
    """A mistake in what the user gave. The message is one line: the cause, then the cure."""


def listing(items: Iterable[object], most: int = _MOST_LISTED) -> str:
    """Join items for a message, and count those that do not fit."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one or else the choices."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        cure = f"did you mean {by_folded[nearest[0]]!r}?"
    else:
        cure = f"choose from {listing(by_folded.values())}" if by_folded else "there are none"
    return InputError(f"unknown {what} {name!r}; {cure}")
