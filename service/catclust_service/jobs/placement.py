"""Which waiting job starts next, and where."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from catclust_service.settings import MB, RESTING_PROCESS
from catclust_service.store.records import Job

SMALL_MEMORY = 250 * MB
"""Quick work within this size is not counted against the budget, so that it never waits for memory."""


@dataclass(frozen=True)
class Machine:
    name: str
    workers: int
    memory: int


def reserved_memory(job: Job) -> int:
    return 0 if job.quick and job.memory <= RESTING_PROCESS + SMALL_MEMORY else job.memory


def place(waiting: list[Job], running: list[Job], machines: list[Machine], shared: bool) -> Iterator[Job]:
    """The jobs to start now, each with its `machine` set. The tenant with the fewest running goes first.

    Long jobs leave one worker of each machine free. On a service `shared` between tenants, one tenant's
    long jobs leave one more.
    """
    waiting, running = list(waiting), list(running)
    share = max(1, sum(machine.workers - 1 for machine in machines) - shared)
    holding_memory_back = False
    while waiting:
        load = Counter(job.tenant for job in running)
        job = min(waiting, key=lambda job: load[job.tenant])
        waiting.remove(job)
        own_long = sum(other.tenant == job.tenant and not other.quick for other in running)
        if not job.quick and (holding_memory_back or own_long >= share):
            continue
        fitting = []
        for machine in machines:
            there = [other for other in running if other.machine == machine.name]
            long = sum(not other.quick for other in there)
            free = machine.memory - sum(map(reserved_memory, there))
            has_worker = len(there) < machine.workers and (job.quick or long < machine.workers - 1)
            memory = min(reserved_memory(job), max(each.memory for each in machines))
            if has_worker and memory <= max(free, 0):
                fitting.append((len(there), -free, machine.name))
        if fitting:
            running.append(replace(job, machine=min(fitting)[2]))
            yield running[-1]
        else:
            # Or a stream of smaller jobs could keep a large one waiting for ever.
            holding_memory_back = True
