"""Keeping names and labels from running as formulas when a spreadsheet opens delimited text."""

import re

from winnowlab.core.errors import counted

# A lone sign, as in the labels + and -, and a signed number are shown as they are.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r" *[=+\-@] *| *[+\-][.,]?\d[\d.,]*([eE][+\-]?\d+)?%? *")


def defused(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def defused_notice(count: int) -> str:
    return f"Put ' before {counted(count, 'text')} that a spreadsheet would run as a formula."
