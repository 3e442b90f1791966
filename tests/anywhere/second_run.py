"""Prints whatever a new process compiles, and each kernel that only some type of the same data needs."""

import gc

import numpy as np
import pandas as pd
import polars as pl
from numba.core import event
from numba.core.registry import CPUDispatcher

import winnowlab as wl
from tests.contract.examples import LEARNERS, RANKERS, SELECTORS


def plain_table():
    X = np.random.default_rng(0).integers(0, 9, (40, 4)).astype(float)
    return X, (X[:, 0] + X[:, 1] > 8).astype(int)


def run_everything(X, y):
    for selector in {selector.name: selector for selector in SELECTORS}.values():
        wl.select(X, selector, target=y).to_frame()
    wl.select(X, target=y, task="numbers", folds=2, repeats=1)
    wl.rank(X, RANKERS, target=y)
    for learner in LEARNERS:
        if learner.name not in ("svm", "mlp"):
            wl.evaluate(X, "all", target=y, learner=learner, folds=2)


def read_only(array):
    array.flags.writeable = False
    return array


def other_types(X, y):
    yield read_only(np.asfortranarray(X)), read_only(y.astype(float))
    yield np.repeat(X, 2, axis=1).astype(">f4")[:, ::2], y.astype(np.int8)
    yield pd.DataFrame(X).astype({0: "int8", 1: "Int64", 2: "float32"}), pd.Series(y, dtype="Int32")
    yield pl.DataFrame(X).cast(pl.UInt16), y.tolist()
    yield X / 3 - 1, y


def signatures():
    kernels = (one for one in gc.get_objects() if type(one) is CPUDispatcher)
    return {f"{one.py_func.__module__}.{one.__name__}{types}" for one in kernels for types in one.signatures}


if __name__ == "__main__":
    with event.install_recorder("numba:compile") as compiling:
        run_everything(*plain_table())
        needed = signatures()
        assert len(needed) > 20
        for table in other_types(*plain_table()):
            run_everything(*table)
    for line in {*(signatures() - needed), *(str(one.data["dispatcher"]) for _, one in compiling.buffer)}:
        print(line)
