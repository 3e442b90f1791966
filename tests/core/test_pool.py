import contextvars
import gc
import threading
import weakref

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from winnowlab.core import pool
from winnowlab.core.pool import parallel_blocks, parallel_map, threads


def test_nested_maps_keep_their_order_and_their_limit_on_threads():
    lock, running, most = threading.Lock(), set(), 0

    def leaf(number):
        nonlocal most
        with lock:
            running.add(threading.get_ident())
            most = max(most, len(running))
        threading.Event().wait(0.001)
        with lock:
            running.remove(threading.get_ident())
        return number

    with threads(3):
        found = parallel_map(lambda first: parallel_map(leaf, range(first, first + 10)), range(0, 50, 10))
    assert [number for part in found for number in part] == list(range(50))
    assert most <= 3


def test_work_really_runs_side_by_side():
    both_here = threading.Barrier(2, timeout=30)
    with threads(2):
        assert sorted(parallel_map(lambda _: both_here.wait(), range(2))) == [0, 1]


def test_the_first_error_reaches_the_caller_and_stops_the_rest():
    started = []

    def fail_at_three(number):
        started.append(number)
        if number >= 3:
            raise KeyError(number)

    with threads(2), pytest.raises(KeyError, match="3"):
        parallel_map(fail_at_three, range(1000))
    assert len(started) <= 5


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_blocks_cover_every_item_once(count):
    with threads(4):
        assert [item for block in parallel_blocks(range, count, 1e6) for item in block] == list(range(count))


def test_an_error_ends_the_nested_work_of_other_threads():
    begun, done = threading.Event(), []

    def step(number):
        begun.set()
        threading.Event().wait(0.01)
        done.append(number)

    def fold(number):
        if number:
            return parallel_map(step, range(3000))
        begun.wait(30)
        raise KeyboardInterrupt

    with threads(2), pytest.raises(KeyboardInterrupt):
        parallel_map(fold, range(2))
    assert len(done) < 3000


def test_a_finished_map_lets_go_of_its_function_without_the_collector():
    def function(item):
        return item

    held = weakref.ref(function)
    gc.disable()
    try:
        parallel_map(function, range(3))
        del function
        assert held() is None
    finally:
        gc.enable()


def test_jobs_limit_blas_until_the_last_of_overlapping_calls_ends(monkeypatch):
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    if not blas_threads():
        pytest.skip("this NumPy's BLAS has no limit to set")
    monkeypatch.setattr(pool, "core_count", lambda: 8)
    with threadpool_limits(3, "blas"):
        calls = [(contextvars.Context(), threads(1)) for _ in range(2)]
        for context, call in calls:
            context.run(call.__enter__)
        for context, call in calls:
            assert blas_threads() == {1}
            context.run(call.__exit__, None, None, None)
        assert blas_threads() == {3}
        with threads(4):
            assert blas_threads() == {3}
            assert parallel_map(lambda _: blas_threads(), range(3)) == [{1}] * 3
            assert blas_threads() == {3}
        with threads(2):
            assert parallel_map(lambda _: blas_threads(), range(2)) == [{1}] * 2
            assert blas_threads() == {2}
