"""From a header and its cells to a dataset: the steps that every format shares."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from catclust.errors import InputError, listing
from catclust.notices import Notice
from catclust.reading.cells import Cells, rows_with
from catclust.reading.dataset import Column, Dataset
from catclust.reading.layout.header import Header
from catclust.reading.spelling import key_of, number_of, tidy


def dataset_of_sheet(
    header: Header, cells: list[Cells], format: str, notices: Iterable[Notice] = ()
) -> Dataset:
    """A CSV file or a worksheet, where blank rows and unnamed blank columns at the edges mean nothing."""
    n_rows = len(cells[0])
    if n_rows and not any(each.text_at(n_rows - 1).strip() for each in cells):
        answered = np.flatnonzero(rows_with(((each, ~each.blank) for each in cells), n_rows))
        cells = [each.take(slice(answered[-1] + 1 if len(answered) else 0)) for each in cells]
    names = header.names + [""] * (len(cells) - len(header.names))
    if not header.stated and not header.platform:
        _check_is_header(names, cells)
    notices = list(notices)
    if header.n_titles:
        message = f"Row {(header.start or 0) + 1} was taken as the header; set `header_row` if it is not."
        notices.append(Notice("title_rows_skipped", message))
    columns = [Column(name, each) for name, each in zip(names, cells, strict=True)]
    return dataset_of_columns(columns, format, header, notices)


def dataset_of_columns(
    columns: Sequence[Column], format: str, header: Header | None = None, notices: Iterable[Notice] = ()
) -> Dataset:
    if not columns or not len(columns[0].cells):
        raise InputError("empty_table", "The table has no rows of answers.")
    named, renamed = _with_distinct_names([c for c in columns if c.name or c.cells.sample(5)])
    return Dataset(tuple(named), format, None, (*notices, *renamed))


def _check_is_header(names: list[str], cells: list[Cells]) -> None:
    """Refuse a first row most of whose cells are like the answers below them."""
    if len(names) > 2 and names in ([str(n + first) for n in range(len(names))] for first in (0, 1)):
        return
    verdicts: list[bool] = []
    for name, each in zip(names, cells, strict=True):
        if 2 * verdicts.count(False) >= len(names) and verdicts.count(False) > 0:
            return
        if name and (verdict := _is_like_an_answer(name, each)) is not None:
            verdicts.append(verdict)
    if 2 * sum(verdicts) > len(verdicts):
        raise InputError(
            "no_header",
            f"The first row ({listing(names, 4)}) recurs among the answers, so it may not be a header. "
            "Set `header_row` to `none` if there is no header, or else to the header's row number.",
        )


def _is_like_an_answer(name: str, cells: Cells) -> bool | None:
    """None where the column cannot tell: it is empty, holds ids, or repeats its name as a tick."""
    keys = {key_of(text) for text in cells.sample()}
    key = key_of(name)
    if not keys or (keys == {key} and cells.counts[cells.blank].any() and number_of(key) is None):
        return None
    if key in keys:
        return True
    return len(keys) > 5 and "." in key and all(number_of(each) is not None for each in (key, *keys))


def _with_distinct_names(columns: list[Column]) -> tuple[list[Column], list[Notice]]:
    taken = {column.name for column in columns}
    copies: dict[str, int] = {}
    named, renamed = [], []
    for place, column in enumerate(columns, start=1):
        name = base = tidy(column.name) or f"column_{place}"
        while name in copies or (name in taken and name != column.name):
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        copies.setdefault(name, 1)
        if name != base:
            renamed.append(name)
        named.append(column if name == column.name else replace(column, name=name))
    message = f"Repeated column names were numbered: {listing(renamed)}."
    return named, [Notice("columns_renamed", message)] if renamed else []
