"""The scoring kernel: linkage distances from a run of clusters to one block of clusters.

Each cluster of the block has its own lanes, and its leaves lie in layers one behind another. For a
layer, the score tables are expanded once, so that any row's sums against all its lanes are one vector
addition per term. Every use of the pairs (matrix, near pairs, distances, silhouettes) reads these tiles.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catclust.compiling import Index, inner_kernel, kernel
from catclust.hierarchy.clusters import Clusters, ward_distance
from catclust.hierarchy.lanes import WIDTH, Lanes, load, spread, store, where_above
from catclust.hierarchy.linkages import COMPLETE, SINGLE, WARD
from catclust.hierarchy.pairs import apply_link, cell, gap
from catclust.hierarchy.scorer import Reals, Scorer
from catclust.table import Floats, Integers

_LEAST_TILE_ROWS = 256
MOST_TILE_ROWS = 8192


class Workspace(NamedTuple):
    """One thread's buffers."""

    tile: Floats
    """The result: clusters of the run by clusters of the block."""
    expanded: Reals
    """Each table's slots against the lanes; then the lanes' positions; then their own terms."""
    lane_leaves: Integers
    lane_slots: NDArray[np.uint32]
    lane_values: Floats
    """The lanes' leaf weights, cluster sizes and cluster spreads."""
    holds: Integers
    """The block and layer that `expanded` is for."""


@kernel
def new_workspace(scorer: Scorer, clusters: Clusters) -> Workspace:
    n_slots, n_terms = len(scorer.cell_row), scorer.slots.shape[1]
    # Blocks of several layers are expanded anew for each tile, which longer tiles repay.
    layered = len(clusters.sizes) < len(scorer.slots)
    rows = min(max(_LEAST_TILE_ROWS, layered * 32 * n_slots // n_terms), MOST_TILE_ROWS)
    lane_values = np.ones((3, WIDTH))
    return Workspace(
        _aligned(rows, lane_values),
        _aligned(len(scorer.tables) * n_slots + scorer.positions.shape[1] + 1, scorer.tables),
        np.zeros(WIDTH, np.int64),
        np.zeros(WIDTH, np.uint32),
        lane_values,
        np.full(2, -1),
    )


@kernel
def _aligned(rows: int, like: Reals) -> Any:
    """Rows of lanes that start on a cache line; one that straddles two takes twice as long to load."""
    buffer = np.empty((rows + 1) * WIDTH, like.dtype)
    skip = (64 - np.int64(buffer.ctypes.data) % 64) // buffer.itemsize
    return buffer[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@kernel
def score_tile(scorer: Scorer, clusters: Clusters, block: int, begin: int, end: int, work: Workspace) -> None:
    """Fill `work.tile` for the clusters from `begin` up to `end` against those of the block."""
    first = clusters.blocks[block]
    count = clusters.blocks[block + 1] - first
    lanes_each = WIDTH // count
    depth = (clusters.starts[first + 1] - clusters.starts[first] + lanes_each - 1) // lanes_each
    for layer in range(depth):
        if work.holds[0] != block or work.holds[1] != layer:
            _expand(scorer, clusters, block, layer, work)
        if count == WIDTH and clusters.starts[end] - clusters.starts[begin] == end - begin:
            _set_leaves(scorer, clusters, begin, end, work)
        else:
            _add_layer(scorer, clusters, begin, end, layer == 0, work)

    if lanes_each > 1:
        for row in range(end - begin):
            for lane in range(count, count * lanes_each):
                home = lane % count
                work.tile[row, home] = pool(clusters.linkage, work.tile[row, home], work.tile[row, lane], 1.0)
    if clusters.linkage == WARD:
        sizes, spreads = load(work.lane_values, WIDTH), load(work.lane_values, 2 * WIDTH)
        for cluster in range(begin, end):
            at = (cluster - begin) * WIDTH
            mean = load(work.tile, at)
            store(
                work.tile,
                at,
                ward_distance(mean, clusters.sizes[cluster], clusters.spreads[cluster], sizes, spreads),
            )


@inner_kernel
def pool(linkage: int, so_far: Lanes, distance: Lanes, weight: Lanes) -> Lanes:
    """Take one more dissimilarity into a linkage distance."""
    if linkage == SINGLE:
        return where_above(so_far, distance, distance, so_far)
    if linkage == COMPLETE:
        return where_above(distance, so_far, distance, so_far)
    return so_far + distance * weight


@inner_kernel
def empty_pool(linkage: int) -> float:
    return np.inf if linkage == SINGLE else 0.0


@inner_kernel
def _expand(scorer: Scorer, clusters: Clusters, block: int, layer: int, work: Workspace) -> None:
    first = clusters.blocks[block]
    count = clusters.blocks[block + 1] - first
    for lane in range(WIDTH):
        cluster = first + lane % count
        leaf = clusters.starts[cluster] + layer * (WIDTH // count) + lane // count
        # A spare lane repeats a leaf at weight 0, which changes no mean, least or greatest.
        spare = leaf >= clusters.starts[cluster + 1]
        work.lane_leaves[lane] = clusters.starts[cluster] if spare else leaf
        work.lane_values[0, lane] = 0.0 if spare else clusters.leaf_weights[leaf]
        work.lane_values[1, lane] = clusters.sizes[cluster]
        work.lane_values[2, lane] = clusters.spreads[cluster]

    n_slots = len(scorer.cell_row)
    for term in range(scorer.slots.shape[1]):
        for lane in range(WIDTH):
            work.lane_slots[lane] = scorer.slots[work.lane_leaves[lane], term]
        for table in range(len(scorer.tables)):
            for slot in range(scorer.starts[term], scorer.starts[term + 1]):
                place = np.uint64(table * n_slots + slot)
                for lane in range(WIDTH):
                    meeting = cell(scorer, np.uint32(slot), work.lane_slots[lane])
                    work.expanded[place, lane] = scorer.tables[table, meeting]
    extra = len(scorer.tables) * n_slots
    for lane in range(WIDTH):
        for quantity in range(scorer.positions.shape[1]):
            work.expanded[extra + quantity, lane] = scorer.positions[work.lane_leaves[lane], quantity]
        work.expanded[len(work.expanded) - 1, lane] = scorer.own[work.lane_leaves[lane]]
    work.holds[0], work.holds[1] = block, layer


@inner_kernel
def _set_leaves(scorer: Scorer, clusters: Clusters, begin: int, end: int, work: Workspace) -> None:
    """A run of single leaves needs no pooling: the block's clusters are no larger."""
    for row in range(end - begin):
        leaf = np.uint64(clusters.starts[begin] + row)
        store(work.tile, row * WIDTH, _row_distances(scorer, clusters.linkage, leaf, work.expanded))


@inner_kernel
def _add_layer(
    scorer: Scorer, clusters: Clusters, begin: int, end: int, is_first: bool, work: Workspace
) -> None:
    linkage = clusters.linkage
    for cluster in range(begin, end):
        pooled = spread(empty_pool(linkage), work.tile)
        for leaf in range(np.uint64(clusters.starts[cluster]), np.uint64(clusters.starts[cluster + 1])):
            distances = _row_distances(scorer, linkage, leaf, work.expanded)
            pooled = pool(linkage, pooled, spread(distances, work.tile), clusters.leaf_weights[leaf])
        at = (cluster - begin) * WIDTH
        so_far = spread(empty_pool(linkage), work.tile) if is_first else load(work.tile, at)
        store(work.tile, at, pool(linkage, so_far, pooled, load(work.lane_values, 0)))


@inner_kernel
def _row_distances(scorer: Scorer, linkage: int, row: Index, expanded: Reals) -> Lanes:
    n_slots = len(scorer.cell_row)
    total = second = spread(0, expanded)
    for term in range(scorer.slots.shape[1]):
        total = total + load(expanded, np.int64(scorer.slots[row, term]) * WIDTH)
    if len(scorer.tables) > 1:
        for term in range(scorer.slots.shape[1]):
            second = second + load(expanded, (n_slots + scorer.slots[row, term]) * WIDTH)
    for quantity in range(scorer.positions.shape[1]):
        theirs = load(expanded, (len(scorer.tables) * n_slots + quantity) * WIDTH)
        total = total + gap(theirs, scorer.positions[row, quantity])
    own = load(expanded, (len(expanded) - 1) * WIDTH)
    return apply_link(scorer, linkage, total, second, scorer.own[row], own)
