"""Numbers that are written with a unit or a currency's code, such as `70 kg` and `EUR 12,50`."""

import re

import polars as pl

from winnowlab.files.spellings import MISSING_NUMBER, SPACES

_NUMBER = f"[-+\u2212]?[0-9](?:[0-9.,'{SPACES}]*[0-9])?"
_CURRENCY_CODE = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|CZK|US\\$|R\\$"
# Without a space, only what is surely a unit: 12a may be a house and 4G a network.
_JOINED_UNIT = "[kmµ]?g|[kcm]?m|m?[ls]|lbs?|min|h|°[CF]?|[KMGT]B|[kMG]?Hz|kWh?"
_AFTER = f"^{_NUMBER}([{SPACES}](?:°|[^\\W\\d])[^\\d\\s:,]{{0,11}}[23]?|{_JOINED_UNIT})$"
_BEFORE = f"^((?:{_CURRENCY_CODE})[{SPACES}]?){_NUMBER}$"
_FEWEST_AMOUNTS = 7  # Fewer are the steps of a scale, such as "36 months" and "60 months".


def without_unit(cells: pl.Series, *, is_numeric: bool) -> tuple[pl.Series, str]:
    """The cells without the unit that all of them carry, and that unit; or else the cells as they are."""
    first_cells = cells.drop_nulls().head(10).to_list()
    for pattern in (_AFTER, _BEFORE):
        if not any(re.match(pattern, cell.strip()) for cell in first_cells):
            continue
        stripped = cells.str.strip_chars()
        known = stripped.filter(~stripped.str.to_lowercase().is_in(MISSING_NUMBER)).unique()
        units = known.str.extract(pattern).unique()
        if len(units) == 1 and units[0] and (is_numeric or len(known) >= _FEWEST_AMOUNTS):
            return stripped.str.strip_prefix(units[0]).str.strip_suffix(units[0]), units[0].strip()
    return cells, ""
