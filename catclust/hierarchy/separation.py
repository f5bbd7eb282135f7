"""Silhouette and Dunn for any number of nested partitions, in one pass over the pairs and with no matrix."""

from typing import NamedTuple

import numpy as np

from catclust.compiling import inner_kernel, kernel
from catclust.hierarchy.clusters import Clusters, scan, singletons
from catclust.hierarchy.lanes import WIDTH, load, store
from catclust.hierarchy.linkages import AVERAGE, COMPLETE, SINGLE
from catclust.hierarchy.matrices import scorer_of
from catclust.hierarchy.scorer import Scorer
from catclust.hierarchy.tiles import new_workspace, pool, score_tile
from catclust.measures import Scores
from catclust.table import Floats, Integers


class Separation(NamedTuple):
    """One value for each partition."""

    silhouette: Floats
    least_between: Floats
    greatest_within: Floats


class _Parts(NamedTuple):
    part: Integers
    counts: Integers
    clusters_of_parts: Integers
    sizes: Integers


def separation(
    scores: Scores, rows: Integers, counts: Integers, part: Integers, clusters_of_parts: Integers
) -> Separation:
    """Distinct row `rows[i]` stands `counts[i]` times in `part[i]`.

    Each row of `clusters_of_parts` is a partition, giving the cluster (from 0) of each part.
    """
    part_sizes = np.bincount(part, counts)
    sizes = np.array(
        [np.bincount(clusters, part_sizes, len(part_sizes)) for clusters in clusters_of_parts]
    ).astype(np.int64)
    scorer = scorer_of(scores, np.float64).take(rows)
    found = np.array(
        scan(_separate, scorer, singletons(len(rows)), _Parts(part, counts, clusters_of_parts, sizes))
    )
    return Separation(
        found[:, 0].sum(axis=0) / counts.sum(), found[:, 1].min(axis=0), found[:, 2].max(axis=0)
    )


@kernel
def _separate(scorer: Scorer, leaves: Clusters, blocks: Integers, parts: _Parts) -> Floats:
    work = new_workspace(scorer, leaves)
    tile = work.tile
    n, (n_partitions, n_parts) = len(parts.part), parts.clusters_of_parts.shape
    found = np.zeros((3, n_partitions))
    found[1] = np.inf
    sums, lows, highs = np.empty((n_parts, WIDTH)), np.empty((n_parts, WIDTH)), np.empty((n_parts, WIDTH))
    totals = np.empty(n_parts)
    for block in blocks:
        first, last = leaves.blocks[block], leaves.blocks[block + 1]
        sums[:], lows[:], highs[:] = 0.0, np.inf, 0.0
        for begin in range(0, n, len(tile)):
            end = min(begin + len(tile), n)
            score_tile(scorer, leaves, block, begin, end, work)
            for row in range(begin, end):
                part = parts.part[row]
                if first <= row < last:
                    # A row is no neighbour of itself, though its copies are.
                    sums[part, row - first] -= tile[row - begin, row - first] * (parts.counts[row] > 1)
                    tile[row - begin, row - first] *= parts.counts[row] > 1
                distances, at = load(tile, (row - begin) * WIDTH), part * WIDTH
                store(sums, at, pool(AVERAGE, load(sums, at), distances, parts.counts[row]))
                store(lows, at, pool(SINGLE, load(lows, at), distances, 1))
                store(highs, at, pool(COMPLETE, load(highs, at), distances, 1))

        for partition in range(n_partitions):
            cluster_of = parts.clusters_of_parts[partition]
            for lane in range(last - first):
                home = cluster_of[parts.part[first + lane]]
                totals[:] = 0.0
                for part in range(n_parts):
                    totals[cluster_of[part]] += sums[part, lane]
                    if cluster_of[part] == home:
                        found[2, partition] = max(found[2, partition], highs[part, lane])
                    else:
                        found[1, partition] = min(found[1, partition], lows[part, lane])
                found[0, partition] += parts.counts[first + lane] * _width(
                    totals, parts.sizes[partition], home
                )
    return found


@inner_kernel
def _width(totals: Floats, sizes: Integers, home: int) -> float:
    """One row's silhouette width, from its summed dissimilarity to each cluster. A row alone has 0."""
    within, nearest = totals[home] / (sizes[home] - 1), np.inf
    for cluster in range(len(sizes)):
        if cluster != home and sizes[cluster] > 0:
            nearest = min(nearest, totals[cluster] / sizes[cluster])
    if sizes[home] == 1 or nearest == within:
        return 0.0
    return float((nearest - within) / max(nearest, within))
