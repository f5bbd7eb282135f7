"""Datasets and jobs as their tenant sees them. Every query that a request can cause names the tenant."""

from dataclasses import replace
from typing import Generic, TypeVar

from sqlalchemy import Connection, Table, bindparam, func, select

from catclust_service.problems import Problem, not_found, size_text
from catclust_service.settings import Settings
from catclust_service.store import schema
from catclust_service.store.database import Database
from catclust_service.store.files import Files, is_id, new_id, remove
from catclust_service.store.records import UNFINISHED, Job, Owned, StoredDataset

Record = TypeVar("Record", bound=Owned)


class Catalog(Generic[Record]):
    table: Table
    record: type[Record]
    noun: str

    def __init__(self, database: Database, files: Files, settings: Settings) -> None:
        self._database, self._files, self._settings = database, files, settings
        self._visible = select(self.table).where(self.table.c.tenant == bindparam("tenant"))
        if "parent_id" in self.table.c:
            self._visible = self._visible.where(self.table.c.parent_id.is_(None))
        self._by_id = self._visible.where(self.table.c.id == bindparam("id"))
        self._by_key = self._visible.where(self.table.c.idempotency_key == bindparam("key"))
        self._insert = self.table.insert()

    def get(self, tenant: str, id: str) -> Record:
        rows = self._database.rows(self._by_id, tenant=tenant, id=id) if is_id(id) else []
        if not rows:
            raise not_found(self.noun)
        return self.record(**rows[0]._asdict())

    def with_key(self, tenant: str, key: str) -> Record | None:
        rows = self._database.rows(self._by_key, tenant=tenant, key=key)
        return self.record(**rows[0]._asdict()) if rows else None

    def page(self, tenant: str, before: str | None, limit: int) -> list[Record]:
        """The newest records that are older than `before`."""
        query = self._visible.order_by(self.table.c.id.desc()).limit(limit)
        if before:
            query = query.where(self.table.c.id < before)
        return [self.record(**row._asdict()) for row in self._database.rows(query, tenant=tenant)]

    def add(self, record: Record) -> Record:
        """Store a record within its tenant's limits, unless one has its key: that one is then returned."""
        with self._database.transaction(lock=f"tenant {record.tenant}") as connection:
            if record.idempotency_key is not None:
                key = {"tenant": record.tenant, "key": record.idempotency_key}
                if earlier := connection.execute(self._by_key, key).first():
                    return self.record(**earlier._asdict())
            self._require_storage(connection, record.tenant, record.size)
            self._write(connection, record)
        return record

    def delete(self, tenant: str, id: str) -> None:
        """The row goes first. Should the process die before the files do, housekeeping removes them."""
        self.get(tenant, id)
        try:
            self._delete_rows(id)
        except Problem as problem:
            if problem.code != "disk_full":
                raise
            self._files.release_reserve()
            self._delete_rows(id)
        remove(self._files.root / self.table.name / id)

    def known(self, ids: list[str]) -> set[str]:
        """For housekeeping: which of these have a row."""
        return {
            row.id for row in self._database.rows(select(self.table.c.id).where(self.table.c.id.in_(ids)))
        }

    def expired(self, moment: float) -> list[tuple[str, str]]:
        """For housekeeping: the tenant and id of all that was complete before a moment."""
        columns = self.table.c
        query = select(columns.tenant, columns.id).where(
            columns.get("finished_at", columns.created_at) < moment
        )
        if "parent_id" in columns:
            query = query.where(columns.parent_id.is_(None))
        return [(row.tenant, row.id) for row in self._database.rows(query)]

    def _write(self, connection: Connection, record: Record) -> None:
        connection.execute(self._insert, vars(record))

    def _delete_rows(self, id: str) -> None:
        doomed = self.table.c.id == id
        if "parent_id" in self.table.c:
            doomed |= self.table.c.parent_id == id
        with self._database.transaction(lock=f"job {id}") as connection:
            connection.execute(self.table.delete().where(doomed))

    def _require_storage(self, connection: Connection, tenant: str, size: int) -> None:
        limit = self._settings.max_stored_bytes
        if limit is None:
            return
        used = sum(
            int(connection.scalar(select(func.sum(table.c.size)).where(table.c.tenant == tenant)) or 0)
            for table in (schema.datasets, schema.jobs)
        )
        if used + size > limit:
            raise Problem(
                "storage_limit",
                f"You store {size_text(used)}, and this adds {size_text(size)}; the limit is "
                f"{size_text(limit)} (CATCLUST_MAX_STORED_BYTES). Delete datasets or jobs to make room.",
            )


class Datasets(Catalog[StoredDataset]):
    table, record, noun = schema.datasets, StoredDataset, "dataset"

    def revision(self, id: str) -> str | None:
        """For housekeeping: the one folder of a dataset that is in use."""
        rows = self._database.rows(select(self.table.c.revision).where(self.table.c.id == id))
        return rows[0].revision if rows else None

    def revise(self, old: StoredDataset, new: StoredDataset) -> bool:
        """Point to a new revision, unless another request has done so since `old` was read."""
        unchanged = (self.table.c.id == old.id) & (self.table.c.revision == old.revision)
        with self._database.transaction(lock=f"tenant {old.tenant}") as connection:
            if new.size > old.size:
                self._require_storage(connection, old.tenant, new.size - old.size)
            return connection.execute(self.table.update().where(unchanged).values(vars(new))).rowcount == 1


class Jobs(Catalog[Job]):
    table, record, noun = schema.jobs, Job, "job"

    def _write(self, connection: Connection, record: Job) -> None:
        if not record.finished:
            self._require_place(connection, record.tenant)
        blank = Job(id="", tenant=record.tenant, kind=record.kind, request_id=record.request_id)
        share = replace(blank, parent_id=record.id, memory=record.memory, seconds=record.seconds)
        chunks = [replace(share, id=new_id(), chunk=chunk) for chunk in range(record.chunks)]
        connection.execute(self._insert, [vars(job) for job in (record, *chunks)])

    def _require_place(self, connection: Connection, tenant: str) -> None:
        jobs, limit = self.table.c, self._settings.max_queued_jobs
        waiting = select(func.count()).where(
            jobs.state.in_(UNFINISHED), jobs.tenant == tenant, jobs.parent_id.is_(None)
        )
        if connection.execute(waiting).scalar_one() >= limit:
            raise Problem(
                "too_many_jobs",
                f"You have {limit:,} unfinished jobs, which is the limit (CATCLUST_MAX_QUEUED_JOBS).",
            )
