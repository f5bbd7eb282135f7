"""Warm worker processes, lent out one task at a time within the machine's memory budget."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from catclust_service.jobs.process import Worker, WorkerDied
from catclust_service.logs import log
from catclust_service.problems import Problem
from catclust_service.settings import MB, Settings

BLOAT = 150 * MB
"""A worker that rests with this much more than it started with is replaced."""
SETTLE_SECONDS = 3
"""Allocators return freed memory a little later, so a worker is weighed only after this much rest."""


@dataclass(eq=False)
class _Ticket:
    memory: int


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._changed = threading.Condition()
        self._all: set[Worker] = set()
        self._idle: list[Worker] = []
        self._line: list[_Ticket] = []
        self._free_memory = settings.memory_budget
        self.resting_memory = 0
        self._closed = threading.Event()
        threading.Thread(target=self._keep_full, name="pool", daemon=True).start()

    @property
    def warm(self) -> int:
        """How many workers can take a task, now or after the one they have."""
        with self._changed:
            return sum(1 for worker in self._all if worker.resting_memory and worker.alive)

    @property
    def idle(self) -> int:
        return len(self._idle)

    @contextmanager
    def lend(self, memory: int, patience: float) -> Iterator[Worker]:
        """The first in line whose memory is free gets the next worker."""
        ticket = _Ticket(min(memory, self._settings.memory_budget))
        with self._changed:
            self._line.append(ticket)
            served = self._changed.wait_for(lambda: self._closed.is_set() or self._is_next(ticket), patience)
            self._line.remove(ticket)
            self._changed.notify_all()
            if not served or self._closed.is_set():
                raise Problem("busy", "No worker with enough memory came free in time. Try again shortly.")
            worker = self._idle.pop()  # The last one used has the warmest caches.
            self._free_memory -= ticket.memory
        try:
            yield worker
        finally:
            with self._changed:
                self._free_memory += ticket.memory
                self._take_back(worker)

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            for worker in self._all:
                worker.kill()
            self._drop_dead()
            self._changed.notify_all()

    def _is_next(self, ticket: _Ticket) -> bool:
        self._drop_dead()
        first = next((other for other in self._line if other.memory <= self._free_memory), None)
        return bool(self._idle) and first is ticket

    def _take_back(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._drop_dead()
        self._changed.notify_all()

    def _drop_dead(self) -> None:
        for worker in [worker for worker in self._idle if not worker.alive]:
            self._idle.remove(worker)
            self._all.remove(worker)
            worker.close()

    def _keep_full(self) -> None:
        while not self._closed.is_set():
            with self._changed:
                self._retire_bloated()
                self._drop_dead()
                # One worker compiles the kernels; the others then find them in the cache.
                wanted = self._settings.workers if self.resting_memory else 1
                for _ in range(0 if self._closed.is_set() else wanted - len(self._all)):
                    self._start_one()
            self._closed.wait(0.2)

    def _retire_bloated(self) -> None:
        for worker in self._idle if len(self._idle) > 1 else ():
            rested = time.monotonic() - worker.last_used > SETTLE_SECONDS
            if rested and worker.memory() > worker.resting_memory + BLOAT:
                worker.kill()
                return

    def _start_one(self) -> None:
        try:
            worker = Worker(self._settings)
        except OSError as error:
            log("worker did not start", logging.ERROR, reason=error.strerror)
            return
        self._all.add(worker)
        threading.Thread(target=self._admit, args=[worker], daemon=True).start()

    def _admit(self, worker: Worker) -> None:
        try:
            worker.wait_until_warm()
            self.resting_memory = worker.resting_memory
            log("worker warm", pid=worker.pid, memory=worker.resting_memory)
        except WorkerDied as death:
            if not self._closed.wait(1):
                log("worker did not start", logging.ERROR, exit_code=death.exit_code)
        with self._changed:
            self._take_back(worker)
