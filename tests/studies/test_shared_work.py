from numba.core.compiler_lock import global_compiler_lock

from winnowlab.studies.shared_work import SharedWork


def test_shared_time_is_charged_once_to_each_user(monkeypatch):
    now, work = [0.0], SharedWork()
    monkeypatch.setattr("time.perf_counter", lambda: now[0])

    def task(name, seconds, *needs):
        def make():
            for need in needs:
                need()
            now[0] += seconds

        return lambda: work.get(name, make)

    sort = task("sort", 100)
    bins = task("bins", 10, sort)
    task("first", 1, bins, sort)()
    task("second", 2, bins)()
    task("third", 3)()
    assert now == [116]
    assert [work.seconds(name) for name in ("first", "second", "third")] == [111, 112, 3]


def test_compiling_is_charged_to_no_method(monkeypatch):
    now, work = [0.0], SharedWork()
    monkeypatch.setattr("time.perf_counter", lambda: now[0])

    def make():
        with global_compiler_lock:
            with global_compiler_lock:
                now[0] += 100
            now[0] += 10
        now[0] += 1

    work.get("first", make)
    assert work.seconds("first") == 1
