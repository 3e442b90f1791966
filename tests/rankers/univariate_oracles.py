"""The obvious versions of the univariate scores: one column, unweighted, by SciPy where it has them."""

import itertools

import numpy as np
from scipy import stats


def averaged_over_classes(pair_score):
    def score(x, y):
        classes = np.unique(y)
        if len(classes) < 2 or np.ptp(x) == 0:
            return 0.0
        return sum(np.mean(y == label) * abs(pair_score(x, (y == label) * 1.0)) for label in classes)

    return score


def best_over_classes(noise):
    def score(x, y):
        sides = [(x[y == label], x[y != label]) for label in np.unique(y)]
        with np.errstate(divide="ignore"):
            return max(abs(one.mean() - rest.mean()) / noise(one, rest) for one, rest in sides)

    return score


def deviation(x):
    return x.std(ddof=1) if len(x) > 1 else 0.0


def gamma(x, y):
    agreement = np.sign(np.subtract.outer(x, x)) * np.sign(np.subtract.outer(y, y))
    return agreement.sum() / np.abs(agreement).sum()


def fisher(x, y):
    return sum((y == label).sum() * (x[y == label].mean() - x.mean()) ** 2 for label in np.unique(y)) / x.var(ddof=1)


OF_NUMBERS = {
    "correlation": averaged_over_classes(lambda x, y: stats.pearsonr(x, y).statistic),
    "spearman": averaged_over_classes(lambda x, y: stats.spearmanr(x, y).statistic),
    "kendall": averaged_over_classes(lambda x, y: stats.kendalltau(x, y).statistic),
    "gamma": averaged_over_classes(gamma),
    "variance": lambda x, y: x.var(ddof=1),
    "variation": lambda x, y: abs(stats.variation(x, ddof=1)),
    "signal_to_noise": best_over_classes(lambda one, rest: deviation(one) + deviation(rest)),
    "welch_t": best_over_classes(lambda *sides: np.sqrt(sum(deviation(x) ** 2 / len(x) for x in sides))),
    "fisher": fisher,
}


def imputed(x, is_nominal):
    known = x[~np.isnan(x)]
    return np.nan_to_num(x, nan=max(known, key=lambda label: (known == label).sum()) if is_nominal else known.mean())


def score_of_numbers(name, x, y, is_nominal):
    x = imputed(x, is_nominal) if name == "correlation" else x
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if not is_nominal:
        return OF_NUMBERS[name](x, y)
    return sum(np.mean(x == label) * OF_NUMBERS[name]((x == label) * 1.0, y) for label in np.unique(x))


def class_table(binned, y, missing):
    known = ~np.isnan(binned)
    table = np.array([np.bincount(y[binned == value], minlength=y.max() + 1) for value in np.unique(binned[known])])
    gaps = np.bincount(y[~known], minlength=y.max() + 1)
    if missing == "spread":
        table = table + np.outer(table.sum(axis=1) / table.sum(), gaps)
    elif missing == "separate" and gaps.any():
        table = np.vstack([table, gaps])
    return table[:, table.any(axis=0)]


def entropy(counts):
    return stats.entropy(np.ravel(counts), base=2)


def info_gain(table):
    return entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)) - entropy(table)


def total_variations(table):
    others = table.sum(axis=0) - table
    return [np.abs(one / one.sum() - rest / rest.sum()).sum() / 2 for one, rest in zip(table, others, strict=True)]


def impurity(counts):
    return 1 - ((counts / counts.sum()) ** 2).sum()


OF_TABLES = {
    "info_gain": info_gain,
    "gain_ratio": lambda table: info_gain(table) / entropy(table.sum(axis=1)),
    "symmetrical_uncertainty": lambda table: 2 * info_gain(table) / (entropy(table.sum(0)) + entropy(table.sum(1))),
    "chi_squared": lambda table: stats.chi2_contingency(table, correction=False).statistic,
    "significance": lambda table: (np.mean(total_variations(table)) + np.mean(total_variations(table.T))) / 2,
    "gini": lambda table: (
        impurity(table.sum(axis=0)) - sum(line.sum() * impurity(line) for line in table) / table.sum()
    ),
}


def one_r_predictions(x, y, queries, is_nominal, bucket):
    """Ties go to the lower class."""

    def counts(rows):
        return np.bincount(y[rows], minlength=y.max() + 1)

    if is_nominal:
        return [counts((x == query) | (np.isnan(x) & np.isnan(query))).argmax() for query in queries]
    levels = np.unique(x[~np.isnan(x)])
    intervals, cuts = [counts(x == levels[0])], []
    for lower, level in itertools.pairwise(levels):
        own = counts(x == level)
        if intervals[-1].max() < bucket or intervals[-1].argmax() == own.argmax():
            intervals[-1] = intervals[-1] + own
        else:
            intervals.append(own)
            cuts.append((lower + level) / 2)
    return [
        (counts(np.isnan(x)) if np.isnan(query) else intervals[np.searchsorted(cuts, query, "right")]).argmax()
        for query in queries
    ]


def equipartition(sizes, wanted):
    bins, filled, target = [], 0, sum(sizes) / wanted
    for block, size in enumerate(sizes):
        last = bins[-1] if bins else 0
        if filled and abs(filled + size - target) >= abs(filled - target):
            last, filled = last + 1, 0
            target = sum(sizes[block:]) / (wanted - last)
        bins.append(last)
        filled += size
    return np.array(bins)


def best_grid(u, v, wanted, most_parts, clumps):
    _, levels, sizes = np.unique(v, return_inverse=True, return_counts=True)
    bins = equipartition(sizes, wanted)[levels]
    lines = []
    for value in np.unique(u):
        line = np.bincount(bins[u == value], minlength=bins.max() + 1)
        if lines and np.count_nonzero(lines[-1] + line) == 1:
            line = line + lines.pop()
        lines.append(line)
    lines = np.array(lines)
    if len(lines) > clumps * most_parts:
        merged = equipartition(lines.sum(axis=1), clumps * most_parts)
        lines = np.array([lines[merged == clump].sum(axis=0) for clump in np.unique(merged)])
    if bins.max() == 0:
        return 0.0
    before = np.vstack([0 * lines[0], lines.cumsum(axis=0)])
    parts = np.maximum(before - before[:, np.newaxis], 1e-300)
    costs = parts.sum(axis=2) * stats.entropy(parts, axis=2) + np.tril(np.full(parts.shape[:2], np.inf), -1)
    least, best = costs[0], 0.0
    for n_parts in range(2, most_parts + 1):
        least = (least[:, np.newaxis] + costs).min(axis=0)
        best = max(best, (costs[0, -1] - least[-1]) / (len(u) * np.log(min(n_parts, bins.max() + 1))))
    return best


def mic(x, y, alpha, clumps):
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    cells = max(len(x) ** alpha, 4)
    counts = range(2, int(cells / 2) + 1)
    return max(best_grid(u, v, bins, int(cells / bins), clumps) for u, v in [(x, y), (y, x)] for bins in counts)
