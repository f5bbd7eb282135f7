"""Following a job from a request."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from fastapi import Request

from catclust_service.jobs.service import POLL_SECONDS, Service
from catclust_service.problems import Problem
from catclust_service.store.records import Job

DEFAULT_WAIT = 30
LONGEST_WAIT = 3600


def seconds_to_wait(request: Request) -> int:
    """By RFC 7240, which has a server ignore a preference that it cannot read."""
    preferences = ",".join(request.headers.getlist("prefer")).lower()
    if wait := re.search(r'(?:^|,)\s*wait\s*=\s*"?([0-9]{1,18})"?\s*(?:$|[,;])', preferences):
        return min(int(wait[1]), LONGEST_WAIT)
    return 0 if re.search(r"(?:^|,)\s*respond-async\s*(?:$|[,;])", preferences) else DEFAULT_WAIT


async def follow(service: Service, job: Job) -> AsyncGenerator[Job, None]:
    """The job as it is now, again and again, until it finishes or the service stops."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    with service.listening(job.id, lambda: loop.call_soon_threadsafe(changed.set)):
        while True:
            changed.clear()
            job = await asyncio.to_thread(service.store.jobs.get, job.tenant, job.id)
            yield job
            if job.finished or service.stopping:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), POLL_SECONDS)


async def wait_for(service: Service, job: Job, seconds: float) -> Job:
    """The job as last seen. It was accepted, so an outage of the database only ends the wait."""
    if job.finished or seconds <= 0:
        return job
    try:
        async with asyncio.timeout(seconds), aclosing(follow(service, job)) as states:
            async for state in states:
                job = state
    except TimeoutError:
        pass
    except Problem as problem:
        if problem.code != "store_unavailable":
            raise
    return job
