"""What an operator can set, as `CATCLUST_*` environment variables."""

import base64
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ByteSize, Field, PositiveFloat, PositiveInt, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from catclust.reading import Limits
from catclust_service import machine

MB = 1_000_000
RESTING_PROCESS = 300 * MB
_UNSHARED = 200 * MB
"""Of a resting process, the part that is not libraries shared with the others."""
OPEN_TENANT = "default"
"""The tenant of every request when no keys are set."""

Size = Annotated[ByteSize, Field(gt=0)]


def _default_workers() -> int:
    return max(2, min(max(machine.cores(), 2) + 1, 9, machine.memory() // (600 * MB)))


class Settings(BaseSettings):
    """docs/deployment.md describes each field."""

    model_config = SettingsConfigDict(env_prefix="CATCLUST_", env_ignore_empty=True)

    data_dir: Path = Path("catclust-data")
    database_url: SecretStr | None = None
    scheduler: str | None = None
    api_keys: SecretStr = SecretStr("")
    webhook_hosts: str = ""
    webhook_secrets: SecretStr = SecretStr("")
    webhook_retry_seconds: PositiveFloat = 5
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    threads: PositiveInt = Field(default_factory=machine.cores)
    workers: int = Field(default_factory=_default_workers, ge=2)
    memory: Size | None = None

    max_upload_bytes: Size = ByteSize(1000 * MB)
    max_unpacked_bytes: Size = ByteSize(Limits.unpacked_bytes)
    max_rows: PositiveInt = Limits.rows
    max_columns: PositiveInt = Limits.columns
    max_cells: PositiveInt = Limits.cells
    max_job_memory: Size | None = None
    max_job_seconds: PositiveFloat = 6 * 3600
    max_read_seconds: PositiveFloat = 300
    max_queued_jobs: PositiveInt = 1000
    max_stored_bytes: Size | None = None
    min_free_bytes: ByteSize = ByteSize(100 * MB)

    retention_days: PositiveFloat | None = None
    lease_seconds: float = Field(10, ge=1)
    drain_seconds: float = Field(5, ge=0)

    @cached_property
    def table_limits(self) -> Limits:
        return Limits(int(self.max_unpacked_bytes), self.max_rows, self.max_columns, self.max_cells)

    @cached_property
    def memory_budget(self) -> int:
        """What the busy workers may hold together. The API and the resting workers take the rest."""
        spare = int(0.9 * machine.memory()) - self.workers * _UNSHARED
        return int(self.memory or max(spare, 2 * RESTING_PROCESS))

    @cached_property
    def job_memory(self) -> int:
        return min(int(self.max_job_memory or self.memory_budget), self.memory_budget)

    @cached_property
    def tenant_by_key(self) -> dict[str, str]:
        pairs = _pairs("API_KEYS", self.api_keys)
        if len(set(pairs)) > len({key for _, key in pairs}):
            raise ValueError("CATCLUST_API_KEYS gives one key to two tenants")
        return {key: tenant for tenant, key in pairs}

    @cached_property
    def webhook_secret_by_tenant(self) -> dict[str, bytes]:
        pairs = _pairs("WEBHOOK_SECRETS", self.webhook_secrets)
        try:
            keys = {t: base64.b64decode(secret.removeprefix("whsec_"), validate=True) for t, secret in pairs}
        except ValueError:
            keys = {"": b""}
        if any(len(key) < 24 for key in keys.values()):
            raise ValueError("each of CATCLUST_WEBHOOK_SECRETS is whsec_ and 24 or more bytes in base64")
        return keys

    @model_validator(mode="after")
    def _fail_at_start_up(self) -> Self:
        _ = self.tenant_by_key, self.webhook_secret_by_tenant
        if self.scheduler and not self.database_url:
            raise ValueError("CATCLUST_SCHEDULER needs CATCLUST_DATABASE_URL, which all machines share")
        return self


def _pairs(name: str, setting: SecretStr) -> list[tuple[str, str]]:
    text = setting.get_secret_value()
    pairs = []
    for place, entry in enumerate(text.split(",") if text else (), 1):
        match = re.fullmatch(r"\s*([\w.@-]{1,64})\s*:\s*([!-~]+)\s*", entry)
        if not match:
            raise ValueError(f"entry {place} of CATCLUST_{name} is not of the form tenant:secret")
        pairs.append((match[1], match[2]))
    return pairs
