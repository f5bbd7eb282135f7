"""Compiling ahead of the first request."""

import numpy as np

from catclust.clustering.matrix import distances
from catclust.clustering.trees import cluster
from catclust.hierarchy import link_rows
from catclust.hierarchy.plan import Plan
from catclust.measures import MEASURES, distinct_rows


def warm_up() -> None:
    """Compile, or load from the cache, every kernel that the analyses of rows can reach."""
    result = cluster(np.arange(60).reshape(20, 3) % 7, criteria=["silhouette"])
    result.tree.leaf_order()
    distances(result.table)
    rows = distinct_rows(result.table)
    # One linkage for each precision, and a plan that uses both ways of merging.
    for linkage in ("average", "ward"):
        link_rows(
            rows, MEASURES["lin"].scores(rows), linkage, plan=Plan(matrix_side=2, near_pairs=9, budget=99)
        )
