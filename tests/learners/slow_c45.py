"""C4.5 the obvious way: recursive, on raw values, recounting everything."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

EPSILON = 1e-6


@dataclass
class Node:
    counts: np.ndarray
    column: int | None = None
    threshold: float | None = None
    children: list = field(default_factory=list)


def entropy(weights):
    shares = np.array([weight for weight in weights if weight > 0]) / np.sum(weights)
    return -np.sum(shares * np.log2(shares))


class SlowC45:
    """A node's rows are a vector of weights, with zeros for the rows that are elsewhere."""

    def __init__(self, data, learner):
        self.columns, self.y, self.n_classes = data.values.to_columns(), data.y, data.n_classes
        self.label_counts, self.learner, self.n_raised = data.label_counts, learner, 0
        self.in_average = data.label_counts < 0.3 * data.weights.sum()
        self.in_average |= not self.in_average.any()
        self.root = self.grow(data.weights)
        self.collapse(self.root)
        if learner.pruned:
            self.prune(self.root, data.weights)

    def counts(self, weights):
        return np.bincount(self.y, weights, self.n_classes)

    def branches(self, column, threshold, values):
        if self.label_counts[column]:
            return [values == label for label in range(self.label_counts[column])]
        return [values <= threshold, values > threshold]

    def deal(self, node, weights):
        values = self.columns[node.column]
        known = [weights * branch for branch in self.branches(node.column, node.threshold, values)]
        return [part + weights * np.isnan(values) * part.sum() / (np.sum(known) or 1) for part in known]

    def gain(self, column, threshold, weights):
        table = [self.counts(weights * branch) for branch in self.branches(column, threshold, self.columns[column])]
        after = sum(line.sum() * entropy(line) for line in table if line.any())
        return (np.sum(table) * entropy(np.sum(table, axis=0)) - after) / weights.sum(), np.sum(table, axis=1)

    def best_cut(self, column, weights):
        values, is_known = self.columns[column], ~np.isnan(self.columns[column])
        least = max(self.learner.min_rows, min(25, 0.1 * weights[is_known].sum() / self.n_classes)) - EPSILON
        present, best, best_gain, n_cuts = np.unique(values[is_known & (weights > 0)]), None, 0, 0
        for middle in (present[:-1] + present[1:]) / 2:
            gain, sizes = self.gain(column, middle, weights)
            n_cuts += sizes.min() >= least
            if sizes.min() >= least and gain > best_gain + EPSILON:
                best, best_gain = values[values <= middle + 1e-12].max(), gain
        return best, best_gain - math.log2(max(1, n_cuts)) / weights.sum()

    def candidates(self, weights):
        for column, values in enumerate(self.columns):
            if not weights[~np.isnan(values)].any():
                continue
            if self.label_counts[column]:
                threshold, (gain, sizes) = None, self.gain(column, None, weights)
                is_usable = np.sum(sizes >= self.learner.min_rows - EPSILON) >= 2
            else:
                threshold, gain = self.best_cut(column, weights)
                is_usable = gain >= EPSILON
            if is_usable:
                sizes = [*self.gain(column, threshold, weights)[1], weights[np.isnan(values)].sum()]
                yield column, threshold, gain, gain / entropy(sizes)

    def grow(self, weights):
        node, best_ratio = Node(self.counts(weights)), 0
        candidates = list(self.candidates(weights)) if self.errors(node.counts) > EPSILON else []
        gains = [gain for column, _, gain, _ in candidates if self.in_average[column]]
        for column, threshold, gain, ratio in candidates:
            if gains and gain >= np.mean(gains) - 1e-3 and ratio > best_ratio + EPSILON:
                node.column, node.threshold, best_ratio = column, threshold, ratio
        if best_ratio:
            node.children = [self.grow(part) for part in self.deal(node, weights)]
        return node

    def errors(self, counts):
        return counts.sum() - counts.max()

    def training_errors(self, node):
        return sum(map(self.training_errors, node.children)) if node.children else self.errors(node.counts)

    def collapse(self, node):
        if self.training_errors(node) >= self.errors(node.counts) - 1e-3:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def limit(self, n, errors):
        if n == 0:
            return 0
        if errors < 1:
            return np.interp(errors, [0, 1], [n * (1 - self.learner.confidence ** (1 / n)), self.limit(n, 1)])
        z, f = NormalDist().inv_cdf(1 - self.learner.confidence), (errors + 0.5) / n
        if f >= 1:
            return max(n, errors)
        return n * (f + z * z / (2 * n) + z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))) / (1 + z * z / n)

    def cost(self, node, weights):
        if node.children:
            return sum(map(self.cost, node.children, self.deal(node, weights)))
        return self.limit(weights.sum(), self.errors(self.counts(weights)))

    def prune(self, node, weights):
        node.counts = self.counts(weights)
        if not node.children:
            return
        for child, part in zip(node.children, self.deal(node, weights), strict=True):
            self.prune(child, part)
        branches = self.branches(node.column, node.threshold, self.columns[node.column])
        lateness = [branch.argmax() for branch in branches] if node.threshold is None else [0, 1]
        sizes = [round(child.counts.sum(), 9) for child in node.children]
        heaviest = node.children[np.lexsort((lateness, sizes))[-1]]
        as_is, as_leaf, if_raised = (self.cost(tree, weights) for tree in (node, Node(node.counts), heaviest))
        if as_leaf <= min(as_is, if_raised) + 0.1:
            node.children = []
        elif if_raised <= as_is + 0.1:
            node.column, node.threshold, node.children = heaviest.column, heaviest.threshold, heaviest.children
            self.n_raised += 1
            self.prune(node, weights)

    def predict(self, row, node=None):
        node = node or self.root
        reached = [child for child in node.children if child.counts.any()]
        if node.children and np.isnan(row[node.column]):
            return sum(self.predict(row, child) * child.counts.sum() for child in reached) / node.counts.sum()
        if node.children:
            child = node.children[np.argmax(self.branches(node.column, node.threshold, row[node.column]))]
            if child.counts.any():
                return self.predict(row, child)
        return node.counts / node.counts.sum()
