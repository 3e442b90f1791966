"""Saying how long a method that compares all pairs of rows will take, before it starts."""

import logging
import math
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from winnowlab.core.errors import counted
from winnowlab.core.method import Method
from winnowlab.core.progress import listening
from winnowlab.core.seeds import generator
from winnowlab.data.dataset import Dataset

# A few seconds' worth. Less is not even tried out.
_MANY_STEPS = 5e10
_LONG_SECONDS, _ENOUGH_SECONDS = 10.0, 0.2
_FEWEST_TRIAL_ROWS, _FIRST_TRIAL_ROWS = 25, 128
# Choosing among the distances costs about as much as this many columns.
_STEPS_PER_PAIR = 32
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}

# Folds and grid searches repeat a job, and it is foretold once.
_foretold: set[tuple[str, int]] = set()


class Quadratic(NamedTuple):
    """The cost of a method on some data, where it grows as the square of the rows, or nearly."""

    steps: float  # roughly; ten billion take a second
    option: str = ""  # its own parameter that samples the rows, if any
    power: float = 2.0

    @classmethod
    def of_distances(cls, data: Dataset, effort: float = 1.0, option: str = "") -> "Quadratic":
        """`effort` is 1 for one vectorised pass over the pairs."""
        cells_in_a_row = len(data.values.cells) / data.n_rows if data.sparse else data.n_features
        return cls(effort * data.n_rows**2 * (cells_in_a_row + _STEPS_PER_PAIR), option)


def forecast(
    method: Method, cost: Quadratic, data: Dataset, run: Callable[[Dataset], object], times: float = 1
) -> None:
    """Log a warning if the method will take long. It takes `times` as long as `run`, which is tried on few rows."""
    if cost.steps < _MANY_STEPS or data.n_rows < 8 * _FEWEST_TRIAL_ROWS:
        return
    if (job := (method.name, round(math.log2(cost.steps)))) in _foretold:
        return
    _foretold.add(job)
    seconds = times * _extrapolate(run, data, cost.power, _LONG_SECONDS / times)
    if seconds < _LONG_SECONDS:
        return
    # The sample, in round figures, that would no longer take long.
    share = (_LONG_SECONDS / seconds) ** (1 if cost.option else 1 / cost.power)
    rows = max(int(float(f"{data.n_rows * share:.1g}")), _FIRST_TRIAL_ROWS)
    rows = min(rows, data.n_rows // 2)
    cure = f"{method.name}({cost.option}={rows})" if cost.option else f"The step sample({rows})"
    logging.getLogger("winnowlab").warning(
        f"{method.name} will take about {_in_words(seconds)} each time it runs on these {data.n_rows:,} rows. "
        f"{cure} samples them."
    )


def _extrapolate(run: Callable[[Dataset], object], data: Dataset, power: float, negligible: float) -> float:
    """Double the rows until a trial is long enough to tell. Overheads and compiling only add, so the least counts."""
    shuffled, seconds = generator(0, "forecast").permutation(data.n_rows), math.inf
    count = first = min(_FIRST_TRIAL_ROWS, data.n_rows // 8)
    while count <= data.n_rows // 4:
        rows = data.take_rows(shuffled[:count])
        start, growth = perf_counter(), (data.n_rows / count) ** power
        with listening(None):
            run(rows)
        seconds = min(seconds, (perf_counter() - start) * growth)
        if seconds < negligible or (count > first and seconds / growth > _ENOUGH_SECONDS):
            break
        count *= 2
    return seconds


def _in_words(seconds: float) -> str:
    unit = next(unit for unit, length in _UNITS.items() if seconds >= 2 * length)
    return counted(round(float(f"{seconds / _UNITS[unit]:.2g}")), unit)
