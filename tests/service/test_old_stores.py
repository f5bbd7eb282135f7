"""What a release has stored opens in every later one. `write_old_store.py` makes the stores."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.service.processes import Server

STORES = sorted(Path(__file__).with_name("stores").glob("*.zip"))


def test_there_is_a_store():
    assert STORES


@pytest.mark.parametrize("store", STORES, ids=lambda path: path.stem)
def test_an_old_store_gives_its_results_and_finishes_its_jobs(store, tmp_path):
    with zipfile.ZipFile(store) as archive:
        archive.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    with Server(tmp_path) as server:
        client = server.client
        for url, then in expected["replies"].items():
            now = client.get(url).raise_for_status()
            if url.endswith(".csv"):
                assert now.text == then
                continue
            # A later release may add fields, and may round the criteria of a new cut differently.
            for name, value in json.loads(then).items():
                assert now.json()[name] == (pytest.approx(value) if name == "criteria" else value), url
        for url in expected["downloads"]:
            assert client.get(url).raise_for_status().content
        assert np.allclose(
            client.post("/v1/clusterings", json=expected["request"]).json()["tree"], expected["tree"]
        )
        assert server.result(expected["queued"])["k"] == 2
