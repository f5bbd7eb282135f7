"""Datasets and jobs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _create(table: str, required: dict[str, Any], optional: dict[str, Any]) -> None:
    required = {"tenant": sa.String(64), "created_at": sa.Double, "size": sa.BigInteger, **required}
    optional = {"idempotency_key": sa.String(255), "fingerprint": sa.String(64), **optional}
    op.create_table(
        table,
        sa.Column("id", sa.String(32), primary_key=True),
        *(sa.Column(name, kind, nullable=False) for name, kind in required.items()),
        *(sa.Column(name, kind) for name, kind in optional.items()),
    )
    op.create_index(f"{table}_by_tenant", table, ["tenant", "id"])
    op.create_index(f"{table}_by_key", table, ["tenant", "idempotency_key"], unique=True)


def upgrade() -> None:
    _create("datasets", {"revision": sa.String(32), "n_rows": sa.BigInteger, "n_columns": sa.Integer}, {})
    _create(
        "jobs",
        required={
            "kind": sa.String(64),
            "state": sa.String(16),
            "memory": sa.BigInteger,
            **dict.fromkeys(["progress", "seconds"], sa.Double),
            **dict.fromkeys(["attempt", "deaths", "chunks", "chunks_left", "webhook_tries"], sa.Integer),
        },
        optional={
            "error": sa.JSON,
            "machine": sa.String(255),
            "parent_id": sa.String(32),
            "chunk": sa.Integer,
            "request_id": sa.String(64),
            "webhook_url": sa.Text,
            **dict.fromkeys(["lease_until", "started_at", "finished_at", "webhook_due"], sa.Double),
        },
    )
    op.create_index("jobs_by_state", "jobs", ["state", "tenant"])
    op.create_index("jobs_by_parent", "jobs", ["parent_id"])
    op.create_index("jobs_by_webhook", "jobs", ["webhook_due"])
