"""A service with keys: what each tenant can reach, its share of the workers, its webhooks, and the logs."""

import base64
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

from catclust_service.analyses.example import CSV
from tests.service.processes import Server, bearer, problem, until

ANN, BOB = "key-of-ann-0f3a", "key-of-bob-77c1"
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
OPEN = {"/healthz", "/readyz"}


class Receiver(ThreadingHTTPServer):
    """Records what is posted to it, and answers with the next of `replies`, or else 204."""

    def __init__(self):
        self.calls, self.replies = [], []
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            status, headers = self.server.replies.pop(0) if self.server.replies else (204, {})
            self.server.calls.append((dict(self.headers), body))
            self.send_response(status)
            for header in {**headers, "Content-Length": "0"}.items():
                self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass


@pytest.fixture(scope="module")
def listed():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def unlisted():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def service(tmp_path_factory, probed, listed):
    settings = probed | {
        "api_keys": f"ann:{ANN}, bob:{BOB}",
        "workers": 3,
        "max_queued_jobs": 3,
        "max_stored_bytes": "5MB",
        "webhook_hosts": listed.host,
        "webhook_secrets": f"ann:{SECRET}",
        "webhook_retry_seconds": 0.01,
    }
    with Server(tmp_path_factory.mktemp("tenants"), key=ANN, **settings) as running:
        yield running


def test_every_route_refuses_no_key_and_hides_what_is_anothers(service):
    client = service.client
    paths = client.get("/openapi.json").json()["paths"]
    owned = {"datasets": client.post("/v1/datasets", content=CSV).json()["id"]}

    def example(path):
        return paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]

    def own(kind):
        if kind not in owned:
            path = next(path for path in paths if path.endswith(f"/{kind}") and "post" in paths[path])
            url = path.format(id=own(path.split("/")[2])) if "{id}" in path else path
            owned[kind] = client.post(url, json=example(path)).raise_for_status().json()["id"]
        return owned[kind]

    owned["jobs"] = own("clusterings")
    routes = [(path, method) for path in sorted(paths.keys() - OPEN) for method in paths[path]]
    assert len(routes) >= 20
    for path, method in routes:
        url = path.replace("{id}", own(path.split("/")[2])) if "{id}" in path else path
        url = re.sub(r"\{\w+\}", "2", url)
        for stranger in ("", f"Bearer {ANN}x", f"Basic {ANN}"):
            reply = client.request(method, url, headers={"Authorization": stranger})
            problem(reply, 401, "unauthorized")
            assert reply.headers["www-authenticate"] == "Bearer"
        if "{id}" in path:
            problem(client.request(method, url, headers=bearer(BOB), json={}), 404, "not_found")
            assert method == "delete" or client.request(method, url, json={}).status_code != 404
        elif "dataset_id" in [parameter["name"] for parameter in paths[path][method].get("parameters", ())]:
            body = example(path) | {"data": None, "dataset_id": owned["datasets"]}
            problem(client.post(url, headers=bearer(BOB), json=body), 404, "not_found")
        elif method == "get":
            text = client.get(url, headers=bearer(BOB)).raise_for_status().text
            assert not any(id in text for id in owned.values())
    assert client.get(f"/v1/datasets/{owned['datasets']}").is_success
    assert service.job(owned["jobs"])["state"] == "succeeded"


def test_an_idempotency_key_belongs_to_its_tenant(service):
    replies = [
        service.client.post("/v1/clusterings", content=CSV, headers=bearer(key) | {"Idempotency-Key": "1"})
        for key in (ANN, BOB, ANN)
    ]
    assert replies[0].json()["id"] == replies[2].json()["id"] != replies[1].json()["id"]


def test_one_tenants_long_jobs_fill_only_its_own_queue(service, tmp_path):
    held = {"gate": str(tmp_path / "gate")}
    ids = [service.submit("/v1/probes", json=held) for _ in range(3)]
    service.job_when(ids[0], "running")
    reply = service.client.post("/v1/probes", json=held)
    assert "CATCLUST_MAX_QUEUED_JOBS" in problem(reply, 429, "too_many_jobs")
    assert int(reply.headers["retry-after"]) > 0
    assert service.client.post("/v1/clusterings", content=CSV, headers=bearer(BOB)).status_code == 200
    assert service.client.post("/v1/probes", json={"seconds": 100}, headers=bearer(BOB)).status_code == 200
    (tmp_path / "gate").touch()
    for id in ids:
        service.result(id)


def test_stored_bytes_are_limited_for_each_tenant_until_it_deletes(service):
    client, large = service.client, {"secret": "x" * 1_400_000, "seconds": 0}
    first = client.post("/v1/probes", json=large).json()["id"]
    before = service.stored()
    assert "5.0 MB" in problem(client.post("/v1/probes", json=large), 413, "storage_limit")
    assert set(service.stored()) <= set(before)
    assert client.post("/v1/probes", json=large, headers=bearer(BOB)).status_code == 200
    client.delete(f"/v1/jobs/{first}")
    client.delete(f"/v1/jobs/{client.post('/v1/probes', json=large).json()['id']}").raise_for_status()


def test_a_webhook_is_signed_retried_and_never_redirected(service, listed, unlisted):
    listed.calls.clear()
    listed.replies += [(500, {}), (307, {"Location": f"http://{unlisted.host}/"})]
    id = service.submit("/v1/probes", json={"webhook_url": f"http://{listed.host}/done"})
    until(lambda: [event["outcome"] for event in service.events("webhook sent")][-3:] == [500, 307, 204])
    events = [Webhook(SECRET).verify(body, headers) for headers, body in listed.calls]
    assert [(event["type"], event["data"]) for event in events] == [("job.succeeded", service.job(id))] * 3
    assert len({headers["webhook-id"] for headers, _ in listed.calls}) == 1
    assert not unlisted.calls


def test_a_webhook_follows_a_quick_job_and_a_failed_one(service, listed):
    listed.calls.clear()
    hook = {"webhook_url": f"http://{listed.host}/"}
    service.client.post("/v1/clusterings", content=CSV, params=hook).raise_for_status()
    service.submit("/v1/probes", json=hook | {"fault": "refuse"})
    until(lambda: len(listed.calls) == 2)
    types = {Webhook(SECRET).verify(body, headers)["type"] for headers, body in listed.calls}
    assert types == {"job.succeeded", "job.failed"}


def test_a_webhook_goes_only_where_the_operator_allows(service, listed, unlisted):
    for key, url in [
        (ANN, f"http://{unlisted.host}/"),
        (ANN, f"http://{listed.host}@{unlisted.host}/"),
        (ANN, f"http://{unlisted.host}/#@{listed.host}"),
        (ANN, f"ftp://{listed.host}/"),
        (BOB, f"http://{listed.host}/"),
    ]:
        reply = service.client.post("/v1/probes", json={"webhook_url": url}, headers=bearer(key))
        problem(reply, 422, "webhook_not_allowed")
    assert not unlisted.calls


def test_logs_tie_jobs_to_requests_and_hold_no_keys_or_answers(service):
    client = service.client
    reply = client.post(
        "/v1/probes", json={"fault": "raise", "secret": "bicycle"}, headers={"X-Request-ID": "r-1"}
    )
    assert "bicycle" not in problem(reply, 500, "internal_error")
    assert reply.headers["x-request-id"] == "r-1"
    client.post("/v1/clusterings?missing_values=bicycle&exclude=bicycle", content=CSV)
    client.post(
        "/v1/clusterings", content=CSV, headers={"Content-Type": "multipart/form-data; boundary=bicycle"}
    )

    id = reply.headers["location"].rpartition("/")[2]
    until(lambda: any(event["job_id"] == id for event in service.events("job failed")))
    until(lambda: any(event["request_id"] == "r-1" for event in service.events("request")))
    events = {event["event"]: event for event in service.events() if event.get("request_id") == "r-1"}
    assert {name: event["job_id"] for name, event in events.items()} == dict.fromkeys(
        ["job started", "task failed", "job failed", "request"], id
    )
    assert (events["task failed"]["error"], events["request"]["tenant"]) == ("KeyError", "ann")
    assert not re.search("|".join([ANN, BOB, SECRET[6:20], "bicycle"]), service.output())


def test_metrics_count_requests_by_route_and_jobs_by_state(service):
    def sample(name, **labels):
        families = text_string_to_metric_families(service.client.get("/metrics").text)
        return sum(s.value for f in families for s in f.samples if (s.name, s.labels) == (name, labels))

    def counts():
        return (
            sample("catclust_requests_total", method="GET", route="/v1/jobs/{id}", status="200"),
            sample("catclust_jobs", kind="clusterings", state="succeeded"),
        )

    requests, jobs = counts()
    service.job(service.client.post("/v1/clusterings", content=CSV).json()["id"])
    assert counts() == (requests + 1, jobs + 1)
