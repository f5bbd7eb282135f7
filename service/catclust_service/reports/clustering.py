"""The report of a clustering of rows."""

from typing import Any

from catclust.criteria import CRITERIA
from catclust.hierarchy import LINKAGES
from catclust.measures import MEASURES
from catclust_service.reports.charts.dendrogram import Dendrogram
from catclust_service.reports.charts.line import line
from catclust_service.reports.rendering import render

_CHARTED = ("psfm", "ari", "silhouette", "dunn", "bic", "wcm", "psfe", "bk", "cu")
"""In order of preference. The table has all the criteria."""
_MOST_CHARTS, _CUTS_ACROSS = 6, 10


def best_cut(result: dict[str, Any]) -> int:
    """The k to draw unless another is asked for."""
    k: int = result["best_k"].get("psfm") or result["cuts"][0]["k"]
    return k


def clustering_report(result: dict[str, Any], tree: Dendrogram) -> str:
    cuts, best = result["cuts"], result["best_k"]
    criteria = [
        criterion
        for name, criterion in CRITERIA.items()
        if any(cut["criteria"].get(name) is not None for cut in cuts)
    ]
    charts = {
        CRITERIA[name]: line({cut["k"]: cut["criteria"].get(name) for cut in cuts}, best.get(name), 274, 170)
        for name in _CHARTED
    }
    return render(
        "clustering.html",
        result=result,
        tree=tree,
        best=best,
        criteria=criteria,
        charts=[(criterion, chart) for criterion, chart in charts.items() if chart][:_MOST_CHARTS],
        cuts_across=_CUTS_ACROSS,
        measure=MEASURES[result["options"]["measure"]],
        linkage=LINKAGES[result["options"]["linkage"]],
    )
