"""The adjusted Rand index of Hubert and Arabie."""

import numpy as np
from numpy.typing import ArrayLike

from catclust.table import Integers


def adjusted_rand_index(a: ArrayLike, b: ArrayLike) -> float:
    """The agreement of two labellings of the same rows: 1 if they are one partition, about 0 by chance."""
    first, second = (np.unique(np.asarray(labels), return_inverse=True)[1] for labels in (a, b))
    return index_of_cells(*tally(first, second))


def tally(a: Integers, b: Integers, counts: Integers | None = None) -> tuple[Integers, Integers, Integers]:
    """The cells of the cross-table of two codings from 0 that are not empty: a, b and the count."""
    width = int(b.max(initial=0)) + 1
    keys = a * width + b
    if int(a.max(initial=0)) * width <= 4 * len(a):
        totals = np.bincount(keys, counts)
        cells = np.flatnonzero(totals)
        totals = totals[cells]
    else:
        cells, cell_of = np.unique(keys, return_inverse=True)
        totals = np.bincount(cell_of, counts)
    return cells // width, cells % width, totals.astype(np.int64)


def index_of_cells(a: Integers, b: Integers, counts: Integers) -> float:
    def pairs(sizes: ArrayLike) -> int:
        whole = np.asarray(sizes, np.int64)
        return int(whole @ (whole - 1)) // 2

    both, everything = pairs(counts), pairs([counts.sum()])
    in_a, in_b = pairs(np.bincount(a, counts)), pairs(np.bincount(b, counts))
    return index_of_pairs(both, in_a, in_b, everything)


def index_of_pairs(both: int, in_a: int, in_b: int, everything: int) -> float:
    """From the pairs of rows that share a cluster in both partitions, and in each; and all pairs."""
    # Python's integers keep these products exact; they pass 64 bits at about 80,000 rows.
    most = everything * (in_a + in_b) - 2 * in_a * in_b
    return 2 * (everything * both - in_a * in_b) / most if most else 1.0
