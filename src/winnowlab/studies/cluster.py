"""Running jobs on a Dask cluster."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

from winnowlab.core.errors import InputError
from winnowlab.studies.experiment import Experiment
from winnowlab.studies.jobs import Job
from winnowlab.studies.tasks import Outcome, error_text
from winnowlab.studies.versions import version
from winnowlab.studies.work import run_job

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_JOBS_PER_THREAD = 4


class _Cargo(WorkerPlugin):
    """The scheduler sends a plugin once to each worker, also to one that joins later or replaces a dead one.

    Scattered data would be lost with the workers that hold it, and Dask drops and refetches idle copies of it.
    """

    def __init__(self, experiments: Mapping[int, Experiment]) -> None:
        self.experiments, self.version = experiments, version()


def _run_on_worker(cargo_name: str, job: Job) -> list[Outcome]:
    cargo = get_worker().plugins[cargo_name]
    assert isinstance(cargo, _Cargo)
    if (own := version()) != cargo.version:
        raise InputError(f"a worker has winnowlab {own}; install {cargo.version} on every worker")
    return list(run_job(cargo.experiments[job.experiment], job))


@contextlib.contextmanager
def connected(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "check the address, as in tcp://host:8786, and that `dask scheduler` runs there"
        raise InputError(f"cannot reach a Dask scheduler at {address}; {cure}") from error
    try:
        yield client
    except (OSError, CancelledError) as error:
        cure = "run again when it is back: the finished tasks are kept"
        raise InputError(f"lost contact with the Dask cluster at {address}; {cure}") from error
    finally:
        client.close()


def run_on_cluster(
    client: Client,
    name: str,
    experiments: Mapping[int, Experiment],
    jobs: Iterator[Job],
    save: Callable[[Outcome], None],
) -> None:
    """Only a few jobs for each thread are on the cluster at a time. Dask itself moves those of a dead worker."""
    with _cargo(client, name, experiments):
        running: dict[Any, Job] = {}
        finished = as_completed(loop=client.loop)

        def submit(job: Job) -> None:
            future = client.submit(_run_on_worker, name, job, pure=False)
            running[future] = job
            finished.add(future)

        def fill() -> None:
            room = _JOBS_PER_THREAD * max(1, sum(client.nthreads().values())) - len(running)
            for job in itertools.islice(jobs, max(0, room)):
                submit(job)

        fill()
        for future in finished:
            job = running.pop(future)
            try:
                outcomes = future.result()
            except KilledWorker:
                outcomes = _after_killed_workers(job, submit)
            for outcome in outcomes:
                save(outcome)
            fill()


def _after_killed_workers(job: Job, submit: Callable[[Job], None]) -> list[Outcome]:
    """A job that kills every worker it meets is tried a method at a time, so that only the guilty one fails."""
    parts = job.by_method()
    if len(parts) == 1:
        return [Outcome(task, "the workers that ran this task died") for task in job.tasks()]
    for part in parts:
        submit(part)
    return []


@contextlib.contextmanager
def _cargo(client: Client, name: str, experiments: Mapping[int, Experiment]) -> Iterator[None]:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError("the Dask scheduler has no workers; start some with `dask worker ADDRESS`") from None
    try:
        try:
            client.register_plugin(_Cargo(experiments), name)
        except OSError:
            raise
        except Exception as error:
            cure = "install winnowlab, and the modules of your own methods, on every worker"
            raise InputError(f"the workers cannot take the study ({error_text(error)}); {cure}") from error
        yield
    finally:
        if client.status == "running":
            with contextlib.suppress(OSError, ValueError):
                client.unregister_worker_plugin(name)
