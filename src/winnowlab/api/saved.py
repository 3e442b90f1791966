"""The saved form of a selection: JSON that names no code, and that is checked whole before it is used."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from winnowlab.core.errors import InputError
from winnowlab.data.cells import Cells
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.data.schema import Schema
from winnowlab.files.atomic import PathLike
from winnowlab.files.options import ReadingOptions
from winnowlab.selectors.projection import Projection
from winnowlab.steps.base import Transform
from winnowlab.steps.by_column import ByColumn
from winnowlab.steps.impute import Filling
from winnowlab.steps.log import Logarithm
from winnowlab.steps.scale import Scaling
from winnowlab.steps.smooth import Smoothing
from winnowlab.steps.words import WordCounting

FORMAT = "winnowlab selection"
FORMAT_VERSION = 1

_TRANSFORMS: dict[str, type[Transform]] = {
    "impute": Filling,
    "log": Logarithm,
    "scale": Scaling,
    "smooth": Smoothing,
    "words": WordCounting,
    "pca": Projection,
}
_FAULTS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def dumps(recipe: Mapping[str, Any]) -> str:
    """The text for a Recipe's fields. What people look for comes first."""
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **{field: recipe[field] for field in ("method", "steps", "seed")},
        "selected": recipe["names"],
        **{field: recipe[field] for field in ("needs", "notices")},
        "fitted_steps": [_entry(transform) for transform in recipe["transforms"]],
        "projection": recipe["projection"] and _entry(recipe["projection"]) | {"of": recipe["chosen"]},
        "source": recipe["schema"].to_json(),
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def read(path: PathLike) -> dict[str, Any]:
    """A Recipe's fields, from a file."""
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved selection ({error}); give the file that --save wrote") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a saved selection; give the file that --save wrote")
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        cause = f"it has format version {version}, and this winnowlab reads up to {FORMAT_VERSION}"
        raise InputError(f"{path} is from a later version: {cause}; upgrade winnowlab")
    try:
        return _fields(document)
    except _FAULTS as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition(";")[0]
        raise InputError(f"{path} is damaged ({cause[:200]}); save the selection again") from None


def replay(
    data: Dataset, transforms: Sequence[Transform], chosen: Sequence[str], projection: Transform | None
) -> Dataset:
    for transform in transforms:
        data = transform.apply(data)
    data = data.take_columns(data.positions(chosen))
    return projection.apply(data) if projection else data


def _entry(transform: Transform) -> dict[str, Any]:
    return {
        "step": next(name for name, cls in _TRANSFORMS.items() if type(transform) is cls),
        "state": transform.state(),
    }


def _transform(entry: Mapping[str, Any]) -> Transform:
    _require(entry["step"] in _TRANSFORMS, f"no step is called {entry['step']!r}")
    return _TRANSFORMS[entry["step"]].from_state(entry["state"])


def _fields(document: Mapping[str, Any]) -> dict[str, Any]:
    _require(document["format_version"] == FORMAT_VERSION, "its format version is not one that there has been")
    _require(isinstance(document["method"], str) and isinstance(document["seed"], int), "its method or seed is wrong")
    json.dumps(document, ensure_ascii=False).encode()  # JSON can spell half a character, which nothing can print.
    projection = document["projection"]
    fields = {
        **{field: document[field] for field in ("method", "seed")},
        **{field: _texts(document[field]) for field in ("steps", "notices")},
        "names": _names(document["selected"]),
        "needs": _names(document["needs"]),
        "chosen": _names(document["selected"] if projection is None else projection["of"]),
        "transforms": tuple(map(_transform, document["fitted_steps"])),
        "projection": None if projection is None else _transform(projection),
        "schema": _schema(document["source"]),
    }
    _rehearse(fields)
    return fields


def _schema(state: Mapping[str, Any]) -> Schema:
    schema = Schema.from_json(state)
    _names(schema.names)
    _names(schema.target.classes)
    _require(isinstance(schema.target.numeric, bool), "the task is wrong")
    _texts([schema.target.name, *schema.aside.values(), *schema.roles.values(), *_texts(schema.given)])
    for column in schema.types.values():
        _names(column.labels)
        _require(column.kind in ("numeric", "nominal", "date", "text"), f"no kind is called {column.kind!r}")
        _require(column.notation in (None, ".", ",") or (column.kind == "date" and isinstance(column.notation, str)))
    _require(set(schema.given) <= schema.reading.keys(), "an option that was given has no value")
    for name, value in schema.reading.items():
        if name in ("missing", "numeric"):
            _texts(value)
        _require(name not in ("sheet", "encoding", "date_format", "format", "id") or isinstance(value, str))
    _require(schema.reading.get("decimal") in (None, ".", ","), "the decimal mark is wrong")
    ReadingOptions.of({name: schema.reading[name] for name in schema.given})
    return schema


def _rehearse(fields: Mapping[str, Any]) -> None:
    """Run the steps on a row of zeros and a row of gaps, to see that they fit the columns and each other."""
    schema: Schema = fields["schema"]
    texts = set(schema.texts).intersection(fields["needs"])
    names = tuple([name for name in fields["needs"] if name not in texts])
    labels = {
        at: schema.type_of(name).labels for at, name in enumerate(names) if schema.type_of(name).kind == "nominal"
    }
    for transform in fields["transforms"]:
        _require(not isinstance(transform, ByColumn) or {names[at] for at in labels}.isdisjoint(transform.names))
    cells = np.tile([0.0, np.nan], (len(names), 1))
    cells[list(labels)] = np.nan
    data = Dataset(Cells(Matrix.from_columns(cells)), names, schema.target, np.zeros(2, np.uint32), np.ones(2), labels)
    data = data.replace(texts={name: np.array(["", ""], object) for name in texts})
    projection = fields["projection"]
    _require(projection is None or bool((np.abs(projection.loadings) < 2).all()), "a component is not of length 1")
    with np.errstate(over="raise"):
        result = replay(data, fields["transforms"], fields["chosen"], projection)
    _require(result.names == fields["names"] and not np.isinf(result.values.cells).any())


def _texts(items: object) -> tuple[str, ...]:
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("a list of texts holds something else")
    return tuple(items)


def _names(items: object) -> tuple[str, ...]:
    names = _texts(items)
    _require(len(set(names)) == len(names), "a name or label is repeated")
    return names


def _require(holds: bool, otherwise: str = "its parts do not fit together") -> None:
    if not holds:
        raise ValueError(otherwise)
