"""What a study found: plain values, for the terminal, JSON and the reports. NaN means undefined."""

from dataclasses import dataclass
from typing import NamedTuple

from winnowlab.core.arrays import Floats
from winnowlab.studies.diagnosis import Findings

PARTS = "parts of the test rows"
OPTIMISTIC = " (optimistic)"
OPTIMISTIC_WARNING = (
    "Methods marked optimistic selected their columns on all rows, test rows included. "
    "Their scores are too high, and are no estimate of performance."
)


class SweepPoint(NamedTuple):
    series: str  # the method's label without the swept value: one line of a figure
    parameter: str
    value: int | float | str


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class MethodSummary:
    label: str  # unique in a collection; it ends in `OPTIMISTIC` where that holds
    text: str  # the text form
    family: str = ""
    steps: tuple[str, ...] = ()  # its own, which follow the data set's
    optimistic: bool = False
    sweep: SweepPoint | None = None


@dataclass(frozen=True, eq=False)
class Score:
    mean: float
    std: float
    by_fold: Floats
    replicates: Floats  # what Scott-Knott groups; `DataSummary.replicates` says what they are


@dataclass(frozen=True, eq=False)
class Cell:
    """One method with one learner on one data set."""

    method: str  # its label
    learner: str
    scores: dict[str, Score]  # by measure
    size: float  # the mean number of columns kept
    stability: Interval  # Nogueira's index
    seconds: float  # the median time of one selection, with the work that it shares with other methods
    chosen: dict[str, float]  # each column's share of the folds, the highest first; empty if none was ever dropped
    watched: float = 0.0  # the mean number of kept columns that match `Summary.watch`


@dataclass(frozen=True, eq=False)
class DataSummary:
    name: str
    source: str
    n_rows: int
    n_features: int
    target: str
    positive: str | None  # None for a numeric target
    steps: tuple[str, ...]
    validation: str  # such as "10 x 10 folds"
    replicates: str  # "repeats", "folds", "splits" or `PARTS`
    cells: tuple[Cell, ...]  # without those in which a task failed
    notices: tuple[str, ...]
    test_to_train: float = 0.0  # rows, for the corrected t-test
    too_few_rows: bool = False  # or groups, for any test to tell methods apart
    task: str = "classes"  # or "numbers"
    n_watched: int = 0  # the columns that match `Summary.watch`
    n_positive: int | None = None  # rows; None where no class is the positive one


@dataclass(frozen=True)
class Place:
    """A method's line in a standing. Its figures are means over the data sets."""

    method: str
    group: int  # 1 is the best
    score: float
    size: float
    stability: float
    seconds: float
    groups_by_data: tuple[int, ...]  # Scott-Knott's first round, in the order of `Standing.data`
    mean_group: float  # of those: the dot of the Scott-Knott plot
    mean_rank: float  # Friedman's: the place in the critical-difference diagram


@dataclass(frozen=True)
class Omnibus:
    """Friedman's test over the data sets, Iman and Davenport's form of it, and Nemenyi's critical difference."""

    chi_squared: float
    p: float
    f: float
    f_p: float
    critical_difference: float


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    data: str | None  # None where the test is over all data sets
    difference: Interval  # first minus second; only a t-test gives the bounds, which are for this pair alone
    p: float
    holm_p: float
    cliffs_delta: float
    cohens_d: float


@dataclass(frozen=True)
class Standing:
    """The methods in order, for one learner and one measure."""

    learner: str
    measure: str
    higher_is_better: bool
    data: tuple[str, ...]
    grouping: str  # the test that made the groups, in words; empty if there is none
    places: tuple[Place, ...]  # the best first
    omnibus: Omnibus | None  # None with too few data sets or methods
    pair_test: str  # the test of the pairs, in words; empty if there is none
    pairs: tuple[Pair, ...]
    conclusion: str
    notes: tuple[str, ...]  # the limits of these tests


@dataclass(frozen=True, eq=False)
class CollectionSummary:
    name: str  # empty in a study that names no collections
    methods: tuple[MethodSummary, ...]
    data: tuple[DataSummary, ...]
    standings: tuple[Standing, ...]  # for each learner, each measure


class Shift(NamedTuple):
    """A method's results in the first and the second collection."""

    method: str
    groups: tuple[int, int]
    scores: tuple[float, float]


@dataclass(frozen=True)
class Contrast:
    collections: tuple[str, str]
    learner: str
    measure: str
    shifts: tuple[Shift, ...]


@dataclass(frozen=True, eq=False)
class DataDiagnosis:
    collection: str
    data: str
    findings: Findings


@dataclass(frozen=True)
class Failure:
    collection: str
    data: str
    method: str
    learner: str
    error: str
    n_tasks: int


@dataclass(frozen=True, eq=False)
class Summary:
    title: str
    description: str
    learners: tuple[str, ...]
    measures: tuple[str, ...]  # the first is the one that selections are for
    seed: int
    alpha: float
    version: str
    collections: tuple[CollectionSummary, ...]
    n_tasks: int
    n_reused: int  # found in the store
    failures: tuple[Failure, ...]
    notices: tuple[str, ...]
    credits: tuple[str, ...] = ()  # of the public data
    contrasts: tuple[Contrast, ...] = ()  # for each learner, by the first measure
    watch: tuple[str, ...] = ()  # patterns of the columns that are counted
    diagnoses: tuple[DataDiagnosis, ...] = ()

    @property
    def optimistic(self) -> bool:
        return any(method.optimistic for collection in self.collections for method in collection.methods)
