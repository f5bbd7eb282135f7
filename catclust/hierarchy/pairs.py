"""The dissimilarity of a pair of rows. These kernels are the only place where links are worked out."""

import numpy as np

from catclust.compiling import Index, inner_kernel, kernel
from catclust.hierarchy.lanes import Lanes, root, where_above
from catclust.hierarchy.linkages import AVERAGE, WARD
from catclust.hierarchy.scorer import Scorer
from catclust.measures import Link
from catclust.table import Floats

_RATIO, _INVERSE, _ROOT, _YULE = (int(link) for link in (Link.RATIO, Link.INVERSE, Link.ROOT, Link.YULE))


@inner_kernel
def cell(scorer: Scorer, a: Index, b: Index) -> Index:
    """Where two slots of one term meet in the score tables."""
    mismatch = np.uint32(scorer.cell_row[a] + scorer.cell_column[b])
    return a if a == b else mismatch


@inner_kernel
def gap(x: Lanes, y: Lanes) -> Lanes:
    """|x - y|, or 0 where either is missing."""
    return where_above(x, y, x - y, where_above(y, x, y - x, 0))


@inner_kernel
def apply_link(
    scorer: Scorer, linkage: int, total: Lanes, second: Lanes, own_i: Lanes, own_j: Lanes
) -> Lanes:
    """From a pair's sums to what the linkage works on: the dissimilarity, or under Ward its square."""
    distance = _dissimilarity(scorer, total, second, own_i, own_j)
    return distance * distance if linkage == WARD else distance


@inner_kernel
def _dissimilarity(scorer: Scorer, total: Lanes, second: Lanes, own_i: Lanes, own_j: Lanes) -> Lanes:
    if scorer.link == _RATIO:
        if len(scorer.tables) == 1:
            second = own_i + own_j + scorer.constant * total
        return where_above(second, 0, total / second, scorer.undefined)
    if scorer.link == _INVERSE:
        return scorer.constant / total
    if scorer.link == _ROOT:
        return root(total)

    a = _whole(scorer, (own_i + own_j - total) * 0.5)
    b = _whole(scorer, (total + (own_i - own_j)) * 0.5)
    c = _whole(scorer, (total - (own_i - own_j)) * 0.5)
    d = _whole(scorer, scorer.constant - a - total)
    if scorer.link == _YULE:
        above, below = 2 * b * c, a * d + b * c
    else:
        # (1 - phi^2)/2 multiplied out, so that nothing is subtracted; scaled down, so that nothing overflows.
        scale = 1 / scorer.constant
        a, b, c, d = a * scale, b * scale, c * scale, d * scale
        above, below = (a * d * (b + c) + b * c * (a + d)) * 0.5, (a + b) * (c + d) * (a + c) * (b + d)
    return where_above(total, 0, where_above(below, 0, above / below, scorer.undefined), 0)


@inner_kernel
def _whole(scorer: Scorer, count: Lanes) -> Lanes:
    return where_above(count, scorer.rounded_zero, count, 0)


@inner_kernel
def pair_distance(scorer: Scorer, linkage: int, i: Index, j: Index) -> float:
    total = second = 0.0
    for term in range(scorer.slots.shape[1]):
        total += scorer.tables[0, cell(scorer, scorer.slots[i, term], scorer.slots[j, term])]
    if len(scorer.tables) > 1:
        for term in range(scorer.slots.shape[1]):
            second += scorer.tables[1, cell(scorer, scorer.slots[i, term], scorer.slots[j, term])]
    for quantity in range(scorer.positions.shape[1]):
        total += gap(scorer.positions[i, quantity], scorer.positions[j, quantity])
    own_i, own_j = np.float64(scorer.own[i]), np.float64(scorer.own[j])
    return float(apply_link(scorer, linkage, total, second, own_i, own_j))


@kernel
def self_distances(scorer: Scorer) -> Floats:
    """How far each row is from a copy of itself, which several measures do not put at 0."""
    distances = np.empty(len(scorer.slots))
    for row in range(len(distances)):
        distances[row] = pair_distance(scorer, AVERAGE, row, row)
    return distances
