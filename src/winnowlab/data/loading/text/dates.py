"""Dates written as text."""

import datetime
import functools
import math
import re

import numpy as np

from winnowlab.core.arrays import Floats
from winnowlab.data.loading.column import Column
from winnowlab.data.loading.text.vocabulary import Vocabulary
from winnowlab.data.schema import ColumnType
from winnowlab.files.table import Table

_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%H:%M:%S %z", "%H:%M:%S %Z")
# The clock is read apart from the day, as a spreadsheet drops it at midnight, and as both repeat often.
_CLOCK = re.compile(r"(?:^|,? +)(?=\d\d?:\d\d)")
_DAYS = (
    *(start + year for year in ("%Y", "%y") for start in ("%d/%m/", "%m/%d/", "%d.%m.", "%d-%m-", "%m-%d-")),
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%m/%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b-%Y"),
    *(form.replace("%b", month) for form in ("%d %b %Y", "%b %d, %Y", "%b %d %Y", "%b %Y") for month in ("%b", "%B")),
    *("%A, %B %d, %Y", "%a, %d %b %Y"),
)  # fmt: skip
_ISO = "iso"
_EPOCH = datetime.datetime(1970, 1, 1)


def looks_like_dates(vocabulary: Vocabulary, position: int) -> bool:
    codes = vocabulary.codes[position]
    return bool(vocabulary.is_date[codes].sum() > 0.9 * np.count_nonzero(~vocabulary.is_gap[codes]))


def date_column(table: Table, vocabulary: Vocabulary, position: int, date_format: str | None) -> Column:
    """Seconds since 1970, with a doubt if no format fits all cells, or if two fit and disagree."""
    distinct = vocabulary.distinct(position)
    known = np.flatnonzero(~distinct.is_gap)
    known = known[distinct.first_rows[known].argsort()]
    texts = [distinct.spellings[number].strip() for number in known]
    forms = (
        [date_format]
        if date_format
        else [form for form in (_ISO, *_DAYS) if not np.isnan(_seconds(texts[:1], form)).any()]
    )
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
    day = functools.cache(lambda text: _moment(text, form) if text else 0.0)
    clock = functools.cache(_clock)

    def seconds(text: str) -> float:
        if "%M" in form or (form == _ISO and text[4:5] == "-"):
            return _moment(text, form)
        first, *rest = _CLOCK.split(text, maxsplit=1)
        return day(first) + sum(map(clock, rest))

    return np.array([seconds(text) for text in texts], np.float64)


def _moment(text: str, form: str) -> float:
    try:
        if form == _ISO:
            moment = datetime.datetime.fromisoformat(text.removesuffix(" UTC"))
        else:
            moment = datetime.datetime.strptime(text, form)
    except (ValueError, re.error):
        return np.nan
    return (moment - _EPOCH.replace(tzinfo=moment.tzinfo and datetime.UTC)).total_seconds()


def _clock(text: str) -> float:
    forms = (_ISO, *(f"%Y-%m-%d {form}" for form in _CLOCKS))
    readings = (_moment(f"1970-01-01 {text}", form) for form in forms)
    return next((seconds for seconds in readings if not math.isnan(seconds)), np.nan)
