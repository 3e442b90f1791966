"""Timing a job in a forked process, which a timer ends at the cap.

A fork starts in milliseconds with all that its parent has loaded. So each child tells which modules and kernels it had
to load, and the parent loads them for the next. The parent runs no job itself, as threads would not survive a fork.
"""

import contextlib
import ctypes
import gc
import importlib
import logging
import multiprocessing
import os
import pickle
import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from numba.core import event
from numba.extending import is_jitted

from benchmarks.harness import Timed, clock
from benchmarks.sweep.answers import Answer, answer_of
from winnowlab import InputError
from winnowlab.core import forks

# Caps count the job's own CPU time, so that neither other work nor a slow page fault can make it hit one.
TIMER, ALARM = signal.ITIMER_VIRTUAL, signal.SIGVTALRM
_SECONDS_UNTIL_STUCK, _MOST_MEGABYTES = 900, 4000
# The first run in a fork also copies the pages that it writes to, which tells only on a short job.
_SECONDS_OF_REPEATS, _SECONDS_FOR_ONE_RUN = 0.03, 0.1
# A virtual machine can take 30 times as long over memory that its host took back. Such a run is repeated.
_MOST_SYSTEM_SHARE, _MOST_TRIES = 0.5, 3
_RESET_PEAK = "5"
_HAVE_KERNELS = ("winnowlab", "fast_select")


class Outcome(NamedTuple):
    status: str  # done, capped, refused or failed
    seconds: float = 0.0  # the best run's, or the cap
    megabytes: float | None = None  # the most resident memory that the job added to its process and its input
    answer: Answer = None
    note: str = ""


class CappedError(Exception):
    """A program that a job started has met the cap."""


def measure(job: Callable[[], Any], cap: float) -> Outcome:
    """A job that times itself gives a `Timed`. One that had to load something starts again, in a warmer fork."""
    outcome = _in_a_fork(job, cap, may_give_up=True)
    return _in_a_fork(job, cap, may_give_up=False) if outcome.status == "cold" else outcome


def _in_a_fork(job: Callable[[], Any], cap: float, may_give_up: bool) -> Outcome:
    gc.freeze()  # Or the child's collector would copy every page of the parent.
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(_in_child(job, cap, may_give_up), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        report = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not report:
        return Outcome("capped", cap) if status == -ALARM else Outcome("failed", note=f"exit status {status}")
    outcome, modules, kernels = pickle.loads(report)
    _load(modules, kernels)
    return outcome


def once(job: Callable[[], Any]) -> None:
    """Run a job for what it leaves behind, apart from this process."""
    child = multiprocessing.get_context("fork").Process(target=job)
    child.start()
    child.join()


class _Timer(event.Listener):
    """It stands still while Numba compiles a kernel or loads one."""

    def __init__(self) -> None:
        self.n_pauses, self._depth, self._left = 0, 0, 0.0

    def on_start(self, _event: object) -> None:
        if self._depth == 0:
            self._left = signal.setitimer(TIMER, 0)[0]
        self._depth, self.n_pauses = self._depth + 1, self.n_pauses + 1

    def on_end(self, _event: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            signal.setitimer(TIMER, self._left)


def _in_child(
    job: Callable[[], Any], cap: float, may_give_up: bool
) -> tuple[Outcome, list[str], list[tuple[str, str, Any]]]:
    warnings.simplefilter("ignore")
    forks._deputy = None  # The parent has imported Polars, but never started its threads.
    most = int((_memory("VmData") + _MOST_MEGABYTES) * 1e6)
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    signal.alarm(_SECONDS_UNTIL_STUCK)
    logging.disable(logging.WARNING)
    had, timer = set(sys.modules), _Timer()
    event.register("numba:compiler_lock", timer)
    try:
        outcome = _best_run(job, cap, timer, may_give_up)
    except CappedError:
        outcome = Outcome("capped", cap)
    except Exception as error:
        outcome = Outcome("refused" if isinstance(error, InputError) else "failed", note=repr(error)[:300])
    signal.setitimer(TIMER, 0)
    return outcome, [name for name in sys.modules if name not in had], _kernels() if timer.n_pauses else []


def _best_run(job: Callable[[], Any], cap: float, timer: _Timer, may_give_up: bool) -> Outcome:
    """The first run shows how much memory the job adds."""
    times: list[float] = []
    ctypes.CDLL(None).malloc_trim(0)  # Or a job could reuse, unseen, what the parent has freed.
    Path("/proc/self/clear_refs").write_text(_RESET_PEAK)
    megabytes, before = None, _memory("VmRSS")
    is_doubtful = False
    while is_doubtful or (sum(times[:1]) < _SECONDS_FOR_ONE_RUN and sum(times[1:]) < _SECONDS_OF_REPEATS):
        loaded, result = (len(sys.modules), timer.n_pauses), None
        signal.setitimer(TIMER, cap)
        in_system, start = os.times().system, _now()
        result = job()
        seconds = _now() - start
        signal.setitimer(TIMER, 0)
        if isinstance(result, Timed):
            return Outcome("done", result.seconds, None, answer_of(result.result))
        megabytes = max(_memory("VmHWM") - before, 0.0) if megabytes is None else megabytes
        if loaded == (len(sys.modules), timer.n_pauses):
            times.append(seconds)
            is_doubtful = len(times) < _MOST_TRIES and os.times().system - in_system > _MOST_SYSTEM_SHARE * seconds
        elif may_give_up:
            return Outcome("cold")
    return Outcome("done", min(times), megabytes, answer_of(result))


def _now() -> float:
    """While a timer of CPU time runs, `process_time` moves only every few milliseconds."""
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) if clock is time.process_time else clock()


def _memory(field: str) -> float:
    """In megabytes, less the pages of libraries, which a fork maps anew."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines() if "kB" in line)
    return (int(status[field].split()[0]) - int(status["RssFile"].split()[0])) * 1024 / 1e6


def _kernels() -> list[tuple[str, str, Any]]:
    modules = [module for name, module in sys.modules.items() if name.startswith(_HAVE_KERNELS)]
    found = ((module.__name__, *item) for module in modules for item in vars(module).items())
    return [
        (module, name, signature)
        for module, name, value in found
        if is_jitted(value) and not value.targetoptions.get("no_cpython_wrapper")
        for signature in value.signatures
    ]


def _load(modules: list[str], kernels: list[tuple[str, str, Any]]) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):  # Some libraries list modules under names that cannot be imported.
            importlib.import_module(module)
    for module, name, signature in kernels:
        getattr(sys.modules[module], name).compile(signature)
