"""The catalog: one line for each method. The text form, the command line and the tests all read it."""

from winnowlab.learners.naive_bayes import NaiveBayes
from winnowlab.rankers.tables import ChiSquared, GainRatio, Gini, InfoGain, Significance, SymmetricalUncertainty
from winnowlab.selectors.all import All
from winnowlab.selectors.top import Top
from winnowlab.validation.measures import (
    Accuracy,
    Auc,
    BalancedAccuracy,
    Error,
    FalsePositiveRate,
    FMeasure,
    GMeasure,
    LogLoss,
    Mcc,
    PrAuc,
    Precision,
    Recall,
    Rmse,
    Specificity,
)
