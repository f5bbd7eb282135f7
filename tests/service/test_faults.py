"""No accepted job is lost while each part of the service is killed in turn. Cancelling frees the CPU."""

import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice

import httpx
import psutil
import pytest

import catclust
from catclust.study import experiment
from tests.service.cluster import Cluster
from tests.service.processes import Server, is_gone, until
from tests.service.tables import noise

pytestmark = pytest.mark.slow
WAVES, JOBS_PER_WAVE = 10, 22
PATIENCE = 300


@dataclass
class Deployment:
    apis: list[Server]
    cluster: Cluster | None
    postgres: object

    @property
    def hosts(self):
        """The processes that have workers for jobs."""
        return self.cluster.machines if self.cluster else self.apis

    def workers(self):
        return [worker for host in self.hosts for worker in host.children()]

    def host_of(self, pid):
        return next(host for host in self.hosts if pid in [worker.pid for worker in host.children()])

    def call(self, method, path, first=0, **request):
        """As a client behind a load balancer would: try the replicas in turn until one answers."""
        replicas = islice(cycle(self.apis), first, None)

        def answered():
            with suppress(httpx.TransportError):
                reply = next(replicas).client.request(method, path, **request)
                if reply.status_code != 503:
                    return reply
            time.sleep(0.1)
            return None

        reply = until(answered, PATIENCE)
        assert reply.is_success, reply.text
        return reply.json()

    def submit(self, key, path, first=0, wait=0, **request):
        headers = {"Idempotency-Key": key, "Prefer": f"wait={wait}"}
        return self.call("POST", path, first, headers=headers, **request)["id"]

    def finished(self, id):
        def ended():
            job = self.call("GET", f"/v1/jobs/{id}")
            return job["finished_at"] and job

        return until(ended, PATIENCE)


@pytest.fixture(params=["embedded", "cluster"])
def deployment(request, tmp_path, monkeypatch, probed):
    monkeypatch.chdir(tmp_path)  # Every process inherits this folder, which shows an orphan for what it is.
    with ExitStack() as stack:
        cluster = postgres = None
        if request.param == "cluster":
            postgres = request.getfixturevalue("postgres")
            cluster = stack.enter_context(Cluster(tmp_path, postgres, **probed))
        replicas = [cluster.settings] * 2 if cluster else [probed | {"workers": 3}]
        apis = [stack.enter_context(Server(tmp_path / f"api{n}", **each)) for n, each in enumerate(replicas)]
        yield Deployment(apis, cluster, postgres)
    until(lambda: not processes_in(tmp_path), 15)


def processes_in(folder):
    there = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(folder)]
    return [each for each in there if each.pid != os.getpid() and not is_gone(each)]


# Each fault is given the id of a worker process that is in the middle of a job.


def kill_workers(deployment, pid):
    for worker in deployment.host_of(pid).children():
        with suppress(psutil.NoSuchProcess):
            worker.kill()


def kill_machine(deployment, pid):
    kill_and_restart(deployment.host_of(pid))


def kill_an_api(deployment, _):
    kill_and_restart(deployment.apis[0])


def kill_scheduler(deployment, _):
    kill_and_restart(deployment.cluster.scheduler)


def crash_postgres(deployment, _):
    deployment.postgres.stop()
    time.sleep(4)  # Longer than a lease.
    deployment.postgres.start()


def kill_everything(deployment, _):
    processes = [*deployment.apis, deployment.cluster.scheduler, *deployment.hosts]
    deployment.postgres.stop()
    for process in processes:
        process.stop()
    deployment.postgres.start()
    for process in reversed(processes):
        process.start()


def kill_and_restart(process):
    process.stop()
    process.start()


def order(number):
    """A request that no other job of the test makes, and a check of its result against the library."""
    if number % JOBS_PER_WAVE == 5:
        options = {"replications": 12, "seed": number}

        def is_right(result):
            ranks = [each.mean_rank for each in experiment(**options).ranking]
            return [each["mean_rank"] for each in result["ranking"]] == ranks

        return "/v1/experiments", {"json": options}, is_right
    table = noise((100, 1000, 4000)[number % 3], seed=number)

    def is_right(result):
        expected = catclust.cluster(table, k=5).cuts[0].memberships
        return result["cuts"][0]["memberships"] == expected.tolist()

    return "/v1/clusterings?k=5", {"content": table}, is_right


def run_wave(deployment, wave, fault, folder):
    """Strike while one job is held in its worker, others wait, and more arrive. Returns the checks by id."""
    gate, journal = folder / f"gate{wave}", folder / f"journal{wave}"
    held = deployment.submit(f"held {wave}", "/v1/probes", json={"gate": str(gate), "journal": str(journal)})
    until(lambda: journal.exists() and journal.read_text().endswith("\n"), PATIENCE)

    def send(number):
        path, request, is_right = order(number)
        return deployment.submit(f"job {number}", path, number, int(number % 4 == 0), **request), is_right

    with ThreadPoolExecutor(4) as threads:
        sent = [threads.submit(send, wave * JOBS_PER_WAVE + each) for each in range(JOBS_PER_WAVE)]
        sent[JOBS_PER_WAVE // 2].result()
        fault(deployment, int(journal.read_text().split()[-1]))
        gate.touch()
        return dict(each.result() for each in sent) | {held: lambda result: result["chunks"] == []}


def test_every_accepted_job_ends_with_one_right_result_or_a_stated_failure(deployment, tmp_path):
    faults = [kill_workers, kill_an_api]
    if deployment.cluster:
        faults += [kill_machine, kill_scheduler, crash_postgres, kill_everything]
    doomed = deployment.submit("doomed", "/v1/probes", json={"fault": "die"})
    checks = {}
    for wave, fault in zip(range(WAVES), cycle(faults)):
        checks |= run_wave(deployment, wave, fault, tmp_path)
    jobs = {id: deployment.finished(id) for id in [*checks, doomed]}

    stored = deployment.call("GET", "/v1/jobs?limit=1000")["items"]
    assert sorted(job["id"] for job in stored) == sorted(jobs)
    assert len(checks) == WAVES * (JOBS_PER_WAVE + 1) >= 200
    for id, job in jobs.items():
        if job["state"] == "succeeded":
            result = deployment.call("GET", job["result_url"])
            assert result["id"] == id
            assert checks[id](result), job
        else:
            assert (job["state"], job["error"]["code"]) == ("failed", "worker_died")
            assert job["attempts"] >= 3 or job["kind"] == "experiments"  # There, a chunk died three times.
    outcomes = Counter(job["state"] for job in jobs.values())
    repeated = sum(job["attempts"] > 1 for job in jobs.values())
    print(f"\n{dict(outcomes)}; {repeated} were started more than once")
    assert jobs[doomed]["state"] == "failed"
    assert outcomes["failed"] <= 5
    assert repeated >= WAVES // 2, "the faults missed the jobs"


@cache
def large_table():
    return noise(100_000, 20)


def seconds_to_free_the_cpu(deployment, path, request):
    """From the cancellation to the start of half a second in which the workers do next to nothing."""
    for host in deployment.hosts:
        until(lambda host=host: {w.pid for w in host.children()} <= warm_pids(host), PATIENCE)
    workers, used = deployment.workers(), {}

    def cpu_seconds():
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                used[worker] = sum(worker.cpu_times()[:2])
        return sum(used.values())

    id = deployment.apis[0].submit(path, **request)
    deployment.apis[0].job_when(id, "running")
    at_start = cpu_seconds()
    until(lambda: deployment.apis[0].job_when(id, "running") and cpu_seconds() > at_start + 1, PATIENCE)
    sent = last_busy = time.monotonic()
    assert deployment.call("POST", f"/v1/jobs/{id}/cancel", first=1)["state"] == "cancelled"
    level = cpu_seconds()
    while time.monotonic() < min(last_busy + 0.5, sent + 5):
        time.sleep(0.01)
        if cpu_seconds() > level + 0.025:
            last_busy, level = time.monotonic(), cpu_seconds()
    return last_busy - sent


def warm_pids(host):
    return {event["pid"] for event in host.events("worker warm")}


def test_cancelling_frees_the_cpu_within_a_second(deployment):
    requests = {
        "/v1/clusterings": {"content": large_table()},
        "/v1/segmentations": {"content": large_table(), "params": {"k": 10, "resamples": 100}},
        "/v1/comparisons": {"content": noise(20_000, 20)},
        "/v1/experiments": {"json": {"replications": 5000}},
    }
    for path, request in requests.items():
        # Other work on the machine only ever adds time, so a slow try is repeated.
        tries = (seconds_to_free_the_cpu(deployment, path, request) for _ in range(3))
        seconds = next((each for each in tries if each < 1), None)
        assert seconds is not None, path
        print(f"\n{path}: {seconds:.2f} s", end="")
