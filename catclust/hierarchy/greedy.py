"""Exact merging from the closest pairs alone.

No linkage here brings a merged cluster nearer to a third than the nearer of its halves was. So every two
clusters that are now within the limit have a queued pair, between them or their parts, that is no farther.
Take pairs closest first: one whose clusters are both unchanged is a closest pair of all, and is merged;
any other is worked out afresh and queued again.
"""

import heapq
from typing import NamedTuple

import numpy as np

from catclust.compiling import inner_kernel, kernel
from catclust.hierarchy.forest import Forest, cluster_distance, find_root, grown_distance, join
from catclust.hierarchy.linkages import SINGLE
from catclust.hierarchy.near_pairs import NearPairs, Pairs, pair_at
from catclust.hierarchy.scorer import Scorer
from catclust.runtime import SHARE_DONE, STOP
from catclust.table import Floats, Integers

# Fewer leaf pairs than this are scored faster than their distance is fetched from memory.
_WORTH_KNOWING = 16


class _Known(NamedTuple):
    """The latest distance between two growing clusters, found by their first leaves.

    Two pairs may claim one place. Forgetting one only repeats work.
    """

    nodes: Pairs
    distances: Floats


@kernel
def merge_near_pairs(
    scorer: Scorer, forest: Forest, near: NearPairs, most_merges: int, budget: int, status: Floats
) -> tuple[Integers, Floats]:
    """Merges, each as a leaf of either cluster, and their heights.

    It stops when the pairs run out, or when it has scored `budget` leaf pairs and a new scan is cheaper.
    """
    merges, heights = np.empty((most_merges, 2), np.int64), np.empty(most_merges)
    known = _known_from(forest, near)
    requeued = [(np.inf, 0)]
    n_merges = taken = spent = 0
    per_merge, per_pair = 1 / most_merges, 0.5 / budget

    # Near the end it pays to overspend: the last few merges would otherwise cost a scan of their own.
    while n_merges < most_merges and spent < (2 * budget if 5 * n_merges > 4 * most_merges else budget):
        status[SHARE_DONE] = max(n_merges * per_merge, spent * per_pair)
        if status[STOP]:
            break
        if taken < len(near.distances) and near.distances[taken] <= requeued[0][0]:
            distance, (a, b) = near.distances[taken], pair_at(near.pairs, taken)
            taken += 1
        else:
            distance, both = heapq.heappop(requeued)
            a, b = both >> 32, both & 0xFFFFFFFF
        # The first pair is a closest one even if rounding put it past the limit, so every round merges.
        if distance > near.limit and n_merges > 0:
            break
        root_a, root_b = find_root(forest.parents, a), find_root(forest.parents, b)
        if root_a == root_b:
            continue
        if (root_a == a and root_b == b) or forest.linkage == SINGLE:
            merges[n_merges, 0] = forest.first_leaves[root_a]
            merges[n_merges, 1] = forest.first_leaves[root_b]
            heights[n_merges] = distance
            join(forest, root_a, root_b, distance, len(forest.parents) // 2 + n_merges)
            n_merges += 1
        else:
            distance, scored = _work_out(scorer, forest, known, root_a, root_b, near.limit)
            spent += scored
            if distance <= near.limit:
                heapq.heappush(requeued, (distance, max(root_a, root_b) << 32 | min(root_a, root_b)))
    return merges[:n_merges], heights[:n_merges]


@kernel
def _known_from(forest: Forest, near: NearPairs) -> _Known:
    n_places = len(near.distances) // 2 + 1
    known = _Known(np.zeros((n_places, 2), np.int32), np.empty(n_places))
    first, last = forest.first_leaves, forest.last_leaves
    # Closest last, since those will be wanted first.
    for index in range(len(near.distances) - 1, -1, -1):
        a, b = pair_at(near.pairs, index)
        if (last[a] - first[a] + 1) * (last[b] - first[b] + 1) >= _WORTH_KNOWING:
            place, a, b = _place(forest, known, a, b)
            known.nodes[place, 0], known.nodes[place, 1], known.distances[place] = a, b, near.distances[index]
    return known


@inner_kernel
def _place(forest: Forest, known: _Known, a: int, b: int) -> tuple[int, int, int]:
    """Where a pair is remembered, and its nodes in the order that they are remembered in."""
    if forest.first_leaves[a] > forest.first_leaves[b]:
        a, b = b, a
    mixed = ((forest.first_leaves[a] << 32 | forest.first_leaves[b]) * 0x2545F4914F6CDD1D >> 32) & 0xFFFFFFFF
    return mixed * len(known.distances) >> 32, a, b


@inner_kernel
def _work_out(
    scorer: Scorer, forest: Forest, known: _Known, a: int, b: int, limit: float
) -> tuple[float, int]:
    """The distance of two roots and the leaf pairs scored for it; infinity if it has been queued before."""
    place, a, b = _place(forest, known, a, b)
    old_a, old_b = pair_at(known.nodes, place)
    if old_a == a and old_b == b:
        return np.inf, 0
    first = forest.first_leaves
    if first[old_a] == first[a] and first[old_b] == first[b]:
        distance, scored = grown_distance(scorer, forest, a, b, limit, old_a, old_b, known.distances[place])
    else:
        distance, scored = cluster_distance(scorer, forest, a, b, limit)
    known.nodes[place, 0], known.nodes[place, 1], known.distances[place] = a, b, distance
    return distance, scored
