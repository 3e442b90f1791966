import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

import winnowlab as wl
from tests.steps.helpers import cells, fit, with_texts
from tests.support import SHARED, make_dataset, needs_shared
from winnowlab import InputError


def corpus(texts, y=None, **fields):
    y = np.arange(len(texts)) % 2 if y is None else y
    return with_texts(make_dataset(np.empty((len(texts), 0)), y, **fields), text=texts)


def random_texts(seed, count):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("abAéİ€😀-  ,.\t\n\"'"), rng.integers(30))) for _ in range(count)]


@needs_shared
def test_finds_wekas_words_in_wekas_order():
    reference = json.loads((SHARED / "reference" / "weka" / "text" / "sms-vocabulary.json").read_text())
    lines = (SHARED / reference["file"]).read_text(encoding="utf-8").rstrip("\n").split("\n")
    y, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    prepared, transform = fit("words", corpus(texts, y))
    assert transform.vocabularies["text"].words == reference["features"]
    assert len(prepared.values.cells) == reference["n_nonzero"]
    assert {"text:class", "text:text"} < set(prepared.names)
    assert fit("words(lowercase=True)", corpus(texts, y))[0].n_features == 2306


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("values", ["presence", "counts", "tfidf"])
def test_equals_scikit_learn_on_training_and_new_texts(values, lowercase):
    train, new = random_texts(0, 80), random_texts(1, 40)
    prepared, transform = fit(f"words({values}, lowercase={lowercase})", corpus(train))
    loaded = type(transform).from_state(json.loads(json.dumps(transform.state())))
    peer = CountVectorizer(token_pattern=r"""[^\s.,;:'"()?!]+""", lowercase=lowercase, binary=values == "presence")
    idf = TfidfTransformer(smooth_idf=False).fit(peer.fit_transform(train)).idf_ - 1
    for ours, texts in [(prepared, train), (loaded.apply(corpus(new)), new)]:
        assert (ours.sparse, ours.n_features) == (True, len(idf))
        expected = peer.transform(texts).toarray() * (idf if values == "tfidf" else 1)
        assert_allclose(cells(ours)[:, ours.positions(peer.get_feature_names_out())], expected, atol=1e-12)


def test_each_class_brings_its_commonest_words_and_their_ties():
    assert fit("words(most=1)", corpus(["b b a a c", "z z z a y"]))[0].names == ("a", "b", "z")


def test_a_weight_of_two_is_two_copies():
    texts, weights, y = random_texts(2, 40), np.arange(40) % 3 + 1, np.arange(40) % 2
    weighted, _ = fit("words(tfidf, most=5)", corpus(texts, weights=weights))
    copied, _ = fit("words(tfidf, most=5)", corpus(np.repeat(np.array(texts, object), weights), y.repeat(weights)))
    assert weighted.names == copied.names
    assert_array_equal(cells(weighted).repeat(weights, axis=0), cells(copied))


def test_several_texts_join_the_other_columns():
    data = with_texts(make_dataset([[0], [np.nan]], [0, 1]), title=["a\0b", ""], body=["", "a"])
    prepared, transform = fit("words", data)
    assert prepared.names == ("c1", "title:a", "title:b", "body:a")
    assert_array_equal(cells(prepared), [[0, 1, 1, 0], [np.nan, 0, 0, 1]])
    assert transform.narrowed({"c1", "title:b"})[1] == {"c1", "title"}
    assert fit("words(on=[body])", data)[0].names == ("c1", "a")


def test_texts_without_words_give_no_columns_and_no_text_is_an_error():
    prepared, transform = fit("words(tfidf)", corpus(["...", ""]))
    assert prepared.n_features == transform.apply(corpus(["a", "b"])).n_features == 0
    with pytest.raises(InputError, match="no text column"):
        fit("words", make_dataset([[0], [1]], [0, 1]))


@pytest.mark.parametrize("step", ["words(most=1)", "words(tfidf, most=1)"])
def test_a_rare_word_can_be_kept_in_every_fold(step):
    notes = ["win win cash", "see you you"] * 10 + ["win call"]
    frame = pd.DataFrame({"note": notes, "y": ["spam", "ham"] * 10 + ["spam"]})
    options = {"target": "y", "text": ["note"], "steps": step, "learner": "naive_bayes", "folds": 3}
    assert wl.select(frame, "top(fisher, k=2)", keep=["call"], **options).names[-1] == "call"
    with pytest.raises(wl.InputError, match="'cal' is no column, nor a word"):
        wl.select(frame, "top(fisher, k=2)", keep=["cal"], **options)


def test_a_no_break_space_parts_words():
    table = pd.DataFrame({"text": ["win\u00a0now", "call now"], "class": ["spam", "ham"]})
    assert set(wl.prepare(table, "words", target="class", text="text").data.names) == {"call", "now", "win"}
