"""Cuts of a tree of rows, with their criteria."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from catclust.criteria import best_k, reported, score_partitions
from catclust.errors import InputError, LimitError
from catclust.hierarchy import Tree
from catclust.measures import Scores, distinct_rows
from catclust.table import Table

MOST_CUTS = 100
_DEFAULT_KS = range(2, 11)


@dataclass(frozen=True, eq=False)
class Cut:
    k: int
    memberships: NDArray[np.int32]
    """Each input row's cluster, from 1 to k and largest first; 0 for a row that was left out."""
    sizes: list[int]
    height: float
    """The height of the last merge that the cut keeps."""
    tied: bool
    """Whether the next merge is as high, so that another cut into k clusters would be as right."""
    separates_identical_rows: bool
    criteria: dict[str, float | None]


def checked_ks(k: int | Iterable[int] | None, n_distinct: int) -> list[int]:
    """The numbers of clusters asked for, ascending; by default 2 to 10, as far as the data allows."""
    if k is None:
        return [each for each in _DEFAULT_KS if each <= n_distinct] or [1]
    ks = sorted({operator.index(each) for each in (k if isinstance(k, Iterable) else [k])})
    if not ks:
        raise InputError("invalid_k", "k is an empty list. Give a number of clusters, or leave k out.")
    if len(ks) > MOST_CUTS:
        raise LimitError("too_many_cuts", f"k lists {len(ks):,} cuts; the limit is {MOST_CUTS}.")
    for each in (ks[0], ks[-1]):
        if not 1 <= each <= n_distinct:
            message = f"k is {each}, but must be from 1 to {n_distinct:,}, the number of distinct rows."
            raise InputError("invalid_k", message)
    return ks


def cut_tree(
    table: Table, tree: Tree, ks: Sequence[int], scores: Scores | None = None
) -> tuple[list[Cut], dict[str, int | None]]:
    """The cuts at `ks`, and the best k by each criterion. `scores` adds silhouette and Dunn."""
    around = sorted({level for k in ks for level in (k - 1, k, k + 1) if 1 <= level <= tree.n_leaves})
    part, numbers = tree.nested_cuts(around)
    levels = {k: of_parts - 1 for k, of_parts in zip(around, numbers, strict=True)}
    values = score_partitions(table, part, levels, ks, scores)

    rows = distinct_rows(table)
    part_of_kind = np.empty(len(rows), np.int64)
    part_of_kind[rows.index] = part
    strays = np.flatnonzero(part_of_kind[rows.index] != part)
    stray_parts, home_parts = part[strays], part_of_kind[rows.index[strays]]
    part_sizes, parts_from_one = np.bincount(part), table.in_input_order(part + 1)
    cuts = [
        Cut(
            k=k,
            memberships=np.append(0, levels[k] + 1).astype(np.int32).take(parts_from_one),
            sizes=np.bincount(levels[k], part_sizes).astype(np.int64).tolist(),
            height=tree.height(k),
            tied=tree.tied(k),
            separates_identical_rows=bool((levels[k][stray_parts] != levels[k][home_parts]).any()),
            criteria=reported(values[k]),
        )
        for k in ks
    ]
    return cuts, best_k(values)
