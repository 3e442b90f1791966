"""Checking a whole study, before any work, and turning it into experiments."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from winnowlab.catalog.resolve import resolve
from winnowlab.core.errors import InputError, unknown
from winnowlab.core.method import Method
from winnowlab.files.atomic import PathLike
from winnowlab.learners.base import Learner
from winnowlab.stats.checks import check_alpha
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.faults import Faults
from winnowlab.studies.keys import CollectionKeys, StudyKeys, checked_table
from winnowlab.studies.loading import Common, make_experiment
from winnowlab.studies.public_data import PublicData
from winnowlab.studies.sources import FILE_KEYS, Source, inherit, read_sources
from winnowlab.studies.standings import Rules
from winnowlab.studies.variants import Variant, read_variants
from winnowlab.validation.measures.base import Measure

Kind = TypeVar("Kind", bound=Method)


class Part(NamedTuple):
    """The collections, data sets and methods to run. An empty list means all of them."""

    collections: Sequence[str] = ()
    data: Sequence[str] = ()
    methods: Sequence[str] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class Plan:
    title: str
    description: str
    learners: tuple[Learner, ...]
    measures: tuple[Measure, ...]
    seed: int
    rules: Rules
    experiments: tuple[Experiment, ...]
    inputs: tuple[object, ...]  # what no output may replace
    record: Mapping[str, Any]  # what it takes to repeat the run
    credits: tuple[str, ...]  # of the public data
    contrast: tuple[str, ...]  # two collections, or none
    watch: tuple[str, ...]  # patterns of the columns to count


class _Collection(NamedTuple):
    name: str
    sources: list[Source]
    variants: list[Variant]


def make_plan(
    document: Mapping[str, Any],
    folder: Path,
    part: Part,
    overrides: Mapping[str, Any],
    read: Callable[..., Any],
    data_dir: PathLike | None = None,
) -> Plan:
    """`document` has the keys of a study file, with paths from `folder`. `overrides` hold at every level of it."""
    faults = Faults()
    overrides = checked_table(overrides, StudyKeys, "", faults)
    study = inherit({}, checked_table(document, StudyKeys, "", faults), "", faults) | overrides
    learners: tuple[Learner, ...] = _resolve_all(study.get("learner", ["forest"]), Learner, faults)
    measures: tuple[Measure, ...] = _resolve_all(study["measure"], Measure, faults) if "measure" in study else ()
    rules = Rules(study.get("scott_knott", "classic"), study.get("alpha", 0.05))
    with faults.at(""):
        check_alpha(rules.alpha)
    # The default in place of a misspelt learner or measure lets the check go on to the data.
    learners = learners or (resolve("forest", Learner),)
    common = Common(learners, measures, int(study.get("seed", 0)), read)
    collections = _only(list(_collections(study, overrides, folder, faults)), part, faults)
    _check_contrast(study, faults)
    public = PublicData.within(data_dir)
    collections = _with_public_files(collections, public, faults)
    experiments: list[Experiment] = []
    for name, sources, variants in collections:
        for source in sources:
            settings = source.settings | overrides
            if experiment := make_experiment(name, source._replace(settings=settings), variants, common, faults):
                _check_distinct(experiment, experiments, faults)
                experiments.append(experiment)
                common = common._replace(first=experiments[0])
    faults.raise_any()
    named = [source.settings.get(key) for one in collections for source in one.sources for key in FILE_KEYS]
    inputs = tuple(item for given in named for item in (given if isinstance(given, tuple) else (given,)))
    record = {"folder": folder.resolve(), "study": document, "overrides": overrides, "part": part._asdict()}
    return Plan(
        title=study.get("title", "Comparison"),
        description=study.get("description", ""),
        learners=learners,
        measures=experiments[0].measures,
        seed=common.seed,
        rules=rules,
        experiments=tuple(experiments),
        inputs=inputs,
        record=record,
        credits=tuple(public.credits),
        contrast=tuple(study.get("contrast", ())),
        watch=tuple(study.get("watch", ())),
    )


def _check_contrast(study: Mapping[str, Any], faults: Faults) -> None:
    names, known = study.get("contrast", ()), study.get("collections", {})
    if names and (len(names) != 2 or names[0] == names[1]):
        faults.add("contrast", "it sets one collection against another; name two")
    for name in names:
        if name not in known:
            faults.add("contrast", unknown("collection", name, known))


def _with_public_files(collections: Sequence[_Collection], public: PublicData, faults: Faults) -> list[_Collection]:
    """The first file that cannot be had ends the check, as each of the others might wait as long in vain."""

    def located(source: Source) -> Source:
        files = {key: public.located(source.settings[key]) for key in FILE_KEYS if key in source.settings}
        return source._replace(settings=source.settings | files)

    with faults.at(""):
        return [one._replace(sources=list(map(located, one.sources))) for one in collections]
    return []


def _resolve_all(given: Sequence[object], kind: type[Kind] | Any, faults: Faults) -> tuple[Kind, ...]:
    if not given:
        faults.add("", f"no {kind.kind} is named; give one, or leave the list out")
    methods: dict[str, Kind] = {}
    for one in given:
        with faults.at(""):
            method: Kind = resolve(one, kind)
            if str(method) in methods:
                raise InputError(f"the {kind.kind} {method} is listed twice; list it once")
            methods[str(method)] = method
    return tuple(methods.values())


def _collections(
    study: Mapping[str, Any], overrides: Mapping[str, Any], folder: Path, faults: Faults
) -> Iterator[_Collection]:
    tables = study.get("collections") or {"": {}}
    if study.get("collections") and "data" in study:
        faults.add("", "data is named both outside and inside collections; move it into one")
    for name, table in tables.items():
        own = checked_table(table, CollectionKeys, name, faults)
        collection = inherit(study, own, name, faults) | dict(overrides)
        yield _Collection(name, read_sources(collection, folder, name, faults), read_variants(collection, faults))


def _only(collections: Sequence[_Collection], part: Part, faults: Faults) -> list[_Collection]:
    known = {
        "collection": [one.name for one in collections if one.name],
        "data set": [source.name for one in collections for source in one.sources],
        "method": [alias for one in collections for variant in one.variants for alias in sorted(variant.aliases)],
    }
    misnamed = [
        (what, name) for what, names in zip(known, part, strict=True) for name in names if name not in known[what]
    ]
    for what, name in misnamed:
        faults.add("", unknown(what, name, known[what]))
    narrowed = [
        _Collection(
            name,
            [source for source in sources if not part.data or source.name in part.data],
            [variant for variant in variants if not part.methods or not variant.aliases.isdisjoint(part.methods)],
        )
        for name, sources, variants in collections
        if not part.collections or name in part.collections
    ]
    if not any(part):
        return narrowed
    narrowed = [one for one in narrowed if one.sources and one.variants]
    if not narrowed and not misnamed:
        faults.add("", "no collection has both these data sets and these methods; name fewer of them")
    return narrowed


def _check_distinct(new: Experiment, others: Sequence[Experiment], faults: Faults) -> None:
    """A data set that counts twice would make every test over data sets too sure."""
    for other in others:
        if other.collection == new.collection and (other.data_digest, other.cells) == (new.data_digest, new.cells):
            faults.add(new.title, f"it holds the same data as {other.name}; list it once")
