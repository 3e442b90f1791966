"""Turning text into a sparse column for each word."""

import dataclasses
from collections.abc import Collection, Set
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from winnowlab.core.arrays import Floats, Ints, in_order_of_appearance
from winnowlab.core.errors import InputError, counted, unknown
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.matrix import Matrix
from winnowlab.steps.base import Step, Transform
from winnowlab.steps.by_column import finite
from winnowlab.steps.edits import noted, taken_names, unused_names, with_more_columns, without_stored_zeros
from winnowlab.steps.tokens import Tokens, tokenise


class Vocabulary(NamedTuple):
    """The words of one text column."""

    names: list[str]  # of their columns
    words: list[str]
    factors: Floats  # what an occurrence is worth

    def only(self, names: Set[str]) -> "Vocabulary":
        kept = [place for place, name in enumerate(self.names) if name in names]
        return Vocabulary([self.names[at] for at in kept], [self.words[at] for at in kept], self.factors[kept])


@dataclasses.dataclass(frozen=True, eq=False)
class WordCounting(Transform):
    vocabularies: dict[str, Vocabulary]
    presence: bool
    lowercase: bool

    def apply(self, data: Dataset) -> Dataset:
        for column, vocabulary in self.vocabularies.items():
            # With the vocabulary as a first text, each word's number is its column.
            tokens = tokenise([" ".join(vocabulary.words), *data.texts[column].tolist()], self.lowercase)
            known = (tokens.words < len(vocabulary.words)) & (tokens.rows > 0)
            counts = _count(tokens.words[known], tokens.rows[known] - 1, len(vocabulary.words), data.n_rows)
            data = _with_words(data, column, vocabulary, counts, self.presence)
        return data

    def state(self) -> dict[str, Any]:
        texts = {
            column: {name: {"word": word, "factor": factor} for name, word, factor in zip(*entries, strict=True)}
            for column, entries in self.vocabularies.items()
        }
        return {"presence": self.presence, "lowercase": self.lowercase, "texts": texts}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        vocabularies, lowercase = {}, bool(state["lowercase"])
        for column, entries in state["texts"].items():
            words = [entry["word"] for entry in entries.values()]
            tokens = tokenise(words, lowercase)
            if tokens.spell(np.arange(len(tokens.spans))) != words:
                raise ValueError("a word is repeated, or is not one word")
            factors = finite([float(entry["factor"]) for entry in entries.values()])
            vocabularies[column] = Vocabulary(list(entries), words, factors)
        return cls(vocabularies, bool(state["presence"]), lowercase)

    def narrowed(self, outputs: Set[str]) -> tuple[Self, Set[str]]:
        narrowed = {column: vocabulary.only(outputs) for column, vocabulary in self.vocabularies.items()}
        used = {column: vocabulary for column, vocabulary in narrowed.items() if vocabulary.names}
        made = {name for vocabulary in used.values() for name in vocabulary.names}
        return dataclasses.replace(self, vocabularies=used), (outputs - made) | set(used)


class Words(Step, name="words"):
    """Turn each text column into a sparse column for each of its commonest words, as Weka's StringToWordVector does.

    Words end at white space and at . , ; : ' " ( ) ? and !. TF-IDF is the count times ln(rows / rows with the word).
    """

    values: Literal["presence", "counts", "tfidf"] = param(doc="what a cell holds", default="presence", kw_only=False)
    most: int = param(
        doc="how many words each class, or a numeric target, brings, with those that tie", default=1000, at_least=1
    )
    lowercase: bool = param(doc="take no notice of capitals", default=False)
    on: tuple[str, ...] = param(doc="the text columns to use; by default all", default=())
    always: tuple[str, ...] = param(doc="word columns to make however rare they are, as `keep` does", default=())

    def check(self, data: Dataset) -> None:
        if not data.texts:
            raise InputError(f"words finds no text column in {data.source}; name one with --text, or leave words out")
        for column in self.on:
            if column not in data.texts:
                raise unknown("text column", column, data.texts)

    def keeping(self, data: Dataset, names: Collection[str]) -> Self:
        """So that every fold has the columns of these words, even if its own rows lack them."""
        self.check(data)
        kept = dataclasses.replace(self, always=(*self.always, *names))
        made = kept.fit(data, 0)[0]
        for name, column in zip(names, made.positions(names), strict=True):
            if made.constant[column]:
                raise InputError(f"{name!r} is no column, nor a word that tells rows apart; take it out of --keep")
        return kept

    def fit(self, train: Dataset, seed: int) -> tuple[Dataset, Transform]:
        columns, taken, vocabularies = list(dict.fromkeys(self.on or train.texts)), taken_names(train), {}
        for column in columns:
            tokens = tokenise(train.texts[column].tolist(), self.lowercase)
            numbers, words = self._commonest(tokens, train)
            numbers, words = _with_more(tokens, numbers, words, self._always_of(column, columns))
            column_of_word = np.full(len(tokens.spans) + 1, -1)
            column_of_word[numbers] = np.arange(len(numbers))
            places = column_of_word[tokens.words]
            counts = _count(places[places >= 0], tokens.rows[places >= 0], len(words), train.n_rows)
            wanted = words if len(columns) == 1 else [f"{column}:{word}" for word in words]
            names = unused_names(wanted, taken, f"{column}:")
            vocabularies[column] = Vocabulary(names, words, self._factors(counts, train.weights))
            train = _with_words(train, column, vocabularies[column], counts, self.values == "presence")
        return train, WordCounting(vocabularies, self.values == "presence", self.lowercase)

    def _always_of(self, column: str, columns: list[str]) -> list[str]:
        named = [name for name in self.always if len(columns) == 1 or name.startswith(f"{column}:")]
        words = [name.removeprefix(f"{column}:") for name in named]
        tokens = tokenise(words, self.lowercase) if words else None
        return [word for word in tokens.spell(np.arange(len(tokens.spans))) if word in words] if tokens else []

    def _commonest(self, tokens: Tokens, train: Dataset) -> tuple[Ints, list[str]]:
        """Numbers and spellings: the first class's words in order, then those that the next class adds, and so on."""
        found: dict[str, int] = {}
        classes, weights = train.y[tokens.rows], train.weights[tokens.rows]
        for label in in_order_of_appearance(train.y):
            totals = np.bincount(tokens.words, weights * (classes == label))
            numbers = np.flatnonzero(totals)
            if len(numbers) > self.most:
                numbers = np.flatnonzero(totals >= np.sort(totals[numbers])[-self.most])
            spelt = dict(zip(tokens.spell(numbers), numbers.tolist(), strict=True))
            found |= {word: spelt[word] for word in sorted(spelt)}
        return np.fromiter(found.values(), np.int64), list(found)

    def _factors(self, counts: Matrix, weights: Floats) -> Floats:
        if self.values != "tfidf":
            return np.ones(counts.n_columns)
        with_word = np.bincount(counts.column_of_each_cell(), weights[counts.rows], counts.n_columns)
        return np.asarray(np.log(weights.sum() / np.where(with_word > 0, with_word, weights.sum())))


def _with_more(tokens: Tokens, numbers: Ints, words: list[str], wanted: list[str]) -> tuple[Ints, list[str]]:
    """A wanted word that no row has gets a number past the tokens' own."""
    added = [word for word in wanted if word not in words]
    if not added:
        return numbers, words
    number_of = {word: number for number, word in enumerate(tokens.spell(np.arange(len(tokens.spans))))}
    return np.append(numbers, [number_of.get(word, len(number_of)) for word in added]), [*words, *added]


def _count(columns: Ints, rows: Ints, n_columns: int, n_rows: int) -> Matrix:
    places, counts = np.unique(columns * n_rows + rows, return_counts=True)
    starts = places.searchsorted(np.arange(n_columns + 1) * n_rows)
    return Matrix(counts.astype(np.float64), (places % n_rows).astype(np.uint32), starts, n_rows, True)


def _with_words(data: Dataset, column: str, vocabulary: Vocabulary, counts: Matrix, presence: bool) -> Dataset:
    cells = vocabulary.factors.repeat(np.diff(counts.starts)) * (1.0 if presence else counts.cells)
    data = with_more_columns(data, without_stored_zeros(counts._replace(cells=cells)), vocabulary.names)
    data = data.replace(texts={name: texts for name, texts in data.texts.items() if name != column})
    return noted(data, f"words made {counted(len(vocabulary.names), 'column')} from {column}.")
