"""The one writer of CSV downloads, and the row ids that they carry."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from catclust.reading import Selection

IDS = "ids.arrow"
# The full-width signs start a formula in some East Asian editions of Excel.
_FORMULA = r"^[\t\r]|^\s*[-=+@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]"
_NUMBER = r"^[-+]?[0-9]*\.?[0-9]+$"


def write_csv(columns: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> bytes:
    """Named lists, arrays or Series as UTF-8 CSV. Names may repeat. None and NaN give an empty cell.

    Text that a spreadsheet would take for a formula, in a name or a cell, gets a leading apostrophe.
    """
    names, values = zip(*(columns.items() if isinstance(columns, Mapping) else columns), strict=True)
    file = io.BytesIO()
    _inert(pl.Series(names)).to_frame().transpose().write_csv(file, include_header=False)
    series = [pl.Series(str(place), cells, strict=False) for place, cells in enumerate(values)]
    pl.DataFrame([_inert(each) for each in series]).write_csv(file, include_header=False)
    return file.getvalue()


def _inert(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return pl.Series(cells.name, cells.to_numpy(), nan_to_null=True)  # Far quicker than `fill_nan`.
    if cells.dtype != pl.String or not (live := cells.str.contains(_FORMULA)).any():
        return cells
    return ("'" + cells).zip_with(live & ~cells.str.contains(_NUMBER), cells).alias(cells.name)


def save_ids(selection: Selection, folder: Path) -> None:
    """Keep the rows' ids with a result, if the table has any."""
    if selection.id_column is not None:
        cells = selection.question(selection.id_column).cells
        ids = cells.texts.str.strip_chars().gather(cells.codes)
        file = io.BytesIO()  # Written by Python, so that a full disk is an OSError with its errno.
        ids.to_frame(selection.id_column).write_ipc(file)
        (folder / IDS).write_bytes(file.getbuffer())


def id_column(folder: Path, n_rows: int) -> tuple[str, Any]:
    """The first column of a CSV of rows: the saved ids, or else `row`, counting from 1."""
    if not (folder / IDS).exists():
        return "row", np.arange(1, n_rows + 1)
    ids = pl.read_ipc((folder / IDS).read_bytes()).to_series()
    return ids.name, ids


def cluster_column(numbers: Any) -> pl.Series:
    """Memberships with an empty cell in place of 0."""
    column = pl.Series(numbers)
    return column if numbers.all() else column.scatter(np.flatnonzero(numbers == 0), None)
