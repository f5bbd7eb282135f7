"""Sends stored bytes as they are."""

import asyncio
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from fastapi import Response
from fastapi.responses import StreamingResponse

from catclust_service.problems import not_found

PIECE = 1 << 20


async def send_file(path: Path, media_type: str, headers: Mapping[str, str]) -> Response:
    """The file is opened before the reply begins, so deleting it meanwhile cannot cut the reply short."""
    try:
        file, size, first = await asyncio.to_thread(_begin, path)
    except FileNotFoundError:
        raise not_found("result") from None
    if len(first) == size:
        file.close()
        return Response(first, headers=headers, media_type=media_type)
    return StreamingResponse(_pieces(file, first), 200, {**headers, "content-length": str(size)}, media_type)


def _begin(path: Path) -> tuple[BinaryIO, int, bytes]:
    file = path.open("rb")
    size = os.fstat(file.fileno()).st_size
    return file, size, file.read(min(size, PIECE))


def _pieces(file: BinaryIO, first: bytes) -> Iterator[bytes]:
    with file:
        yield first
        yield from iter(lambda: file.read(PIECE), b"")
