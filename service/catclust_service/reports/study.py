"""The reports of a comparison and of an experiment. Both draw the figure of Cibulková et al. (2019)."""

from typing import Any

import numpy as np

from catclust_service.reports.charts.bubbles import Point, bubbles
from catclust_service.reports.charts.colours import type_colour
from catclust_service.reports.charts.heat_map import heat_map
from catclust_service.reports.rendering import render


def comparison_report(result: dict[str, Any]) -> str:
    several = len(result["options"]["linkages"]) > 1
    names = [tree["measure"] + f", {tree['linkage']}" * several for tree in result["ranking"]]
    agreement = heat_map(np.array(result["agreement"], np.float64), names) if len(names) > 1 else None
    return render("comparison.html", agreement=agreement, **_shared(result, result["by_measure"]))


def experiment_report(result: dict[str, Any]) -> str:
    return render("experiment.html", **_shared(result, result["ranking"]))


def _shared(result: dict[str, Any], measures: list[dict[str, Any]]) -> dict[str, Any]:
    """Without known classes there is no ARI, and the largest cluster's share takes its axis."""
    labelled = all(each["mean_ari"] is not None for each in measures)
    across = "mean_ari" if labelled else "mean_largest_share"
    points = [
        Point(each["measure"], type_colour(each["type"]), each[across], each["mean_rank"], each["sd_rank"])
        for each in measures
    ]
    return {"result": result, "measures": measures, "labelled": labelled, "chart": bubbles(points)}
