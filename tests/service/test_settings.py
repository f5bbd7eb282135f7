"""Safe defaults, and what the service refuses to start with."""

import subprocess

import psutil
import pytest
from pydantic import ValidationError

from catclust_service import machine
from catclust_service.settings import Settings
from tests.service.processes import CATCLUST, environment, problem


def refusal(tmp_path, *arguments, **settings):
    env = environment(data_dir=tmp_path, **settings)
    ended = subprocess.run(
        [CATCLUST, "serve", *arguments], env=env, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def test_with_no_keys_it_listens_on_loopback_only(server, tmp_path):
    processes = [psutil.Process(server.popen.pid), *server.children()]
    listening = [
        c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    # Were the refusal missing, the impossible port would still keep anything from listening.
    assert "CATCLUST_API_KEYS" in refusal(tmp_path, "--host", "0.0.0.0", "--port", "-1")


def test_with_no_keys_it_refuses_foreign_pages(server):
    client = server.client
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:8000"):
        problem(client.get("/v1/jobs", headers={"Host": host}), 403, "foreign_host")
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        problem(client.post("/v1/datasets", headers={"Origin": origin}), 403, "foreign_origin")
    for host in ("localhost:8000", "[::1]:8000", "127.0.0.1"):
        assert client.get("/readyz", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_bad_setting_is_named_but_not_shown(tmp_path):
    message = refusal(tmp_path, api_keys="ann:first-key,second-key")
    assert "entry 2 of CATCLUST_API_KEYS" in message
    assert "-key" not in message


@pytest.mark.parametrize(
    "settings",
    [{"api_keys": "a:k,b:k"}, {"api_keys": " "}, {"webhook_secrets": "a:whsec_c2hvcnQ="}, {"scheduler": "x"}],
)
def test_settings_that_would_be_unsafe_are_refused(settings):
    with pytest.raises(ValidationError):
        Settings(**settings)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/memory.max": "500000000", "a/b/memory.max": "max", "a/b/cpu.max": "50000 100000"}),
        (
            "4:memory:/gone\n1:cpu,cpuacct:/",
            {
                "memory/memory.limit_in_bytes": "500000000",
                "cpu/cpu.cfs_quota_us": "100000",
                "cpu/cpu.cfs_period_us": "100000",
            },
        ),
    ],
)
def test_memory_and_cores_are_those_of_the_container(tmp_path, membership, files):
    assert machine.memory(tmp_path) == psutil.virtual_memory().total
    for name, text in {"../../../proc/self/cgroup": membership, **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert (machine.memory(tmp_path), machine.cores(tmp_path)) == (500_000_000, 1)
