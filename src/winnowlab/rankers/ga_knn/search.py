"""GA/KNN's searches. Each has a seed of its own, so any thread may run any of them."""

import math
import threading
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Indices, Ints
from winnowlab.core.bits import random_below, random_word
from winnowlab.core.jit import helper, kernel
from winnowlab.core.pool import parallel_blocks
from winnowlab.rankers.ga_knn.fitness import Problem, Workbench, count_right, make_workbench

# Of 32 mutations, 17 replace one gene, 8 two, 4 three, 2 four and 1 five.
_MUTATION_SIZES = np.repeat([1, 2, 3, 4, 5], [17, 8, 4, 2, 1])
_CACHED_GENES = 1 << 17


class Nursery(NamedTuple):
    """One thread's population and cache. A chromosome's genes are rising; its fitness is a count of rows."""

    members: Indices  # with the child last
    fitness: Ints
    cached: Indices  # each chromosome has one slot, which it takes over
    cached_fitness: Ints


def search(
    problem: Problem, size: int, seed: int, count: int, population: int, children: int, goal: int
) -> tuple[Indices, Ints]:
    """The chromosome that each search saves, and how many rows it gets right."""
    saved, fitness = np.empty((count, size), np.uint32), np.empty(count, np.int64)
    own = threading.local()  # A thread keeps its cache from block to block.

    def run(start: int, stop: int) -> None:
        if not hasattr(own, "room"):
            own.room = make_workbench(problem, size), _make_nursery(population, size)
        bench, nursery = own.room
        _run_searches(problem, bench, nursery, seed, start, goal, children, saved[start:stop], fitness[start:stop])

    scored = min(population + children, math.comb(len(problem.axes), size))
    parallel_blocks(run, count, scored * problem.values.n_rows**2 * size / 100 + population * size, "ga_knn")
    return saved, fitness


def _make_nursery(population: int, size: int) -> Nursery:
    n_slots = max(1, _CACHED_GENES // size)
    members, fitness = np.empty((population + 1, size), np.uint32), np.empty(population + 1, np.int64)
    return Nursery(members, fitness, np.zeros((n_slots, size), np.uint32), np.full(n_slots, -1))


@kernel
def _run_searches(
    problem: Problem,
    bench: Workbench,
    nursery: Nursery,
    seed: int,
    first: int,
    goal: int,
    most_children: int,
    saved: Indices,
    saved_fitness: Ints,
) -> None:
    """Run the searches from number `first` on. Each saves a chromosome that meets the goal, or else its best.

    A thread's searches share a cache of fitness, so a subset that is met again is not scored again.
    """
    members, fitness, n_columns = nursery.members, nursery.fitness, len(problem.axes)
    child = len(members) - 1
    for number in range(len(saved)):
        own_seed = random_word(np.uint64(seed), first + number)
        best = 0
        for born in range(child + most_children):
            birth_seed, slot = random_word(own_seed, born), min(born, child)
            if born < child:
                _draw(members[slot], n_columns, birth_seed)
            else:
                _mutate(members[_spin_wheel(fitness[:child], birth_seed)], members[child], n_columns, birth_seed)
            fitness[slot] = _fitness(problem, bench, nursery, members[slot])
            if slot == child:
                slot = _replace_worst(nursery)
            # The members are drawn alike, so the first of equals is a random one.
            best = slot if fitness[slot] > fitness[best] else best
            if born + 1 >= child and fitness[best] >= goal:
                break
        _copy(members[best], saved[number])
        saved_fitness[number] = fitness[best]


@helper
def _fitness(problem: Problem, bench: Workbench, nursery: Nursery, genes: Indices) -> int:
    key = np.uint64(0)
    for gene in genes:
        key = random_word(key, gene)
    slot = random_below(key, 0, len(nursery.cached))
    is_cached = nursery.cached_fitness[slot] >= 0
    for place in range(len(genes)):
        is_cached &= nursery.cached[slot, place] == genes[place]
    if not is_cached:
        _copy(genes, nursery.cached[slot])
        nursery.cached_fitness[slot] = count_right(problem, genes, bench)
    fitness: int = nursery.cached_fitness[slot]
    return fitness


@helper
def _draw(genes: Indices, n_columns: int, seed: np.uint64) -> None:
    for count in range(len(genes)):
        _insert(genes, count, _absent(genes[:count], random_below(seed, count, n_columns - count)))


@helper
def _spin_wheel(fitness: Ints, seed: np.uint64) -> int:
    """A member, drawn in proportion to its fitness."""
    total = 0
    for value in fitness:
        total += value
    left = random_word(seed, 0) % np.uint64(total or len(fitness))
    member, reached = -1, 0
    while reached <= np.int64(left):
        member += 1
        reached += fitness[member] if total else 1
    return member


@helper
def _mutate(parent: Indices, child: Indices, n_columns: int, seed: np.uint64) -> None:
    """Replace some of the parent's genes by columns that it lacks."""
    size = len(parent)
    n_new = min(_MUTATION_SIZES[random_below(seed, 1, len(_MUTATION_SIZES))], size, n_columns - size)
    _copy(parent, child)
    for gone in range(n_new):
        for place in range(random_below(seed, 2 + gone, size - gone), size - gone - 1):
            child[place] = child[place + 1]
    count, draw = size - n_new, 2 + n_new
    while count < size:
        gene, is_new = _absent(parent, random_below(seed, draw, n_columns - size)), True
        for other in child[:count]:
            is_new &= other != gene
        if is_new:
            _insert(child, count, gene)
        count, draw = count + is_new, draw + 1


@helper
def _replace_worst(nursery: Nursery) -> int:
    """Put the child in the worst member's place if it is at least as fit. Returns that place."""
    fitness, child, worst = nursery.fitness, len(nursery.members) - 1, 0
    for member in range(child):
        worst = member if fitness[member] < fitness[worst] else worst
    if fitness[child] >= fitness[worst]:
        _copy(nursery.members[child], nursery.members[worst])
        fitness[worst] = fitness[child]
    return worst


@helper
def _absent(genes: Indices, rank: np.int64) -> np.int64:
    """The column of this rank among those that are not genes."""
    for gene in genes:
        rank += gene <= rank
    return rank


@helper
def _insert(genes: Indices, count: int, gene: np.int64) -> None:
    while count and genes[count - 1] > gene:
        genes[count] = genes[count - 1]
        count -= 1
    genes[count] = gene


@helper
def _copy(source: Indices, target: Indices) -> None:
    for place in range(len(source)):
        target[place] = source[place]
