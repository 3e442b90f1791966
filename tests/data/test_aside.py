import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from tests.files.samples import read, set_aside
from winnowlab.data.giveaways import giveaway_notices, giveaways
from winnowlab.data.loading.load import load
from winnowlab.validation.folds import make_splits

N = 300
RNG = np.random.default_rng(0)
Y = np.arange(N) >= N // 2
SHUFFLED = RNG.permutation(N)


def table(**columns):
    return pl.DataFrame({"x": np.random.default_rng(1).normal(size=N), **columns, "y": Y})


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", np.arange(N) + 1, "row number"),
        ("Unnamed: 0", SHUFFLED * 3, "row number"),
        ("PassengerId", SHUFFLED * 7, "identifier"),
        ("order_no", SHUFFLED + 5000, "identifier"),
        ("hash", [f"{number * 7919:x}z" for number in SHUFFLED], "identifier"),
        ("tweet", 10**18 + SHUFFLED * 7919, "identifier"),
        ("Beleg", [f"{number * 3:04}" for number in SHUFFLED], "identifier"),
        ("comment", [f"the parcel came {number} days late" for number in SHUFFLED], "free text"),
        ("signup", [f"2024-03-{number % 28 + 1:02}" for number in SHUFFLED], "date"),
        ("joined", 45_000 + SHUFFLED / 8, "date"),
        ("order_date", 20240101 + SHUFFLED % 28, "date"),
    ],
)
def test_set_aside_until_it_is_used(name, cells, reason):
    data = load(table(**{name: cells}), target="y")
    assert (set_aside(data), data.names, data.groups) == ({name: reason}, ("x",), None)
    assert name in data.notices[0]
    assert list(data.texts) == [name] * (reason == "free text")
    for option in ("use", "keep"):
        assert load(table(**{name: cells}), target="y", **{option: [name]}).names == ("x", name)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("population", SHUFFLED * 1013 + 20_000),
        ("particles", 1e18 * (SHUFFLED + 1)),
        ("hour", [f"{number % 24:02}00" for number in SHUFFLED]),
        ("days_since", SHUFFLED * 40),
        ("income", np.sort(SHUFFLED) ** 2),
        ("rank", SHUFFLED + 1),
        ("paid", SHUFFLED),
        ("lipid", SHUFFLED),
        ("number_of_orders", SHUFFLED),
        ("id_score", SHUFFLED / 7),
        ("has_id", SHUFFLED % 2),
        ("user", np.where(SHUFFLED < 40, SHUFFLED, 0)),
        ("state", [f"v{number % 50}" for number in SHUFFLED]),
        ("answer", [["I do not agree at all", "I agree with it in full"][number % 2] for number in SHUFFLED]),
    ],
)
def test_real_features_stay(name, cells):
    assert set_aside(load(table(**{name: cells}).select(name, "x", "y"), target="y")) == {}


def test_a_first_column_without_a_name_that_counts(tmp_path):
    text = ",x,y\n" + "".join(f"{row},{row * 7 % 5},{row // 3}\n" for row in range(6))
    assert set_aside(read(tmp_path, text, target="y")) == {"c1": "row number"}


@pytest.mark.parametrize("ids", [np.arange(N) // 6, 2**62 + np.arange(N) // 6, [f"C{row // 6}" for row in range(N)]])
def test_a_repeated_identifier_becomes_the_groups(tmp_path, ids):
    frame = table(order_id=SHUFFLED, customer_id=ids, region_id=SHUFFLED % 4)
    data = read(tmp_path, frame.write_csv(), target="y")
    assert (data.names, data.labels) == (("x", "region_id"), {1: ("0", "1", "2", "3")})
    assert "'customer_id' repeats, so folds keep each of its 50 groups together" in data.notices[1]
    for split in make_splits(data, 10):
        assert not set(split.train // 6) & set(split.test // 6)
    assert load(frame, target="y", groups="none").groups is None


def test_giveaways():
    flipped = Y ^ (SHUFFLED < 2)
    frame = table(
        refund=flipped * (1 + SHUFFLED),
        closed=np.where(Y, SHUFFLED % 9, np.nan),
        reason=[f"{'ab'[int(left)]}{number % 10}"[::-1] for left, number in zip(Y, SHUFFLED, strict=True)],
        strong=Y * 2.5 + RNG.normal(size=N),
        constant=np.ones(N),
        code=[f"k{number // 2}" for number in SHUFFLED],
    )
    data = load(frame, target="y", use="code")
    assert [data.names[column] for column in giveaways(data)] == ["refund", "closed", "reason"]
    assert "'refund', 'closed', 'reason' all but" in giveaway_notices(data)[0]


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_giveaways_of_a_rare_class(form):
    y = np.arange(5000) % 100 == 0
    assert giveaways(load(form(np.column_stack([np.ones(5000), np.arange(5000) % 3, y])), target=y)).tolist() == [2]


def test_chance_gives_nothing_away():
    assert not len(giveaways(load(np.random.default_rng(2).normal(size=(12, 5000)), target=np.arange(12) % 2)))


@pytest.mark.parametrize("form", ["{}. März 2024", "{} févr. 2024", "{}-dic-2024"])
def test_dates_in_other_languages_are_set_aside(form):
    days = [form.format(number % 28 + 1) for number in SHUFFLED]
    assert set_aside(load(table(start=days), target="y")) == {"start": "date"}
