"""The one place where text, classes and outside objects become methods with checked parameters."""

import copy
import dataclasses
import functools
import inspect
import math
import numbers
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

import numpy as np

from winnowlab.catalog.names import catalog, look_up, plug_in
from winnowlab.catalog.outside import adapt
from winnowlab.catalog.text import Call, parse
from winnowlab.core.errors import InputError, unknown
from winnowlab.core.method import About, Method, as_text
from winnowlab.learners.estimator import Estimator
from winnowlab.rankers.base import Ranker
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.top import Top

Kind = TypeVar("Kind", bound=Method)

_NO_FIT = object()
_WORDS = {"true": True, "false": False, "none": None}
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "True or False", str: "a name", type(None): "None"}
_LARGEST_WHOLE = 2**62
_type_hints: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def resolve(given: object, kind: type[Kind]) -> Kind:
    """`given` as a method of this kind. Where a selector is wanted, a ranker means `top(ranker)`."""
    return cast(Kind, _resolve_text(given, kind)) if isinstance(given, str) else _resolve(given, kind)


def _resolve(given: object, kind: type[Kind]) -> Kind:
    kinds = (SelectionMethod, Ranker) if kind is SelectionMethod else (kind,)
    if isinstance(given, str):
        given = parse(given)
    elif inspect.isclass(given) and issubclass(given, Method):
        given = _build(given, Call(given.name, [], {}))
    if isinstance(given, Call):
        given = _from_call(given, kinds)
    method = _checked(given) if isinstance(given, Method) else adapt(given, kind)
    if not isinstance(method, kinds):
        raise InputError(f"{method} is a {method.kind}; give a {kind.kind} here")
    return cast(Kind, method if isinstance(method, kind) else Top(cast(Ranker, method)))


# Reading a method's text takes longer than some methods do.
_resolve_text: Callable[[str, type], Method] = functools.lru_cache(256)(_resolve)


def resolve_selector(given: object, k: object = None) -> SelectionMethod:
    selector: SelectionMethod = resolve(given, SelectionMethod)
    if k is not None and "k" not in parameter_types(type(selector)):
        raise InputError(f"{selector} takes no k; leave it out")
    return selector if k is None else with_parameters(selector, {"k": k})


def with_parameters(method: Kind, parameters: dict[str, object]) -> Kind:
    """A copy with some parameters changed, in the method or, as in `search__patience`, in one inside it."""
    for path, value in parameters.items():
        name, _, rest = path.partition("__")
        if name not in parameter_types(type(method)) and isinstance(method, Top):
            name, rest = "ranker", path  # As `relieff` stands for `top(relieff)`, their parameters do too.
        if name != "estimator" and isinstance(method, Estimator):
            method = dataclasses.replace(method, estimator=copy.deepcopy(method.estimator).set_params(**{path: value}))
            continue
        if name not in parameter_types(type(method)):
            raise unknown(f"parameter of {method.name}", name, parameter_types(type(method)))
        if rest:
            value = with_parameters(resolve(getattr(method, name), Method), {rest: value})
        method = dataclasses.replace(method, **{name: value})
    return _checked(method)


def parameter_types(cls: type[Method]) -> dict[str, Any]:
    hints = _type_hints(cls)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls)}


def type_choices(hint: Any) -> tuple[Any, ...]:
    """The members of a union, or else the one type."""
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)


def describe_type(hint: Any) -> str:
    """What a parameter takes, in words."""
    words: list[str] = []
    for choice in type_choices(hint):
        if typing.get_origin(choice) is Literal:
            words.extend(map(as_text, typing.get_args(choice)))
        elif typing.get_origin(choice) is tuple:
            words.append(f"a list (each {describe_type(typing.get_args(choice)[0])})")
        else:
            words.append(_TYPE_NAMES.get(choice) or f"a {getattr(choice, 'kind', choice.__name__.lower())}")
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _from_call(call: Call, kinds: tuple[type[Method], ...]) -> object:
    """Ours by that name, or else what another package has registered under it."""
    if call.name in catalog() or (outside := plug_in(call.name)) is None:
        return _build(look_up(call.name, *kinds), call)
    if inspect.isclass(outside) and issubclass(outside, Method):
        return _build(outside, call)
    if inspect.isclass(outside):
        return outside(*call.positional, **call.named)
    return functools.partial(outside, **call.named) if call.named else outside


def _build(cls: type[Method], call: Call) -> Method:
    fields, hints = dataclasses.fields(cls), parameter_types(cls)
    unnamed = [field.name for field in fields if not field.kw_only]
    positional = call.positional
    if positional and len(unnamed) == 1 and typing.get_origin(hints[unnamed[0]]) is tuple:
        positional = [positional]  # chain(a, b, c)
    if len(positional) > len(unnamed):
        named = [field.name for field in fields if field.kw_only]
        cure = f"name each further value, as in {named[0]}=..." if named else "leave the rest out"
        raise InputError(f"{cls.name} takes {len(unnamed) or 'no'} value without a name; {cure}")
    arguments = dict(zip(unnamed, positional, strict=False))
    for name, value in call.named.items():
        if name not in hints:
            raise unknown(f"parameter of {cls.name}", name, hints)
        if name in arguments:
            raise InputError(f"{cls.name} is given {name} twice; give it once")
        arguments[name] = value
    for field in fields:
        if field.default is dataclasses.MISSING and field.name not in arguments:
            raise InputError(f"{cls.name} lacks its {field.name}; give {describe_type(hints[field.name])}")
    return cls(**arguments)


def _checked(method: Kind) -> Kind:
    values = {}
    for field in dataclasses.fields(method):
        given, hint = getattr(method, field.name), parameter_types(type(method))[field.name]
        value = values[field.name] = _fit(given, hint)
        cure = describe_type(hint) if value is _NO_FIT else _range_missed(value, field.metadata.get("about"))
        if cure:
            raise InputError(f"{method.name}: {field.name} cannot be {_shown(given)}; give {cure}")
    method = dataclasses.replace(method, **values)
    method.check_parameters()
    return method


def _fit(value: object, hint: Any) -> object:
    """`value` as the first of the hint's types that it fits. A method comes last, as it takes any word."""
    choices = type_choices(hint)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str) and str not in choices and not _is_literal(value, choices):
        value = _WORDS.get(value, value)
    if hint is Any or _is_literal(value, choices):
        return value
    if type(value) in choices and type(value) in (bool, str, type(None)):
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        if int in choices and isinstance(value, int):
            return value if abs(value) < _LARGEST_WHOLE else _NO_FIT
        is_finite = abs(value) < _LARGEST_WHOLE if isinstance(value, int) else math.isfinite(value)
        return float(value) if float in choices and is_finite else _NO_FIT
    for choice in choices:
        if typing.get_origin(choice) is tuple and isinstance(value, list | tuple) and not isinstance(value, Call):
            items = tuple(_fit(item, typing.get_args(choice)[0]) for item in value)
            return _NO_FIT if any(item is _NO_FIT for item in items) else items
        if inspect.isclass(choice) and issubclass(choice, Method) and not isinstance(value, list | bool | None):
            return resolve(value, choice)
    return _NO_FIT


def _is_literal(value: object, choices: tuple[Any, ...]) -> bool:
    literals = (typing.get_args(choice) for choice in choices if typing.get_origin(choice) is Literal)
    return any(type(value) is type(word) and value == word for words in literals for word in words)


def _range_missed(value: object, about: About | None) -> str | None:
    if about is None or isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if about.at_least is not None and value < about.at_least:
        return f"{about.at_least:g} or more"
    if about.above is not None and value <= about.above:
        return f"more than {about.above:g}"
    if about.at_most is not None and value > about.at_most:
        return f"{about.at_most:g} or less"
    if about.or_share and isinstance(value, float) and value > 1:
        return "a whole count, or a share up to 1.0"
    return None


def _shown(value: object) -> str:
    if isinstance(value, int) and abs(value) >= _LARGEST_WHOLE:
        return "so large"
    return f"{value.name}(...)" if isinstance(value, Call) else "that list" if isinstance(value, list) else repr(value)
