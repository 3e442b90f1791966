"""Labels and free text: which spellings are one label, and which mean that there is none."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from winnowlab.core.errors import counted, listing
from winnowlab.data.loading.column import Column
from winnowlab.data.schema import ColumnType
from winnowlab.files.options import ReadingOptions
from winnowlab.files.spellings import MISSING, folded
from winnowlab.files.table import number_text

_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)  # AA, Aa and aa differ in nothing but case
_UNSEEN = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
# East Asian keyboards also type Latin letters and digits in a wide form. NFKC would take m² for m2 as well.
_NARROWED = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_CODE = re.compile(r"[A-Z]{2,5}")
_FLAGS = dict.fromkeys(("true", "wahr", "vrai"), "1") | dict.fromkeys(("false", "falsch", "faux"), "0")
_ANSWERS = {"YES", "NO", "TRUE", "FALSE", "LOW", "HIGH", "MALE", "GOOD", "BAD", "POS", "NEG", "PASS", "FAIL"}


def is_free_text(spellings: Sequence[str], n_known: int) -> bool:
    """Whether cells have several words each, and seldom repeat."""
    words = sum(len(spelling.split(maxsplit=20)) for spelling in spellings) / max(len(spellings), 1)
    if len(spellings) > 50:
        return words >= 6 or (words >= 3 and len(spellings) >= 0.5 * n_known)
    return words >= 3 and len(spellings) >= max(4, 0.8 * n_known)


def tidy_labels(column: Column, options: ReadingOptions) -> Column:
    """Sort the labels, take out those that mean "missing", and merge the spellings of one under its commonest."""
    spellings = column.type.labels
    gaps = _missing_labels(spellings, options)
    counts = np.bincount(column.known.astype(np.int64), minlength=len(spellings)).tolist()
    written = spellings if options.exact_labels else [spelling.strip() for spelling in spellings]
    keys = written if options.exact_labels else [_key(spelling) for spelling in written]
    commonest: dict[str, str] = {}
    merged: set[str] = set()
    for _, label, key in sorted(zip([-count for count in counts], written, keys, strict=True)):
        if label.strip() not in gaps and commonest.setdefault(key, label) != label:
            merged.add(f"{label!r} as {commonest[key]!r}")
    labels = _in_order(list(commonest.values()))
    numbers = {label: number for number, label in enumerate(labels)}
    renumbered = [
        np.nan if label.strip() in gaps else numbers[commonest[key]] for label, key in zip(written, keys, strict=True)
    ]
    notice = f"Read {listing(sorted(merged), 3)} in {column.name!r}; --exact-labels keeps them apart." if merged else ""
    return column.relabelled(renumbered, labels).replace(notice=notice)


def match_labels(column: Column, wanted: ColumnType, options: ReadingOptions) -> Column:
    """Number a column's labels as they were numbered before. One that is new becomes missing."""
    gaps = MISSING | folded(options.missing)
    found = label_numbers(column.type.labels, wanted.labels, exact=options.exact_labels)
    is_new = np.isnan(found) & np.array([label.strip().lower() not in gaps for label in column.type.labels], bool)
    cells = column.known.astype(np.int64)
    unseen, notice = cells[is_new[cells]], ""
    new_labels = sorted(column.type.labels[number] for number in np.unique(unseen))
    if len(unseen):
        where, examples = f"{counted(len(unseen), 'cell')} of {column.name!r}", listing(map(repr, new_labels), 3)
        notice = f"Found a new label, which steps and models take as missing, in {where}: {examples}."
    return column.relabelled(found, wanted.labels).replace(notice=notice, new_labels=tuple(new_labels))


def label_numbers(spellings: Sequence[str], labels: Sequence[str], *, exact: bool) -> list[float]:
    """Which of the labels each spelling is, or NaN."""
    same = {label: number for number, label in enumerate(labels)}
    alike = {} if exact else {_loose_key(label): number for label, number in same.items()}
    return [same[text] if text in same else alike.get(_loose_key(text), np.nan) for text in spellings]


def _missing_labels(spellings: Sequence[str], options: ReadingOptions) -> set[str]:
    usual = MISSING if options.missing is None else folded(options.missing) | {""}
    stripped = {spelling.strip() for spelling in spellings}
    gaps = {spelling for spelling in stripped if spelling.lower() in usual}
    if options.missing is None and (others := stripped - gaps):
        gaps -= {"Na", "Nan", "Nat"}  # sodium, and two first names
        if sum(bool(_CODE.fullmatch(label)) and label not in _ANSWERS for label in others) > 0.7 * len(others):
            gaps -= {"NA", "NAT"}  # Namibia or North America, among other such codes
        if all(len(label) == 2 and label.islower() and label != "no" for label in others):
            gaps -= {"na"}
    return gaps


def _key(label: str) -> str:
    if _GENOTYPE.fullmatch(label):
        return label
    key = " ".join(unicodedata.normalize("NFC", label).translate(_UNSEEN).translate(_NARROWED).split()).casefold()
    return key.removesuffix(".") if key[-2:-1].isalnum() else key


def _loose_key(label: str) -> str:
    """As `_key`, and the same for 1, 1.0 and TRUE, as each format has its own way to write them."""
    key = _key(label.strip())
    try:
        return number_text(float(label)) if len(label) < 16 else key
    except ValueError:
        return _FLAGS.get(key, key)


def _in_order(labels: list[str]) -> tuple[str, ...]:
    try:
        return tuple(sorted(sorted(labels), key=float))
    except ValueError:
        return tuple(sorted(labels))
