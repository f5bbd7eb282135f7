"""Scans that keep every pair, or the largest."""

from typing import Any

import numpy as np

from catclust.compiling import kernel
from catclust.hierarchy.clusters import Clusters, scan, singletons
from catclust.hierarchy.lanes import WIDTH, load, store
from catclust.hierarchy.linkages import COMPLETE
from catclust.hierarchy.scorer import Reals, Scorer, pack
from catclust.hierarchy.tiles import new_workspace, pool, score_tile
from catclust.measures import Scores
from catclust.runtime import running
from catclust.table import Floats, Integers


def scorer_of(scores: Scores, precision: type[np.floating[Any]]) -> Scorer:
    """Pack a measure, and settle what its undefined pairs are worth if that depends on the data."""
    scorer = pack(scores, precision)
    if scores.undefined is not None:
        return scorer
    with running(progress=None):
        largest = max(scan(_largest, scorer, singletons(len(scorer.slots))))
    return scorer._replace(undefined=largest + 1)


def square_matrix(scorer: Scorer, clusters: Clusters) -> Reals:
    """Linkage distances in the scorer's precision, with rows padded to whole lanes."""
    n = len(clusters.sizes)
    matrix = padded_square(n, scorer.tables.dtype)
    scan(_fill_square, scorer, clusters, matrix)
    return matrix


def padded_square(n: int, precision: np.dtype[Any]) -> Reals:
    # An odd number of lanes to a row keeps a column's cells from competing for the same cache sets.
    return np.empty((n, (-(-n // WIDTH) | 1) * WIDTH), precision)


def row_distances(scorer: Scorer, places: Integers, n_rows: int, square: bool) -> Floats:
    """The dissimilarities of the scorer's rows, which stand at `places` among `n_rows`; NaN elsewhere."""
    size = n_rows * n_rows if square else n_rows * (n_rows - 1) // 2
    distances = np.empty(size) if len(places) == n_rows else np.full(size, np.nan)
    scan(_fill_distances, scorer, singletons(len(places)), places, n_rows, square, distances)
    return distances.reshape(n_rows, n_rows) if square else distances


@kernel
def _fill_square(scorer: Scorer, clusters: Clusters, blocks: Integers, matrix: Reals) -> None:
    work = new_workspace(scorer, clusters)
    tile = work.tile
    for block in blocks:
        first, last = clusters.blocks[block], clusters.blocks[block + 1]
        for begin in range(0, last, len(tile)):
            end = min(begin + len(tile), last)
            score_tile(scorer, clusters, block, begin, end, work)
            for row in range(begin, end):
                if last - first == WIDTH:
                    store(matrix, row * matrix.shape[1] + first, load(tile, (row - begin) * WIDTH))
                else:
                    for lane in range(last - first):
                        matrix[row, first + lane] = tile[row - begin, lane]
            # The mirror image, in strips short enough to stay in the nearest cache.
            for strip in range(begin, min(end, first), 32):
                for lane in range(last - first):
                    for row in range(np.uint64(strip), np.uint64(min(strip + 32, end, first))):
                        matrix[np.uint64(first + lane), row] = tile[row - np.uint64(begin), lane]


@kernel
def _fill_distances(
    scorer: Scorer, clusters: Clusters, blocks: Integers, places: Integers, n: int, square: bool, out: Floats
) -> None:
    work = new_workspace(scorer, clusters)
    tile = work.tile
    for block in blocks:
        first, last = clusters.blocks[block], clusters.blocks[block + 1]
        for begin in range(0, last, len(tile)):
            end = min(begin + len(tile), last)
            score_tile(scorer, clusters, block, begin, end, work)
            for row in range(begin, end):
                i = places[row]
                row_start = i * n if square else i * n - (i + 1) * (i + 2) // 2
                for column in range(max(first, row + 1), last):
                    out[row_start + places[column]] = tile[row - begin, column - first]
            if square:
                for column in range(first, last):
                    for row in range(begin, min(end, column)):
                        out[places[column] * n + places[row]] = tile[row - begin, column - first]
                    out[places[column] * (n + 1)] = 0.0


@kernel
def _largest(scorer: Scorer, clusters: Clusters, blocks: Integers) -> float:
    work = new_workspace(scorer, clusters)
    largest = np.zeros(WIDTH)
    for block in blocks:
        first, last = clusters.blocks[block], clusters.blocks[block + 1]
        for begin in range(0, last, len(work.tile)):
            end = min(begin + len(work.tile), last)
            score_tile(scorer, clusters, block, begin, end, work)
            for row in range(begin, end):
                if row < first and last - first == WIDTH:
                    store(
                        largest,
                        0,
                        pool(COMPLETE, load(largest, 0), load(work.tile, (row - begin) * WIDTH), 1),
                    )
                else:
                    for lane in range(max(0, row + 1 - first), last - first):
                        largest[lane] = max(largest[lane], work.tile[row - begin, lane])
    return float(largest.max())
