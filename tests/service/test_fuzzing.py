"""schemathesis finds no 5xx and no reply outside the OpenAPI document. FUZZ_SECONDS makes it a long run."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from catclust_service.analyses.registry import analyses
from tests.service.processes import Server, environment
from tests.service.test_openapi import DOCUMENT, post_example, run_example

KEY = "the-key-of-the-fuzzer"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def store_one_of_each(client):
    ids = {kind: run_example(client, analysis).json()["id"] for kind, analysis in analyses().items()}
    return ids | {"datasets": post_example(client, "/v1/datasets").json()["id"], "jobs": ids["clusterings"]}


def cancel_long_jobs_while(process, client):
    """A random experiment can be hours of work."""
    seen = set()
    while process.poll() is None:
        time.sleep(2)
        jobs = client.get("/v1/jobs", params={"limit": 200}).json()["items"]
        unfinished = {job["id"] for job in jobs if not job["finished_at"]}
        for id in unfinished & seen:
            client.post(f"/v1/jobs/{id}/cancel")
        seen = unfinished


def errors_of_jobs(client):
    """A queued job that fails is seen in no 5xx."""
    query = {"limit": 1000}
    while query.get("cursor", True):
        page = client.get("/v1/jobs", params=query).json()
        yield from (job["error"] for job in page["items"] if job["error"])
        query["cursor"] = page["next_cursor"]


@pytest.mark.slow
def test_no_request_gets_a_server_error_or_a_reply_outside_the_document(tmp_path):
    seconds = os.environ.get("FUZZ_SECONDS")
    effort = ["--max-time", seconds] if seconds else ["--max-examples", "20", "--seed", "1"]
    # No webhook host is listed, so the server calls none of the addresses that it is sent.
    with Server(tmp_path, key=KEY, api_keys=f"fuzzer:{KEY}", workers=3, max_cells=1_000_000) as server:
        command = [Path(sys.executable).parent / "schemathesis", "run", f"{server.url}/openapi.json", *effort]
        command += ["--header", f"Authorization: Bearer {KEY}", "--checks", ",".join(CHECKS)]
        command += ["--max-redirects", "0", "--request-timeout", "120", "--suppress-health-check", "all"]
        env = environment(
            SCHEMATHESIS_HOOKS=Path(__file__).with_name("fuzz_hooks.py"),
            STORED_IDS=json.dumps(store_one_of_each(server.client)),
            NO_PROXY="127.0.0.1",
        )
        earlier = len(server.events("request"))
        with subprocess.Popen(command, cwd=tmp_path, env=env) as fuzzer:
            try:
                cancel_long_jobs_while(fuzzer, server.client)
            finally:
                fuzzer.kill()
        requests = server.events("request")[earlier:]
        print(f"\n{len(requests)} requests:", sorted(Counter(each["status"] for each in requests).items()))
        assert fuzzer.returncode == 0
        assert [error for error in errors_of_jobs(server.client) if error["status"] >= 500] == []

    served = {(each["method"].lower(), each["route"]) for each in requests if each["status"] < 300}
    analysed = {("post", path) for path, methods in DOCUMENT["paths"].items() if "post" in methods}
    assert analysed - served <= {("post", "/v1/jobs/{id}/cancel")}, "only refusals were tested"
