"""Several machines. Dask only carries the call to `supervise`; the job's row stays the one truth."""

import asyncio
import logging
import signal
import time
from contextlib import suppress
from typing import Any

import distributed

from catclust_service.jobs.placement import Machine
from catclust_service.jobs.pool import Pool
from catclust_service.jobs.supervisor import Supervisor
from catclust_service.logs import log
from catclust_service.settings import Settings
from catclust_service.store.records import Job
from catclust_service.store.store import Store

TIMEOUT_SECONDS = 5
CENSUS_SECONDS = 1

# Dask gives its logger a plain-text handler; its warnings belong in the JSON log.
logging.getLogger("distributed").handlers.clear()
logging.getLogger("distributed").propagate = True
logging.getLogger("distributed").setLevel(logging.WARNING)

_supervisors: list[Supervisor] = []
"""In a `catclust worker` process, its one supervisor."""


def _supervise(job: Job) -> None:
    _supervisors[0].supervise(job, job.machine or "")


class DaskRunner:
    """The API's side. Jobs wait in the database while the scheduler is away."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._machines: list[Machine] = []
        self._counted = 0.0

    def machines(self) -> list[Machine]:
        if time.monotonic() - self._counted > CENSUS_SECONDS:
            try:
                self._machines = self._census()
            except Exception as error:
                log("scheduler unavailable", logging.WARNING, error=type(error).__name__)
                self._machines = []
                self.close()
            self._counted = time.monotonic()
        return self._machines

    def start(self, job: Job) -> Any:
        return self._client.submit(_supervise, job, workers=[job.machine], pure=False)

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(Exception):
                client.close(timeout=1)

    def _census(self) -> list[Machine]:
        if self._client is None:
            self._client = distributed.Client(self._address, timeout=TIMEOUT_SECONDS, set_as_default=False)
        client = self._client
        scheduler = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=TIMEOUT_SECONDS)
        return [
            Machine(address, int(worker["resources"]["workers"]), int(worker["resources"]["memory"]))
            for address, worker in scheduler["workers"].items()
            if "workers" in worker["resources"]
        ]


def work(settings: Settings, store: Store, pool: Pool, host: str) -> None:
    """Be one machine of the cluster until SIGTERM: a pool of worker processes behind one Dask worker."""
    _supervisors.append(Supervisor(store, pool))
    try:
        asyncio.run(_stay_connected(settings, host, pool))
    finally:
        pool.close()
        store.close()


async def _stay_connected(settings: Settings, host: str, pool: Pool) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    while not pool.warm and not stop.is_set():
        await asyncio.sleep(0.1)
    connection = asyncio.create_task(_connect_again_and_again(settings, host))
    await stop.wait()
    await asyncio.to_thread(_supervisors[0].drain, settings.drain_seconds)
    connection.cancel()
    await asyncio.wait([connection], timeout=TIMEOUT_SECONDS)


async def _connect_again_and_again(settings: Settings, host: str) -> None:
    """A Dask worker closes when it loses its scheduler. The pool and its running jobs carry on."""
    while True:
        worker = distributed.Worker(
            settings.scheduler,
            host=host,
            dashboard=False,
            dashboard_address=f"{host}:0",
            nthreads=2 * settings.workers,
            resources={"workers": settings.workers, "memory": settings.memory_budget},
            memory_limit=0,
            death_timeout=TIMEOUT_SECONDS,
        )
        try:
            await worker
            log("joined the cluster", address=worker.address)
            await worker.finished()
        except Exception as error:
            log("scheduler unavailable", logging.WARNING, error=type(error).__name__)
        finally:
            await worker.close(executor_wait=False)
        await asyncio.sleep(0.5)
