"""RIPPER the obvious way: on raw values, trying every condition, and recounting all rows for every description."""

import math

import numpy as np

from winnowlab.core.seeds import derive, generator


def random_word(seed, draw):
    word = (seed + (draw + 1) * 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def subset_bits(size, chosen, chance):
    chance = min(chance, 1 - 1e-12)
    return -chosen * math.log2(chance) - (size - chosen) * math.log2(1 - chance) if chance else 0


class SlowRipper:
    """A set of rows is a vector of flags; a rule is a list of (column, least, most). The draws are the learner's."""

    def __init__(self, data, learner, seed):
        classes = sorted(set(data.y), key=lambda label: (data.class_weights[label], np.argmax(data.y == label)))
        shuffled = generator(seed, "ripper", "order").permutation(data.n_rows)
        data = data.take_rows(sorted(shuffled, key=lambda row: classes.index(data.y[row])))
        self.data, self.columns, self.learner, self.seed = data, data.values.to_columns(), learner, seed
        distinct = [len(np.unique(values[~np.isnan(values)])) for values in self.columns]
        self.n_conditions = sum(labels or 2 * count for labels, count in zip(data.label_counts, distinct, strict=True))
        self.rules = []
        for rank, label in enumerate(classes[:-1]):
            self.is_positive, self.rows = data.y == label, ~self.covered(self.rules)
            self.share = data.class_weights[label] / data.class_weights[classes[rank:]].sum()
            self.rules += self.learn_class()

    def covers(self, rule, columns=None):
        columns = self.columns if columns is None else columns
        flags = np.ones(columns.shape[1], bool)
        for column, least, most in rule:
            flags &= (least <= columns[column]) & (columns[column] <= most)
        return flags

    def covered(self, rules):
        return np.any([np.zeros(self.data.n_rows, bool), *map(self.covers, rules)], axis=0)

    def weigh(self, rows):
        return np.array([self.data.weights @ (rows & self.is_positive), self.data.weights @ (rows & ~self.is_positive)])

    def claims(self, rules):
        return [self.weigh(self.rows & self.covers(rule) & ~self.covered(rules[:n])) for n, rule in enumerate(rules)]

    def thirds(self, rows, round_number, number):
        seed = random_word(
            random_word(derive(self.seed, "ripper", "thirds"), round_number), len(self.rules) + number + 1
        )
        pruning, listed = np.zeros_like(rows), np.flatnonzero(rows)
        for group in range(len(listed) // 3):
            draw = random_word(seed, group - group % 4) >> 16 * (group % 4) & 0xFFFF
            pruning[listed[3 * group + draw * 3 // 2**16]] = True
        return rows & ~pruning, pruning

    def conditions(self, rows):
        for column, values in enumerate(self.columns):
            present = set(values[rows & ~np.isnan(values)])
            if self.data.label_counts[column]:
                yield from ((column, label, label) for label in dict.fromkeys(values) if label in present)
            else:
                yield from ((column, -np.inf, value) for value in sorted(present))
                yield from ((column, value, np.inf) for value in sorted(present))

    def grow(self, rule, rows):
        def log_precision(positive, negative):
            return np.log2(positive + 1) - np.log2(positive + negative + 1)

        def gain(condition):
            after = self.weigh(rows & self.covers([condition]))
            return after[0] * (log_precision(*after) - log_precision(*self.weigh(rows)))

        rows = rows & self.covers(rule)
        best = max(self.conditions(rows), key=gain, default=None) if self.weigh(rows).all() else None
        if best is None or gain(best) <= 0 or self.weigh(rows & self.covers([best]))[0] < self.learner.min_rows:
            return rule
        return self.grow([*rule, best], rows)

    def prune(self, rule, rows, worth):
        prefixes = [rule[:length] for length in range(len(rule) + 1)]
        return max(prefixes, key=lambda prefix: worth(*self.weigh(rows & self.covers(prefix)))) if rows.any() else rule

    def bits(self, rules, claims):
        (right, wrong), (positive, negative) = sum(claims, np.zeros(2)), self.weigh(self.rows)
        covered, uncovered, missed = right + wrong, positive + negative - right - wrong, positive - right
        alarms, misses = (
            (self.share * (wrong + missed), missed)
            if covered > uncovered
            else (wrong, (1 - self.share) * (wrong + missed))
        )
        bits = subset_bits(covered, wrong, alarms / (covered or 1)) + subset_bits(
            uncovered, missed, misses / (uncovered or 1)
        )
        for k in filter(None, map(len, rules)):
            length_bits = math.log2(k) + 2 * math.log2(math.log2(k)) if k > 1 else 0
            bits += (length_bits + subset_bits(self.n_conditions, k, k / self.n_conditions)) / 2
        return bits

    def paying(self, rules, suspects):
        """The rules that are left, and their claims, once the suspects that do not pay are dropped in turn."""
        claims, kept = self.claims(rules), list(range(len(rules)))

        def described(numbers):
            return [rules[number] for number in numbers], [claims[number] for number in numbers]

        for suspect in suspects:
            others = [number for number in kept if number != suspect]
            if claims[suspect][1] >= claims[suspect][0] or self.bits(*described(others)) <= self.bits(*described(kept)):
                kept = others
        return described(kept)

    def optimize(self, rules, number, round_number):
        rows = self.rows & ~self.covered(rules[:number])
        if not np.any(rows & self.covers(rules[number])):
            return rules
        growing, pruning = self.thirds(rows, round_number, number)
        pruning &= ~self.covered(rules[number + 1 :])
        rivals = [self.prune(self.grow(start, growing), pruning, np.subtract) for start in (rules[number], [])]
        variants = [[*rules[:number], rule, *rules[number + 1 :]] for rule in (rules[number], *rivals)]
        return min(variants, key=lambda variant: self.bits(*self.paying(variant, range(number + 1, len(rules)))))

    def add_rules(self, rules, round_number):
        fewest = self.bits(rules, self.claims(rules))
        while np.any((rows := self.rows & ~self.covered(rules)) & self.is_positive):
            growing, pruning = self.thirds(rows, round_number, len(rules))
            longer = [*rules, self.prune(self.grow([], growing), pruning, lambda p, n: (p + 1) / (p + n + 2))]
            claims = self.claims(longer)
            if self.bits(longer, claims) > fewest + 64 or claims[-1][1] >= claims[-1][0]:
                break
            rules, fewest = longer, min(fewest, self.bits(longer, claims))
        return rules

    def learn_class(self):
        rules = self.add_rules([], 0)
        for round_number in range(1, self.learner.optimizations + 1):
            for number in range(len(rules)):
                rules = self.optimize(rules, number, round_number)
            rules = self.add_rules(rules, round_number)
            rules, _ = self.paying(rules, reversed(range(len(rules))))
        return rules

    def predict(self, X):
        def first_rules(columns):
            return np.argmax([self.covers(rule, columns) for rule in [*self.rules, []]], axis=0)

        counts = np.zeros((len(self.rules) + 1, self.data.n_classes))
        np.add.at(counts, (first_rules(self.columns), self.data.y), self.data.weights)
        counts = counts[first_rules(X.T)]
        return counts / counts.sum(axis=1, keepdims=True)
