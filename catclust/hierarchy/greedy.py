"""Exact merging from the closest pairs alone.

No linkage here brings a merged cluster nearer to a third than the nearer of its halves was. So every two
clusters that are now within the limit have a queued pair, between them or their parts, that is no farther.
Take pairs closest first: one whose clusters are both unchanged is a closest pair of all, and is merged;
any other is worked out afresh and queued again.
"""

import heapq

import numpy as np

from catclust.compiling import kernel
from catclust.hierarchy.forest import Forest, cluster_distance, find_root, grown_distance, join
from catclust.hierarchy.linkages import SINGLE
from catclust.hierarchy.near_pairs import NearPairs, pair_at
from catclust.hierarchy.scorer import Scorer
from catclust.table import Floats, Integers


@kernel
def merge_near_pairs(
    scorer: Scorer, forest: Forest, near: NearPairs, most_merges: int, budget: int
) -> tuple[Integers, Floats]:
    """Merges, each as a leaf of either cluster, and their heights.

    It stops when the pairs run out, or when it has scored `budget` leaf pairs: by then a new scan is cheaper.
    """
    n_nodes = len(forest.parents)
    merges, heights, n_merges = np.empty((most_merges, 2), np.int64), np.empty(most_merges), 0
    # The latest distance worked out for two first leaves. A collision forgets one, which only repeats work.
    n_places = len(near.distances) // 4 + 1
    known_nodes, known_distances = np.zeros((n_places, 2), np.int32), np.empty(n_places)
    requeued = [(np.inf, 0)]
    taken = spent = 0

    # Near the end it pays to overspend: the last few merges would otherwise cost a scan of their own.
    while n_merges < most_merges and (
        spent < budget or (spent < 2 * budget and 5 * n_merges > 4 * most_merges)
    ):
        if taken < len(near.distances) and near.distances[taken] <= requeued[0][0]:
            distance, (a, b) = near.distances[taken], pair_at(near.pairs, taken)
            taken += 1
        else:
            distance, key = heapq.heappop(requeued)
            a, b = key >> 32, key & 0xFFFFFFFF
        # The first pair is a closest one even if rounding put it past the limit, so every round merges.
        if distance > near.limit and n_merges > 0:
            break
        root_a, root_b = find_root(forest.parents, a), find_root(forest.parents, b)
        if root_a == root_b:
            continue

        if (root_a == a and root_b == b) or forest.linkage == SINGLE:
            merges[n_merges, 0], merges[n_merges, 1] = (
                forest.first_leaves[root_a],
                forest.first_leaves[root_b],
            )
            heights[n_merges] = distance
            join(forest, root_a, root_b, distance, n_nodes // 2 + n_merges)
            n_merges += 1
            continue

        first_a, first_b = forest.first_leaves[root_a], forest.first_leaves[root_b]
        if first_a > first_b:
            root_a, root_b, first_a, first_b = root_b, root_a, first_b, first_a
        mixed = ((first_a << 32 | first_b) * 0x2545F4914F6CDD1D >> 32) & 0xFFFFFFFF
        place = mixed * n_places >> 32
        old_a, old_b = pair_at(known_nodes, place)
        if old_a == root_a and old_b == root_b:
            continue
        if forest.first_leaves[old_a] == first_a and forest.first_leaves[old_b] == first_b:
            known = known_distances[place]
            distance, scored = grown_distance(scorer, forest, root_a, root_b, near.limit, old_a, old_b, known)
        else:
            distance, scored = cluster_distance(scorer, forest, root_a, root_b, near.limit)
        known_nodes[place, 0], known_nodes[place, 1], known_distances[place] = root_a, root_b, distance
        spent += scored
        if distance <= near.limit:
            heapq.heappush(requeued, (distance, max(root_a, root_b) << 32 | min(root_a, root_b)))
    return merges[:n_merges], heights[:n_merges]
