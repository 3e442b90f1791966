"""Splitting texts into numbered words, with no Python string for any word that is not asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Ints
from winnowlab.core.spans import number_spans

# Weka's separators, and the NUL that stands between two texts here. No byte of a longer character is among them.
_IS_LETTER = bytes(byte not in b"\0 \t\r\n.,;:'\"()?!" for byte in range(256))


class Tokens(NamedTuple):
    """Every occurrence of a word, in order. Words are numbered as they first appear."""

    words: Ints
    rows: Ints  # the text that each occurrence is in
    spans: Ints  # where in `corpus` each distinct word starts and stops
    corpus: bytes

    def spell(self, words: Ints) -> list[str]:
        """Gathering the bytes first lets one call decode them all."""
        starts, stops = self.spans[words].T
        ends = (stops - starts + 1).cumsum()  # Each word brings the separator after it.
        places = np.arange(ends[-1] if len(ends) else 0) + (stops + 1 - ends).repeat(stops - starts + 1)
        letters = np.frombuffer(self.corpus, np.uint8)[places]
        letters[ends - 1] = 0
        return str(letters.tobytes(), errors="surrogatepass").split("\0")[:-1]


def tokenise(texts: Sequence[str], lowercase: bool) -> Tokens:
    joined = "\0".join(["", *texts, ""])
    if joined.count("\0") > len(texts) + 1:
        return tokenise([text.replace("\0", " ") for text in texts], lowercase)
    corpus = (joined.lower() if lowercase else joined).encode(errors="surrogatepass")
    letters, is_letter = np.frombuffer(corpus, np.uint8), np.frombuffer(corpus.translate(_IS_LETTER), np.bool_)
    spans = (np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1).reshape(-1, 2)
    starts, stops = spans.T.copy()
    firsts, words = number_spans(letters, starts, stops)
    lengths = np.diff(starts.searchsorted(np.flatnonzero(letters == 0)))
    return Tokens(words, np.arange(len(lengths)).repeat(lengths), spans.take(firsts, axis=0), corpus)
