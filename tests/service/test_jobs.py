"""The life of a job, on SQLite with threads and on PostgreSQL with Dask, through the same tests."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

import catclust
from tests.service.cluster import Cluster
from tests.service.processes import Server, is_gone, problem, until
from tests.service.tables import noise

PROBES = "/v1/probes"


@pytest.fixture(scope="module", params=["embedded", "cluster"])
def service(request, tmp_path_factory, probed):
    """A server that can run two long jobs at once. Its `cluster` is None when embedded."""
    folder = tmp_path_factory.mktemp(request.param)
    settings = probed | {"max_job_memory": "550MB", "drain_seconds": 0.5, "lease_seconds": 2}
    with ExitStack() as stack:
        cluster = None
        if request.param == "cluster":
            cluster = stack.enter_context(Cluster(folder, request.getfixturevalue("postgres"), **settings))
        server = stack.enter_context(
            Server(folder, **(cluster.settings if cluster else settings | {"workers": 3}))
        )
        server.cluster = cluster
        yield server


class Held:
    """Options for a probe that runs until it is let go."""

    def __init__(self, folder):
        self.gate, self.journal = folder / "gate", folder / "journal"
        self.journal.touch()
        self.options = {"gate": str(self.gate), "journal": str(self.journal)}

    def begun(self, count):
        """The chunk and the process id of each start, once there are this many."""
        until(lambda: self.journal.read_text().count("\n") >= count)
        return [(line.split()[0], int(line.split()[1])) for line in self.journal.read_text().splitlines()]


@pytest.fixture
def held(tmp_path):
    held = Held(tmp_path)
    yield held
    held.gate.touch()


def folder_of(service, id):
    return service.data / "jobs" / id


def supervisor_of(service, pid):
    parent = psutil.Process(pid).ppid()
    hosts = service.cluster.machines if service.cluster else [service]
    return next(host for host in hosts if host.popen.pid == parent)


def test_a_request_that_outwaits_its_patience_gets_the_job(service, held):
    reply = service.client.post(PROBES, json=held.options, headers={"Prefer": "wait=1"})
    assert reply.status_code == 202
    id = reply.json()["id"]
    assert reply.headers["location"] == f"/v1/jobs/{id}"
    job = service.job_when(id, "running", progress=0.5)
    assert job["result_url"] == f"{PROBES}/{id}"
    problem(service.client.get(job["result_url"]), 409, "not_finished")
    held.gate.touch()
    assert service.result(id)["id"] == id
    until(lambda: [path.name for path in folder_of(service, id).iterdir()] == ["1"])
    problem(service.client.post(f"/v1/jobs/{id}/cancel"), 409, "already_finished")


def test_events_follow_a_job_to_its_end(service, held):
    id, seen = service.submit(PROBES, json=held.options), []
    with service.client.stream("GET", f"/v1/jobs/{id}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        for line in filter(None, stream.iter_lines()):
            job = json.loads(line.removeprefix("data: "))
            seen.append((job["state"], job["progress"]))
            if job["progress"] == 0.5:
                held.gate.touch()
    assert seen[-2:] == [("running", 0.5), ("succeeded", 1)]


def test_cancelling_frees_the_worker_and_keeps_it_warm(service, held):
    ids = [service.submit(PROBES, json=held.options) for _ in range(3)]
    pids = {pid for _, pid in held.begun(2)}
    assert service.job(ids[2])["state"] == "queued"
    assert service.client.post(PROBES, json={"seconds": 0}).status_code == 200
    service.result(service.submit(PROBES, json={"seconds": 0}))

    for id in ids[:2]:
        assert service.client.post(f"/v1/jobs/{id}/cancel").json()["state"] == "cancelled"
    service.job_when(ids[2], "running")
    assert not any(is_gone(psutil.Process(pid)) for pid in pids)
    assert not folder_of(service, ids[0]).exists()
    problem(service.client.get(f"{PROBES}/{ids[0]}"), 409, "job_cancelled")


def test_a_job_cancelled_as_it_ends_raises_no_alarm(service, held):
    id = service.submit(PROBES, json=held.options | {"reports": False})
    host = supervisor_of(service, held.begun(1)[0][1])
    service.client.post(f"/v1/jobs/{id}/cancel").raise_for_status()
    held.gate.touch()
    until(lambda: any(event["job_id"] == id for event in host.events("job interrupted")))
    assert {event["level"] for event in host.events() if event.get("job_id") == id} == {"info"}


def test_deleting_stops_even_a_job_that_never_reports(service, held):
    id = service.submit(PROBES, json=held.options | {"reports": False})
    worker = psutil.Process(held.begun(1)[0][1])
    assert service.client.delete(f"/v1/jobs/{id}").status_code == 204
    until(lambda: is_gone(worker))
    assert not folder_of(service, id).exists()
    problem(service.client.get(f"/v1/jobs/{id}"), 404, "not_found")


@pytest.mark.parametrize(
    ("fault", "status", "code", "attempts"),
    [("raise", 500, "internal_error", 1), ("swell", 413, "memory_limit", 1), ("die", 500, "worker_died", 3)],
)
def test_a_faulty_job_fails_with_its_reason_and_harms_no_other(service, held, fault, status, code, attempts):
    other = service.submit(PROBES, json=held.options)
    held.begun(1)
    reply = service.client.post(
        PROBES, json={"fault": fault, "gate": str(held.gate)}, headers={"Prefer": "wait=90"}
    )
    problem(reply, status, code)
    job = service.client.get(reply.headers["location"]).json()
    assert (job["state"], job["error"]["code"], job["attempts"]) == ("failed", code, attempts)
    until(lambda: not folder_of(service, job["id"]).exists())
    held.gate.touch()
    assert service.job_when(other, "succeeded")["attempts"] == 1


def test_bad_input_that_shows_late_leaves_nothing(service):
    before = service.client.get("/v1/jobs").json()["items"][:1]
    problem(service.client.post(PROBES, json={"fault": "refuse"}), 422, "late_refusal")
    after = service.client.get("/v1/jobs").json()["items"][:1]
    assert [job["id"] for job in after] == [job["id"] for job in before]


def test_a_job_that_cannot_fit_is_refused_at_once(service):
    detail = problem(service.client.post(PROBES, json={"memory": 10**9}), 413, "memory_limit")
    assert "550.0 MB" in detail


def test_a_failed_chunk_fails_its_job(service):
    id = service.submit(PROBES, json={"chunks": 6, "fault": "refuse"})
    assert service.job_when(id, "failed")["error"]["code"] == "late_refusal"
    until(lambda: not folder_of(service, id).exists())


def test_a_job_outlives_the_dataset_and_the_result_that_it_is_below(service, held):
    client = service.client
    parent = client.post(PROBES, json={"secret": "the model"}).json()["id"]
    assert client.get(f"{PROBES}/{parent}/note.txt").text == "the model"
    dataset = client.post("/v1/datasets", content=noise(30)).json()["id"]
    for _ in range(2):
        service.submit(PROBES, json=held.options)
    held.begun(2)
    id = service.submit(f"{PROBES}/{parent}/echoes", json={"dataset_id": dataset})
    client.delete(f"/v1/datasets/{dataset}").raise_for_status()
    client.delete(f"/v1/jobs/{parent}").raise_for_status()
    assert service.job(id)["state"] == "queued"
    held.gate.touch()
    result = service.result(id)
    assert (result["note"], result["n_rows"]) == ("the model", 30)


@pytest.mark.parametrize(
    ("path", "wait"), [("/v1/datasets", 0), ("/v1/clusterings", 0), ("/v1/clusterings", 60)]
)
def test_concurrent_retries_store_one_thing(service, path, wait):
    headers = {"Idempotency-Key": f"{path} {wait}", "Prefer": f"wait={wait}"}
    area = service.data / ("datasets" if "datasets" in path else "jobs")
    before = set(area.iterdir())

    def send(table):
        return service.client.post(path, files={"file": table}, headers=headers)

    with ThreadPoolExecutor(6) as threads:
        ids = {reply.raise_for_status().json()["id"] for reply in threads.map(send, [noise(40)] * 6)}
    problem(send(noise(41)), 422, "idempotency_key_reused")
    assert len(ids) == 1
    assert {folder.name for folder in set(area.iterdir()) - before} == ids


def test_a_restart_in_mid_job_loses_neither_the_job_nor_its_finished_chunks(service, held):
    split = service.submit(PROBES, json=held.options | {"chunks": 5, "first_held_chunk": 3})
    starts = dict(held.begun(5))
    assert starts["3"] != starts["4"]
    assert service.job_when(split, "running", progress=0.59)["progress"] < 0.6
    table = noise(6000)
    waiting = service.submit("/v1/clusterings?k=3&criteria=dunn", content=table + table.partition(b"\n")[2])

    hosts = {service, supervisor_of(service, starts["3"]), supervisor_of(service, starts["4"])}
    for host in hosts:
        host.stop(signal.SIGKILL)
    held.gate.touch()
    for host in hosts:
        host.start()

    assert service.result(split)["chunks"] == [0, 1, 4, 9, 16]
    assert sorted(chunk for chunk, _ in held.begun(7)) == list("0123344")
    expected = catclust.cluster(table + table.partition(b"\n")[2], k=3).cuts[0].memberships
    assert service.result(waiting)["cuts"][0]["memberships"] == expected.tolist()


def test_sigterm_puts_a_running_job_back_at_once(service, held):
    with ThreadPoolExecutor(1) as threads:
        request = threads.submit(service.client.post, PROBES, json=held.options)
        hosts = dict.fromkeys([service, supervisor_of(service, held.begun(1)[0][1])])
        for host in hosts:
            host.stop(signal.SIGTERM)
        assert request.result().status_code == 202
    assert [host.popen.returncode for host in hosts] == [0] * len(hosts)
    assert list(hosts)[-1].events("job interrupted")
    held.gate.touch()
    for host in reversed(hosts):
        host.start()
    assert service.job_when(request.result().json()["id"], "succeeded")["attempts"] == 2
    assert not service.events("lease expired")


def test_a_killed_worker_is_replaced_and_its_job_run_again(service, held):
    id = service.submit(PROBES, json=held.options)
    os.kill(held.begun(1)[0][1], signal.SIGKILL)
    held.gate.touch()
    assert service.job_when(id, "succeeded")["attempts"] == 2


def test_jobs_ride_out_the_loss_of_the_scheduler_and_the_database(service, held, request):
    if not service.cluster:
        pytest.skip("the embedded service has neither")
    postgres, scheduler = request.getfixturevalue("postgres"), service.cluster.scheduler
    running = service.submit(PROBES, json=held.options)
    held.begun(1)
    scheduler.stop()
    waiting = service.submit(PROBES, json={})
    postgres.stop()
    try:
        reply = service.client.get(f"/v1/jobs/{running}")
        problem(reply, 503, "store_unavailable")
        assert reply.headers["retry-after"]
        held.gate.touch()
    finally:
        postgres.start()
    scheduler.start()
    assert [service.result(id)["id"] for id in (running, waiting)] == [running, waiting]
