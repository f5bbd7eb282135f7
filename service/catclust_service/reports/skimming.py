"""Reads a stored result without its long lists of numbers, which can take seconds and gigabytes to parse."""

import mmap
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import orjson


def skim(path: Path, without: Collection[str]) -> dict[str, Any]:
    """The JSON object, in which the named lists and matrices of numbers are empty at any depth."""
    # Within a string every quote has a backslash before it, so this finds only true keys.
    opening = re.compile(rb'[{,]"(?:%b)":(\[+)(?!["{\[])' % "|".join(without).encode())
    kept, place = [], 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        while found := opening.search(text, place):
            closing = b"]" * len(found[1])
            kept += [text[place : found.start(1)], b"[]"]
            place = text.find(closing, found.end()) + len(closing)
        kept.append(text[place:])
    fields: dict[str, Any] = orjson.loads(b"".join(kept))
    return fields
