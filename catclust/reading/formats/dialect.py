"""Which character separates the cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from catclust.errors import InputError

_CANDIDATES = ",;\t|"
_DECLARATION = re.compile(rb'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_ROWS = 30


def without_declaration(data: bytes) -> tuple[bytes, str | None]:
    """Excel's `sep=;` line names the delimiter. It is emptied, so that later lines keep their numbers."""
    declared = _DECLARATION.match(data)
    return (data[declared.end() :], declared[1].decode()) if declared else (data, None)


def find_delimiter(data: bytes) -> str:
    """The candidate under which the first rows are most like a table."""
    sample = _first_lines(data)
    present = [candidate for candidate in _CANDIDATES if candidate in sample]
    if not present:
        _refuse_rare_delimiters(sample)
    if present in ([], [","]):
        return ","
    ranked = sorted(((_fit(sample, candidate), candidate) for candidate in present), reverse=True)
    fit, best = ranked[0]
    if fit[0] == 0:
        return ","
    if len(ranked) > 1 and ranked[1][0] == fit:
        message = f"Both {best!r} and {ranked[1][1]!r} could separate the cells. Say which with `delimiter`."
        raise InputError("ambiguous_delimiter", message)
    return best


def _refuse_rare_delimiters(sample: str) -> None:
    lines = [line for line in sample.splitlines() if line.strip()][:_SAMPLE_ROWS]
    for other in " :~^\x1f":
        counts = {line.strip().count(other) for line in lines}
        if len(lines) > 2 and len(counts) == 1 and counts.pop() > (other == " "):
            message = (
                f"The cells may be separated by {other!r}. Set `delimiter` to that, or to ',' for one column."
            )
            raise InputError("ambiguous_delimiter", message)


def _first_lines(data: bytes) -> str:
    end = 0
    for _ in range(3 * _SAMPLE_ROWS):
        end = data.find(b"\n", end) + 1
        if not end:
            end = len(data)
            break
    return data[: min(end, 2_000_000)].decode(errors="ignore")


def _fit(sample: str, delimiter: str) -> tuple[float, int]:
    """How well the rows agree with the first one of full width, and that width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(
            islice(
                filter(None, csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)), _SAMPLE_ROWS
            )
        )
    widths = [len(row) for row in rows]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 0
    usual = max(split, key=lambda width: (split[width], width))
    start = next(row for row, width in enumerate(widths) if width >= usual)
    table = widths[start:]
    if widths[0] == 1 and _is_one_column(rows[start:]):
        return 0, 0
    agreement = sum(1 if width == table[0] else 0.7 if 1 < width < table[0] else 0 for width in table)
    return agreement / len(widths), table[0]


def _is_one_column(rows: list[list[str]]) -> bool:
    """Under a first line of one cell, whether the rest are answers that hold the character, not a table."""
    first, *later = rows
    if not later or sum(len(row) == 1 or len(row) > len(first) for row in later) > 0.2 * len(rows):
        return True
    is_ragged = sum(len(row) != len(first) for row in later) > 0.2 * len(rows)
    return is_ragged and set(first) <= {cell for row in later for cell in row}
