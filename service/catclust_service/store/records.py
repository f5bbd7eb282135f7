"""The rows of the database, as values."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
QUICK_SECONDS = 0.5
"""A job expected to take no longer than this never waits behind long ones."""


@dataclass(frozen=True, kw_only=True)
class Owned:
    id: str
    tenant: str
    created_at: float = field(default_factory=time.time)
    size: int = 0
    """The bytes that its files take."""
    idempotency_key: str | None = None
    fingerprint: str | None = None
    """A hash of the request that came with the key."""


@dataclass(frozen=True, kw_only=True)
class StoredDataset(Owned):
    revision: str
    """The folder that holds it. Each correction writes a new one."""
    n_rows: int
    n_columns: int


@dataclass(frozen=True, kw_only=True)
class Job(Owned):
    """A job, or one chunk of a job. A split job stays queued until its chunks are done, then gathers them."""

    kind: str
    state: State = "queued"
    progress: float = 0.0
    error: dict[str, Any] | None = None
    memory: int = 0
    seconds: float = 0.0
    """With `memory`, what it is expected to take."""
    attempt: int = 0
    """Rises with each claim, so that a supervisor which lost its claim can change nothing."""
    deaths: int = 0
    machine: str | None = None
    lease_until: float | None = None
    started_at: float | None = None
    finished_at: float | None = None
    parent_id: str | None = None
    chunk: int | None = None
    chunks: int = 0
    chunks_left: int = 0
    request_id: str | None = None
    webhook_url: str | None = None
    webhook_due: float | None = None
    webhook_tries: int = 0

    @property
    def public_id(self) -> str:
        """The id that the client knows, and that names the folder."""
        return self.parent_id or self.id

    @property
    def quick(self) -> bool:
        return self.seconds <= QUICK_SECONDS

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED
