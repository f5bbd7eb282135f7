"""A result so large that its JSON is written in pieces."""

import io

import numpy as np
import polars as pl

import catclust


def test_a_large_clustering_and_its_downloads_agree_with_the_library(client):
    frame = pl.DataFrame(np.random.default_rng(0).integers(0, 3, (70_000, 4)), list("abcd"))
    body = frame.with_row_index("respondent_id", 5).write_csv().encode()
    expected = catclust.cluster(body, k=[3, 12])
    few, many = (cut.memberships.tolist() for cut in expected.cuts)

    reply = client.post("/v1/clusterings?k=3", content=body).raise_for_status()
    assert reply.json()["tree"] == expected.tree.matrix.tolist()
    assert reply.json()["cuts"][0]["memberships"] == few
    address = reply.headers["content-location"]
    assert client.get(f"{address}/cuts/12").json()["memberships"] == many
    listed = pl.read_csv(io.BytesIO(client.get(f"{address}/memberships.csv").content))
    assert listed.to_dict(as_series=False) == {"respondent_id": list(range(5, 70_005)), "k3": few}
