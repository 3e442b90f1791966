"""Fitting names into a figure."""

import collections
import re
from collections.abc import Sequence

from winnowlab.reports.display import printable
from winnowlab.studies.summary import OPTIMISTIC

LONGEST = 44
_KEYWORD = re.compile(r"(?:(?<=\()|(?<=, ))(?:learner|measure|search|ranker)=")  # which its value makes plain


def shortened(names: Sequence[str], longest: int = LONGEST) -> list[str]:
    """Names that fit and still differ. The mark of an optimistic method always stays."""
    names = [printable(name) for name in names]
    if any(len(name) > longest for name in names):
        names = [_KEYWORD.sub("", name) for name in names]
    short = [_cut(name, longest) for name in names]
    alike = collections.defaultdict(list)
    for name, text in zip(names, short, strict=True):
        alike[text].append(name)
    short = [
        text if len(alike[text]) == 1 else _cut(name, longest, _first_difference(alike[text]))
        for name, text in zip(names, short, strict=True)
    ]
    counts = collections.Counter(short)
    return [text if counts[text] == 1 else f"{place}. {text}" for place, text in enumerate(short, 1)]


def _first_difference(names: Sequence[str]) -> int:
    differing = (place for place, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, names)))


def _cut(name: str, longest: int, differs_at: int | None = None) -> str:
    """Keep the start, and either the end or the place at which the name differs from its likes."""
    if len(name) <= longest:
        return name
    stem = name.removesuffix(OPTIMISTIC)
    mark = name[len(stem) :]
    room = max(longest - len(mark), 12) - 1
    head = room // 2 if differs_at is None else room // 3
    if differs_at is None:
        return f"{stem[:head]}…{stem[head - room :]}{mark}"
    start = max(differs_at - head, head)
    stop = start + room - head - 1
    return f"{stem[:head]}…{stem[start:stop]}{'…' if stop < len(stem) else ''}{mark}"
