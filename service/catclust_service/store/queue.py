"""Every change of a job's state. Each is a compare-and-set, so any number of processes may try at once."""

import time
from contextlib import AbstractContextManager

from sqlalchemy import ColumnElement, Connection, Executable, case, func, select

from catclust_service.problems import Problem
from catclust_service.store.database import Database
from catclust_service.store.records import QUICK_SECONDS, UNFINISHED, Job, State
from catclust_service.store.schema import jobs

MOST_DEATHS = 3

_READY = (jobs.c.state == "queued") & (jobs.c.chunks_left == 0)


class Queue:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database, self._lease_seconds = database, lease_seconds

    def get(self, id: str) -> Job | None:
        return next(iter(self._select(select(jobs).where(jobs.c.id == id))), None)

    def running(self) -> list[Job]:
        return self._select(select(jobs).where(jobs.c.state == "running"))

    def ready(self, each: int) -> list[Job]:
        """The first few quick jobs and long jobs of each tenant, oldest first.

        First chunks go before second ones, so a split job takes turns with its tenant's later jobs.
        """
        lane = (jobs.c.tenant, case((jobs.c.seconds <= QUICK_SECONDS, 1), else_=0))
        turn = (func.coalesce(jobs.c.chunk, 0), jobs.c.id)
        place = func.row_number().over(partition_by=lane, order_by=turn).label("place")
        ranked = select(jobs.c.id, place).where(_READY).subquery()
        first = select(jobs).join(ranked, ranked.c.id == jobs.c.id).where(ranked.c.place <= each)
        return self._select(first.order_by(*turn))

    def chunks_of(self, job: Job) -> list[Job]:
        return self._select(select(jobs).where(jobs.c.parent_id == job.id).order_by(jobs.c.chunk))

    def counts(self) -> list[tuple[str, str, int]]:
        """How many jobs there are of each kind and state."""
        query = select(jobs.c.kind, jobs.c.state, func.count()).where(jobs.c.parent_id.is_(None))
        return [tuple(row) for row in self._database.rows(query.group_by(jobs.c.kind, jobs.c.state))]

    def claim(self, job: Job, machine: str) -> Job | None:
        now = time.time()
        started = func.coalesce(jobs.c.started_at, now)
        with self._transaction(job) as connection:
            claimed = _update(
                connection,
                _READY & (jobs.c.id == job.id) & (jobs.c.attempt == job.attempt),
                state="running",
                attempt=job.attempt + 1,
                machine=machine,
                lease_until=now + self._lease_seconds,
                started_at=started,
            )
            if claimed and job.parent_id:
                _update(connection, jobs.c.id == job.parent_id, started_at=started)
            return claimed

    def renew(self, job: Job, progress: float) -> bool:
        """False once the job was cancelled, deleted or given to another."""
        with self._transaction(job) as connection:
            lease = time.time() + self._lease_seconds
            shown = case((jobs.c.progress > progress, jobs.c.progress), else_=progress)
            return _update(connection, _held(job), lease_until=lease, progress=shown) is not None

    def succeed(self, job: Job, size: int) -> bool:
        with self._transaction(job) as connection:
            if not _finish(connection, _held(job), "succeeded", progress=1.0, size=size):
                return False
            if job.parent_id:
                left = jobs.c.chunks_left - 1
                done = 0.99 * (jobs.c.chunks - left) / jobs.c.chunks
                _update(connection, jobs.c.id == job.parent_id, chunks_left=left, progress=done)
            return True

    def fail(self, job: Job, problem: Problem) -> bool:
        with self._transaction(job) as connection:
            return _fail(connection, job, _held(job), problem)

    def release(self, job: Job) -> bool:
        """Put a job back through no fault of its own."""
        with self._transaction(job) as connection:
            return _update(connection, _held(job), state="queued") is not None

    def record_death(self, job: Job, *, if_expired: bool = False) -> bool:
        """Put back a job whose worker or supervisor died, or fail it when that keeps happening."""
        held = _held(job) & (jobs.c.lease_until < time.time()) if if_expired else _held(job)
        with self._transaction(job) as connection:
            if job.deaths + 1 < MOST_DEATHS:
                return _update(connection, held, state="queued", deaths=job.deaths + 1) is not None
            problem = Problem("worker_died", f"The process that ran this job died {MOST_DEATHS} times.")
            return _fail(connection, job, held, problem)

    def cancel(self, job: Job) -> Job | None:
        with self._transaction(job) as connection:
            return _finish(connection, (jobs.c.id == job.id) & jobs.c.state.in_(UNFINISHED), "cancelled")

    def webhooks_due(self, but_for: list[str]) -> list[Job]:
        due = select(jobs).where(jobs.c.webhook_due <= time.time(), jobs.c.finished_at.is_not(None))
        return self._select(due.where(jobs.c.tenant.not_in(but_for)).order_by(jobs.c.webhook_due).limit(100))

    def move_webhook(self, job: Job, due: float | None, tries: int) -> Job | None:
        """Set the time of the next try, or none. Of several senders that read the same row, one succeeds."""
        unchanged = (jobs.c.id == job.id) & (jobs.c.webhook_tries == job.webhook_tries)
        with self._transaction(job) as connection:
            return _update(
                connection, unchanged & jobs.c.webhook_due.is_not(None), webhook_due=due, webhook_tries=tries
            )

    def _transaction(self, job: Job) -> AbstractContextManager[Connection]:
        # A job and its chunks change together; one lock for the family rules out deadlocks.
        return self._database.transaction(lock=f"job {job.public_id}")

    def _select(self, query: Executable) -> list[Job]:
        return [Job(**row._asdict()) for row in self._database.rows(query)]


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.attempt == job.attempt) & (jobs.c.state == "running")


def _update(connection: Connection, which: ColumnElement[bool], **values: object) -> Job | None:
    row = connection.execute(jobs.update().where(which).values(**values).returning(jobs)).first()
    return Job(**row._asdict()) if row else None


def _finish(connection: Connection, which: ColumnElement[bool], state: State, **values: object) -> Job | None:
    job = _update(connection, which, state=state, finished_at=time.time(), **({"size": 0} | values))
    if job and job.chunks:
        connection.execute(jobs.delete().where(jobs.c.parent_id == job.id))
    return job


def _fail(connection: Connection, job: Job, held: ColumnElement[bool], problem: Problem) -> bool:
    error = problem.details().model_dump()
    failed = _finish(connection, held, "failed", error=error)
    if failed and job.parent_id:
        _finish(connection, jobs.c.id == job.parent_id, "failed", error=error)
    return failed is not None
