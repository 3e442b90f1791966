"""Splitting texts into numbered words, with no Python string for any word that is not asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.jit import helper, kernel

# Weka's separators, and the NUL that stands between two texts here. No byte of a longer character is among them.
_IS_LETTER = bytes(byte not in b"\0 \t\r\n.,;:'\"()?!" for byte in range(256))
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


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
    words, distinct = np.empty(len(spans), np.int64), np.empty_like(spans)
    n_words = _number_words(letters, spans, np.zeros(2 << len(spans).bit_length(), np.uint32), words, distinct)
    lengths = np.diff(spans[:, 0].searchsorted(np.flatnonzero(letters == 0)))
    return Tokens(words, np.arange(len(lengths)).repeat(lengths), distinct[:n_words], corpus)


@kernel
def _number_words(letters: NDArray[np.uint8], spans: Ints, slots: Indices, words: Ints, distinct: Ints) -> int:
    """Number the spans by a hash table over the corpus's own bytes. A slot holds a word's number plus 1."""
    n_words, mask = 0, np.uint64(len(slots) - 1)
    for token in range(len(spans)):
        word = letters[spans[token, 0] : spans[token, 1]]
        digest = np.uint64(0)
        for letter in word:
            digest = (digest + np.uint64(letter)) * _GOLDEN_RATIO
        slot = (digest >> np.uint64(32)) & mask
        while slots[slot] and not _equal(word, letters[distinct[slots[slot] - 1, 0] : distinct[slots[slot] - 1, 1]]):
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            distinct[n_words, 0], distinct[n_words, 1] = spans[token, 0], spans[token, 1]
            n_words += 1
            slots[slot] = n_words
        words[token] = slots[slot] - 1
    return n_words


@helper
def _equal(left: NDArray[np.uint8], right: NDArray[np.uint8]) -> bool:
    same, place = len(left) == len(right), 0
    while same and place < len(left):
        same = left[place] == right[place]
        place += 1
    return same
