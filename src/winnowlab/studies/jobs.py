"""Dealing the tasks that are still to do into jobs. The tasks of a job share work, and run in one thread."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from winnowlab.studies.experiment import Experiment, NamedSplit
from winnowlab.studies.tasks import Task

# In a study with fewer splits than this, whole splits would leave threads idle, so its methods get jobs apart.
_FEW_SPLITS = 4


class Item(NamedTuple):
    split: NamedSplit
    variant: int
    learner: int
    cell: str

    @property
    def task(self) -> Task:
        return Task(self.split.digest, self.cell, self.split.rows.repeat, self.split.rows.fold)


class Job(NamedTuple):
    experiment: int
    items: list[Item]  # split after split

    def tasks(self) -> list[Task]:
        return [item.task for item in self.items]

    def by_method(self) -> list["Job"]:
        return list(_grouped(self, lambda item: item.variant))


def jobs_of(
    experiments: Sequence[Experiment], number: int, finished_cells: Callable[[str], Collection[str]]
) -> Iterator[Job]:
    """A job for each split; for optimistic methods, which select once in a repeat, a job for each repeat."""
    experiment = experiments[number]
    splits, variants = experiment.splits(), experiment.variants

    def missing(split: NamedSplit, optimistic: bool) -> list[Item]:
        wanted = [(at, cell) for at, cell in experiment.cells.items() if variants[at[0]].about.optimistic == optimistic]
        finished = finished_cells(split.digest) if wanted else ()
        return [Item(split, *at, cell) for at, cell in wanted if cell not in finished]

    def cut(items: list[Item], n_like_it: int) -> Iterator[Job]:
        few = n_like_it * len(experiments) < _FEW_SPLITS
        return _grouped(Job(number, items), lambda item: variants[item.variant].shared_digest if few else None)

    for split in splits:
        yield from cut(missing(split, False), len(splits))
    for _, repeat in itertools.groupby(splits, lambda split: split.rows.repeat):
        yield from cut([item for split in repeat for item in missing(split, True)], splits[-1].rows.repeat + 1)


def _grouped(job: Job, key: Callable[[Item], object]) -> Iterator[Job]:
    groups = defaultdict(list)
    for item in job.items:
        groups[key(item)].append(item)
    return (Job(job.experiment, items) for items in groups.values())
