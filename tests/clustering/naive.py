"""Slow, plain twins of the engine: one pair at a time, in float64."""

import math
from collections import Counter

import numpy as np

from catclust.hierarchy import TIE_TOLERANCE


def _similarity(measure, counts, u, v):
    n, k = sum(counts.values()), len(counts)
    p = {c: f / n for c, f in counts.items()}
    q = {c: f * (f - 1) / (n * (n - 1)) for c, f in counts.items()}
    odds = {c: f / (n - f) for c, f in counts.items() if f < n}
    low, high = sorted([counts[u], counts[v]])
    between = sum(f for f in counts.values() if low <= f <= high) / n
    others = sum(o for c, o in odds.items() if c not in (u, v))
    if u == v:
        return {
            "lin": lambda: 2 * math.log(p[u]),
            "lin1": lambda: math.log(between),
            "ve": lambda: -sum(x * math.log(x) for x in p.values()) / math.log(k) if k > 1 else 0,
            "vm": lambda: (1 - sum(x * x for x in p.values())) * k / (k - 1) if k > 1 else 0,
            "goodall1": lambda: 1 - sum(q[c] for c in counts if counts[c] <= counts[u]),
            "goodall2": lambda: 1 - sum(q[c] for c in counts if counts[c] >= counts[u]),
            "goodall3": lambda: 1 - q[u],
            "goodall4": lambda: q[u],
            "gambaryan": lambda: -sum(x * math.log2(x) for x in (p[u], 1 - p[u])) if k > 1 else 0,
            "smirnov": lambda: 2 + (n - counts[u]) / counts[u] + others,
            "anderberg": lambda: 2 / (k * (k + 1)) / p[u] ** 2,
        }.get(measure, lambda: 1)()
    a = 2 * sum(math.log(1 - x) for x in p.values())
    return {
        "eskin": k**2 / (k**2 + 2),
        "iof": 1 / (1 + math.log(counts[u]) * math.log(counts[v])),
        "of": 1 / (1 + math.log(p[u]) * math.log(p[v])),
        "lin": 2 * math.log((counts[u] + counts[v]) / n),
        "lin1": 2 * math.log(between),
        "burnaby": a / (math.log(counts[u] * counts[v] / ((n - counts[u]) * (n - counts[v]))) + a),
        "smirnov": others,
        "anderberg": 1 / (k * (k + 1) * p[u] * p[v]),
    }.get(measure, 0)


def _nominal(measure, data, weights):
    n = len(data)
    s, mismatched, h, categories = np.zeros((n, n)), np.zeros((n, n)), np.zeros(n), 0
    for column, weight in zip(data.T, weights, strict=True):
        codes = np.unique(column, return_inverse=True)[1]
        counts = Counter(codes.tolist())
        table = np.array(
            [[_similarity(measure, counts, u, v) for v in sorted(counts)] for u in sorted(counts)]
        )
        s += weight * table[np.ix_(codes, codes)]
        mismatched += weight * table[np.ix_(codes, codes)] * (codes[:, None] != codes)
        h += weight * np.log([counts[code] / n for code in codes])
        categories += len(counts)
    if measure in ("lin", "lin1"):
        d = np.maximum((h[:, None] + h) / np.where(s == 0, np.nan, s) - 1, 0)
        np.fill_diagonal(d, 0)
        return np.where(np.isnan(d), np.nanmax(d) + 1, d) if h.any() else np.zeros((n, n))
    if measure in ("eskin", "iof", "of"):
        return sum(weights) / s - 1
    if measure == "anderberg":
        return mismatched / s
    if measure == "smirnov":
        return 1 / (1 + s / categories)
    return 1 - s / (categories if measure == "gambaryan" else sum(weights))


def dummies(data):
    return np.column_stack([column == value for column in data.T for value in np.unique(column)])


def _binary(measure, data, weights):
    if not np.isin(data, [0, 1]).all():
        weights = np.repeat(weights, [len(np.unique(column)) for column in data.T])
        data = dummies(data)
    ones, zeros = data * 1.0, 1.0 - data
    a, b, c, d = ((x * weights) @ y.T for x in (ones, zeros) for y in (ones, zeros))
    with np.errstate(divide="ignore", invalid="ignore"):
        phi_squared = (a * d - b * c) ** 2 / ((a + b) * (c + d) * (a + c) * (b + d))
        values = {
            "smc": (b + c) / (a + b + c + d),
            "euclidean": np.sqrt(b + c),
            "jaccard": (b + c) / (a + b + c),
            "yule_q": np.where(a * d + b * c == 0, 1, 2 * b * c / (a * d + b * c)),
            "pearson": np.where(np.isnan(phi_squared), 0.5, (1 - phi_squared) / 2),
        }[measure]
    return np.where(b + c == 0, 0, values)


def naive_distances(measure, data, weights=None):
    """The square matrix for an integer array. Without declared quantities, gower is simple matching."""
    weights = np.ones(data.shape[1]) if weights is None else np.asarray(weights)
    binary = measure in ("smc", "euclidean", "jaccard", "yule_q", "pearson")
    square = (_binary if binary else _nominal)(measure, data, weights)
    np.fill_diagonal(square, 0)
    return square


def assert_each_merge_joins_a_closest_pair(matrix, square, linkage):
    """Replay a linkage matrix on the distances by Lance and Williams' recurrences."""
    d = square.astype(np.float64)
    np.fill_diagonal(d, np.inf)
    sizes, row_of = np.ones(len(d)), list(range(len(d)))
    assert matrix.shape == (len(d) - 1, 4)
    assert (np.diff(matrix[:, 2]) >= 0).all()
    for step, (left, right, height, size) in enumerate(matrix):
        i, j = row_of[int(left)], row_of[int(right)]
        slack = TIE_TOLERANCE * d.min() + 1e-12
        assert d[i, j] <= d.min() + slack, f"merge {step} is at {d[i, j]}, but {d.min()} was possible"
        assert abs(height - d[i, j]) <= slack, f"merge {step} is at {d[i, j]}, but says {height}"
        a, b = sizes[i], sizes[j]
        if linkage == "ward":
            squares = (a + sizes) * d[i] ** 2 + (b + sizes) * d[j] ** 2 - sizes * d[i, j] ** 2
            merged = np.sqrt(squares / (a + b + sizes))
        else:
            merged = {
                "average": (a * d[i] + b * d[j]) / (a + b),
                "weighted": (d[i] + d[j]) / 2,
                "complete": np.maximum(d[i], d[j]),
                "single": np.minimum(d[i], d[j]),
            }[linkage]
        d[i] = d[:, i] = merged
        d[j] = d[:, j] = d[i, i] = np.inf
        sizes[i] = a + b
        assert size == a + b
        row_of.append(i)
