"""Dates written as text."""

import datetime
import re

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.data.column import Column
from winnowlab.data.schema import ColumnType
from winnowlab.data.spelled import Vocabulary
from winnowlab.files.table import Table

# A spreadsheet drops the time from a date at midnight, so one column may use several of these.
_CLOCKS = ("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_CLOCK = re.compile(r",? +(?=\d\d?:\d\d)")
_DAYS = (
    *(start + year for year in ("%Y", "%y") for start in ("%d/%m/", "%m/%d/", "%d.%m.", "%d-%m-", "%m-%d-")),
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%m/%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b-%Y"),
    *(form.replace("%b", month) for form in ("%d %b %Y", "%b %d, %Y", "%b %d %Y", "%b %Y") for month in ("%b", "%B")),
    *("%A, %B %d, %Y", "%a, %d %b %Y"),
)  # fmt: skip
_ISO = "iso"


def looks_like_dates(vocabulary: Vocabulary, position: int) -> bool:
    codes = vocabulary.codes[position]
    return bool(vocabulary.is_date[codes].sum() > 0.9 * np.count_nonzero(~vocabulary.is_gap[codes]))


def date_column(table: Table, vocabulary: Vocabulary, position: int, date_format: str | None) -> Column:
    """Seconds since 1970, with a doubt if no format fits all cells, or if two fit and disagree."""
    distinct = vocabulary.distinct(position)
    known = np.flatnonzero(~distinct.is_gap)
    known = known[distinct.first_rows[known].argsort()]
    texts = [distinct.spellings[number].strip() for number in known]
    forms = [date_format] if date_format else [form for form in (_ISO, *_DAYS) if not texts or _moment(texts[0], form)]
    readings = {form: _seconds(texts, form) for form in forms or [_ISO]}
    best, *others = sorted(readings, key=lambda form: np.isnan(readings[form]).sum())
    wrong, complaint = np.isnan(readings[best]), "is not a date like the others; correct it, or give --date-format"
    for other in others:
        if not wrong.any() and not np.isnan(readings[other]).any():
            wrong = readings[best] != readings[other]
            complaint = f"may be {best} or {other}; give one of them to --date-format"
    doubt = ""
    if wrong.any():
        row = int(distinct.first_rows[known[wrong.argmax()]])
        doubt = f"{table.place(row, position)}: {vocabulary.spelling(position, row)!r} {complaint}"
    seconds = np.full(len(distinct.spellings), np.nan)
    seconds[known] = readings[best]
    return Column(table, position, ColumnType("date", notation=None if doubt else best), seconds[distinct.which], doubt)


def _seconds(texts: list[str], form: str) -> Floats:
    moments = (_moment(text, form) or _moment(text, _ISO) for text in texts)
    return np.array([at.replace(tzinfo=at.tzinfo or datetime.UTC).timestamp() if at else np.nan for at in moments])


def _moment(text: str, form: str) -> datetime.datetime | None:
    for clock in _CLOCKS if form != _ISO and "%M" not in form else ("",):
        try:
            if form == _ISO:
                return datetime.datetime.fromisoformat(text.removesuffix(" UTC"))
            return datetime.datetime.strptime(_CLOCK.sub(" ", text) if clock else text, form + clock)
        except (ValueError, re.error):
            continue
    return None
