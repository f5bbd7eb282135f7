"""A real server for benchmarks, and what a request costs it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import peak_megabytes, reset_peak
from tests.service.processes import Server, until

WAIT = {"Prefer": "wait=600"}


@contextmanager
def serving(workers: int = 3) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), workers=workers, lease_seconds=30) as server,
    ):
        server.client.timeout = 600
        until(lambda: len(server.events("worker warm")) == workers)
        yield server


def as_csv(data: np.ndarray | pl.DataFrame) -> bytes:
    frame = data if isinstance(data, pl.DataFrame) else pl.DataFrame(data)
    return frame.write_csv().encode()


def post(server: Server, path: str, body: bytes, **options: object) -> bytes:
    reply = server.client.post(path, content=body, params=options, headers=WAIT)
    assert reply.status_code in (200, 201), reply.text
    return reply.content


@dataclass(frozen=True)
class Cost:
    seconds: float
    worker_megabytes: float
    api_megabytes: float
    estimate_megabytes: float


def cost_of(server: Server, path: str, body: bytes, repeats: int = 1, **options: object) -> Cost:
    """The best time of the request, the most memory that any worker held, and the job's own estimate."""
    pids = [server.popen.pid, *(worker.pid for worker in server.children())]
    seconds, peaks = [], None
    for _ in range(repeats):
        for pid in pids:
            reset_peak(pid)
        start = time.perf_counter()
        post(server, path, body, **options)
        seconds.append(time.perf_counter() - start)
        peaks = peaks or [peak_megabytes(pid) for pid in pids]
    newest = server.client.get("/v1/jobs", params={"limit": 1}).json()["items"][0]
    return Cost(min(seconds), max(peaks[1:]), peaks[0], newest["memory_estimate"] / 1e6)
