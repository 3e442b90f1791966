"""Column names as people leave them: empty, repeated, or padded."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from winnowlab.core.errors import listing


def respelled(names: Sequence[str], expected: Sequence[str]) -> tuple[str, ...]:
    """The names, but an expected one in place of the only name that differs from it in case or white space."""
    lacking, spare = set(expected).difference(names), set(names).difference(expected)
    if not (lacking and spare):
        return tuple(names)
    wanted, offered = Counter(map(_plain, lacking)), Counter(map(_plain, spare))
    spellings = {key: name for name in lacking if wanted[key := _plain(name)] == offered[key] == 1}
    return tuple([spellings.get(_plain(name), name) if name in spare else name for name in names])


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def names_with(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    """One more at the end, numbered if it is taken."""
    return (*names, name) if name not in names else distinct_names([*names, name])[0]


def distinct_names(header: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A name of its own for each column, and notices. An empty name becomes `c3`, a repeated one `age_2`."""
    taken = set(header)
    if len(taken) == len(header) and "" not in taken:
        return tuple(header), ()
    names: list[str] = []
    copies: dict[str, int] = {}
    for number, written in enumerate(header, 1):
        name = stem = written or f"c{number}"
        if not written or written in copies:
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}_{copies[stem]}"
        copies.setdefault(written, 1)
        taken.add(name)
        names.append(name)
    made_up = [name for name, written in zip(names, header, strict=True) if name != written]
    return tuple(names), (f"Columns with an empty or repeated name are called {listing(made_up)}.",)
