"""Running jobs on a Dask cluster."""

import contextlib
import itertools
import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
from distributed.utils import silence_logging_cmgr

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
        # Or Dask prints a traceback for the reconnection that closing cuts short.
        with silence_logging_cmgr(logging.CRITICAL):
            client.close()


def run_on_cluster(
    client: Client,
    name: str,
    experiments: Mapping[int, Experiment],
    jobs: Iterator[Job],
    save: Callable[[Outcome], None],
) -> None:
    """Dask itself moves the jobs of a dead worker to another."""
    with _cargo(client, name, experiments):
        suspects = _run_together(client, name, jobs, save)
        # Dask blames all the jobs of a worker that keeps dying. Run alone, only the guilty method fails.
        for job in (part for suspect in suspects for part in suspect.by_method()):
            if _run_together(client, name, iter([job]), save):
                for task in job.tasks():
                    save(Outcome(task, "the workers that ran this task died"))


def _run_together(client: Client, name: str, jobs: Iterator[Job], save: Callable[[Outcome], None]) -> list[Job]:
    """Keep a few jobs for each thread on the cluster, and give back those that Dask gave up on."""
    running: dict[Any, Job] = {}
    finished, given_up = as_completed(loop=client.loop), []

    def fill() -> None:
        room = _JOBS_PER_THREAD * max(1, sum(client.nthreads().values())) - len(running)
        for job in itertools.islice(jobs, max(0, room)):
            future = client.submit(_run_on_worker, name, job, pure=False)
            running[future] = job
            finished.add(future)

    fill()
    for future in finished:
        job = running.pop(future)
        try:
            for outcome in future.result():
                save(outcome)
        except KilledWorker:
            given_up.append(job)
        fill()
    return given_up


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
