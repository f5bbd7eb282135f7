"""Hands queued jobs to machines, and takes back those whose supervisor has gone silent."""

import logging
import secrets
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from catclust_service.jobs.placement import Machine, place
from catclust_service.jobs.pool import Pool
from catclust_service.jobs.supervisor import Supervisor
from catclust_service.logs import log, log_error
from catclust_service.settings import Settings
from catclust_service.store.records import Job
from catclust_service.store.store import Store

GRACE_SECONDS = 1


class Runner(Protocol):
    """Somewhere to call `supervise`."""

    def machines(self) -> list[Machine]: ...

    def start(self, job: Job) -> Any:
        """Supervise a job on its `machine`. Returns a future."""

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, supervisor: Supervisor, pool: Pool, settings: Settings) -> None:
        self._supervisor, self._pool, self._settings = supervisor, pool, settings
        self._name = f"{socket.gethostname()[:200]}/{secrets.token_hex(4)}"
        self._threads = ThreadPoolExecutor(2 * settings.workers, "supervisor")

    def machines(self) -> list[Machine]:
        machine = Machine(self._name, self._settings.workers, self._settings.memory_budget)
        return [machine] if self._pool.warm else []

    def start(self, job: Job) -> Any:
        return self._threads.submit(self._supervisor.supervise, job, self._name)

    def close(self) -> None:
        self._supervisor.drain(self._settings.drain_seconds)
        self._threads.shutdown(wait=False)


class Dispatcher:
    """Any number may share a database. Two that start the same job race for its claim, and one wins."""

    def __init__(
        self, store: Store, runner: Runner, settings: Settings, on_change: Callable[[str], None]
    ) -> None:
        self._store, self._runner, self._on_change = store, runner, on_change
        self._shared = len(set(settings.tenant_by_key.values())) > 1
        self._started: dict[str, tuple[Job, Any]] = {}
        self._watching_since: float | None = None

    def dispatch(self) -> None:
        machines = self._runner.machines()
        self._forget_ended({machine.name for machine in machines})
        running = {job.id: job for job in self._running()}
        if not machines:
            return
        running = {id: job for id, (job, _) in self._started.items()} | running
        ready = self._store.queue.ready(each=2 * sum(machine.workers for machine in machines))
        waiting = [job for job in ready if job.id not in running]
        for job in place(waiting, list(running.values()), machines, self._shared):
            future = self._runner.start(job)
            self._started[job.id] = job, future
            future.add_done_callback(lambda _, id=job.public_id: self._on_change(id))

    def _forget_ended(self, machines: set[str]) -> None:
        for id, (job, future) in list(self._started.items()):
            if future.done() or job.machine not in machines:
                del self._started[id]
                if not future.done():
                    future.cancel()
                elif not future.cancelled() and (error := future.exception()):
                    log_error("supervisor failed", error, job_id=job.public_id)

    def _running(self) -> list[Job]:
        """After an outage of the database every lease has run out, so supervisors get time to renew."""
        since, self._watching_since = self._watching_since, None
        running = self._store.queue.running()
        self._watching_since = since or time.monotonic()
        if time.monotonic() - self._watching_since < GRACE_SECONDS:
            return running
        return [job for job in running if not self._recover(job)]

    def _recover(self, job: Job) -> bool:
        if (job.lease_until or 0) > time.time() or not self._store.queue.record_death(job, if_expired=True):
            return False
        log("lease expired", logging.WARNING, job_id=job.public_id, attempt=job.attempt)
        self._store.tidy(job.public_id)
        self._on_change(job.public_id)
        return True
