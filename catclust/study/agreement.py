"""How far several partitions of the same rows agree."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from catclust.compiling import kernel
from catclust.criteria.rand import index_of_pairs
from catclust.measures import distinct_rows
from catclust.table import Codes, Floats, Integers, Table, Variable


def agreement(partitions: Sequence[Codes], k: int) -> Floats:
    """The adjusted Rand index of each pair of partitions, whose k clusters count from 0."""
    # Taken as the columns of a table, the partitions have few distinct rows, and those are enough.
    codes, clusters = np.array(partitions).T, tuple(map(str, range(k)))
    n, count = codes.shape
    variables = tuple(Variable(str(place), str(place), clusters) for place in range(count))
    rows = distinct_rows(Table(codes, variables, np.arange(n), n))
    in_given_order = rows.codes.T.take(np.argsort([int(each.name) for each in rows.variables]), axis=0)
    pairs = _pairs_together(in_given_order, in_given_order.argsort(axis=1), rows.counts, k).tolist()
    matrix = np.ones((count, count))
    for a, b in combinations(range(count), 2):
        matrix[a, b] = matrix[b, a] = index_of_pairs(pairs[a][b], pairs[a][a], pairs[b][b], n * (n - 1) // 2)
    return matrix


@kernel
def _pairs_together(
    partitions: NDArray[np.int32], by_cluster: Integers, counts: Integers, k: int
) -> Integers:
    """For partitions a <= b, the pairs of rows that share a cluster in both. Rows stand `counts` times."""
    pairs = np.zeros((len(partitions), len(partitions)), np.int64)
    # One row of the cross-table of a and b at a time: `met` is valid where `met_in` names that row.
    met, met_in = np.zeros(k, np.int64), np.empty(k, np.int64)
    for a in range(len(partitions)):
        for b in range(a, len(partitions)):
            met_in[:] = -1
            for row in by_cluster[a]:
                cluster, count = partitions[b, row], counts[row]
                if met_in[cluster] != partitions[a, row]:
                    met[cluster], met_in[cluster] = 0, partitions[a, row]
                pairs[a, b] += met[cluster] * count + count * (count - 1) // 2
                met[cluster] += count
    return pairs
