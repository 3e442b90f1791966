import numpy as np
import pytest

from winnowlab.core.arrays import in_order_of_appearance, places_in_class, rising_order


@pytest.mark.parametrize("length", [0, 50, 4096, 9000])
def test_equal_values_keep_their_order(length):
    values = np.random.default_rng(0).choice([-np.inf, -1.5, -0.0, 0.0, 1e-300, 7, np.inf], length)
    assert rising_order(values).tolist() == values.argsort(kind="stable").tolist()


@pytest.mark.parametrize("late", [[], [0], [5, 3]])
def test_a_class_may_first_appear_in_the_last_rows(late):
    assert in_order_of_appearance(np.array([2, 1] * 5000 + late)).tolist() == [2, 1, *late]


@pytest.mark.parametrize("labels", [[0], [4, 0, 2], [70_000, 1]])
def test_a_rows_place_counts_the_earlier_rows_of_its_class(labels):
    classes = np.random.default_rng(0).choice(labels, 50).tolist()
    assert places_in_class(np.array(classes)).tolist() == [classes[:row].count(own) for row, own in enumerate(classes)]
