"""Segments a survey with httpx: a job that is safe to retry, its progress, and a new respondent's segment.

Usage: python segment.py FILE.csv. Set CATCLUST_URL for another server, and CATCLUST_KEY if it has keys.
"""

import csv
import json
import os
import sys
import time
import uuid
from pathlib import Path

import httpx


def call(client, method, path, headers=None, **request):
    """The reply's JSON. With one Idempotency-Key on every try, the service stores the request once."""
    headers = {"Idempotency-Key": str(uuid.uuid4()), **(headers or {})}
    for tries_left in reversed(range(5)):
        try:
            reply = client.request(method, path, headers=headers, **request)
        except httpx.TransportError:
            if not tries_left:
                raise
            time.sleep(2)
            continue
        if reply.is_success:
            return reply.json()
        if "Retry-After" not in reply.headers or not tries_left:
            break
        time.sleep(int(reply.headers["Retry-After"]))
    sys.exit("{code}: {detail}".format(**reply.json()))


def analyse(client, path, **request):
    """Queue a job, show its progress and return its result."""
    job = call(client, "POST", path, {"Prefer": "respond-async"}, **request)
    while job["state"] in ("queued", "running"):  # A stream also ends when its server is restarted.
        with client.stream("GET", f"/v1/jobs/{job['id']}/events") as events:
            for line in events.raise_for_status().iter_lines():
                if line.startswith("data:"):
                    job = json.loads(line.removeprefix("data:"))
                    print(f"{job['kind']}: {job['state']}, {job['progress']:.0%}", file=sys.stderr)
    return call(client, "GET", job["result_url"])


def main(survey):
    key = os.environ.get("CATCLUST_KEY")
    with httpx.Client(
        base_url=os.environ.get("CATCLUST_URL", "http://127.0.0.1:8000"),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=60,
    ) as client:
        result = analyse(client, "/v1/segmentations", content=survey.read_bytes(), params={"k": 4})
        for segment in result["segments"]:
            print("{number}. {name} ({size})".format(**segment))

        # The file's first row stands in for someone who answers later.
        with survey.open(encoding="utf-8", newline="") as rows:
            answers = next(csv.DictReader(rows))
        placed = analyse(client, f"/v1/segmentations/{result['id']}/assignments", json={"data": [answers]})
        print(f"The new respondent belongs to segment {placed['memberships'][0]}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
