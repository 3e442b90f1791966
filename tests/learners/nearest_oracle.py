"""Distances and kNN, written the obvious way."""

import numpy as np


def differences(reference, a, b, nominal=(), missing_label=lambda column: 1.0):
    """Shape (rows of a, rows of b, columns), with ranges from the rows of `reference`."""
    out = np.empty((len(a), len(b), reference.shape[1]))
    for column in range(reference.shape[1]):
        u, v = np.broadcast_arrays(a[:, column, None], b[None, :, column])
        if column in nominal:
            out[..., column] = np.where(np.isnan(u + v), missing_label(column), u != v)
            continue
        known = reference[~np.isnan(reference[:, column]), column]
        low, span = (known.min(), np.ptp(known)) if len(known) else (0, 0)
        u, v = ((w - low) / span if span else w * 0 for w in (u, v))
        other = np.fmax(u, v)
        farthest = np.where(np.isnan(other), 1, np.maximum(other, 1 - other))
        out[..., column] = np.where(np.isnan(u + v), farthest, abs(u - v))
    return out


def knn_probabilities(train, y, test, k, n_classes, nominal=()):
    distances = np.sqrt((differences(train, test, train, nominal) ** 2).sum(axis=2))
    kth = np.sort(distances)[:, min(k, len(train)) - 1, None]
    votes = (distances <= kth + 2e-13 * (1 + kth)) @ np.eye(n_classes)[y]
    return (votes + 1 / len(train)) / (votes.sum(axis=1, keepdims=True) + n_classes / len(train))


def awkward_table(seed, n_rows, n_columns, n_classes=3):
    """X, y and the nominal columns, with one or all of: ties, repeats, outliers, offsets, gaps, tiny differences."""
    rng = np.random.default_rng(seed)
    makers = [
        lambda: rng.normal(size=n_rows),
        lambda: rng.integers(-2, 4, n_rows) / 10,
        lambda: rng.random(n_rows) < 0.2,
        lambda: np.round(rng.lognormal(0, 3, n_rows)),
        lambda: 1e9 + rng.integers(9, size=n_rows),
        lambda: rng.integers(2, size=n_rows) + 2.0**-18 * rng.integers(-9, 9, n_rows),
        lambda: np.full(n_rows, 7.0),
        lambda: rng.integers(3, size=n_rows),
    ]
    kinds = rng.choice(rng.choice(len(makers), rng.choice([1, 2, 8]), replace=False), n_columns)
    X = np.column_stack([makers[kind]() for kind in kinds]).astype(float)
    X[rng.random(X.shape) < rng.choice([0, 0, 0.15], n_columns) * (seed % 2)] = np.nan
    if seed % 3 == 0:
        X = X[rng.integers(n_rows // 2, size=n_rows)]
    return X, rng.permutation(np.arange(n_rows) % n_classes), np.flatnonzero(kinds == 7).tolist()


def nearest_first(distances, among):
    """The rows flagged in `among`, with distances that differ only by rounding in the order of the rows."""
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(distances[rows])]
    steps = np.diff(distances[rows], prepend=0) > 2e-13 * (1 + distances[rows])
    return rows[np.lexsort((rows, np.cumsum(steps)))]
