"""A real scheduler, and workers in processes of their own, all on the loopback address."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from tests.studies.support import Probe, callers, numbers, small, wait_until
from winnowlab.api.compare import compare
from winnowlab.core.errors import InputError
from winnowlab.data.dataset import Dataset
from winnowlab.selectors.top import Top

QUICK = {"learner": "naive_bayes", "folds": 4, "repeats": 3}
LOCAL = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "n_workers": 0}


class Arriving(Dataset):
    """Leaves a line in the file that its source names whenever a process unpickles it."""

    def __setstate__(self, state):
        self.__dict__.update(state)
        with Path(self.source).open("a") as arrivals:
            print(os.getpid(), file=arrivals)


@pytest.fixture
def scheduler():
    with LocalCluster(**LOCAL, scheduler_kwargs={"dashboard": False}) as cluster:
        yield cluster


@pytest.fixture
def start_worker(scheduler):
    started = []

    def start():
        options = [
            "--no-nanny",
            "--no-dashboard",
            "--nthreads=1",
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
        ]
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, *options]
        started.append(subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


def test_a_killed_worker_changes_no_number_and_data_travels_once(scheduler, start_worker, tmp_path):
    workers = [start_worker(), start_worker()]
    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    data = Arriving(**small().__getstate__() | {"source": str(tmp_path / "arrivals")})
    methods = ["all", "top(fisher, k=2)", Top(Probe(folder=str(tmp_path), hold_at=4), k=2)]
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(compare, data, methods, scheduler=scheduler.scheduler_address, **QUICK)
        try:
            wait_until(lambda: len(list(tmp_path.glob("held-*"))) == 2 or running.done())
            workers[0].kill()
        finally:
            (tmp_path / "hold").unlink()
        on_cluster = running.result(timeout=240)
    process_ids = sorted(str(worker.pid) for worker in workers)
    assert sorted(set(callers(tmp_path))) == sorted((tmp_path / "arrivals").read_text().split()) == process_ids
    assert not scheduler.scheduler.worker_plugins.keys() - {"shuffle"}
    for jobs in (1, 2):
        assert numbers(on_cluster) == numbers(compare(data, methods, jobs=jobs, **QUICK))


def test_a_method_that_kills_its_workers_fails_alone(scheduler, start_worker, tmp_path):
    (tmp_path / "die").touch()
    scheduler.scheduler.allowed_failures = 0
    methods = {"all": "all", "killer": Top(Probe(folder=str(tmp_path)), k=2)}
    with ThreadPoolExecutor() as pool:
        options = {"scheduler": scheduler.scheduler_address, "learner": "naive_bayes", "holdout": 0.3}
        running = pool.submit(compare, small(), methods, **options)
        while not running.done():
            worker = start_worker()
            wait_until(lambda worker=worker: worker.poll() is not None or running.done())
            wait([running], timeout=0.5)
    assert [(one.method, one.error) for one in running.result().failures] == [
        ("killer", "the workers that ran this task died")
    ]


def test_a_scheduler_without_workers_is_an_error(scheduler, monkeypatch):
    monkeypatch.setattr("winnowlab.studies.cluster.WORKER_SECONDS", 0.1)
    with pytest.raises(InputError, match="has no workers"):
        compare(small(), "all", scheduler=scheduler.scheduler_address, **QUICK)


def test_an_unreachable_scheduler_is_an_error_that_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("winnowlab.studies.cluster.CONNECT_SECONDS", 0.2)
    compare(small(), "all", out=tmp_path, **QUICK)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            compare(small(), ["all", "fisher"], scheduler=address, out=tmp_path, **QUICK)
    assert compare(small(), "all", out=tmp_path, **QUICK).summary.n_reused == 12
