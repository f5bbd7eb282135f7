"""One server on loopback: 32 clients for 10,000 requests, then small requests beside a large job."""

import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil

from benchmarks.measuring import print_header, print_row
from benchmarks.serving import as_csv, post, serving
from benchmarks.tables import generated
from tests.service.processes import Server

CLIENTS = 32
ROUNDS, REQUESTS_PER_ROUND = 10, 1000
MOST_SECONDS = 900
SMALL = as_csv(generated(500, 10, 4, classes=4))

Request = tuple[str, str, bytes | None]


def mix(stored: str) -> dict[str, tuple[int, Request]]:
    """Each kind of request, and how many of a round are of that kind."""
    return {
        "cluster 500 rows": (600, ("POST", "/v1/clusterings", SMALL)),
        "cluster 3,000 rows": (18, ("POST", "/v1/clusterings", as_csv(generated(3000, 15, 5, classes=5)))),
        "cluster 20,000 rows": (2, ("POST", "/v1/clusterings", as_csv(generated(20_000, 15, 5, classes=5)))),
        "segment 500 rows": (10, ("POST", "/v1/segmentations?k=4", SMALL)),
        "draw a report": (20, ("GET", f"/v1/clusterings/{stored}/report.html", None)),
        "read a result": (200, ("GET", f"/v1/clusterings/{stored}", None)),
        "list jobs": (100, ("GET", "/v1/jobs", None)),
        "refuse an option": (50, ("POST", "/v1/clusterings?measure=none", SMALL)),
    }


def megabytes(server: Server) -> tuple[float, float]:
    """Resident in the API, and in its workers together."""
    workers = sum(worker.memory_info().rss for worker in server.children())
    return psutil.Process(server.popen.pid).memory_info().rss / 1e6, workers / 1e6


def many_clients(server: Server) -> None:
    kinds = mix(server.submit("/v1/clusterings", content=SMALL))
    post(server, "/v1/clusterings", SMALL)
    names = [name for name, (count, _) in kinds.items() for _ in range(count)]
    assert len(names) == REQUESTS_PER_ROUND
    seconds, statuses = defaultdict(list), defaultdict(Counter)
    deadline = time.monotonic() + MOST_SECONDS

    def be_a_client(client: httpx.Client, waiting: list[str]) -> None:
        while time.monotonic() < deadline:
            try:
                name = waiting.pop()
            except IndexError:
                return
            method, path, body = kinds[name][1]
            start = time.perf_counter()
            reply = client.request(method, path, content=body)
            seconds[name].append(time.perf_counter() - start)
            status = f"{reply.status_code} {reply.json()['code']}" if reply.is_error else reply.status_code
            statuses[name][status] += 1

    clients = [httpx.Client(base_url=server.url, timeout=120, trust_env=False) for _ in range(CLIENTS)]
    print_header("Requests so far", "Requests a second", "API, MB", "Workers, MB")
    with ThreadPoolExecutor(CLIENTS) as threads:
        for seed in range(ROUNDS):
            waiting, start = random.Random(seed).sample(names, len(names)), time.perf_counter()
            list(threads.map(be_a_client, clients, [waiting] * CLIENTS))
            rate = (len(names) - len(waiting)) / (time.perf_counter() - start)
            done = sum(map(len, seconds.values()))
            print_row(f"{done:,}", f"{rate:.0f}", *(f"{each:.0f}" for each in megabytes(server)))
    for client in clients:
        client.close()

    print_header("Request", "Replies", "Median, ms", "p95, ms")
    for name in kinds:
        replies = ", ".join(f"{status}: {count:,}" for status, count in statuses[name].most_common())
        print_row(name, replies, *(f"{each * 1000:.0f}" for each in np.percentile(seconds[name], [50, 95])))
    print(f"\nWorkers started: {len(server.events('worker warm'))}")


def small_request_milliseconds(server: Server) -> np.ndarray:
    """The median and p95 of 300 requests, one after the other."""
    seconds = []
    for _ in range(300):
        start = time.perf_counter()
        post(server, "/v1/clusterings", SMALL)
        seconds.append(time.perf_counter() - start)
    return 1000 * np.percentile(seconds, [50, 95])


def beside_a_large_job(server: Server) -> None:
    small_request_milliseconds(server)
    idle = small_request_milliseconds(server)
    large = server.submit("/v1/clusterings", content=as_csv(generated(100_000, 20, 5, classes=6)))
    server.job_when(large, "running", progress=0.01)
    loaded = small_request_milliseconds(server)
    assert server.job(large)["state"] == "running", "the large job ended before the measurement"
    server.client.delete(f"/v1/jobs/{large}").raise_for_status()
    print_header("Clustering 500 rows", "Median, ms", "p95, ms")
    print_row("idle", *(f"{each:.1f}" for each in idle))
    print_row("beside a job of 100,000 rows", *(f"{each:.1f}" for each in loaded))
    print_row("ratio", *(f"{each:.1f}" for each in loaded / idle))


def main() -> None:
    for run in (many_clients, beside_a_large_job):
        with serving() as server:
            run(server)
