"""Hierarchical clustering of a table's rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from catclust.clustering.cuts import Cut, checked_ks, cut_tree
from catclust.clustering.dissimilarity import Dissimilarity, dissimilarity
from catclust.criteria import CRITERIA, find_criteria
from catclust.errors import InputError, LimitError, listing
from catclust.hierarchy import Tree, find_linkage, link_rows
from catclust.hierarchy.memory import tree_bytes
from catclust.measures import BinaryCoding
from catclust.measures.registry import VariableWeights
from catclust.notices import Notice
from catclust.runtime import stage
from catclust.table import Table

MOST_LEAVES = 1_000_000
"""The time grows with the square of the distinct rows."""


@dataclass(frozen=True, eq=False)
class Clustering:
    table: Table
    tree: Tree
    cuts: list[Cut]
    best_k: dict[str, int | None]
    measure: str
    linkage: str
    binary_coding: BinaryCoding | None
    distinct_rows: int
    notices: tuple[Notice, ...]


def cluster(
    data: Any,
    *,
    measure: str = "lin",
    linkage: str = "average",
    k: int | Iterable[int] | None = None,
    variable_weights: VariableWeights | None = None,
    criteria: Iterable[str] | None = None,
    binary_coding: BinaryCoding = "auto",
    **table_options: Any,
) -> Clustering:
    """Build the exact tree of the rows, and cut it into each number of clusters in `k` (default 2 to 10).

    `data` is a Table, or anything that `catclust.reading.read` takes. Every criterion is given but
    silhouette and Dunn, which cost another pass over all pairs: name them in `criteria` to get them.
    """
    fitted = dissimilarity(data, measure, variable_weights, binary_coding, table_options)
    ks, needs_pairs = _check(fitted, linkage, k, criteria)
    table, share_of_tree = fitted.table, 0.55 if needs_pairs else 0.97
    with stage(0, share_of_tree):
        tree = Tree(
            link_rows(fitted.rows, fitted.scores, linkage, fitted.measure.collapses).matrix, table.rows
        )
    with stage(share_of_tree, 1):
        cuts, best_k = cut_tree(table, tree, ks, fitted.scores if needs_pairs else None)
    return Clustering(
        table=table,
        tree=tree,
        cuts=cuts,
        best_k=best_k,
        measure=fitted.measure.name,
        linkage=linkage.casefold(),
        binary_coding=fitted.binary_coding,
        distinct_rows=len(fitted.rows),
        notices=(*fitted.notices, *_notices(cuts)),
    )


def clustering_memory(
    table: Table,
    *,
    measure: str = "lin",
    linkage: str = "average",
    k: int | Iterable[int] | None = None,
    variable_weights: VariableWeights | None = None,
    criteria: Iterable[str] | None = None,
    binary_coding: BinaryCoding = "auto",
) -> int:
    """The bytes that `cluster` will need beyond the table. It refuses the same options, at once."""
    fitted = dissimilarity(table, measure, variable_weights, binary_coding, {})
    ks, _ = _check(fitted, linkage, k, criteria)
    tree = tree_bytes(fitted.rows, fitted.scores, linkage, fitted.measure.collapses)
    return tree + 4 * len(ks) * table.n_rows


def _check(
    fitted: Dissimilarity, linkage: str, k: int | Iterable[int] | None, criteria: Iterable[str] | None
) -> tuple[list[int], bool]:
    find_linkage(linkage)
    needs_pairs = check_criteria(fitted.table, criteria)
    check_pairs(len(fitted.rows if fitted.measure.collapses else fitted.table.rows))
    return checked_ks(k, len(fitted.rows)), needs_pairs


def check_criteria(table: Table, criteria: Iterable[str] | None) -> bool:
    """Whether the criteria asked for need a pass over all pairs."""
    asked = find_criteria(criteria)
    if "ari" in asked and table.labels is None:
        raise InputError(
            "no_labels", "The criterion 'ari' needs known classes: name their column in label_column."
        )
    return any(CRITERIA[name].on_request for name in asked)


def check_pairs(n_rows: int) -> None:
    if n_rows > MOST_LEAVES:
        message = f"There are {n_rows:,} rows to compare with each other; the limit is {MOST_LEAVES:,}."
        raise LimitError("too_many_distinct_rows", f"{message} A segmentation can take more.")


def _notices(cuts: list[Cut]) -> Iterable[Notice]:
    if ks := [cut.k for cut in cuts if cut.tied]:
        message = (
            f"The cut at k = {listing(ks)} falls among merges of equal height; other cuts would be as right."
        )
        yield Notice("tied_cut", message)
    if ks := [cut.k for cut in cuts if cut.separates_identical_rows]:
        message = (
            f"The cut at k = {listing(ks)} separates identical rows, which this measure does not put at 0."
        )
        yield Notice("identical_rows_separated", message)
