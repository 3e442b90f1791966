"""Weka as a peer, in this process: the jar of python-weka-wrapper3 on a JVM that sees one core."""

import functools
import importlib.util
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jpype
import numpy as np

from benchmarks.harness import Timed, clock, timed

_WARM_UP_SECONDS = 1.5


def java(name: str) -> Any:
    """A Java class, such as `weka.attributeSelection.BestFirst`."""
    _start()
    return jpype.JClass(name)


def make(name: str, *options: str) -> Any:
    """A Weka object, with the options of its command line: `make("weka.classifiers.lazy.IBk", "-K", "10")`."""
    made = java(name)()
    if options:
        made.setOptions(list(options))
    return made


def instances(X: np.ndarray, y: np.ndarray) -> Any:
    """Numeric columns and, last, the target: floats, or classes numbered from 0."""
    attribute, array_list = java("weka.core.Attribute"), java("java.util.ArrayList")
    attributes = [attribute(f"c{column + 1}") for column in range(X.shape[1])]
    labels = [] if y.dtype.kind == "f" else [array_list([str(label) for label in range(y.max() + 1)])]
    attributes.append(attribute("class", *labels))
    data = java("weka.core.Instances")("data", array_list(attributes), len(X))
    data.setClassIndex(X.shape[1])
    instance = java("weka.core.DenseInstance")
    for row in np.ascontiguousarray(np.column_stack([X, y]), np.float64):
        data.add(instance(1.0, jpype.JArray.of(row)))
    return data


def timed_warm(job: Callable[[], Any], warm_up: Callable[[], Any] | None = None) -> Timed:
    """Time a job once the JVM has compiled it. For a long job, give a small one of its kind as `warm_up`."""
    start = clock()
    while clock() - start < _WARM_UP_SECONDS:
        (warm_up or job)()
    return timed(job)


@functools.cache
def _start() -> tempfile.TemporaryDirectory[str]:
    """Returns Weka's home folder, which lasts as long as the cache holds it."""
    home = tempfile.TemporaryDirectory(prefix="weka-")
    os.environ["WEKA_HOME"] = home.name
    package = importlib.util.find_spec("weka")
    if package is None or package.origin is None:
        raise SystemExit("python-weka-wrapper3 is not installed; run `make bench`")
    jars = [str(jar) for jar in sorted((Path(package.origin).parent / "lib").glob("*.jar"))]
    flags = ["-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx3g", "-Djava.awt.headless=true"]
    jpype.startJVM(*flags, "--add-opens=java.base/java.lang=ALL-UNNAMED", classpath=jars)
    return home
