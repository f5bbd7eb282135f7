"""Answers as quantities."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from catclust.errors import InputError
from catclust.reading.dataset import Column
from catclust.reading.spelling import key_of, number_of, tidy
from catclust.table import Floats

NOT_FINITE = frozenset({"nan", "-nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"})

_WHOLE = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:[%s]\d{3})+)"
_POINT_STYLE = re.compile(_WHOLE % ", '" + r"(?:\.\d+)?", re.ASCII)
_COMMA_STYLE = re.compile(_WHOLE % ". '" + r"(?:,\d+)?", re.ASCII)
_UNITS = "$€£¥% "


def decimal_mark(texts: Collection[str]) -> str | None:
    """`.` or `,`, whichever reads more of the texts. None if `1,234` could be either."""
    bare = [tidy(text).strip(_UNITS) for text in texts if "," in text]
    if not bare:
        return "."
    points = sum(bool(_POINT_STYLE.fullmatch(text)) for text in bare)
    commas = sum(bool(_COMMA_STYLE.fullmatch(text)) for text in bare)
    if points == commas > 0 and not any(re.fullmatch(r"[-+]?\d*\.\d{1,2}", text) for text in texts):
        return None
    return "," if commas > points else "."


def values_of(column: Column, mark: str | None = None, strict: bool = True, by_code: bool = False) -> Floats:
    """The number that each of a column's texts stands for; NaN where it is none."""
    texts = column.cells.texts
    if by_code and column.value_codes:
        texts = texts.replace(column.value_codes)
    mark = mark or decimal_mark(column.cells.sample()) or (None if strict else ".")
    if mark is None:
        example = next(text for text in column.cells.sample() if "," in text)
        raise InputError(
            "ambiguous_number",
            f"In column {column.name!r}, the comma of {example!r} could mark decimals or thousands. "
            "Say which with the codebook correction `decimal_mark`.",
        )
    if len(texts) <= 200:
        return np.array([_parse(text, mark) for text in texts.to_list()], dtype=np.float64)
    plain = texts if mark == "." else texts.str.replace(".", "?", literal=True).str.replace(",", ".")
    values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
    unread = np.flatnonzero(~np.isfinite(values))
    values[unread] = [_parse(text, mark) for text in texts.gather(unread).to_list()]
    return values


def _parse(text: str, mark: str) -> float:
    text = tidy(text).replace("\u2212", "-").strip(_UNITS)
    if (_COMMA_STYLE if mark == "," else _POINT_STYLE).fullmatch(text):
        text = re.sub(r"[. ']" if mark == "," else r"[, ']", "", text).replace(",", ".")
    number = number_of(text)
    return number if number is not None and np.isfinite(number) else np.nan


def is_not_finite(text: str) -> bool:
    return key_of(text) in NOT_FINITE
