"""Prometheus metrics. None names a tenant."""

from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from catclust_service.jobs.service import Service
from catclust_service.problems import Problem

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "catclust_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "catclust_request_seconds",
            "Time to answer.",
            ["method", "route"],
            registry=registry,
            buckets=_BUCKETS,
        )
        self._jobs = Gauge(
            "catclust_jobs", "Jobs in the store, of all replicas.", ["kind", "state"], registry=registry
        )
        self._workers = Gauge(
            "catclust_workers", "This replica's worker processes.", ["state"], registry=registry
        )
        self._free = Gauge("catclust_disk_free_bytes", "Room left for the data folder.", registry=registry)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def text(self, service: Service) -> bytes:
        with suppress(Problem):  # The other metrics matter most when the database is down.
            counts = service.store.queue.counts()
            self._jobs.clear()
            for kind, state, count in counts:
                self._jobs.labels(kind, state).set(count)
        idle = service.pool.idle
        self._workers.labels("idle").set(idle)
        self._workers.labels("busy").set(max(0, service.pool.warm - idle))
        self._free.set(service.store.files.free_bytes())
        return generate_latest(self._registry)
