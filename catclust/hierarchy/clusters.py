"""The clusters that are still to be merged, laid out for scanning all their pairs."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from catclust.compiling import inner_kernel, kernel
from catclust.hierarchy.lanes import WIDTH, Lanes
from catclust.hierarchy.linkages import AVERAGE, WARD
from catclust.hierarchy.scorer import Scorer
from catclust.runtime import in_parallel
from catclust.table import Floats, Integers

Outcome = TypeVar("Outcome")

_ADDITIONS_PER_TASK = 40_000_000
_BLOCKS_PER_TASK = 6
_MOST_TASKS = 256


class Clusters(NamedTuple):
    """Clusters in falling order of their number of leaves; the scorer's rows are in the same order."""

    linkage: int
    starts: Integers
    """Each cluster's first leaf, and the number of leaves at the end."""
    leaf_weights: Floats
    """Each leaf's part in its cluster's mean dissimilarity."""
    sizes: Floats
    """Rows of the table in each cluster."""
    spreads: Floats
    """For Ward: half the mean squared dissimilarity within each cluster."""
    blocks: Integers
    """The first cluster of each block that is scored side by side, and the number of clusters at the end."""


def leaf_clusters(counts: Integers, own_distances: Floats, linkage: int) -> Clusters:
    """Each leaf as a cluster of its identical rows, which lie at its own distance from each other."""
    n, sizes = len(counts), counts.astype(np.float64)
    spreads = (1 - 1 / sizes) * own_distances**2 / 2 if linkage == WARD else np.zeros(n)
    blocks = np.minimum(np.arange(0, n + WIDTH, WIDTH), n)
    return Clusters(linkage, np.arange(n + 1), np.ones(n), sizes, spreads, blocks)


def singletons(n: int) -> Clusters:
    """For scanning plain dissimilarities."""
    return leaf_clusters(np.ones(n, np.int64), np.zeros(n), AVERAGE)


@kernel
def into_blocks(n_leaves: Integers) -> Integers:
    """A block takes as long as its largest cluster, so it holds none of under half that size."""
    firsts = [0]
    for cluster in range(1, len(n_leaves)):
        if cluster - firsts[-1] == WIDTH or 2 * n_leaves[cluster] < n_leaves[firsts[-1]]:
            firsts.append(cluster)
    firsts.append(len(n_leaves))
    return np.array(firsts)


def scan_tasks(scorer: Scorer, clusters: Clusters) -> list[Integers]:
    """The blocks, dealt out into even tasks. Their number depends on the data, never on the threads."""
    n_blocks = len(clusters.blocks) - 1
    additions = len(scorer.slots) ** 2 * (scorer.slots.shape[1] + scorer.positions.shape[1] + 10)
    n_tasks = max(1, min(additions // _ADDITIONS_PER_TASK, n_blocks // _BLOCKS_PER_TASK, _MOST_TASKS))
    n_tasks += n_tasks > 1 and n_tasks % 2
    return [np.arange(task, n_blocks, n_tasks) for task in range(n_tasks)]


def scan(work: Callable[..., Outcome], scorer: Scorer, clusters: Clusters, *more: object) -> list[Outcome]:
    """Run the kernel `work(scorer, clusters, blocks, *more)` over all blocks."""
    return in_parallel(lambda blocks: work(scorer, clusters, blocks, *more), scan_tasks(scorer, clusters))


@inner_kernel
def ward_distance(mean: Lanes, size_a: Lanes, spread_a: Lanes, size_b: Lanes, spread_b: Lanes) -> Lanes:
    """Ward's squared distance, from the mean squared dissimilarity between two clusters.

    It is the closed form of the Lance-Williams recurrence, and holds for any dissimilarity.
    """
    return 2 * size_a * size_b / (size_a + size_b) * (mean - spread_a - spread_b)
