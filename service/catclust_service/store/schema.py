"""The tables as they are today. Times are seconds since 1970. Answers stay in files, never in rows."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, MetaData, String, Table, Text

metadata = MetaData()


def _owned() -> list[Column[Any]]:
    return [
        Column("id", String(32), primary_key=True),
        Column("tenant", String(64), nullable=False),
        Column("created_at", Double, nullable=False),
        Column("size", BigInteger, nullable=False),
        Column("idempotency_key", String(255)),
        Column("fingerprint", String(64)),
    ]


datasets = Table(
    "datasets",
    metadata,
    *_owned(),
    Column("revision", String(32), nullable=False),
    Column("n_rows", BigInteger, nullable=False),
    Column("n_columns", Integer, nullable=False),
    Index("datasets_by_tenant", "tenant", "id"),
    Index("datasets_by_key", "tenant", "idempotency_key", unique=True),
)

jobs = Table(
    "jobs",
    metadata,
    *_owned(),
    Column("kind", String(64), nullable=False),
    Column("state", String(16), nullable=False),
    Column("progress", Double, nullable=False),
    Column("error", JSON(none_as_null=True)),
    Column("memory", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("deaths", Integer, nullable=False),
    Column("machine", String(255)),
    Column("lease_until", Double),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("parent_id", String(32)),
    Column("chunk", Integer),
    Column("chunks", Integer, nullable=False),
    Column("chunks_left", Integer, nullable=False),
    Column("request_id", String(64)),
    Column("webhook_url", Text),
    Column("webhook_due", Double),
    Column("webhook_tries", Integer, nullable=False),
    Index("jobs_by_tenant", "tenant", "id"),
    Index("jobs_by_key", "tenant", "idempotency_key", unique=True),
    Index("jobs_by_state", "state", "tenant"),
    Index("jobs_by_parent", "parent_id"),
    Index("jobs_by_webhook", "webhook_due"),
)
