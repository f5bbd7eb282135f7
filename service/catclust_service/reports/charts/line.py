"""One figure against the number of clusters."""

from collections.abc import Mapping
from dataclasses import dataclass

from catclust_service.reports.charts.axes import Axis, axis_over
from catclust_service.reports.charts.labels import width_of


@dataclass(frozen=True)
class Line:
    width: int
    height: int
    x: Axis
    y: Axis
    points: dict[int, tuple[float, float]]
    """By k."""
    marked: int | None


def line(values: Mapping[int, float | None], marked: int | None, width: int, height: int) -> Line | None:
    """None if fewer than two k have a value."""
    known = {k: value for k, value in sorted(values.items()) if value is not None}
    if len(known) < 2:
        return None
    y = axis_over(known.values(), height - 36, 8, ticks=height // 45, margin=0.1)
    left = round(max(width_of(text) for _, text in y.ticks)) + 10
    x = axis_over(known, left, width - 8, ticks=width // 28, margin=0.04, least_step=1)
    return Line(width, height, x, y, {k: (x.at(k), y.at(value)) for k, value in known.items()}, marked)
