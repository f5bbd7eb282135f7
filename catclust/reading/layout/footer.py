"""Rows at the end of a sheet that are not respondents: blank rows, totals and footnotes."""

import re

import numpy as np

from catclust.errors import listing
from catclust.notices import Notice
from catclust.reading.cells import Cells, rows_with
from catclust.reading.spelling import number_of

_TOTAL = re.compile(r"((grand|column) )?(totals?|sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"\W{3,}|(sources?|notes?|base|n) ?[:=].*"
    r"|(exported|generated|downloaded|created) (on|by|at|from)\b.*|[©#*] ?\w.* .*",
    re.IGNORECASE,
)
_MOST_ROWS = 5


def without_footer(cells: list[Cells]) -> tuple[list[Cells], list[Notice]]:
    skipped: list[str] = []
    cells = _without_blank_end(cells)
    while len(cells[0]) > 1 and len(skipped) < _MOST_ROWS and (text := _footer_text(cells)):
        skipped.append(text[:40])
        cells = _without_blank_end([each.take(slice(-1)) for each in cells])
    message = f"Rows at the end were taken as totals or footnotes and skipped: {listing(reversed(skipped))}."
    return cells, [Notice("footer_rows_skipped", message)] if skipped else []


def _without_blank_end(cells: list[Cells]) -> list[Cells]:
    if not len(cells[0]) or any(each.text_at(-1).strip() for each in cells):
        return cells
    answered = np.flatnonzero(rows_with(((each, ~each.blank) for each in cells), len(cells[0])))
    return [each.take(slice(answered[-1] + 1 if len(answered) else 0)) for each in cells]


def _footer_text(cells: list[Cells]) -> str | None:
    """The last row's first text, if it is a footnote alone in its row, or `Total` beside new numbers."""
    first, *others = (each for each in cells if each.text_at(-1).strip())
    text = first.text_at(-1).strip()[:200]
    if not others:
        # Farther right, it is a respondent who left only a comment.
        is_leftmost = first is next(each for each in cells if each.sample())
        is_footer = len(cells) > 1 and is_leftmost and _FOOTNOTE.fullmatch(text)
        return text if is_footer and _is_new(first) else None
    if not _TOTAL.fullmatch(text) or not _is_new(first):
        return None
    sums = [number_of(re.sub(r"[ ,%]", "", each.text_at(-1))) is not None for each in others]
    return text if all(sums) and 2 * sum(map(_is_new, others)) > len(others) else None


def _is_new(cells: Cells) -> bool:
    """Whether the last row's text occurs in no other row."""
    return bool(cells.counts[cells.codes[-1]] == 1)
