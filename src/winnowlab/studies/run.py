"""Running what a plan's store lacks, on threads or on a cluster."""

import dataclasses
import itertools
import platform
import threading
from collections.abc import Callable, Iterator

from winnowlab.core.errors import InputError, listing
from winnowlab.core.pool import parallel_map, thread_count
from winnowlab.core.progress import track
from winnowlab.studies.diagnosing import diagnoses
from winnowlab.studies.digests import digest
from winnowlab.studies.jobs import Job, jobs_of
from winnowlab.studies.plan import Plan
from winnowlab.studies.store import CellRow, Store
from winnowlab.studies.summarise import summarise
from winnowlab.studies.summary import Summary
from winnowlab.studies.tasks import Outcome
from winnowlab.studies.versions import version, versions
from winnowlab.studies.work import run_job


def run_study(plan: Plan, store: Store, scheduler: str | None) -> Summary:
    notices = _what_changed(plan, store)
    store.begin_run(versions(), plan.record, _cell_rows(plan))

    def jobs(number: int) -> Iterator[Job]:
        return jobs_of(plan.experiments, number, store.finished_cells)

    missing = [sum(len(job.items) for job in jobs(number)) for number in range(len(plan.experiments))]
    unfinished = {number: plan.experiments[number] for number, count in enumerate(missing) if count}
    all_jobs = itertools.chain.from_iterable(map(jobs, unfinished))
    with track("tasks", sum(missing)) as advance:

        def save(outcome: Outcome) -> None:
            store.save(outcome)
            advance(1)

        if scheduler is None:
            _run_on_threads(plan, all_jobs, save)
        elif unfinished:
            from winnowlab.studies.cluster import connected, run_on_cluster

            # Named after the store, so that the next run replaces what a killed one left on the workers.
            name = f"winnowlab-{digest(platform.node(), store.path.resolve())}"
            with connected(scheduler) as client:
                run_on_cluster(client, name, unfinished, all_jobs, save)
    diagnosed = tuple(diagnoses(plan.experiments, store))
    return dataclasses.replace(summarise(plan, store, sum(missing), notices), diagnoses=diagnosed)


def check_scheduler(scheduler: object) -> None:
    from importlib.util import find_spec

    if not isinstance(scheduler, str) or not scheduler:
        raise InputError(f"scheduler is {scheduler!r}; give an address, such as tcp://host:8786")
    if find_spec("distributed") is None:
        raise InputError("a scheduler needs Dask; install winnowlab[dask]")


def _run_on_threads(plan: Plan, jobs: Iterator[Job], save: Callable[[Outcome], None]) -> None:
    """Threads take jobs one by one, so only those that are running exist."""
    turn, stopped = threading.Lock(), threading.Event()

    def next_job() -> Job | None:
        with turn:
            return next(jobs, None)

    def work(_thread: int) -> None:
        try:
            for job in iter(next_job, None):
                for outcome in run_job(plan.experiments[job.experiment], job):
                    save(outcome)
                    if stopped.is_set():
                        return
        except BaseException:
            stopped.set()
            raise

    try:
        parallel_map(work, range(thread_count()))
    finally:
        stopped.set()


def _cell_rows(plan: Plan) -> Iterator[CellRow]:
    for experiment in plan.experiments:
        data = (experiment.collection, experiment.name, experiment.data_digest)
        for (variant, learner), cell in experiment.cells.items():
            about = experiment.variants[variant].about
            yield CellRow(cell, *data, about.label, about.text, str(experiment.learners[learner]), about.optimistic)


def _what_changed(plan: Plan, store: Store) -> list[str]:
    notices = []
    for experiment in plan.experiments:
        before = store.data_digests(experiment.collection, experiment.name)
        if before and experiment.data_digest not in before:
            notices.append(f"{experiment.title} has changed since it was stored, so its tasks were run anew.")
    if others := store.versions() - {version()}:
        notices.append(f"The store holds tasks from winnowlab {listing(sorted(others))}; delete it to run them anew.")
    return notices
