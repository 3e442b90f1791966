"""Statistics for comparing methods: plain functions of arrays.

A table of scores has one column for each method, and one row for each data set or repeat. Rank 1 and group 1 are best.
"""

from winnowlab.stats.effects import cliffs_delta, cliffs_magnitude, cohens_d, cohens_magnitude
from winnowlab.stats.groups import DoubleScottKnott, EsdVariant, double_scott_knott, scott_knott, scott_knott_esd
from winnowlab.stats.paired import (
    CorrectedT,
    Pair,
    Wilcoxon,
    corrected_t_test,
    holm,
    smallest_holm_p,
    wilcoxon,
    wilcoxon_holm,
)
from winnowlab.stats.ranks import Friedman, ImanDavenport, friedman, iman_davenport, nemenyi, nemenyi_cliques
from winnowlab.stats.subsets import Stability, compare_stability, jaccard, kuncheva, stability

__all__ = [
    "CorrectedT",
    "DoubleScottKnott",
    "EsdVariant",
    "Friedman",
    "ImanDavenport",
    "Pair",
    "Stability",
    "Wilcoxon",
    "cliffs_delta",
    "cliffs_magnitude",
    "cohens_d",
    "cohens_magnitude",
    "compare_stability",
    "corrected_t_test",
    "double_scott_knott",
    "friedman",
    "holm",
    "iman_davenport",
    "jaccard",
    "kuncheva",
    "nemenyi",
    "nemenyi_cliques",
    "scott_knott",
    "scott_knott_esd",
    "smallest_holm_p",
    "stability",
    "wilcoxon",
    "wilcoxon_holm",
]
