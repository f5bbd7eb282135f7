"""Writes a small store for later releases to open: `python -m tests.service.write_old_store`.

It holds every analysis's example, a corrected dataset, a queued job and a cancelled one. Run it once for each
release, and keep the stores of earlier ones.
"""

import json
import signal
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from catclust_service.analyses.example import CSV
from catclust_service.analyses.registry import analyses
from tests.service.processes import Server
from tests.service.tables import noise
from tests.service.test_openapi import download_urls, run_example

STORES = Path(__file__).with_name("stores")


def fill(server):
    """Returns what to ask of the store later, and the replies to expect."""
    client = server.client
    dataset = client.post("/v1/datasets", content=CSV).json()["id"]
    client.patch(f"/v1/datasets/{dataset}", json={"columns": {"holiday": {"missing_values": ["camping"]}}})
    urls, downloads = [f"/v1/datasets/{dataset}"], []
    for analysis in analyses().values():
        url = run_example(client, analysis).headers["content-location"]
        urls += [url, f"/v1/jobs/{url.rpartition('/')[2]}"]
        downloads += download_urls(analysis, url).values()
    body = {"dataset_id": dataset, "k": 3}
    clustering = server.result(server.submit("/v1/clusterings", json=body))
    urls += [f"/v1/clusterings/{clustering['id']}{below}" for below in ("", "/cuts/4", "/memberships.csv")]

    # A slow job keeps the others waiting for as long as it takes to stop the server.
    slow = [server.submit("/v1/clusterings", content=noise(200_000, 12)) for _ in range(2)]
    server.job_when(slow[0], "running")
    halves = {"memberships": [1, 2] * 10_000, "criteria": ["dunn"]}
    queued = server.submit("/v1/evaluations", json=halves | {"data": [{"a": "x"}, {"a": "y"}] * 10_000})
    client.post(f"/v1/jobs/{slow[1]}/cancel")
    urls.append(f"/v1/jobs/{slow[1]}")
    replies = {url: client.get(url).raise_for_status().text for url in urls}
    assert server.job(queued)["state"] == "queued"
    expected = {"replies": replies, "downloads": downloads, "queued": queued, "request": body}
    return expected | {"tree": clustering["tree"]}, slow[0]


def main():
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), drain_seconds=0) as server:
        expected, slow = fill(server)
        server.stop(signal.SIGTERM)
        with closing(sqlite3.connect(server.data / "catclust.db", isolation_level=None)) as database:
            database.execute("DELETE FROM jobs WHERE id = ?", [slow])
            database.execute("UPDATE jobs SET machine = NULL")
            database.execute("VACUUM")
        STORES.mkdir(exist_ok=True)
        with zipfile.ZipFile(STORES / f"{version('catclust')}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("expected.json", json.dumps(expected))
            for path in sorted(server.data.rglob("*")):
                if path.is_file() and path.name != "reserve" and slow not in path.parts:
                    archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main()
