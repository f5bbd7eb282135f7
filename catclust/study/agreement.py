"""How far several partitions of the same rows agree."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from catclust.criteria.rand import index_of_cells, tally
from catclust.measures import distinct_rows
from catclust.table import Codes, Floats, Table, Variable


def agreement(partitions: Sequence[Codes], k: int) -> Floats:
    """The adjusted Rand index of each pair of partitions, whose k clusters count from 0."""
    # Taken as the columns of a table, the partitions have few distinct rows, and those are enough.
    codes, clusters = np.array(partitions).T, tuple(map(str, range(k)))
    variables = tuple(Variable(str(place), str(place), clusters) for place in range(len(partitions)))
    rows = distinct_rows(Table(codes, variables, np.arange(len(codes)), len(codes)))
    columns = {
        int(variable.name): column.astype(np.int64)
        for variable, column in zip(rows.variables, rows.codes.T, strict=True)
    }
    matrix = np.ones((len(partitions), len(partitions)))
    for a, b in combinations(range(len(partitions)), 2):
        matrix[a, b] = matrix[b, a] = index_of_cells(*tally(columns[a], columns[b], rows.counts))
    return matrix
