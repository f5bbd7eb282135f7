"""Turning a list of merges into SciPy's linkage matrix."""

import numpy as np

from catclust.compiling import kernel
from catclust.hierarchy.forest import find_root
from catclust.table import Floats, Integers


def assemble(merges: Integers, heights: Floats) -> Floats:
    """Each merge names a leaf of either cluster, and comes after the merges that made those clusters."""
    heights = _never_falling(merges, heights)
    return _number_nodes(merges, heights, np.argsort(heights, kind="stable"))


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
def _never_falling(merges: Integers, heights: Floats) -> Floats:
    """Rounding can put a merge just below one inside it, which sorting would then turn inside out."""
    parents = np.arange(len(merges) + 1)
    reached = np.full(len(parents), -np.inf)
    raised = np.empty_like(heights)
    for step in range(len(merges)):
        a, b = find_root(parents, merges[step, 0]), find_root(parents, merges[step, 1])
        raised[step] = reached[a] = max(heights[step], reached[a], reached[b])
        parents[b] = a
    return raised


@kernel
def _number_nodes(merges: Integers, heights: Floats, order: Integers) -> Floats:
    n = len(merges) + 1
    parents = np.arange(2 * n - 1)
    matrix = np.empty((n - 1, 4))
    for step, merge in enumerate(order):
        matrix[step, 2], matrix[step, 3] = heights[merge], 0
        for side in range(2):
            child = find_root(parents, merges[merge, side])
            parents[child] = n + step
            matrix[step, side] = child
            matrix[step, 3] += 1 if child < n else matrix[child - n, 3]
    return matrix
