"""Reads a stored result without its long lists of numbers, which can take seconds and gigabytes to parse."""

import mmap
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import orjson

_NEXT_KEY = re.compile(rb'\],"(?:[^"\\]|\\.)*":')


def skim(path: Path, without: Collection[str]) -> dict[str, Any]:
    """The JSON object, in which lists with these keys are empty at any depth, unless they hold text."""
    # Within a string every quote has a backslash before it, so this finds only true keys.
    opening = re.compile(rb'[{,]"(?:%b)":\[' % "|".join(without).encode())
    kept, place = [], 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        while found := opening.search(text, place):
            kept.append(text[place : found.end()])
            place = _end_of_numbers(text, found.end())
        kept.append(text[place:])
    fields: dict[str, Any] = orjson.loads(b"".join(kept))
    return fields


def _end_of_numbers(text: mmap.mmap, start: int) -> int:
    """The place of the bracket that closes a list; or `start`, if it holds a string or an object."""
    stop = len(text)
    for mark in (b'"', b"{", b"}"):
        if (found := text.find(mark, start, stop)) >= 0:
            stop = found
    # What follows a value in an object is the object's brace, or the next key.
    if text[stop - 1 : stop + 1] == b"]}":
        return stop - 1
    return stop - 2 if _NEXT_KEY.match(text, stop - 2) else start
