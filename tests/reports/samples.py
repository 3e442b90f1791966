"""Results to report on: small real ones with awkward names, and a made-up comparison of many methods."""

import functools

import numpy as np
import polars as pl

import winnowlab as wl
from winnowlab.api.diagnose import diagnose
from winnowlab.studies.standings import Rules, standing
from winnowlab.studies.summary import Cell, CollectionSummary, DataSummary, Interval, MethodSummary, Score, Summary
from winnowlab.validation.measures.curves import Auc

AWKWARD = ("<script>", "</svg><img src=x onerror=alert(1)>", r"cost $a_1^$ \frac", "=1+1", "_a & b%", "売上")
OPTIONS = {"target": "class", "learner": "naive_bayes"}


def awkward_table(seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(120) % 2)
    columns = {name: rng.normal(size=120) + y * 2 / (1 + place) for place, name in enumerate(AWKWARD)}
    return pl.DataFrame(columns | {"class": np.array(["<b>no", "yes"])[y]})


@functools.cache
def results():
    table, read = awkward_table(), lambda seed: wl.read(awkward_table(seed), target="class")
    methods = ["all", "cfs", "top(fisher, k=2)"]
    comparing = {"learner": "naive_bayes", "folds": 3}
    return {
        "rank": wl.rank(table, ["fisher", "info_gain"], target="class"),
        "select": wl.select(table, "fisher", folds=3, repeats=1, **OPTIONS),
        "search": wl.select(table, "cfs", **OPTIONS),
        "evaluate": wl.evaluate(table, "fisher", k=2, folds=3, **OPTIONS),
        "diagnose": diagnose(table, "fisher", repeats=1, **OPTIONS),
        "compare": wl.compare([read(seed) for seed in range(3)], methods, sweep={"k": [1, 3]}, **comparing),
        "optimistic": wl.compare([read(0)], methods, optimistic=True, **comparing),
    }


def crowded_summary(n_methods=32, n_data=11):
    """Long labels that differ only in the middle; the first few are optimistic."""
    rng = np.random.default_rng(0)
    texts = [
        f"wrapper(learner=nearest_rows(k={number}), measure=auc, search=best_first)" for number in range(n_methods)
    ]
    methods = [
        MethodSummary(text + " (optimistic)" * (number < 2), text, optimistic=number < 2)
        for number, text in enumerate(texts)
    ]

    def cell(number, level):
        scores = level - 0.003 * number + rng.normal(0, 0.015) + rng.normal(0, 0.01, 10)
        score = Score(scores.mean(), scores.std(), scores, scores)
        chosen = {f"HALSTEAD_METRIC_{column}": rng.random() / (1 + column / 9) for column in range(30)}
        size, stability = float(rng.choice([6, 6, 9, 21, 37])), Interval(rng.random(), 0, 1)
        return Cell(methods[number].label, "forest", {"auc": score}, size, stability, 10 ** rng.uniform(-4, 1), chosen)

    def data_set(name, level):
        cells = tuple(cell(number, level) for number in range(n_methods))
        return DataSummary(name, name, 300, 37, "defective", "Y", (), "10 x 10 folds", "repeats", cells, (), 1 / 9)

    data = tuple(data_set(f"PC{number}", rng.uniform(0.7, 0.9)) for number in range(n_data))
    standings = (standing(methods, data, "forest", Auc(), Rules("classic", 0.05)),)
    collection = CollectionSummary("", tuple(methods), data, standings)
    return Summary("", "", ("forest",), ("auc",), 0, 0.05, "0", (collection,), 35200, 0, (), ())
