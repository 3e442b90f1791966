"""Looking methods up by name."""

import functools
import inspect
from typing import Any

from winnowlab import methods
from winnowlab.catalog.synonyms import SYNONYMS
from winnowlab.core.errors import InputError, listing, unknown
from winnowlab.core.method import Method


@functools.cache
def catalog() -> dict[str, type[Method]]:
    classes = [value for value in vars(methods).values() if inspect.isclass(value) and issubclass(value, Method)]
    return {cls.name: cls for cls in sorted(classes, key=lambda cls: cls.name)}


@functools.cache
def of_kind(*kinds: type) -> dict[str, type[Method]]:
    return {name: cls for name, cls in catalog().items() if issubclass(cls, kinds)}


def look_up(name: str, *kinds: type) -> type[Method]:
    fitting = of_kind(*kinds)
    if name in fitting:
        return fitting[name]
    wanted = " or ".join(getattr(kind, "kind", "method") for kind in kinds)
    if SYNONYMS.get(name.lower()) in fitting:
        raise InputError(f"unknown {wanted} {name!r}; did you mean {SYNONYMS[name.lower()]!r}?")
    if name in catalog() and "wrapper" in fitting and catalog()[name].kind in ("search", "learner"):
        kind = catalog()[name].kind
        raise InputError(f"{name} is a {kind}, not a {wanted}; did you mean wrapper({kind}={name})?")
    if name in catalog():
        raise InputError(f"{name} is a {catalog()[name].kind}, not a {wanted}; choose from {listing(fitting)}")
    raise unknown(wanted, name, fitting)


def plug_in(name: str) -> Any:
    """What an installed package offers under this name in the entry point group `winnowlab.methods`, or None."""
    from importlib.metadata import entry_points

    return next((entry.load() for entry in entry_points(group="winnowlab.methods", name=name)), None)
