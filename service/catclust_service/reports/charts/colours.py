"""Colours. None carries a meaning alone: a number or a word always stands beside it."""

import numpy as np

NEUTRAL = "#7b8494"
# Dark enough for white numerals. Neighbours differ in lightness too, for readers who confuse hues.
_CLUSTERS = (
    "#2a62b0",
    "#cf6a0a",
    "#16866e",
    "#b23a77",
    "#6f55b8",
    "#96790c",
    "#1786a8",
    "#bf3a30",
    "#587f1c",
    "#7a5647",
)
_OF_TYPES = dict(zip(("nominal", "binary", "mixed"), _CLUSTERS, strict=False))
_DIVERGING = np.array([(150, 62, 8), (235, 160, 90), (247, 248, 250), (116, 163, 216), (20, 58, 120)])


def cluster_colour(number: int | None) -> str:
    return NEUTRAL if number is None else _CLUSTERS[(number - 1) % len(_CLUSTERS)]


def type_colour(measure_type: str) -> str:
    return _OF_TYPES[measure_type]


def shade(strength: float) -> str:
    """From orange at -1, through white at 0, to blue at 1."""
    stops = np.linspace(-1, 1, len(_DIVERGING))
    return "#" + "".join(f"{round(np.interp(strength, stops, channel)):02x}" for channel in _DIVERGING.T)
