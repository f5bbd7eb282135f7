"""Fills templates. Every value is escaped, and no template marks one as safe."""

import re
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from catclust_service.reports.charts.colours import cluster_colour, type_colour
from catclust_service.reports.charts.labels import fitted, grid_and_item, shortened

NO_VALUE = "\N{EN DASH}"
_QUOTED_NAME_ROOM = 380
# XML forbids most of these even as references, so one of them would blank a whole picture.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# These would reverse the figures that follow a label.
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def render(template: str, **values: Any) -> str:
    text = _TEMPLATES.get_template(template).render(values)
    return _DIRECTION_CONTROLS.sub("", _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text))


def warm_up() -> None:
    """Compiling a report's templates takes ten times as long as filling them."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def percent(share: float | None) -> str:
    """Never rounds some to none, or most to all."""
    if share is None:
        return NO_VALUE
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def figure(value: float | None, decimals: int | None = None) -> str:
    """Without `decimals`, about three digits are kept."""
    if value is None:
        return NO_VALUE
    if decimals is None:
        decimals = 0 if isinstance(value, int) else sum(abs(value) < bound for bound in (1, 10, 100))
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def by_grid(names: Iterable[str]) -> dict[str, list[str]]:
    """The items of each grid, so that its wording is given once. Other names come first, under no wording."""
    grids: dict[str, list[str]] = {"": []}
    for grid, item in map(grid_and_item, names):
        grids.setdefault(grid, []).append(item)
    return {grid: items for grid, items in grids.items() if items}


def with_short_names(message: str, names: Iterable[str]) -> str:
    """A notice that quotes a few long questions in full is a wall of text."""
    for name in sorted((name for name in names if name in message), key=len, reverse=True):
        message = message.replace(name, fitted(name, _QUOTED_NAME_ROOM))
    return message


_FILTERS = (percent, figure, counted, shortened, by_grid, with_short_names, cluster_colour, type_colour)
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {each.__name__: each for each in _FILTERS}
