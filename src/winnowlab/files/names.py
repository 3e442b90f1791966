"""Column names as people leave them: empty, repeated, or padded."""

from collections.abc import Sequence

from winnowlab.core.errors import listing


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
