"""What is timed for a method. It follows from the method's kind, so a new method needs no entry here."""

import contextlib
import dataclasses
import io
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import winnowlab as wl
from benchmarks.sweep.shapes import N_PLANTED, Table
from winnowlab.api.transformer import Selector
from winnowlab.catalog.names import catalog
from winnowlab.catalog.resolve import parameter_types, resolve
from winnowlab.cli.app import run as run_command
from winnowlab.core.method import Method, Takes

INTERFACES = ("function", "Selector", "command")
SEARCHED_SIZE, INNER_FOLDS, OUTER_FOLDS = 3, 5, 2

# For parameters without a default.
_RANKER, _STAGES = "correlation", "top(correlation, k=0.5), cfs"
# `Selector` makes no estimate, so there a learner or a measure scores one subset: that of all columns.
_ONE_SUBSET = f"wrapper(search=backward(evaluations=1), folds={OUTER_FOLDS})"


class Job(NamedTuple):
    """Options have the same names in all three interfaces."""

    action: str  # the function
    method: str
    options: dict[str, Any]
    reads_texts: bool = False

    @classmethod
    def of(cls, text: str, table: Table) -> "Job":
        kind = catalog()[text.partition("(")[0]].kind
        quick = "ridge" if table.numeric else "naive_bayes"
        plain = "r2" if table.numeric else "accuracy"
        if kind == "ranker":
            return cls("rank", text, {})
        if kind == "selector":
            return cls("select", text + _required_arguments(text), {})
        if kind == "search":
            wrapper = f"wrapper(search={text}, k={SEARCHED_SIZE}, folds={INNER_FOLDS})"
            return cls("select", wrapper, {"learner": quick, "measure": plain})
        if kind == "step":
            reads_texts = Takes.SPARSE in table.traits and isinstance(resolve(text, Method), wl.methods.Words)
            return cls("prepare", "all", {"steps": text}, reads_texts)
        return cls("evaluate", "all", {"learner": quick, "measure": plain, kind: text})

    def call(self, interface: str, table: Table, folder: Path) -> Callable[[], Any]:
        """On one thread. The command reads the table's file in `folder`."""
        data = table.texts if self.reads_texts else table.native
        if interface == "function":
            return lambda: self._function(data, table)
        if interface == "Selector":
            method = _ONE_SUBSET if self.action == "evaluate" else self.method
            k = N_PLANTED if self.action == "rank" else None
            return lambda: Selector(method, k=k, n_jobs=1, **self.options).fit(data, table.y)
        return lambda: self._command(table.path(folder, self.reads_texts))

    def _function(self, data: Any, table: Table) -> Any:
        if self.action == "prepare":
            return wl.prepare(data, target=table.y, jobs=1, **self.options)
        folds = {"folds": OUTER_FOLDS} if self.action == "evaluate" else {}
        return getattr(wl, self.action)(data, self.method, target=table.y, jobs=1, **folds, **self.options)

    def _command(self, path: Path) -> None:
        words = ["rank" if self.action == "rank" else "select", str(path), "-m", self.method, "--jobs", "1"]
        words += ["--target", "y"] if path.suffix == ".csv" else []
        words += [] if self.action == "rank" else ["--folds", str(OUTER_FOLDS if self.action == "evaluate" else 0)]
        words += ["--repeats", "1"] if self.action == "evaluate" else []
        for name, value in self.options.items():
            words += ["-s" if name == "steps" else f"--{name}", value]
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as said:
            status = run_command(words)
        if status:
            raise wl.InputError(said.getvalue().strip())


def _required_arguments(name: str) -> str:
    method = catalog()[name]
    required = [field.name for field in dataclasses.fields(method) if field.default is dataclasses.MISSING]
    hints = [parameter_types(method)[parameter] for parameter in required]
    arguments = ", ".join(_STAGES if typing.get_origin(hint) is tuple else _RANKER for hint in hints)
    return f"({arguments})" if arguments else ""
