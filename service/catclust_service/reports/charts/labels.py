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


def grid_and_item(name: str) -> tuple[str, str]:
    """Splits `How do you rate these? [Price]`. Any other name is an item of no grid."""
    grid, _, item = name.rpartition(" [")
    return (grid, item[:-1]) if " " in grid and item.endswith("]") else ("", name)


def fitted(text: str, room: float) -> str:
    """The text within a width. An item of a grid stays whole if it can; cuts fall between words."""
    text = shortened(text)
    if width_of(text) <= room:
        return text
    grid, item = grid_and_item(text)
    tail = f"[{item}]" if grid else text
    tail_room = room * (0.8 if grid else 0.6)
    if width_of(tail) > tail_room:
        tail = _beginning(tail[::-1], tail_room)[::-1]
    return f"{_beginning(text, room - width_of(f'… {tail}'))}… {tail}"


def _beginning(text: str, room: float) -> str:
    most = bisect_right(list(accumulate(map(_character_width, text))), room)
    space = text.rfind(" ", most // 2, most + 1)
    return text[: space if space > 0 else most]


def _character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if character in _WIDE or unicodedata.east_asian_width(character) in "WF":
        return FONT_SIZE
    if character in _NARROW:
        return 0.34 * FONT_SIZE
    return (0.72 if character.isupper() else 0.58 if character.isascii() else 0.66) * FONT_SIZE
