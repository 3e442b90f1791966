"""The log-likelihoods that a model gives to values.

They are whole numbers of a small unit. Sums are then exact, so that neither threads nor a column that is taken out of
a parent can leave a trace that breaks a tie.
"""

import math
from typing import NamedTuple

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel
from winnowlab.data.matrix import Runs, run_of
from winnowlab.learners.naive_bayes.model import Model, count_steps
from winnowlab.learners.naive_bayes.strips import expand, log_of_any, log_of_narrow, narrow_below

# A value's log-likelihoods lie within 2^10 nats of each other. With more columns than this, units are coarser, so that
# a class's lead over another still fits in 63 bits.
_UNITS_PER_NAT, _MOST_FINE_COLUMNS = 2.0**36, 1 << 17
_LOG_FLOOR = math.log(1e-75)
# The floor is on a density, so it would swallow every value of a column whose numbers are huge.
_MOST_PRECISION = 1e30
_REMEMBERED_STEPS = 64


class Weigher(NamedTuple):
    """A model, with its roots and logarithms taken all at once."""

    model: Model
    widths: Floats  # of a step, in deviations
    log_peaks: Floats  # of the density at the mean
    log_precisions: Floats
    label_units: Ints
    units_per_nat: float

    @classmethod
    def of(cls, model: Model) -> "Weigher":
        widths, log_precisions = 1 / np.sqrt(model.variances), np.log(np.minimum(model.precisions, _MOST_PRECISION))
        log_peaks = np.log(widths / math.sqrt(2 * math.pi)) - log_precisions[:, np.newaxis]
        per_nat = _UNITS_PER_NAT / 2 ** (len(widths) // _MOST_FINE_COLUMNS).bit_length()
        label_units = np.rint(np.log(model.label_shares) * per_nat).astype(np.int64)
        return cls(model, widths, log_peaks, log_precisions, label_units, per_nat)

    def add(self, asked: Runs, first_column: int, places: Ints, evidence: Ints) -> None:
        """Add each class's log-likelihoods of a column's values to its line of `evidence`, from that column's place."""
        steps = np.empty(np.diff(asked.starts).max(initial=0))
        memo = _Memo(np.empty(_REMEMBERED_STEPS), np.empty(_REMEMBERED_STEPS, np.int64))
        _add(self, asked, first_column, places, steps, memo, evidence)


class _Memo(NamedTuple):
    steps: Floats
    units: Ints


@kernel
def _add(by: Weigher, asked: Runs, first_column: int, places: Ints, spare: Floats, memo: _Memo, evidence: Ints) -> None:
    """A column's steps are counted once, and each class weighs them in a loop that vectorises."""
    for place in range(len(places)):
        column, values = first_column + place, run_of(asked, place)
        first_label, steps = by.model.label_starts[column], spare[: len(values)]
        count_steps(values, by.model, column, steps)
        for label in range(len(evidence)):
            mean, width = by.model.means[column, label], by.widths[column, label]
            out = evidence[label, places[place] :]
            if first_label < by.model.label_starts[column + 1]:
                _add_labels(steps, by.label_units[label, first_label:], out)
            elif _add_narrow(steps, mean, width, by.log_peaks[column, label], by.units_per_nat, out):
                _add_wide(steps, mean, width, by.log_precisions[column], by.units_per_nat, memo, out)


@helper
def _add_labels(labels: Floats, units: Ints, out: Ints) -> None:
    for place in range(len(labels)):
        if labels[place] == labels[place]:
            out[place] += units[np.uint32(labels[place])]


@helper
def _add_narrow(steps: Floats, mean: float, width: float, log_peak: float, per_nat: float, out: Ints) -> bool:
    """The density of the normal curve's mass within half a step of each value. Tells whether it left any."""
    terms, reach, n_left = expand(width, log_peak), narrow_below(width), 0
    for place in range(len(steps)):
        z = abs(steps[place] - mean) * width
        out[place] += _units(max(log_of_narrow(z, width, terms), _LOG_FLOOR) if z < reach else 0.0, per_nat)
        n_left += z >= reach
    return n_left > 0


@helper
def _add_wide(
    steps: Floats, mean: float, width: float, log_precision: float, per_nat: float, memo: _Memo, out: Ints
) -> None:
    """Those that were left. Steps are wide where a column has few values, so the same ones come again and again."""
    for slot in range(_REMEMBERED_STEPS):
        memo.steps[slot] = np.nan
    for place in range(len(steps)):
        z = abs(steps[place] - mean) * width
        if z >= narrow_below(width):
            slot = int(min(abs(steps[place]), 1e15)) & (_REMEMBERED_STEPS - 1)
            if memo.steps[slot] != steps[place]:
                nats = log_of_any(z, width) - log_precision
                memo.steps[slot] = steps[place]
                memo.units[slot] = _units(nats if nats > _LOG_FLOOR else _LOG_FLOOR, per_nat)
            out[place] += memo.units[slot]


@helper
def _units(nats: float, per_nat: float) -> int:
    return int(np.rint(nats * per_nat))
