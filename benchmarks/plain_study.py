"""The experiment as one would write it with NumPy and SciPy: the peer in the benchmark, the twin in tests."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import comb
from scipy.stats import rankdata

BINARY = ("smc", "euclidean", "jaccard", "yule_q", "pearson")


def similarities(measure, f):
    """One variable's table of categories by categories, from their counts."""
    n, k = f.sum(), len(f)
    p, q = f / n, f * (f - 1) / (n * (n - 1))
    match, mismatch = 1.0, 0.0
    if measure == "eskin":
        mismatch = k**2 / (k**2 + 2)
    elif measure in ("iof", "of"):
        logs = np.log(f if measure == "iof" else p)
        mismatch = 1 / (1 + np.outer(logs, logs))
    elif measure == "lin":
        match, mismatch = 2 * np.log(p), 2 * np.log((f[:, None] + f) / n)
    elif measure == "lin1":
        low, high = np.minimum.outer(f, f)[..., None], np.maximum.outer(f, f)[..., None]
        logs = np.log(((low <= f) & (f <= high)) @ f / n)
        match, mismatch = logs, 2 * logs
    elif measure == "ve":
        match = -(p @ np.log(p)) / np.log(max(k, 2))
    elif measure == "vm":
        match = (1 - p @ p) * k / max(k - 1, 1)
    elif measure == "goodall1":
        match = 1 - (f <= f[:, None]) @ q
    elif measure == "goodall2":
        match = 1 - (f >= f[:, None]) @ q
    elif measure in ("goodall3", "goodall4"):
        match = 1 - q if measure == "goodall3" else q
    return np.where(np.eye(k, dtype=bool), match, mismatch)


def nominal_distances(measure, columns):
    n = len(columns[0])
    total, information = np.zeros((n, n)), np.zeros(n)
    for codes in columns:
        f = np.bincount(codes)
        total += similarities(measure, f).take(codes, axis=1).take(codes, axis=0)
        information += np.log(f / n)[codes]
    s = squareform(total, checks=False)
    if measure in ("lin", "lin1"):
        both = squareform(information[:, None] + information, checks=False)
        d = np.maximum(both / np.where(s == 0, np.nan, s) - 1, 0)
        return np.where(np.isnan(d), np.nanmax(d) + 1, d)
    return len(columns) / s - 1 if measure in ("eskin", "iof", "of") else 1 - s / len(columns)


def binary_distances(measure, x):
    """One matrix product counts the shared ones, which is quicker than `pdist`."""
    ones = x.sum(axis=1)
    shared = x @ x.T
    a, b, c = (squareform(each, checks=False) for each in (shared, ones[:, None] - shared, ones - shared))
    d = x.shape[1] - a - b - c
    if measure == "smc":
        return (b + c) / x.shape[1]
    if measure == "euclidean":
        return np.sqrt(b + c)
    with np.errstate(invalid="ignore"):
        if measure == "jaccard":
            values, undefined = (b + c) / (a + b + c), 0
        elif measure == "yule_q":
            values, undefined = 2 * b * c / (a * d + b * c), 1
        else:
            values, undefined = (1 - (a * d - b * c) ** 2 / ((a + b) * (c + d) * (a + c) * (b + d))) / 2, 0.5
    return np.where(b + c == 0, 0, np.where(np.isnan(values), undefined, values))


def distances(measure, columns, zero_one):
    return binary_distances(measure, zero_one) if measure in BINARY else nominal_distances(measure, columns)


def cut(tree, k):
    """By the order of the merges, so that tied heights still give k clusters. `cut_tree` is far slower."""
    in_order = tree.copy()
    in_order[:, 2] = np.arange(len(tree))
    return fcluster(in_order, k, "maxclust") - 1


def psfm(dummies, m, clusters):
    n, k = len(clusters), clusters.max() + 1
    sizes, counts = np.bincount(clusters), np.eye(k)[clusters].T @ dummies
    within = 1 - (counts**2 / sizes[:, None]).sum() / (n * m)
    whole = 1 - (dummies.mean(axis=0) ** 2).sum() / m
    return (n - k) * (whole - within) / ((k - 1) * within)


def ari(a, b):
    cells = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(cells, (a, b), 1)
    both, in_a, in_b = ((x * (x - 1) / 2).sum() for x in (cells, cells.sum(axis=1), cells.sum(axis=0)))
    expected = in_a * in_b / comb(len(a), 2, exact=True)
    return (both - expected) / ((in_a + in_b) / 2 - expected)


def codings(generated):
    """The columns as codes from 0, their dummies, and what the binary measures work on."""
    columns = [np.unique(column, return_inverse=True)[1] for column in generated.values.T]
    dummies = np.hstack([np.eye(codes.max() + 1)[codes] for codes in columns])
    is_binary = generated.design.data_type == "binary"
    return columns, dummies, generated.values.astype(float) if is_binary else dummies


def one_table(generated, measures):
    """Each measure's PSFM rank, and its ARI."""
    columns, dummies, zero_one = codings(generated)
    scores, agreements = [], []
    for measure in measures:
        tree = linkage(distances(measure, columns, zero_one), "average")
        clusters = cut(tree, generated.design.clusters)
        scores.append(psfm(dummies, len(columns), clusters))
        agreements.append(ari(clusters, generated.labels))
    return rankdata(-np.round(scores, 8)), agreements
