import numpy as np
import pytest

import winnowlab as wl
from winnowlab.catalog.resolve import resolve
from winnowlab.core.method import Method
from winnowlab.data import forecast


class StartedError(Exception):
    pass


@pytest.fixture
def pretend(monkeypatch):
    """Replaces a method's work by moving a made-up clock, and ends the call where the real run would start."""
    now = [0.0]
    monkeypatch.setattr(forecast, "perf_counter", lambda: now[0])
    monkeypatch.setattr(forecast, "_foretold", set())

    def replace(name, seconds_for):
        def work(self, data, *_):
            if data.n_rows >= 100_000:
                raise StartedError
            now[0] += seconds_for(self, data.n_rows)
            return np.zeros(data.n_features)

        method = type(resolve(name, Method))
        for attribute in ("scores",) if method.kind == "ranker" else ("probabilities", "subset_predictor"):
            monkeypatch.setattr(method, attribute, work)

    return replace


def start(function, method, **options):
    X = np.random.default_rng(0).normal(size=(200_000, 2))
    with pytest.raises(StartedError):
        function(X, method, target=np.arange(len(X)) % 2, jobs=1, **options)


@pytest.mark.parametrize(
    ("name", "seconds_for", "time", "cure"),
    [
        ("multisurf", lambda _, n: 1.5e-8 * n**2, "10 minutes", "multisurf(sample=3000)"),
        ("relieff", lambda _, n: 1.5e-8 * n**2, "10 minutes", "relieff(sample=3000)"),
        ("relief", lambda _, n: 1e-9 * n**2, "40 seconds", "relief(iterations=50000)"),
        ("mic", lambda _, n: 3 * 3600 * (n / 200_000) ** 1.8, "3 hours", "The step sample(4000)"),
        ("ga_knn", lambda method, n: 7.2e-9 * method.chromosomes * n**2, "10 days", "The step sample(700)"),
    ],
)
def test_a_long_ranking_is_foretold_once_before_it_starts(pretend, caplog, name, seconds_for, time, cure):
    pretend(name, seconds_for)
    for _ in range(2):
        start(wl.rank, name)
    said = f"{name} will take about {time} each time it runs on these 200,000 rows. {cure} samples them."
    assert caplog.messages == [said]


@pytest.mark.parametrize("learner", ["knn", "svm"])
@pytest.mark.parametrize(
    ("function", "method"), [(wl.evaluate, "all"), (wl.select, "wrapper"), (wl.select, "top(random)")]
)
def test_a_slow_learner_is_foretold_wherever_it_is_used(pretend, caplog, learner, function, method):
    pretend(learner, lambda _, n: 1e-7 * n**2)
    start(function, method, learner=learner)
    assert caplog.messages[0].startswith(f"{learner} will take about")


def test_compiling_in_a_trial_is_not_taken_for_work(pretend, caplog):
    pretend("multisurf", lambda _, n: 1.5e-8 * n**2 + 20 * (n in (128, 1024)))
    start(wl.rank, "multisurf")
    assert "about 10 minutes" in caplog.text


@pytest.mark.parametrize(("method", "each_pair"), [("multisurf", 1e-10), ("multisurf(sample=10)", 1.0)])
def test_nothing_is_said_of_a_short_or_sampled_run(pretend, caplog, method, each_pair):
    pretend("multisurf", lambda _, n: each_pair * n**2)
    start(wl.rank, method)
    assert not caplog.messages
