"""A study's list of methods, resolved, with a collection's parameters set and sweeps spread out."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from winnowlab.catalog.resolve import parameter_types, resolve, resolve_selector, with_parameters
from winnowlab.core.errors import InputError, unknown
from winnowlab.core.method import Method, as_text
from winnowlab.rankers.base import DeepeningRanker, Ranker
from winnowlab.selectors.base import SelectionMethod
from winnowlab.selectors.top import Top
from winnowlab.steps.base import Step
from winnowlab.studies.digests import digest, method_digest
from winnowlab.studies.faults import Faults
from winnowlab.studies.keys import MethodKeys, RangeKeys, checked_table
from winnowlab.studies.summary import OPTIMISTIC, MethodSummary, SweepPoint

MOST_SWEPT = 1000


class Variant(NamedTuple):
    about: MethodSummary
    method: SelectionMethod
    steps: tuple[Step, ...]
    aliases: frozenset[str]  # what a user may call it by: its label, family or text as written
    digest: str
    steps_digest: str
    shared_digest: str  # of what it may share with other variants: its ranking, or else its whole choice


def ranker_to_share(method: SelectionMethod) -> Ranker | None:
    """The ranker of a method that only cuts one ranking, and so can share it with those that cut it elsewhere."""
    if type(method) is not Top or method.validates_size or isinstance(method.ranker, DeepeningRanker):
        return None
    return method.ranker


def resolve_steps(given: Sequence[object], where: str, faults: Faults) -> tuple[Step, ...]:
    steps: list[Step] = []
    for step in given:
        with faults.at(where):
            steps.append(resolve(step, Step))
    return tuple(steps)


def read_variants(collection: Mapping[str, Any], faults: Faults) -> list[Variant]:
    """Faults do not name the collection, so that one in an inherited list is told once."""
    entries = collection.get("methods", [])
    if not entries:
        faults.add("", "no method is named; give some, such as all and cfs")
    variants: list[Variant] = []
    aliases: set[str] = set()
    for number, entry in enumerate(entries, 1):
        where = f"method {number}"
        table = checked_table(entry, MethodKeys, where, faults) if isinstance(entry, Mapping) else {"method": entry}
        written = table.get("method") if isinstance(table.get("method"), str) else None
        names = {name for name in (table.get("label"), table.get("family"), written) if name}
        aliases |= names
        with faults.at(where):
            variants.extend(_variants_of(table, names, collection, where, faults))
    for name in collection.get("parameters", {}).keys() - aliases:
        faults.add("parameters", unknown("label or family", name, sorted(aliases)))
    if variants and collection.get("sweep") and not any(variant.about.sweep for variant in variants):
        faults.add("sweep", f"no method has the parameter {', '.join(collection['sweep'])}; see `winnowlab methods`")
    return _with_distinct_labels(variants, faults)


def _variants_of(
    table: Mapping[str, Any], names: set[str], collection: Mapping[str, Any], where: str, faults: Faults
) -> Iterator[Variant]:
    if "method" not in table:
        raise InputError('it lacks the key method; write { method = "cfs", ... }')
    steps = resolve_steps(table.get("steps", ()), where, faults)
    method: SelectionMethod = resolve(table["method"], SelectionMethod)
    for step in steps:
        if step.runs_once:
            raise InputError(f"{step.name} changes the data set itself; put it among the data set's steps")
    if "k" in table:
        method = resolve_selector(method, table["k"])
    elif "k" in collection and _has_open_size(method):
        method = resolve_selector(method, collection["k"])
    for name, parameters in collection.get("parameters", {}).items():
        if name in names:
            if not isinstance(parameters, Mapping):
                raise InputError(f"the parameters of {name} are not a table; write {{ k = 10 }}")
            method = with_parameters(method, dict(parameters))
    inherited = {name: values for name, values in collection.get("sweep", {}).items() if _has(method, name)}
    mode = table.get("optimistic", collection.get("optimistic", False))

    def default_label(method: Method) -> str:
        return " + ".join(map(str, (*steps, method)))

    series = table.get("label") or default_label(method)
    for swept, point in _sweep(method, table.get("sweep", inherited), series, faults):
        label = series
        if point:
            label = f"{series} {point.parameter}={point.value}" if "label" in table else default_label(swept)
        for optimistic in (False, True) if mode == "both" else (mode,):
            mark = OPTIMISTIC if optimistic else ""
            marked = point and point._replace(series=series + mark)
            family, own_steps = table.get("family", ""), tuple(map(str, steps))
            about = MethodSummary(label + mark, str(swept), family, own_steps, optimistic, marked)
            yield _variant(about, swept, steps, frozenset({*names, series, label, about.label}))


def _variant(
    about: MethodSummary, method: SelectionMethod, steps: tuple[Step, ...], aliases: frozenset[str]
) -> Variant:
    steps_digest = digest(*map(method_digest, steps))
    whole = digest(steps_digest, method_digest(method), about.optimistic)
    ranker = ranker_to_share(method)
    shared = digest(steps_digest, method_digest(ranker)) if ranker else whole
    return Variant(about, method, steps, aliases, whole, steps_digest, shared)


def _has_open_size(method: Method) -> bool:
    return method.validates_size if isinstance(method, Top) else getattr(method, "k", 0) is None


def _has(method: object, path: str) -> bool:
    name, _, rest = path.partition("__")
    if not isinstance(method, Method) or name not in parameter_types(type(method)):
        return False
    return not rest or _has(getattr(method, name), rest)


def _sweep(
    method: SelectionMethod, sweep: Mapping[str, Any], series: str, faults: Faults
) -> Iterator[tuple[SelectionMethod, SweepPoint | None]]:
    if len(sweep) > 1:
        raise InputError(f"the sweep has {len(sweep)} parameters; sweep one, and list the method again for the other")
    if not sweep:
        yield method, None
    for parameter, values in sweep.items():
        for value in _swept_values(values, faults):
            shown = value if type(value) in (int, float, str) else as_text(value)
            yield with_parameters(method, {parameter: value}), SweepPoint(series, parameter, shown)


def _swept_values(values: object, faults: Faults) -> Sequence[Any]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    elif isinstance(values, Mapping):
        ends = checked_table(values, RangeKeys, "sweep", faults)
        if (step := ends.get("step", 1)) < 1:
            raise InputError(f"the sweep's step is {step}; give 1 or more")
        values = range(ends.get("first", 1), ends.get("last", 0) + 1, step)
    if not isinstance(values, list | tuple | range) or not values:
        raise InputError("the sweep has no values; give a list, or a range such as { first = 1, last = 20 }")
    if values[MOST_SWEPT:]:
        raise InputError(f"the sweep has over {MOST_SWEPT:,} values; give fewer")
    return values


def _with_distinct_labels(variants: list[Variant], faults: Faults) -> list[Variant]:
    """Different methods that print alike, as two lambdas do, are numbered. The same one twice is a mistake."""
    seen: set[tuple[str, str]] = set()
    counts: Counter[str] = Counter()
    distinct = []
    for variant in variants:
        label = variant.about.label
        identity = (label, variant.digest)
        if identity in seen:
            faults.add("", f"{label} is listed twice; list it once")
        seen.add(identity)
        counts[label] += 1
        numbered = f"#{counts[label]} {label}" if counts[label] > 1 else label
        distinct.append(variant._replace(about=dataclasses.replace(variant.about, label=numbered)))
    return distinct
