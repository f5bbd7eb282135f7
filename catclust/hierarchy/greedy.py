"""Exact merging from the closest pairs alone.

No linkage here brings a merged cluster nearer to a third than the nearer of its halves was. So every two
clusters that are now within the limit have a queued pair, between them or their parts, that is no farther.
Take pairs closest first: one whose clusters are both unchanged is a closest pair of all, and is merged;
any other is worked out afresh and queued again.
"""

import heapq

import numpy as np

from catclust.compiling import kernel
from catclust.hierarchy.forest import Forest, cluster_distance, find_root, join
from catclust.hierarchy.linkages import SINGLE
from catclust.hierarchy.near_pairs import NearPairs
from catclust.hierarchy.scorer import Scorer
from catclust.table import Floats, Integers

_MEMORY_OF_PAIRS = 1 << 17


@kernel
def merge_near_pairs(
    scorer: Scorer, forest: Forest, near: NearPairs, most_merges: int, budget: int
) -> tuple[Integers, Floats]:
    """Merges, each as a leaf of either cluster, and their heights.

    It stops when the pairs run out, or when it has scored `budget` leaf pairs: by then a new scan is cheaper.
    """
    n_nodes = len(forest.parents)
    merges, heights, n_merges = np.empty((most_merges, 2), np.int64), np.empty(most_merges), 0
    # Many old pairs lead to the same two clusters. Forgetting one only repeats some work.
    worked_out = np.zeros(min(_MEMORY_OF_PAIRS, 16 * n_nodes) | 1, np.int64)
    requeued = [(np.inf, 0)]
    taken = 0

    while n_merges < most_merges and budget > 0:
        if taken < len(near.distances) and near.distances[taken] <= requeued[0][0]:
            distance, a, b = (
                near.distances[taken],
                np.int64(near.pairs[taken, 0]),
                np.int64(near.pairs[taken, 1]),
            )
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

        key = max(root_a, root_b) << 32 | min(root_a, root_b)
        place = np.uint32((key * 0x2545F4914F6CDD1D) >> 32) % np.uint32(len(worked_out))
        if worked_out[place] != key:
            worked_out[place] = key
            distance, scored = cluster_distance(scorer, forest, root_a, root_b, near.limit)
            budget -= scored
            if distance <= near.limit:
                heapq.heappush(requeued, (distance, key))
    return merges[:n_merges], heights[:n_merges]
