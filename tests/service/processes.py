"""Real servers for tests, on loopback."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

CATCLUST = str(Path(sys.executable).parent / "catclust")


def until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def environment(**settings):
    """Lower-case names are settings; upper-case ones are passed as they are."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("CATCLUST_")}
    return plain | {
        name if name.isupper() else f"CATCLUST_{name.upper()}": str(value) for name, value in settings.items()
    }


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    """A command whose output goes to a file. Stopping it checks that it leaves no child behind."""

    def __init__(self, command, log, env):
        self.command, self.log, self.env = command, log, env
        self.popen = None

    def start(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.popen = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)
        return self

    def output(self):
        """Since the last start."""
        return self.log.read_bytes()[self._log_start :].decode()

    def wait_for_output(self, pattern, seconds=300):
        def found():
            assert self.popen.poll() is None, self.output()
            return re.search(pattern, self.output())

        return until(found, seconds)

    def events(self, event=None):
        entries = [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]
        return [entry for entry in entries if event in (None, entry["event"])]

    def children(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def stop(self, how=signal.SIGKILL):
        if self.popen and self.popen.poll() is None:
            children = self.children()
            self.popen.send_signal(how)
            self.popen.wait(30)
            until(lambda: all(map(is_gone, children)), 15)


class Server(Process):
    """`catclust serve` with its own data folder. `client` calls it, with `key` if one is given."""

    def __init__(self, folder, key=None, prefix=(), **settings):
        settings = {"data_dir": folder / "data", "workers": 2, "lease_seconds": 3} | settings
        command = [*prefix, CATCLUST, "serve", "--port", "0"]
        super().__init__(command, folder / "server.log", environment(**settings))
        self.data = Path(settings["data_dir"])
        self.client = httpx.Client(headers=bearer(key) if key else {}, timeout=120, trust_env=False)

    def start(self):
        super().start()
        self.url = self.wait_for_output(r"described at (\S+)/docs")[1]
        self.client.base_url = self.url
        return self

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.client.close()
        self.stop()

    def job(self, id, **request):
        return self.client.get(f"/v1/jobs/{id}", **request).raise_for_status().json()

    def job_when(self, id, *states, progress=0, **request):
        """Wait until a job is in one of the states, with at least this progress."""

        def reached():
            job = self.job(id, **request)
            assert job["state"] in (*states, "queued", "running"), job
            return job["state"] in states and job["progress"] >= progress and job

        return until(reached)

    def submit(self, path, headers=None, **request):
        """Queue a job and return its id."""
        reply = self.client.post(path, headers={"Prefer": "respond-async", **(headers or {})}, **request)
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def result(self, id, **request):
        job = self.job_when(id, "succeeded", **request)
        return self.client.get(job["result_url"], **request).raise_for_status().json()

    def stored(self):
        """Everything in the data folder that belongs to a request, a dataset or a job."""
        return sorted(
            path for area in ("uploads", "datasets", "jobs") for path in (self.data / area).rglob("*")
        )


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def problem(reply, status, code=None):
    """Check that a reply is this problem, and return its message."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    details = reply.json()
    assert details["status"] == status
    assert details["code"] == code if code else details["code"]
    return details["detail"]
