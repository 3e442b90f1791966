import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.learners.nearest_oracle import awkward_table, nearest_first
from tests.support import make_context, make_dataset
from winnowlab.core.errors import InputError
from winnowlab.core.pool import threads
from winnowlab.rankers.ga_knn.ranker import GaKnn


def obvious_fitness(X, y, nominal, genes, k, rule, groups):
    squares = np.zeros((len(y), len(y)))
    for gene in genes:
        column = X[:, gene]
        if gene in nominal:
            squares += column[:, None] != column
        else:
            column = column - np.nanmin(column)
            z = np.nan_to_num((column - np.nanmean(column)) / np.nanstd(column))
            squares += (z[:, None] - z) ** 2
    right = 0
    for row in range(len(y)):
        labels = y[nearest_first(np.sqrt(squares[row]), groups != groups[row])[:k]].tolist()
        if rule == "consensus":
            right += set(labels) == {y[row]}
        else:
            right += [label for label, _ in Counter(labels).most_common(1)] == [y[row]]
    return right / len(y)


def planted(n_rows=70, n_columns=20):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return make_dataset(X, X[:, 4] + X[:, 11] > 0)


@pytest.mark.parametrize("seed", range(60))
def test_fitness_equals_the_obvious_version(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([6, 33, 64, 131])
    X, y, nominal = awkward_table(seed, n_rows, 9, rng.choice([2, 2, 3, 5]))
    X = np.column_stack([X, rng.normal(size=(n_rows, 2))])
    k, rule = int(rng.choice([1, 2, 3, 4, 9])), str(rng.choice(["majority", "majority", "consensus"]))
    groups = rng.integers(n_rows // 3, size=n_rows) * 10**12 + 1 if seed % 4 == 1 else None
    data = make_dataset(X, y, nominal=nominal, groups=groups, sparse=seed % 5 == 0)
    ranker = GaKnn(chromosomes=4, size=int(rng.choice([1, 2, 6])), neighbors=k, rule=rule, population=2, children=2)
    harvest = ranker.harvest(data, seed)
    groups = np.arange(n_rows) if groups is None else groups
    assert harvest.fitness.tolist() == [obvious_fitness(X, y, nominal, g, k, rule, groups) for g in harvest.chromosomes]


def test_planted_columns_come_first_and_shares_sum_to_the_size():
    context = make_context("knn")
    ranking = GaKnn(chromosomes=60, size=4, threshold=0.85, population=20).rank(planted(), context)
    assert set(ranking.order[:2]) == {4, 11}
    assert ranking.scores.sum() == pytest.approx(4)
    assert context.notices == ["ga_knn: by chance alone a column would score 0.2."]


def test_searches_that_miss_the_threshold_are_counted_and_save_their_best():
    data, context = planted(), make_context("knn")
    short, long = (GaKnn(chromosomes=20, size=4, threshold=1, population=5, children=n) for n in (0, 60))
    before, after = short.harvest(data, 0), long.harvest(data, 0)
    assert (after.fitness >= before.fitness).all()
    assert after.fitness.mean() > before.fitness.mean() + 0.05
    assert (np.diff(after.chromosomes.astype(int)) > 0).all()
    long.scores(data, context)
    assert "20 of 20 searches did not reach the fitness 1" in context.notices[1]


def test_a_fitness_equal_to_the_threshold_ends_the_search():
    start = GaKnn(chromosomes=1, size=4, population=3, children=0).harvest(planted(), 0)
    again = GaKnn(chromosomes=1, size=4, population=3, threshold=start.fitness[0]).harvest(planted(), 0)
    np.testing.assert_array_equal(again.chromosomes, start.chromosomes)
    assert again.n_missed == 0


def test_the_quantile_is_that_of_random_subsets():
    data = planted()
    at_random = GaKnn(chromosomes=2000, size=4, population=1, children=0).harvest(data, 1).fitness
    harvest = GaKnn(chromosomes=30, size=4, population=2, quantile=0.9).harvest(data, 0)
    assert (at_random < harvest.threshold).mean() < 0.93
    assert (at_random <= harvest.threshold).mean() > 0.87
    assert harvest.n_missed == 0


def test_random_subsets_are_uniform():
    harvest = GaKnn(chromosomes=4000, size=3, population=1, children=0).harvest(
        planted(12, 20).take_columns(range(6)), 0
    )
    counts = Counter(map(tuple, harvest.chromosomes.tolist()))
    assert chisquare([counts[genes] for genes in itertools.combinations(range(6), 3)]).pvalue > 0.001


def test_mutations_replace_as_many_genes_as_the_paper_says():
    # Each row is alone in its class, so all subsets are equally unfit and a child always takes its parent's place.
    data = make_dataset(np.random.default_rng(0).normal(size=(4, 30)), np.arange(4))
    parents, children = (GaKnn(population=1, children=n).harvest(data, 0).chromosomes for n in (0, 1))
    replaced = np.bincount([len(set(child) - set(parent)) for parent, child in zip(parents, children, strict=True)])
    assert replaced[0] == 0
    assert chisquare(replaced[1:], 3000 * np.array([0.53125, 0.25, 0.125, 0.0625, 0.03125])).pvalue > 0.001


def test_a_rows_own_group_is_not_its_neighbour():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 4)
    X, y = rng.normal(size=(40, 8))[groups] + rng.normal(0, 0.01, (160, 8)), rng.integers(2, size=40)[groups]
    ranker = GaKnn(chromosomes=20, size=4, population=1, children=0)
    assert ranker.harvest(make_dataset(X, y), 0).fitness.min() == 1
    assert ranker.harvest(make_dataset(X, y, groups=groups), 0).fitness.mean() < 0.65


@pytest.mark.parametrize(("n_columns", "total"), [(1, 1), (2, 1), (5, 4)])
def test_the_size_is_capped(n_columns, total):
    data = planted().take_columns(range(n_columns))
    assert GaKnn(chromosomes=5).scores(data, make_context("knn")).sum() == pytest.approx(total)


def test_threads_save_the_same_subsets():
    ranker = GaKnn(chromosomes=40, size=4, population=10, children=50)
    with threads(3):
        found = ranker.harvest(planted(), 0)
    np.testing.assert_array_equal(found.chromosomes, ranker.harvest(planted(), 0).chromosomes)


def test_a_threshold_and_a_quantile_are_refused_together():
    with pytest.raises(InputError, match="give one of them"):
        GaKnn(threshold=0.7, quantile=0.9).check_parameters()
