"""Cutting the rows of ARFF and LIBSVM files into tokens, and reading the numbers among them in the same pass."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.core.spans import Bytes, number_spans

Converter = Callable[[str], float]

NEWLINE, SPACE, COMMA, PERCENT, OPEN, CLOSE, QUOTE, APOSTROPHE, BACKSLASH = b"\n ,%{}\"'\\"
_ZERO, _NINE, _POINT, _PLUS, _MINUS, _SMALL_E, _LARGE_E = b"09.+-eE"
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly
_MOST_DIGITS = 18
_MOST_SHOWN = 40
_BLOCK = 2**18  # small enough to stay in the cache


class Tokens(NamedTuple):
    """Tokens, row after row. A brace is a token, and a quoted token keeps its quotes."""

    text: Bytes
    starts: Ints
    ends: Ints
    numbers: Floats  # NaN unless the token is a number that is easy to round correctly
    row_starts: Ints  # each row's first token, and the number of tokens

    @classmethod
    def of(cls, text: bytes, start: int = 0) -> "Tokens":
        """The tokens from `start` on. The text ends with a newline."""
        codes = np.frombuffer(text, np.uint8)
        # A token is a brace, or ends at a brace or at a byte no higher than a comma.
        blocks = (codes[at : at + _BLOCK] for at in range(start, len(text), _BLOCK))
        room = 1 + sum(np.count_nonzero(block <= COMMA) + 2 * np.count_nonzero(block >= OPEN) for block in blocks)
        starts, ends, row_starts = (np.empty(room, np.int64) for _ in range(3))
        numbers = np.empty(room)
        n_rows = _cut(codes, start, starts, ends, numbers, row_starts)
        count = row_starts[n_rows]
        return cls(codes, starts[:count], ends[:count], numbers[:count], row_starts[: n_rows + 1])

    def spelling(self, token: int) -> str:
        """The start of a token, for a message."""
        return self.text[self.starts[token] : self.ends[token]].tobytes().decode()[:_MOST_SHOWN]

    def distinct(self, tokens: Ints) -> tuple[list[str], Ints]:
        """The different spellings among these tokens, and which of them each token has."""
        starts, ends = self.starts.take(tokens), self.ends.take(tokens)
        firsts, which = number_spans(self.text, starts, ends)
        text = self.text.data
        spans = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
        return [str(text[start:end], "utf-8") for start, end in spans], which

    def converted(
        self, tokens: Ints, converters: Sequence[Converter], error: Callable[[int, int], Exception]
    ) -> Floats:
        """What a table of tokens is worth, by each column's converter, with `?` as missing.

        A token that is refused raises `error(token, column)`.
        """
        spellings, which = self.distinct(tokens.ravel())
        which, values, worth = (
            which.reshape(tokens.shape).T,
            np.empty(tokens.shape[::-1]),
            np.full(len(spellings), np.nan),
        )
        for column, convert in enumerate(converters):
            cells = np.ascontiguousarray(which[column])
            used = np.flatnonzero(np.bincount(cells)) if len(spellings) <= len(cells) else np.unique(cells)
            for number in used.tolist():
                try:
                    worth[number] = np.nan if spellings[number] == "?" else convert(spellings[number])
                except (ValueError, KeyError, re.error):
                    raise error(int(tokens[np.argmax(cells == number), column]), column) from None
            values[column] = worth[cells]
        return values.T

    def lines(self, tokens: Ints) -> Ints:
        return np.searchsorted(np.flatnonzero(self.text == NEWLINE), self.starts[tokens]) + 1

    def line(self, token: int) -> int:
        return int(self.lines(np.array([token]))[0])


@kernel
def _cut(text: Bytes, at: int, starts: Ints, ends: Ints, numbers: Floats, row_starts: Ints) -> int:
    """Fill the arrays of `Tokens` and count the rows. The final newline spares every test for the text's end."""
    count = n_rows = row_starts[0] = 0
    while at < len(text):
        byte = _byte(text, at)
        if byte == NEWLINE:
            if count > row_starts[n_rows]:
                n_rows += 1
                row_starts[n_rows] = count
            at += 1
        elif byte <= SPACE or byte == COMMA:
            at += 1
        elif byte == PERCENT:
            while _byte(text, at) != NEWLINE:
                at += 1
        else:
            starts[count] = at
            if byte == QUOTE or byte == APOSTROPHE:  # noqa: SIM109
                at, number = _end_of_quote(text, at), np.nan
            elif byte == OPEN or byte == CLOSE:  # noqa: SIM109
                at, number = at + 1, np.nan
            else:
                at, number = _number(text, at)
                while not _ends_word(_byte(text, at)):
                    at, number = at + 1, np.nan
            ends[count], numbers[count] = at, number
            count += 1
    return n_rows


@helper
def _byte(text: Bytes, at: int) -> int:
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@helper
def _ends_word(byte: int) -> bool:
    return (byte <= SPACE) | (byte == COMMA) | (byte == PERCENT) | (byte == OPEN) | (byte == CLOSE)


@helper
def _end_of_quote(text: Bytes, at: int) -> int:
    quote = _byte(text, at)
    at += 1
    while _byte(text, at) != NEWLINE:
        if _byte(text, at) == quote:
            return at + 1
        at += 2 if _byte(text, at) == BACKSLASH and _byte(text, at + 1) != NEWLINE else 1
    return at


@helper
def _digits(text: Bytes, at: int, value: int) -> tuple[int, int]:
    """Append digits to a value. It stops before it could overflow, which leaves the token unread."""
    while _ZERO <= _byte(text, at) <= _NINE and value < 10 ** (_MOST_DIGITS - 1):
        value = value * 10 + _byte(text, at) - _ZERO
        at += 1
    return at, value


@helper
def _sign(text: Bytes, at: int) -> tuple[int, int]:
    byte = _byte(text, at)
    return at + ((byte == _MINUS) | (byte == _PLUS)), 1 - 2 * (byte == _MINUS)


@helper
def _number(text: Bytes, at: int) -> tuple[int, float]:
    first, sign = _sign(text, at)
    at, digits = _digits(text, first, 0)
    has_digits, exponent = at > first, 0
    if _byte(text, at) == _POINT:
        first = at + 1
        at, digits = _digits(text, first, digits)
        has_digits, exponent = has_digits or at > first, first - at
    if _byte(text, at) == _SMALL_E or _byte(text, at) == _LARGE_E:
        first, exponent_sign = _sign(text, at + 1)
        at, power = _digits(text, first, 0)
        has_digits, exponent = has_digits and at > first, exponent + exponent_sign * power
    return at, sign * _scaled(digits, exponent) if has_digits else np.nan


@helper
def _scaled(digits: int, exponent: int) -> float:
    """digits x 10^exponent, correctly rounded, or NaN where that takes more than two floats' precision."""
    if abs(exponent) >= len(_POWERS_OF_TEN):
        return np.nan
    power, high = float(_POWERS_OF_TEN[abs(exponent)]), float(digits)
    if digits < 2**53:  # Both operands are exact, so one operation rounds correctly.
        return high * power if exponent > 0 else high / power
    if exponent > 0:
        return np.nan
    quotient = high / power
    product = quotient * power
    correction = (high - product - _product_error(quotient, power, product) + (digits - int(high))) / power
    rounded = quotient + correction * (1 - 1e-9)
    return rounded if rounded == quotient + correction * (1 + 1e-9) else np.nan


@helper
def _product_error(left: float, right: float, product: float) -> float:
    """What rounding took from a product, by Dekker's splitting of each factor into halves."""
    left_high = left * 134217729.0 - (left * 134217729.0 - left)
    right_high = right * 134217729.0 - (right * 134217729.0 - right)
    left_low, right_low = left - left_high, right - right_high
    return left_high * right_high - product + left_high * right_low + left_low * right_high + left_low * right_low
