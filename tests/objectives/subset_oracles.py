"""CFS and consistency the obvious way, from the bins."""

import itertools
from collections import Counter, defaultdict

import numpy as np
from scipy.stats import entropy

from winnowlab.data.views.bins import mdl_bins


def binned(data):
    """Each column's bins, and the number of its missing bin. The data must be dense."""
    bins = data.view(mdl_bins)
    return list(zip(bins.matrix.to_columns(), bins.level_counts, strict=True))


def uncertainty(first, second, weights):
    (a, height), (b, width) = first, second
    table = np.zeros((height + 1, width + 1))
    np.add.at(table, (a, b), weights)
    if min(height, width) < 2:
        return 0.0
    known, lines, places = table[:-1, :-1], table[:-1].sum(axis=1), table[:, :-1].sum(axis=0)
    spread = np.outer(lines / lines.sum(), table[-1, :-1]) + np.outer(table[:-1, -1], places / places.sum())
    table = known + spread + table[-1, -1] * known / known.sum()
    value = 2 - 2 * entropy(table.ravel()) / (entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)))
    return float(np.float32(value)) if value >= 1e-6 else 0.0


def cfs_merit(data, subset):
    columns = [binned(data)[column] for column in subset]
    relevance = sum(uncertainty(column, (data.y, data.n_classes), data.weights) for column in columns)
    links = sum(uncertainty(a, b, data.weights) for a, b in itertools.combinations(columns, 2))
    return relevance / np.sqrt(len(columns) + 2 * links) if columns else 0.0


def consistency(data, subset):
    groups, columns = defaultdict(Counter), binned(data)
    for row in range(data.n_rows):
        groups[tuple(columns[column][0][row] for column in subset)][data.y[row]] += data.weights[row]
    return sum(max(group.values()) for group in groups.values()) / data.weights.sum()
