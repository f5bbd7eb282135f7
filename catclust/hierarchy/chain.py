"""Linkage on a square matrix, by the nearest-neighbour chain.

Only rows are touched. A merge is logged, and each other row replays the merges that it missed just
before it is read; writing the merged column at once would cost a cache miss for every row.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from catclust.compiling import inner_kernel, kernel
from catclust.hierarchy.lanes import WIDTH, Lanes, at_most, load, spread, store, where_above
from catclust.hierarchy.linkages import COMPLETE, SINGLE, WARD, WEIGHTED
from catclust.hierarchy.scorer import Reals
from catclust.hierarchy.tiles import pool
from catclust.runtime import SHARE_DONE, STOP
from catclust.table import Floats, Integers


class SizePenalty(NamedTuple):
    """Adds product * ln(ab) + mean * ln((a + b)/2) to the distance between clusters of a and b rows."""

    product: float = 0.0
    mean: float = 0.0


@kernel
def merge_all(
    matrix: Reals, counts: Floats, linkage: int, penalty: SizePenalty, status: Floats
) -> tuple[Integers, Floats]:
    """The merges, in no order of height, each as the two rows that stand for its clusters; and their heights.

    The matrix, whose rows are padded to whole lanes, is used up.
    """
    n, width = matrix.shape
    sizes = np.ones(width)
    for row in range(n):
        sizes[row] = counts[row]
        matrix[row, row] = np.inf
        matrix[row, n:] = np.inf
    merges = np.empty((n - 1, 2), np.int64)
    heights = np.empty(n - 1)
    factors = np.empty((n - 1, 2))
    replayed = np.zeros(n, np.int64)
    chain = np.empty(n, np.int64)
    reached_at = np.empty(n)
    in_chain = np.zeros(n, np.bool_)
    scratch = np.empty(WIDTH, matrix.dtype)
    length = 0

    for step in range(n - 1):
        status[SHARE_DONE] = step / n
        if status[STOP]:
            break
        if length == 0:
            # The lower row survives a merge, so row 0 is always a cluster.
            chain[0], reached_at[0], in_chain[0], length = 0, np.inf, True, 1
        while True:
            top = chain[length - 1]
            _replay(matrix, top, sizes[top], linkage, merges, factors, heights, replayed, step)
            nearest, distance = _nearest(matrix, top, sizes, penalty, scratch)
            # Rounding can make the matrix's halves differ, and so lead the chain back into itself.
            if distance >= reached_at[length - 1] or in_chain[nearest]:
                break
            chain[length], reached_at[length], in_chain[nearest] = nearest, distance, True
            length += 1

        length -= 2
        kept, gone = min(chain[length], top), max(chain[length], top)
        in_chain[kept] = in_chain[gone] = False
        other = chain[length]
        _replay(matrix, other, sizes[other], linkage, merges, factors, heights, replayed, step)
        a, b, height = sizes[kept], sizes[gone], reached_at[length + 1]
        merges[step, 0], merges[step, 1], heights[step] = kept, gone, height
        if linkage != WARD:
            a, b = (0.5, 0.5) if linkage == WEIGHTED else (a / (a + b), b / (a + b))
        factors[step, 0], factors[step, 1] = a, b
        for at in range(0, width, WIDTH):
            to_kept = spread(load(matrix, kept * width + at), sizes)
            to_gone = spread(load(matrix, gone * width + at), sizes)
            store(
                matrix, kept * width + at, _update(linkage, to_kept, to_gone, a, b, load(sizes, at), height)
            )
        matrix[kept, kept] = matrix[kept, gone] = np.inf
        sizes[kept] += sizes[gone]
        replayed[kept] = step + 1
    return merges, heights


@inner_kernel
def _update(linkage: int, to_a: Lanes, to_b: Lanes, a: float, b: float, size: Lanes, height: float) -> Lanes:
    """Lance and Williams: the distance to a merged cluster. a and b are sizes for Ward, else shares."""
    if linkage in (SINGLE, COMPLETE):
        return pool(linkage, to_a, to_b, 1.0)
    if linkage == WARD:
        return ((a + size) * to_a + (b + size) * to_b - size * height) / (a + b + size)
    return a * to_a + b * to_b


@inner_kernel
def _replay(
    matrix: Reals,
    row: int,
    size: float,
    linkage: int,
    merges: Integers,
    factors: Floats,
    heights: Floats,
    replayed: Integers,
    now: int,
) -> None:
    here = np.uint64(row)
    for step in range(np.uint64(replayed[row]), np.uint64(now)):
        kept, gone = np.uint64(merges[step, 0]), np.uint64(merges[step, 1])
        to_kept, to_gone = np.float64(matrix[here, kept]), np.float64(matrix[here, gone])
        matrix[here, kept] = _update(
            linkage, to_kept, to_gone, factors[step, 0], factors[step, 1], size, heights[step]
        )
        matrix[here, gone] = np.inf
    replayed[row] = now


@inner_kernel
def _nearest(
    matrix: Reals, row: int, sizes: Floats, penalty: SizePenalty, scratch: Reals
) -> tuple[int, float]:
    """The first of the row's least entries."""
    n, width = matrix.shape
    nearest, least = 0, np.inf
    if penalty.product > 0 or penalty.mean > 0:
        for other in range(n):
            # The penalty is never negative, so most entries need no logarithm.
            if matrix[row, other] < least:
                a, b = sizes[row], sizes[other]
                distance = (
                    matrix[row, other] + penalty.product * np.log(a * b) + penalty.mean * np.log((a + b) / 2)
                )
                if distance < least:
                    nearest, least = other, distance
        return nearest, least

    lows = spread(np.inf, matrix)
    for at in range(row * width, (row + 1) * width, WIDTH):
        lows = pool(SINGLE, lows, load(matrix, at), 1.0)
    store(scratch, 0, lows)
    for lane in range(WIDTH):
        least = where_above(least, scratch[lane], scratch[lane], least)
    for at in range(0, width, WIDTH):
        found = at_most(load(matrix, row * width + at), least)
        if found:
            return at + trailing_zeros(found), least
    return nearest, least
