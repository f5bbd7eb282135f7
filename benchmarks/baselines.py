"""A table in each form that a request can take, and what plain libraries need for parsing and writing."""

import gzip
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlencode

import httpx
import numpy as np
import orjson
import polars as pl

FORMS = ("file", "multipart", "gzip", "JSON records", "JSON rows", "dataset_id")


@dataclass(frozen=True)
class Sent:
    body: bytes
    parse: Callable[[], object] = bytes
    """The baseline: a library that parses the body and does nothing else."""
    query: str = ""
    headers: dict[str, str] = field(default_factory=dict)


def in_form(form: str, frame: pl.DataFrame, options: dict[str, Any]) -> Sent:
    if form == "JSON records":
        return as_json(options | {"data": orjson.Fragment(frame.write_json())})
    if form == "JSON rows":
        return as_json(options | {"data": {"columns": frame.columns, "rows": frame.rows()}})
    text, parse = frame.write_csv().encode(), partial(pl.read_csv, infer_schema=False)
    query = "?" + urlencode({name: orjson.dumps(value) for name, value in options.items()})
    if form == "file":
        return Sent(text, partial(parse, text), query)
    if form == "gzip":
        packed = gzip.compress(text, 1)
        return Sent(packed, lambda: parse(gzip.decompress(packed)), query, {"Content-Encoding": "gzip"})
    parts = {"file": ("survey.csv", text), "options": (None, orjson.dumps(options))}
    request = httpx.Request("POST", "/", files=parts)
    return Sent(request.read(), partial(parse, text), "", {"Content-Type": request.headers["content-type"]})


def as_json(fields: dict[str, Any]) -> Sent:
    body = orjson.dumps(fields)
    return Sent(body, partial(orjson.loads, body))


def writer_of(path: str, reply: bytes) -> Callable[[], object]:
    """The baseline: orjson or Polars writes the same values from arrays. Pictures and files have none."""
    if path.endswith(".csv"):
        frame = pl.read_csv(reply, infer_schema_length=1000)
        return lambda: frame.write_csv(io.BytesIO())
    if not reply.startswith(b"{"):
        return bytes
    return partial(orjson.dumps, _with_arrays(orjson.loads(reply)), option=orjson.OPT_SERIALIZE_NUMPY)


def _with_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_arrays(item) for name, item in value.items()}
    if not isinstance(value, list) or not value or isinstance(value[0], str):
        return value
    if isinstance(value[0], dict) or (isinstance(value[0], list) and str in map(type, value[0])):
        return list(map(_with_arrays, value))
    try:
        array = np.array(value)
        return array if array.dtype.kind in "bif" else array.astype(float)
    except (ValueError, TypeError):
        return value
