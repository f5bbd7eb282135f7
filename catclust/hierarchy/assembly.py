"""Turning a list of merges into SciPy's linkage matrix."""

from typing import NamedTuple

import numpy as np

from catclust.compiling import kernel
from catclust.hierarchy.forest import find_root
from catclust.table import Floats, Integers


class Repeats(NamedTuple):
    """The identical rows that each leaf of the merges stands for."""

    leaf_of_row: Integers
    counts: Integers
    heights: Floats
    """Where each leaf's rows merge with each other."""


@kernel
def group_rows(groups: Integers, counts: Integers) -> Integers:
    """The rows of group 0, then of group 1 and so on: a stable sort in one pass."""
    places = np.cumsum(counts) - counts
    order = np.empty(len(groups), np.int64)
    for row, group in enumerate(groups):
        order[places[group]] = row
        places[group] += 1
    return order


@kernel
def assemble(merges: Integers, heights: Floats, repeats: Repeats) -> Floats:
    """Each merge names a leaf of either cluster, and comes after the merges that made those clusters."""
    counts = repeats.counts
    n_leaves, n = len(counts), len(repeats.leaf_of_row)
    rows, starts = group_rows(repeats.leaf_of_row, counts), np.cumsum(counts) - counts
    levels = _levels(merges, heights, repeats)
    matrix = np.empty((n - 1, 4))
    parents, nodes, sizes = np.arange(n_leaves), np.empty(n_leaves, np.int64), counts.copy()
    step = 0
    for event in np.argsort(levels, kind="mergesort"):
        if event < n_leaves:
            nodes[event] = rows[starts[event]]
            for joined in range(1, counts[event]):
                matrix[step, 0], matrix[step, 1] = nodes[event], rows[starts[event] + joined]
                matrix[step, 2], matrix[step, 3] = levels[event], joined + 1
                nodes[event] = n + step
                step += 1
        else:
            a = find_root(parents, merges[event - n_leaves, 0])
            b = find_root(parents, merges[event - n_leaves, 1])
            matrix[step, 0], matrix[step, 1] = nodes[a], nodes[b]
            matrix[step, 2], matrix[step, 3] = levels[event], sizes[a] + sizes[b]
            parents[b], nodes[a], sizes[a] = a, n + step, sizes[a] + sizes[b]
            step += 1
    return matrix


@kernel
def _levels(merges: Integers, heights: Floats, repeats: Repeats) -> Floats:
    """The height of each leaf, then of each merge.

    Rounding can put a merge just below one inside it, which sorting would turn inside out; it is raised.
    """
    n_leaves = len(repeats.counts)
    levels, reached, parents = np.empty(2 * n_leaves - 1), np.empty(n_leaves), np.arange(n_leaves)
    for leaf in range(n_leaves):
        levels[leaf] = reached[leaf] = repeats.heights[leaf] if repeats.counts[leaf] > 1 else -np.inf
    for step in range(len(merges)):
        a, b = find_root(parents, merges[step, 0]), find_root(parents, merges[step, 1])
        levels[n_leaves + step] = reached[a] = max(heights[step], reached[a], reached[b])
        parents[b] = a
    return levels
