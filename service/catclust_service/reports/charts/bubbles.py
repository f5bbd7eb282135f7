"""Labelled circles on two axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from catclust_service.reports.charts.axes import Axis, axis_over
from catclust_service.reports.charts.labels import width_of

WIDTH, HEIGHT = 880, 500
_DOT, _LARGEST_RADIUS, _LINE, _NAMES_A_LINE = 4.5, 26, 14, 4
_GAPS = (9, 20, 34, 52, 76, 104, 140)
_ANGLES = (0, 180, -35, 35, -145, 145, -90, 90)
Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""


@dataclass(frozen=True)
class Point:
    name: str
    colour: str
    x: float
    y: float
    size: float | None


@dataclass(frozen=True)
class Bubble:
    point: Point
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Label:
    """The names of the points at one spot, and the line that leads there from a label that stands apart."""

    lines: list[list[Point]]
    left: float
    top: float
    leader: Box | None


@dataclass(frozen=True)
class Bubbles:
    x: Axis
    y: Axis
    bubbles: list[Bubble]
    labels: list[Label]
    width: int = WIDTH
    height: int = HEIGHT


def bubbles(points: Sequence[Point]) -> Bubbles:
    """A circle's radius is in proportion to its size."""
    x = axis_over((point.x for point in points), 60, WIDTH - 10, ticks=8, margin=0.12)
    y = axis_over((point.y for point in points), HEIGHT - 44, 10, ticks=8, margin=0.1, least_step=1)
    largest = max(point.size or 0 for point in points) or 1
    drawn = [
        Bubble(point, x.at(point.x), y.at(point.y), round(_LARGEST_RADIUS * (point.size or 0) / largest, 1))
        for point in points
    ]
    spots: dict[tuple[float, float], list[Point]] = {}
    for each in drawn:
        spot = next((at for at in spots if math.dist(at, (each.x, each.y)) < 1.5 * _DOT), (each.x, each.y))
        spots.setdefault(spot, []).append(each.point)
    taken: list[Box] = [(at - _DOT, up - _DOT, at + _DOT, up + _DOT) for at, up in spots]
    frame = (x.start, y.end, x.end, y.start)
    return Bubbles(x, y, drawn, [_label(spot, named, taken, frame) for spot, named in spots.items()])


def _label(spot: tuple[float, float], points: list[Point], taken: list[Box], frame: Box) -> Label:
    """Takes the nearest free place around the spot, or else the one that covers least."""
    lines = [points[start : start + _NAMES_A_LINE] for start in range(0, len(points), _NAMES_A_LINE)]
    width = max(width_of(", ".join(point.name for point in line)) for line in lines) + 4
    height = _LINE * len(lines)
    places = []
    for gap in _GAPS:
        for angle in map(math.radians, _ANGLES):
            across, down = round(math.cos(angle), 3), round(math.sin(angle), 3)
            x, y = round(spot[0] + gap * across, 1), round(spot[1] + gap * down, 1)
            left = x - (width if across < 0 else 0 if across else width / 2)
            top = y - (height / 2 if across else height * (down < 0))
            box = (left, top, left + width, top + height)
            covered = sum(_overlap(box, other) for other in taken) + width * height - _overlap(box, frame)
            places.append((round(covered), box, (*spot, x, y) if gap > _GAPS[0] else None))
    _, box, leader = min(places, key=lambda place: place[0])
    taken.append(box)
    return Label(lines, round(box[0] + 2, 1), round(box[1], 1), leader)


def _overlap(a: Box, b: Box) -> float:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
