"""Fitting text into a chart. SVG does not wrap, and the reader's font is unknown, so widths are generous."""

import unicodedata
from bisect import bisect_right
from itertools import accumulate

FONT_SIZE = 12
_NARROW, _WIDE = frozenset("fijlrtI.,:;'!|()[] "), frozenset("mwMW@%…")
_MOST_CHARACTERS = 300


def width_of(text: str) -> float:
    return sum(map(_character_width, text))


def shortened(text: str, most: int = _MOST_CHARACTERS) -> str:
    """One line of at most so many characters. The items of a grid differ at the end, so the middle goes."""
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
    return " ".join(text.split())


def fitted(text: str, room: float) -> str:
    """The text within a width, shortened in the same way."""
    text = shortened(text)
    if width_of(text) <= room:
        return text
    head = text[: _how_many(text, room * 0.35)]
    tail = _how_many(text[::-1], room - width_of(f"{head}…"))
    return f"{head}…{text[len(text) - tail :]}"


def _how_many(text: str, room: float) -> int:
    return bisect_right(list(accumulate(map(_character_width, text))), room)


def _character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if character in _WIDE or unicodedata.east_asian_width(character) in "WF":
        return FONT_SIZE
    if character in _NARROW:
        return 0.34 * FONT_SIZE
    return (0.72 if character.isupper() else 0.58 if character.isascii() else 0.66) * FONT_SIZE
