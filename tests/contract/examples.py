"""An instance of every method in the catalog, made from its declaration alone."""

import dataclasses
import typing

from winnowlab.catalog.names import catalog
from winnowlab.catalog.resolve import parameter_types, resolve
from winnowlab.core.method import Method

_BY_KIND = {"ranker": "correlation", "selector": "top(correlation, k=0.8)", "learner": "naive_bayes"}
# These defaults are made for real tables: too slow for this suite, or subsets of nearly all its few columns.
_LIGHTER = {"ga_knn": {"chromosomes": 30, "size": 3}, "wrapper": {"learner": "naive_bayes"}}


def example(name, **parameters):
    cls = catalog()[name]
    parameters = _LIGHTER.get(name, {}) | parameters
    for field in dataclasses.fields(cls):
        if field.default is dataclasses.MISSING:
            hint = parameter_types(cls)[field.name]
            is_list = typing.get_origin(hint) is tuple
            parameters[field.name] = [_BY_KIND["selector"]] * 2 if is_list else _BY_KIND[hint.kind]
    return resolve(cls(**parameters), Method)


def _of_kind(kind):
    return [example(name) for name, cls in catalog().items() if cls.kind == kind]


RANKERS, LEARNERS, STEPS = _of_kind("ranker"), _of_kind("learner"), _of_kind("step")
# A selector that takes a search is tried with every search.
SELECTORS = [
    example(selector.name, **({"search": search} if search else {}))
    for selector in _of_kind("selector")
    for search in (_of_kind("search") if hasattr(selector, "search") else [None])
]
