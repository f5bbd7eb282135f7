"""The report of a clustering of variables, or of groups of respondents."""

from typing import Any

import numpy as np

from catclust.hierarchy import Tree
from catclust.table import Floats
from catclust_service.reports.charts.dendrogram import Dendrogram, dendrogram
from catclust_service.reports.charts.heat_map import heat_map
from catclust_service.reports.charts.line import line
from catclust_service.reports.rendering import render

MATRIX_TITLES = {
    "cramers_v": "Cramér's V",
    "correlation": "Correlation",
    "affinity": "Affinity",
    "z": "Standardised affinity (z)",
    "val": "VAL",
}
"""Unless one is asked for, the first that a result has is drawn."""
_MOST_LEVELS = 30


def variable_dendrogram(result: dict[str, Any], k: int | None, branches: int | None) -> Dendrogram:
    unit = "variable" if result["options"]["group_by"] is None else "group"
    k = k or _best_cut(result)
    return dendrogram(_tree(result), k, result["names"].__getitem__, unit, branches)


def variable_report(result: dict[str, Any], drawn: Dendrogram, matrix_name: str, matrix: Floats) -> str:
    tree, names = _tree(result), result["names"]
    order = tree.leaf_order()
    ordered, clusters = [names[leaf] for leaf in order], tree.cut(drawn.k)[order].tolist()
    members: list[list[str]] = [[] for _ in range(drawn.k)]
    for name, cluster in zip(ordered, clusters, strict=True):
        members[cluster - 1].append(name)
    most = max(_MOST_LEVELS, 2 * drawn.k, 2 * (result["best_k"] or 0))
    stats = {level["k"]: level["stat"] for level in result["levels"] if level["k"] <= most}
    return render(
        "variables.html",
        result=result,
        tree=drawn,
        members=members,
        matrix_title=MATRIX_TITLES[matrix_name],
        map=heat_map(matrix[np.ix_(order, order)], ordered, clusters, from_least=matrix_name == "affinity"),
        stats=line(stats, result["best_k"], 426, 290),
    )


def _best_cut(result: dict[str, Any]) -> int:
    """Of the cuts that were asked for, the one with the largest STAT."""
    stats = {cut["k"]: cut["criteria"]["stat"] for cut in result["cuts"]}
    k: int = max(stats, key=lambda k: (k == result["best_k"], stats[k] is not None, stats[k] or 0))
    return k


def _tree(result: dict[str, Any]) -> Tree:
    return Tree(np.array(result["tree"], np.float64), np.arange(len(result["names"])))
