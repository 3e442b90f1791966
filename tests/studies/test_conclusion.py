import math

import pytest

from winnowlab.studies.conclusion import conclusion
from winnowlab.studies.summary import Interval, Omnibus, Pair, Place, Standing


def concluded(groups, friedman_p=None, differing=(), sign=1, by_data=None):
    """Of the methods a, b and c, each is worse than the one before, and keeps fewer columns."""
    places = [
        Place(
            name, group, 0.8 - sign * at / 10, 3 - at, 1, 0, by_data[at] if by_data else (group, group), group, at + 1
        )
        for at, (name, group) in enumerate(zip("abc", groups, strict=True))
    ]
    pairs = [
        Pair(b, a, None, Interval(-sign / 10, math.nan, math.nan), 0, 0.01 if a + b in differing else 0.5, 0, 0)
        for a, b in ("ab", "ac", "bc")
    ]
    omnibus = friedman_p and Omnibus(0, friedman_p, 0, friedman_p, 1.5)
    return conclusion(
        Standing("forest", "m", sign > 0, ("x", "y"), "SK", places, omnibus, "", pairs, "", ()), (), False, 0.05
    )


def test_where_the_tests_agree_the_smallest_of_the_best_group_is_named():
    smallest = " Of these, {} keeps the fewest columns: {}."
    assert concluded(
        (1, 1, 1), 0.5
    ) == "No method is clearly better than another; a (m 0.800) comes first." + smallest.format("c", "1 (m 0.600)")
    assert concluded((1, 1, 2), 0.01) == "a (m 0.800) shares the best group with b." + smallest.format(
        "b", "2 (m 0.700)"
    )
    assert concluded((1, 2, 2), differing=["ab"]) == "a (m 0.800) is alone in the best group."


@pytest.mark.parametrize(
    "options",
    [
        {"friedman_p": 0.01},
        {"differing": ["ac"]},
        {"differing": ["ac"], "sign": -1},
        {"by_data": [(1, 1), (1, 1), (2, 2)]},
    ],
)
def test_a_method_that_another_test_finds_worse_is_not_offered_as_an_equal(options):
    assert concluded((1, 1, 1), **options) == (
        "a (m 0.800) shares the best group with b, c, though another test puts c behind it. "
        f"Of the rest, b keeps the fewest columns: 2 (m {0.8 - options.get('sign', 1) / 10:.3f})."
    )


def test_one_group_does_not_hide_differences():
    rest = ", but none is clearly best overall; a (m 0.800) comes first."
    assert concluded((1, 1, 1), by_data=[(1, 1), (1, 1), (1, 2)]) == f"The methods differ on y{rest}"
    assert concluded((1, 1, 1), differing=["bc"]) == f"Some methods differ{rest}"


@pytest.mark.parametrize(("friedman_p", "test"), [(None, "the t-test"), (0.5, "Friedman's test")])
def test_groups_that_no_other_test_bears_out_may_be_luck(friedman_p, test):
    assert concluded((1, 2, 3), friedman_p).endswith(f"The groups may be luck, as {test} finds no difference.")
