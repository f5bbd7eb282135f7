"""A job as clients see it: in replies, events and webhooks."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field

from catclust_service.problems import ProblemDetails
from catclust_service.store import records


class Job(BaseModel):
    id: str
    kind: str = Field(examples=["clusterings"])
    state: records.State
    progress: float = Field(description="The share of the work that is done, from 0 to 1.")
    error: ProblemDetails | None = Field(description="Why it failed.")
    result_url: str = Field(description="Where the result is, once the job has succeeded.")
    memory_estimate: int = Field(description="The most bytes that its worker process is expected to hold.")
    attempts: int = Field(description="How often it has been started.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def status_of(job: records.Job) -> Job:
    chunks_begun = job.state == "queued" and job.chunks and job.started_at
    return Job(
        id=job.id,
        kind=job.kind,
        state="running" if chunks_begun else job.state,
        progress=round(job.progress, 4),
        error=ProblemDetails(**job.error) if job.error else None,
        result_url=f"/v1/{job.kind}/{job.id}",
        memory_estimate=job.memory,
        attempts=job.attempt or int(job.started_at is not None),
        created_at=moment(job.created_at),
        started_at=moment(job.started_at) if job.started_at else None,
        finished_at=moment(job.finished_at) if job.finished_at else None,
    )


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
