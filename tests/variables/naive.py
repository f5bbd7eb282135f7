"""The formulas, one pair at a time and as they are written down, to test the fast code against."""

from itertools import combinations

import numpy as np
from scipy import stats


def root_profile(x, w):
    return np.sign(x) * np.sqrt(np.abs(x) / np.sum(w * np.abs(x)))


def common_rows(x, y, weights):
    both = ~np.isnan(x) & ~np.isnan(y)
    w = np.ones(both.sum()) if weights is None else weights[both]
    return x[both], y[both], w / w.sum()


def score_pair(x, y, weights=None):
    """The affinity and z."""
    x, y, w = common_rows(x, y, weights)
    if len(x) < 3 or len(set(x)) < 2 or len(set(y)) < 2:
        return np.nan, np.nan
    u, v = root_profile(x, w), root_profile(y, w)
    covariance = np.cov(u, v, aweights=w)
    pearson = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    return np.sum(w * u * v), np.sqrt(1 / np.sum(w**2) - 1) * pearson


def chi_square_z(statistic, k, margins):
    """`margins` holds the number of categories and H of each variable."""
    (r, _), (c, _) = margins
    nu = [(r - 1) * (k - r) / (k - 1) for r, _ in margins]
    sigma = [(k * h - r**2) / (k - 2) for r, h in margins]
    mean = k * (r - 1) * (c - 1) / (k - 1)
    variance = 2 * k / (k - 3) * (nu[0] - sigma[0]) * (nu[1] - sigma[1]) + k**2 / (k - 1) * np.prod(sigma)
    return max(stats.norm.isf(stats.chi2.sf(statistic * 2 * mean / variance, 2 * mean**2 / variance)), -8)


def text_pair(x, y, weights=None):
    """z and Cramér's V, for answers given as numbers."""
    x, y, w = common_rows(x, y, weights)
    k = 1 / np.sum(w**2)
    table = k * np.array([[w[(x == a) & (y == b)].sum() for b in np.unique(y)] for a in np.unique(x)])
    statistic = stats.chi2_contingency(table, correction=False).statistic
    margins = [(len(m), np.sum(1 / m)) for m in (table.sum(axis=1), table.sum(axis=0))]
    return chi_square_z(statistic, k, margins), np.sqrt(statistic / k / (min(table.shape) - 1))


def mixed_pair(text, score, weights=None):
    x, y, w = common_rows(text, score, weights)
    k = 1 / np.sum(w**2)
    v = root_profile(y, w)
    v -= np.sum(w * v)
    groups = [x == a for a in np.unique(x)]
    eta2 = sum(np.sum(w[g] * v[g]) ** 2 / w[g].sum() for g in groups) / np.sum(w * v**2)
    h = np.sum(k * w * (1 / k + v**2 / np.sum(k * w * v**2)) ** 2)
    margins = [(len(groups), sum(1 / (k * w[g].sum()) for g in groups)), (2, h)]
    return chi_square_z(k * eta2, k, margins), np.sqrt(eta2)


def vl_merges(val, size_power):
    """Each merged cluster and its validity, by trying every pair of clusters at every step."""
    clusters, merges = [frozenset([j]) for j in range(len(val))], []
    while len(clusters) > 1:
        validities = {
            (a, b): max(val[i, j] for i in a for j in b) ** size_power(len(a), len(b))
            for a, b in combinations(clusters, 2)
        }
        a, b = max(validities, key=validities.get)
        clusters = [cluster for cluster in clusters if cluster not in (a, b)] + [a | b]
        merges.append((a | b, validities[a, b]))
    return merges


def stat(z, memberships):
    """The Mann-Whitney statistic of the pairs within clusters against those between, standardised."""
    pairs = [(i, j) for i, j in combinations(range(len(z)), 2) if not np.isnan(z[i, j])]
    within = [z[i, j] for i, j in pairs if memberships[i] == memberships[j]]
    between = [z[i, j] for i, j in pairs if memberships[i] != memberships[j]]
    wins = sum((a > b) + (a == b) / 2 for a in within for b in between)
    comparisons = len(within) * len(between)
    return (wins - comparisons / 2) / np.sqrt(comparisons * (len(pairs) + 1) / 12)
