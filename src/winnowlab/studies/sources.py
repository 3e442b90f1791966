"""A collection's list of data sets: patterns spread out, settings inherited, and a name for each."""

import glob
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Dataset
from winnowlab.data.loading.builtin import PREFIX
from winnowlab.studies.faults import Faults
from winnowlab.studies.keys import DataKeys, DataSettings, checked_table
from winnowlab.studies.public_data import is_public, matching
from winnowlab.studies.resampling import WAYS_TO_SPLIT, check_one_way_to_split

FILE_KEYS = ("path", "test", "labels", "test_labels")


class Source(NamedTuple):
    name: str
    settings: dict[str, Any]  # as in `DataKeys`, with paths that hold from the working folder


def inherit(outer: Mapping[str, Any], inner: Mapping[str, Any], where: str, faults: Faults) -> dict[str, Any]:
    """An inner key replaces the outer one, and an inner way to split the rows replaces any other."""
    with faults.at(where):
        check_one_way_to_split(inner)
    replaced = () if inner.keys().isdisjoint(WAYS_TO_SPLIT) else WAYS_TO_SPLIT
    return {key: value for key, value in outer.items() if key not in replaced} | dict(inner)


def read_sources(collection: Mapping[str, Any], folder: Path, where: str, faults: Faults) -> list[Source]:
    entries = collection.get("data", [])
    if not entries:
        faults.add(where, "no data set is named; give at least one")
    inherited = {key: value for key, value in collection.items() if key in DataSettings.__annotations__}
    found: list[dict[str, Any]] = []
    for number, entry in enumerate(entries, 1):
        place = f"{where} data set {number}".strip()
        table = checked_table(entry, DataKeys, place, faults) if isinstance(entry, Mapping) else {"path": entry}
        settings = inherit(inherited, table, place, faults)
        for key in settings.keys() & {"test", "labels", "test_labels"}:
            settings[key] = _located(settings[key], folder)
        with faults.at(place):
            found.extend(settings | {"path": path} for path in _matches(settings.get("path"), folder))
    return [Source(name, settings) for name, settings in zip(_names(found), found, strict=True)]


def _is_file_name(source: object) -> bool:
    is_named = isinstance(source, str | os.PathLike) and source != "-"
    return is_named and not str(source).startswith(PREFIX) and not is_public(source)


def _located(source: Any, folder: Path) -> Any:
    return folder / Path(source).expanduser() if _is_file_name(source) else source


def _matches(source: Any, folder: Path) -> Sequence[Any]:
    if source is None:
        raise InputError('it lacks the key path; write { path = "data.csv", ... }')
    if is_public(source):
        return matching(source)
    path = _located(source, folder)
    if not _is_file_name(source) or os.path.lexists(path) or glob.escape(str(source)) == str(source):
        return [path]
    matches = sorted(glob.glob(str(Path(source).expanduser()), root_dir=folder))  # noqa: PTH207, as it may be absolute
    if not matches:
        raise InputError(f"no file matches {path}; check the pattern")
    return [folder / match for match in matches]


def _names(found: Sequence[Mapping[str, Any]]) -> list[str]:
    """The short name where it is unique; else with the folder; else numbered."""
    short = [_name(settings, False) for settings in found]
    names = [
        name if short.count(name) == 1 else _name(settings, True) for name, settings in zip(short, found, strict=True)
    ]
    seen: Counter[str] = Counter()
    for at, name in enumerate(names.copy()):
        if names.count(name) + seen[name] > 1:
            seen[name] += 1
            names[at] = f"{short[at]} #{seen[name]}"
    return names


def _name(settings: Mapping[str, Any], long: bool) -> str:
    def of(source: object) -> str:
        source = source[0] if isinstance(source, tuple) and source else source
        if isinstance(source, Dataset):
            source = source.source
        if not isinstance(source, str | os.PathLike):
            return "data"
        path = Path(str(source).removeprefix(PREFIX))
        return Path(*path.parts[-2:]).as_posix() if long else Path(path.name.removesuffix(".gz")).stem

    return settings.get("name") or " -> ".join(of(settings[key]) for key in ("path", "test") if key in settings)
