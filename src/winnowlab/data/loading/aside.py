"""Columns that must not win: row numbers, identifiers, free text and dates.

A column is set aside only on clear signs. A count or an amount stays, even if no two of its values are equal.
"""

import re
from collections.abc import Mapping

import numpy as np

from winnowlab.core.arrays import Floats, are_whole
from winnowlab.core.errors import listing
from winnowlab.data.loading.column import Column
from winnowlab.files.table import Table

ROW_NUMBER, IDENTIFIER, FREE_TEXT, DATE = "row number", "identifier", "free text", "date"
STRAY = "unnamed and almost empty"  # notes in the margin, or the tails of texts that were split

_WHO = (
    "(?:customer|cust|client|patient|subject|subj|participant|person|user|member|employee|emp|student|account|acct"
    "|household|respondent|donor|animal|device|molecule|speaker|player|kunden?|patienten)"
)
_RECORD = (
    "(?:row|record|line|case|sample|order|invoice|ticket|transaction|policy|contract|serial|phone|card|ref|s|sl|sr)"
)
_ID = "(?:id|ids|uid|uuid|guid|identifier|pk)"
_NUMBER = "(?:id|no|nr|num|number|nummer|code|key|ref|name|#)"
# These match a name's words, in lower case and joined by spaces.
_NAMES_A_PERSON = re.compile(
    rf"{_ID}|(?:.* )?{_WHO} ?{_NUMBER}|{_ID} {_WHO}|{_WHO}|mrn|ssn|e ?mail(?: address)?|(?:full )?name"
)
_NAMES_AN_ID = re.compile(rf"(?:.* )?(?:{_ID}|{_RECORD} ?{_NUMBER})(?: \d+)?|{_ID} .*|phone|telephone|iban")
_NAMES_A_ROW = re.compile(r"unnamed \d+|index|idx|row|rownames?|level \d|index level \d|obs|no|nr|#")
_WHEN = "(?:joined|created|updated|modified|registered|hired|signup|born|dob|birthday|birthdate|since)"
_NAMES_A_DATE = re.compile(rf"(?:.* )?(?:date|\w*datum|datetime|timestamp|dt)(?: .*)?|(?:.* )?{_WHEN}|.* (?:at|on)")
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|#")
# A quick look for the parts of all the above, so that a wide table's other names cost little.
_MAY_MATCH = re.compile(rf"{_WHO}|{_NUMBER}|{_WHEN}|pk|mrn|ssn|mail|phone|iban|index|row|obs|dat|time|dt|at$|on$")
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)

_FEW_CODES = 20  # An id with fewer values, such as a region's, is a label, unless it names a person.
_MANY_CODES = 50
_LEADING_COLUMNS = 3  # where an id stands, whatever its name


def suspects(table: Table) -> list[int]:
    """The columns of plain numbers that are worth a closer look."""
    if table.bare:
        return []
    found = {*range(min(_LEADING_COLUMNS, len(table.names))), *table.unnamed}
    if table.named:
        patterns = [name.translate(_DIGITS_ALIKE) for name in table.names]  # Many names differ only in a number.
        matching = {pattern for pattern in set(patterns) if _MAY_MATCH.search(pattern.lower())}
        found.update(at for at, pattern in enumerate(patterns if matching else ()) if pattern in matching)
    if not table.sparse:
        head = table.numbers[:5]
        with np.errstate(invalid="ignore"):
            found.update(np.flatnonzero((np.abs(np.diff(head, axis=0)) == 1).all(axis=0)).tolist())
            found.update(np.flatnonzero((head >= 1e14).any(axis=0)).tolist())
    return sorted(found - table.kinds.keys())


def reason_to_set_aside(column: Column) -> str | None:
    if column.position in column.table.unnamed and len(column.known) < 0.05 * len(column.values):
        return STRAY
    if column.type.kind == "text":
        return FREE_TEXT
    if column.type.kind == "date" and not column.table.bare:
        return DATE
    if column.table.bare or not len(column.known):
        return None
    if column.type.kind == "numeric":
        if _NAMES_A_DATE.fullmatch(_words(column)) and _is_coded_date(column.known):
            return DATE
        if not are_whole(column.known):
            return None
        if _counts_rows(column):
            return ROW_NUMBER
    return IDENTIFIER if _identifies(column) else None


def notices(reasons: Mapping[str, str]) -> list[str]:
    texts = [name for name, reason in reasons.items() if reason == FREE_TEXT]
    others = [f"{name} ({reason})" for name, reason in reasons.items() if reason != FREE_TEXT]
    return [
        *([f"Set aside {listing(others)}; --use lets a column compete."] if others else []),
        *([f"Free text ({listing(texts)}) competes only by its words, through the step words."] if texts else []),
    ]


def is_named_as_id(column: Column) -> bool:
    words = _words(column)
    return bool(_NAMES_AN_ID.fullmatch(words) or _NAMES_A_PERSON.fullmatch(words))


def is_code(column: Column) -> bool:
    """Whether numbers stand for labels, as those of `region_id` do."""
    is_numeric = column.type.kind == "numeric" and not column.table.bare and not column.table.sparse
    is_id = is_numeric and re.fullmatch(f".* {_ID}", _words(column)) and are_whole(column.known)
    return bool(is_id) and 2 < len(np.unique(column.known)) < _FEW_CODES


def likeliest_groups(identifiers: Mapping[int, Column]) -> int | None:
    """Of the identifiers that repeat: one that repeats in earnest, then one of a person, then the finest."""
    merits = {}
    for position, column in identifiers.items():
        count, n_known = len(np.unique(column.identities)), len(column.known)
        if count < n_known:
            merits[position] = (n_known > 1.1 * count, bool(_NAMES_A_PERSON.fullmatch(_words(column))), count)
    return max(merits, key=merits.__getitem__, default=None)


def _words(column: Column) -> str:
    return " ".join(_WORD.findall(column.name)).lower()


def _counts_rows(column: Column) -> bool:
    values, table = column.known, column.table
    steps = np.diff(values)
    is_unnamed = column.position == 0 and 0 in table.unnamed
    if is_unnamed or (table.named and _NAMES_A_ROW.fullmatch(_words(column))):
        # A frame's index stays one when the rows are shuffled or sampled, or when frames are stacked.
        return len(values) > 1 and (len(np.unique(values)) == len(values) or (steps == 1).mean() > 0.8)
    if len(values) < 10:
        return False
    if values[0] in (0, 1) and (steps == 1).all():
        return True
    is_run = (steps > 0).all() or (steps < 0).all()
    return column.position == 0 and len(values) >= 20 and bool(is_run and (np.abs(steps) == 1).mean() > 0.8)


def _is_coded_date(values: Floats) -> bool:
    """Whether numbers read as 20240131, as a spreadsheet's days, or as seconds or milliseconds since 1970."""
    low, high = values.min(), values.max()
    return bool((low > 19_000_000 and high < 21_000_000) or (low > 10_000 and high < 60_000) or low > 3e8)


def _identifies(column: Column) -> bool:
    has_few_labels = column.has_labels and len(column.type.labels) < min(_MANY_CODES, 0.9 * len(column.known))
    if has_few_labels and not is_named_as_id(column):  # Most nominal columns end here, without a sort.
        return False
    known, words = column.identities, _words(column)
    counts = np.unique(known, return_counts=True)[1]
    count, share = len(counts), len(counts) / len(known)
    if count < 3 or counts.max() > 0.5 * len(known):  # Words such as "id" and "user" are also counted in texts.
        return False
    if is_named_as_id(column):
        is_bare = re.fullmatch(f"{_WHO}|name", words)
        fewest = 10 if is_bare else 3 if _NAMES_A_PERSON.fullmatch(words) else _FEW_CODES
        if count >= fewest or share > 0.9:
            return True
    if column.type.kind == "numeric":
        return share >= 0.9 and (_leads_as_serial_number(column) or (count >= 10 and _is_written_as_code(column)))
    if share >= 0.9:
        return count >= 10
    has_digits = np.mean([bool(re.fullmatch(r"\S*\d\S*", label)) for label in column.type.labels[:1000]])
    return count > _MANY_CODES and (share > 0.5 or (share >= 0.05 and bool(has_digits > 0.7)))


def _is_written_as_code(column: Column) -> bool:
    """Whether whole numbers are padded with zeros, as 007 is, or have more digits than anything measured."""
    if column.table.sparse:
        return False
    cells = [str(cell).strip() for cell in column.table.cells([column.position])[0].drop_nulls().head(200)]
    lengths = [len(cell) for cell in cells if cell.isdecimal()]
    if len(lengths) < 0.9 * len(cells):
        return False
    is_padded = min(lengths) == max(lengths) >= 3 and any(cell.startswith("0") for cell in cells)
    return is_padded or min(lengths) >= 15


def _leads_as_serial_number(column: Column) -> bool:
    """Whether a table without names starts with large numbers, in a column unlike all the others."""
    table = column.table
    if table.named or table.sparse or column.position or len(column.known) < 50 or column.known.min() < 1000:
        return False
    others = table.numbers[:50, 1:]
    return not ((others == np.floor(others)) & (others >= 1000)).all(axis=0).any()
