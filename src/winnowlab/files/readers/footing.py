"""Where a table ends among the last rows of a file or a sheet: above its totals, its source and its footnotes."""

import re
from collections.abc import Sequence

from winnowlab.files.readers.heading import Row, filled, is_value
from winnowlab.files.spellings import MISSING_NUMBER

MOST_FOOTER_ROWS = 20

_TOTAL = re.compile(r"(?i)(?:(?:grand )?(?:totals?|sum|summe|gesamt|totale)|average|mittelwert):?")
_NOTE = re.compile(
    r"(?i)(?:[#*]+ ?\w.* |!\w+_end$|©|\(?\d+ (?:rows?|records?)\b|(?:sources?|notes?|quelle|stand) ?:"
    r"|(?:generated|exported|printed|created)(?::| on | by | at )|end of (?:report|file))"
)


def table_end(rows: Sequence[Row], width: int) -> int:
    """How many of a file's last rows stand above any notes. Only a gap or its wording makes a lone text a note."""
    end = len(rows)
    for at in reversed(range(len(rows))):
        cells = _cells(rows[at])
        if not cells or (width > len(cells) <= 2 and _NOTE.match(cells[0])):
            end = at
        elif not (len(cells) == 1 and width > 2 and len(cells[0].split()) > 1 and not is_value(cells[0])):
            break
    return end if any(map(filled, rows[end:])) else len(rows)


def word_of_totals(row: Row) -> str | None:
    """The word, as written, if the row is a word such as Total and then numbers."""
    word, *rest = list(filter(str.strip, row)) or [""]
    if not (_TOTAL.fullmatch(word.strip()) and (rest or "total" in word.lower())):
        return None
    return word if all(is_value(cell) or cell.strip().lower() in MISSING_NUMBER for cell in rest) else None


def _cells(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row)))
