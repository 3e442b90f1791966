"""The catalog, described from the methods' own declarations."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from winnowlab.catalog.names import catalog
from winnowlab.catalog.resolve import describe_type, parameter_types
from winnowlab.core.errors import unknown
from winnowlab.core.method import Method, Takes, as_text
from winnowlab.reports.display import Block, Grid, Shown

KINDS = {
    "ranker": "rankers",
    "selector": "selectors",
    "search": "searches",
    "learner": "learners",
    "step": "steps",
    "measure": "measures",
}


class ParameterEntry(NamedTuple):
    name: str
    default: str | None  # None if it must be given
    type: str
    doc: str


class Entry(NamedTuple):
    name: str
    kind: str
    summary: str
    parameters: tuple[ParameterEntry, ...]
    takes: tuple[str, ...]
    refuses: tuple[str, ...]

    @classmethod
    def of(cls, method: type[Method]) -> "Entry":
        parameters = tuple(
            ParameterEntry(
                field.name,
                None if field.default is dataclasses.MISSING else as_text(field.default),
                describe_type(parameter_types(method)[field.name]),
                field.metadata["about"].doc,
            )
            for field in dataclasses.fields(method)
        )
        summary = " ".join(inspect.cleandoc(method.__doc__ or "").split("\n\n")[0].split())
        implied = Takes(0) if Takes.CLASSES in method.takes else Takes.MANY_CLASSES
        return cls(
            method.name, method.kind, summary, parameters, _in_words(method.takes), _in_words(~method.takes & ~implied)
        )

    @property
    def signature(self) -> str:
        return ", ".join(one.name if one.default is None else f"{one.name}={one.default}" for one in self.parameters)

    @property
    def limits(self) -> str:
        return f"Not for: {', '.join(self.refuses)}." if self.refuses else ""


@dataclasses.dataclass(frozen=True, repr=False)
class Listing(Shown):
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, name: str | None = None) -> Self:
        """One method, one kind of method, or all."""
        entries = map(Entry.of, catalog().values())
        found = tuple(one for one in entries if name in (None, one.name, one.kind, KINDS[one.kind]))
        if not found:
            raise unknown("method or kind", name, [*KINDS.values(), *catalog()])
        return cls(found)

    def by_kind(self) -> dict[str, list[Entry]]:
        kinds = {title: [one for one in self.entries if one.kind == kind] for kind, title in KINDS.items()}
        return {title: entries for title, entries in kinds.items() if entries}

    def blocks(self) -> Iterator[Block]:
        if len(self.entries) == 1:
            (entry,) = self.entries
            yield f"{entry.name} ({entry.kind}): {entry.summary}"
            yield f"Takes: {', '.join(entry.takes)}. {entry.limits}"
            if entry.parameters:
                rows = [(one.name, one.default, f"{one.doc} Give {one.type}.") for one in entry.parameters]
                yield Grid(("Parameter", "Default", "Meaning"), rows)
            return
        for title, entries in self.by_kind().items():
            texts = (" ".join(filter(None, (e.summary, e.limits, e.signature and f"({e.signature})"))) for e in entries)
            yield Grid((title.capitalize(), ""), [(one.name, text) for one, text in zip(entries, texts, strict=True)])
        yield f"Unless its line says otherwise, a method takes: {', '.join(_in_words(Takes.ANY_TARGET))}."
        yield "`winnowlab methods NAME` explains a method's parameters."

    def to_json(self) -> dict[str, Any]:
        described = (
            one._asdict() | {"parameters": [parameter._asdict() for parameter in one.parameters]}
            for one in self.entries
        )
        return {"methods": list(described)}


def _in_words(traits: Takes) -> tuple[str, ...]:
    return tuple(str(trait.name).lower().replace("_", " ") for trait in traits)
