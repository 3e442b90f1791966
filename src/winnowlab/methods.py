"""The catalog: one line for each method. The text form, the command line and the tests all read it."""

from winnowlab.learners.c45.learner import C45
from winnowlab.learners.forest.learner import Forest
from winnowlab.learners.knn import Knn
from winnowlab.learners.logistic.learner import Logistic
from winnowlab.learners.mlp import Mlp
from winnowlab.learners.naive_bayes.learner import NaiveBayes
from winnowlab.learners.ridge.learner import Ridge
from winnowlab.learners.ripper.learner import Ripper
from winnowlab.learners.svm import Svm
from winnowlab.rankers.forest_importance import ForestImportance
from winnowlab.rankers.ga_knn.ranker import GaKnn
from winnowlab.rankers.joint_information import Cmim, Jmi, Jmim
from winnowlab.rankers.lasso.ranker import Lasso
from winnowlab.rankers.mic.ranker import Mic
from winnowlab.rankers.moments import Correlation, Fisher, SignalToNoise, Variance, Variation, WelchT
from winnowlab.rankers.mrmr import Mrmr
from winnowlab.rankers.multisurf.ranker import MultiSurf
from winnowlab.rankers.one_r import OneR
from winnowlab.rankers.random import Random
from winnowlab.rankers.ranks import Gamma, Kendall, Spearman
from winnowlab.rankers.relief import Relief, ReliefF
from winnowlab.rankers.rfe import Rfe
from winnowlab.rankers.tables import ChiSquared, GainRatio, Gini, InfoGain, Significance, SymmetricalUncertainty
from winnowlab.searches.best_first import BestFirst
from winnowlab.searches.exhaustive import Exhaustive
from winnowlab.searches.floating import Floating
from winnowlab.searches.genetic import Genetic
from winnowlab.searches.las_vegas import LasVegas
from winnowlab.searches.stepwise import Backward, Forward
from winnowlab.selectors.all import All
from winnowlab.selectors.auto.selector import Auto
from winnowlab.selectors.boruta import Boruta
from winnowlab.selectors.cfs import Cfs
from winnowlab.selectors.chain import Chain
from winnowlab.selectors.consistency import Consistency
from winnowlab.selectors.decorrelate import Decorrelate
from winnowlab.selectors.fcbf import Fcbf
from winnowlab.selectors.fecar import Fecar
from winnowlab.selectors.michac import Michac
from winnowlab.selectors.pca import Pca
from winnowlab.selectors.stability import Stability
from winnowlab.selectors.tc import Tc
from winnowlab.selectors.top import Top
from winnowlab.selectors.wrapper import Wrapper
from winnowlab.steps.add_noise import AddNoise
from winnowlab.steps.balance import Balance
from winnowlab.steps.clean import Clean
from winnowlab.steps.impute import Impute
from winnowlab.steps.log import Log
from winnowlab.steps.sample import Sample
from winnowlab.steps.scale import Scale
from winnowlab.steps.smooth import Smooth
from winnowlab.steps.words import Words
from winnowlab.validation.measures.counts import (
    Accuracy,
    BalancedAccuracy,
    Error,
    FalsePositiveRate,
    FMeasure,
    GMeasure,
    Mcc,
    Precision,
    Recall,
    Specificity,
)
from winnowlab.validation.measures.curves import Auc, PrAuc
from winnowlab.validation.measures.losses import R2, LogLoss, Mae, Rmse
