"""How people write numbers, dates and missing values. The patterns suit both Python and Polars."""

from collections.abc import Iterable

# Compared without case. These mean "missing" in any column...
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "nat", "<na>", "\\n", "(null)", "(blank)"}
    | {"#n/a", "#na", "#nv", "#value!", "#div/0!", "#num!", "#ref!", "#null!", "#name?"}
)
# ...and these only among numbers or dates, as elsewhere they may be answers.
MISSING_NUMBER = MISSING | {
    "none",
    "nil",
    "missing",
    "unknown",
    "nd",
    "n.d.",
    "k.a.",
    ".",
    "..",
    "-",
    "--",
    "\u2013",
    "\u2014",
}

SPACES = " \u00a0\u202f\u2009"
CURRENCIES = "$€£¥₹"

_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    r"|mär|mrz|mai|okt|dez|fév|avr|jui|aoû|déc|ene|abr|ago|dic)[a-zéû]*\.?"  # German, French and Spanish
)
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?))?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d\d[-/](?:0[1-9]|1[012])"
    rf"|(?:0?[1-9]|1[012])/(?:19|20)\d\d|\d\d?\.?[- ]?{_MONTH}[- ,]*(?:\d{{4}}|\d\d)"
    rf"|{_MONTH} \d\d?,? \d{{4}}|{_MONTH}[- ]\d{{4}}"
)
DATE = rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:(?:{_DAY})(?:(?:,? |t){_CLOCK})?|{_CLOCK})$"


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, perhaps with thousands set off, a currency sign or a percent sign."""
    thousands = f"[{',' if decimal == '.' else '.'}{SPACES}'\u2019]"
    whole = f"(?:[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{2,3}})*{thousands}[0-9]{{3}}|[0-9]+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    amount = f"(?:[{CURRENCIES}][{SPACES}]?[-\u2212]?)?{digits}(?:[{SPACES}]?[%{CURRENCIES}])?"
    return rf"^(?:[-+\u2212]?{amount}|{amount}-|\({amount}\))$"


def folded(spellings: Iterable[str] | None) -> frozenset[str]:
    return frozenset(spelling.strip().lower() for spelling in spellings or ())
