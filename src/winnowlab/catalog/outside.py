"""Users' own functions and scikit-learn objects, as methods."""

from winnowlab.core.errors import InputError
from winnowlab.core.method import Method


def adapt(given: object, kind: type[Method]) -> Method:
    raise InputError(f"{given!r} is not a {kind.kind}; `winnowlab methods` lists those")
