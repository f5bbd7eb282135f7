"""The one way in: any source becomes a Dataset."""

import codecs
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from catclust.errors import InputError
from catclust.reading.dataset import Dataset
from catclust.reading.formats.delimited import read_delimited
from catclust.reading.formats.frames import read_array, read_frame
from catclust.reading.formats.records import parse_json_text, read_json, read_objects
from catclust.reading.limits import DEFAULT_LIMITS, Limits
from catclust.reading.options import ReadOptions, checked


def read(
    source: Any,
    *,
    limits: Limits = DEFAULT_LIMITS,
    file_name: str | None = None,
    content_type: str | None = None,
    **options: Any,
) -> Dataset:
    """Read a file's bytes, a Path, records, {"columns", "rows"}, a 2-D array or a Polars frame."""
    overrides = checked(ReadOptions, options)
    if isinstance(source, Dataset):
        return source
    if isinstance(source, Path):
        source = source.read_bytes()
    if isinstance(source, bytes):
        data = source.removeprefix(codecs.BOM_UTF8)
        if not data.strip():
            raise InputError("empty_table", "The file is empty.")
        if data.lstrip()[:1] in b"[{":
            return read_json(data, limits)
        return read_delimited(data, overrides, limits)
    if isinstance(source, np.ndarray):
        return read_array(source, limits)
    if isinstance(source, pl.DataFrame):
        return read_frame(source, limits)
    return read_objects(source, limits)


def parse_json(data: bytes, limits: Limits = DEFAULT_LIMITS) -> Any:
    return parse_json_text(data)
