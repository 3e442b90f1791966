"""Rankers that score a column by its table against the class, after cutting a numeric one into bins by MDL."""

from typing import ClassVar, Literal

from winnowlab.core.arrays import Floats
from winnowlab.core.method import param
from winnowlab.data.dataset import Dataset
from winnowlab.data.views.bins import mdl_bins, published_mdl_bins
from winnowlab.data.views.class_tables import Missing, Statistic, class_scores
from winnowlab.rankers.base import Ranker
from winnowlab.rankers.evidence import Hypothesis
from winnowlab.validation.context import Context

MissingRule = Literal["spread", "separate", "skip"]

_MISSING_DOC = "Spread missing values over the bins by their sizes, give them a bin of their own, or skip their rows."


class TableRanker(Ranker):
    statistic: ClassVar[Statistic]

    missing: MissingRule = param(default="spread", doc=_MISSING_DOC)
    better_encoding: bool = param(
        default=True, doc="Charge a cut for the choice among distinct values. The published rule counts rows."
    )

    def scores(self, data: Dataset, context: Context) -> Floats:
        bins = data.view(mdl_bins if self.better_encoding else published_mdl_bins)
        return class_scores(data, bins, self.statistic, Missing[self.missing.upper()])


class InfoGain(TableRanker, name="info_gain"):
    """The mutual information of the binned column and the class, in bits."""

    statistic = Statistic.INFO_GAIN
    hypothesis = Hypothesis.G


class GainRatio(TableRanker, name="gain_ratio"):
    """Information gain divided by the binned column's own entropy."""

    statistic = Statistic.GAIN_RATIO
    hypothesis = Hypothesis.G


class SymmetricalUncertainty(TableRanker, name="symmetrical_uncertainty"):
    """Information gain divided by the mean entropy of the binned column and the class."""

    statistic = Statistic.SYMMETRICAL_UNCERTAINTY
    hypothesis = Hypothesis.G


class ChiSquared(TableRanker, name="chi_squared"):
    """Pearson's chi-squared statistic of the binned column's table against the class."""

    statistic = Statistic.CHI_SQUARED
    hypothesis = Hypothesis.CHI_SQUARED


class Significance(TableRanker, name="significance"):
    """Ahmad and Dey's probabilistic significance: how well bins tell the class, and classes the bin."""

    statistic = Statistic.SIGNIFICANCE


class Gini(TableRanker, name="gini"):
    """How much the Gini impurity of the class falls within the column's bins."""

    statistic = Statistic.GINI

    missing: MissingRule = param(default="skip", doc=_MISSING_DOC)
