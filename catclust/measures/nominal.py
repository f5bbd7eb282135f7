"""The measures for nominal variables, as R's nomclust defines them.

Each gives a similarity for a match on every category and for a mismatch on every pair (u, v).
In a variable of k categories, f is a category's count and p its share of the n rows.
"""

import numpy as np
from scipy.special import entr

from catclust.measures.margins import Margins
from catclust.measures.scores import Link, Scores
from catclust.table import Floats, Integers

# How many times a row's own term may exceed a similarity before subtraction costs too many digits.
_SAFE_CANCELLATION = 16


def sm(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, 1, 0)


def eskin(m: Margins, weights: Floats) -> Scores:
    k = m.k[m.u]
    return _inverse_of_mean(m, weights, k**2 / (k**2 + 2))


def iof(m: Margins, weights: Floats) -> Scores:
    return _inverse_of_mean(m, weights, 1 / (1 + np.log(m.f[m.u]) * np.log(m.f[m.v])))


def of(m: Margins, weights: Floats) -> Scores:
    return _inverse_of_mean(m, weights, 1 / (1 + np.log(m.p[m.u]) * np.log(m.p[m.v])))


def lin(m: Margins, weights: Floats) -> Scores:
    # Counts are added before dividing, so that the two categories of a yes/no question give exactly 1.
    return _shared_information(m, weights, 2 * np.log(m.p), 2 * np.log((m.f[m.u] + m.f[m.v]) / m.n))


def lin1(m: Margins, weights: Floats) -> Scores:
    def log_share_between(u: Integers, v: Integers) -> Floats:
        return np.log(m.total_between(m.f, u, np.minimum(m.f[u], m.f[v]), np.maximum(m.f[u], m.f[v])) / m.n)

    each = np.arange(len(m.f))
    return _shared_information(m, weights, log_share_between(each, each), 2 * log_share_between(m.u, m.v))


def ve(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, m.total(entr(m.p)) / np.log(np.maximum(m.k, 2)), 0)


def vm(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, (1 - m.total(m.p**2)) * m.k / np.maximum(m.k - 1, 1), 0)


def goodall1(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, 1 - _chance_of_match(m, 0, m.f), 0)


def goodall2(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, 1 - _chance_of_match(m, m.f, m.n), 0)


def goodall3(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, 1 - m.f * (m.f - 1) / (m.n * (m.n - 1)), 0)


def goodall4(m: Margins, weights: Floats) -> Scores:
    return _one_minus_mean(m, weights, m.f * (m.f - 1) / (m.n * (m.n - 1)), 0)


def burnaby(m: Margins, weights: Floats) -> Scores:
    a = 2 * m.total(np.log((m.n - m.f) / m.n))[m.u]
    f_u, f_v = m.f[m.u], m.f[m.v]
    return _one_minus_mean(m, weights, 1, a / (np.log(f_u * f_v / ((m.n - f_u) * (m.n - f_v))) + a))


def gambaryan(m: Margins, weights: Floats) -> Scores:
    sizes = np.diff(m.starts)
    entropy = (entr(m.p) + entr(1 - m.p)) / np.log(2)
    return _one_minus_mean(m, weights * sizes, entropy / m.k, 0)


def smirnov(m: Margins, weights: Floats) -> Scores:
    odds = np.where(m.k > 1, m.f / (m.n - m.f), 0)
    others = m.total(odds) - odds
    similarity = m.cells(2 + (m.n - m.f) / m.f + others, np.maximum(others[m.u] - odds[m.v], 0))
    table = (m.k[m.cell_u] + similarity) * m.per_cell(weights)
    return Scores(m, (table,), Link.INVERSE, constant=float(weights @ np.diff(m.starts)))


def anderberg(m: Margins, weights: Floats) -> Scores:
    t = 2 / (m.k * (m.k + 1)) * weights[m.variable]
    mismatch = t[m.u] / (2 * m.p[m.u] * m.p[m.v])
    return Scores(m, (m.cells(0, mismatch), m.cells(t / m.p**2, mismatch)))


def _chance_of_match(m: Margins, low: Integers | int, high: Integers | int) -> Floats:
    """That two rows drawn at random share a category whose count is from `low` to `high`."""
    return m.total_between(m.f * (m.f - 1), np.arange(len(m.f)), low, high) / (m.n * (m.n - 1))


def _one_minus_mean(m: Margins, weights: Floats, match: Floats | float, mismatch: Floats | float) -> Scores:
    """1 - s/W"""
    loss = np.maximum(1 - m.cells(match, mismatch), 0) * m.per_cell(weights)
    return Scores(m, (loss,), own=weights.sum() / 2)


def _inverse_of_mean(m: Margins, weights: Floats, mismatch: Floats) -> Scores:
    """W/s - 1"""
    return _loss_over_similarity(m, weights, m.cells(1, mismatch), np.full(len(m.f), 0.5))


def _shared_information(m: Margins, weights: Floats, match: Floats, mismatch: Floats) -> Scores:
    """(h_i + h_j)/s - 1, where h sums ln p over a row."""
    return _loss_over_similarity(m, weights, -m.cells(match, mismatch), -np.log(m.p))


def _loss_over_similarity(m: Margins, weights: Floats, similarity: Floats, part: Floats) -> Scores:
    """(own_i + own_j - s) / s, where a row's own term sums the `part` of each of its answers."""
    similarity = similarity * m.per_cell(weights)
    part = part * weights[m.variable]
    loss = np.maximum(part[m.cell_u] + part[m.cell_v] - similarity, 0)
    own, least = m.per_row(part), m.per_row(m.least(similarity))
    if np.all(own <= _SAFE_CANCELLATION * least):
        return Scores(m, (loss,), own=own, constant=-1)
    return Scores(m, (loss, similarity), undefined=0 if least.all() else None)
