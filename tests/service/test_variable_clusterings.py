import csv
import io
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

from catclust.variables import MATRICES, cluster_variables
from catclust_service.analyses.variable_clusterings import CutOfVariables, VariableClustering
from tests.variables.tables import planted, table, words

URL = "/v1/variable-clusterings"
ITEMS = dict(zip(["a", "b", "=c", "d", "e", "name"], planted(200, [3, 3])[0].T.tolist(), strict=True))


def posted(client, data, **options):
    reply = client.post(URL, json={"data": data, **options})
    assert reply.status_code == 200, reply.text
    VariableClustering.model_validate(reply.json())
    return reply.json()


def downloaded(client, result, path):
    reply = client.get(f"{URL}/{result['id']}/{path}")
    assert reply.headers["content-type"].startswith("text/csv"), reply.text
    return list(csv.reader(io.StringIO(reply.text)))


def test_the_result_is_the_librarys_and_is_stored(client):
    result, expected = posted(client, table(**ITEMS), permutations=19), cluster_variables(table(**ITEMS))
    for name in ("affinity", "hellinger", "z", "val", "p_value"):
        assert_allclose(result[name], getattr(expected, name))
    assert_allclose(result["tree"], expected.tree.matrix)
    assert result["columns"] == result["names"] == list(ITEMS)
    assert (result["best_k"], result["cuts"][0]["sizes"]) == (2, [3, 3])
    assert (result["options"]["linkage"], result["options"]["k"]) == ("avl", [2, 3, 4, 5, 6])
    assert result["permutation_test"]["permutations"] == 19
    assert client.get(f"{URL}/{result['id']}").json() == result


def test_a_frequency_table_as_the_body_of_a_queued_job(client):
    body = "region;x;y;w\nN;4;3;1\nS;0;1;2\nE;1;0;1\nW;9;7;3\nNE;2;5;1\nSW;6;4;2\n"
    query = {"weight_column": "w", "epsilon": 0.5, "restandardize": "false"}
    job = client.post(URL, content=body, params=query, headers={"Prefer": "respond-async"})
    assert job.status_code == 202
    deadline = time.monotonic() + 30
    while client.get(job.headers["location"]).json()["state"] in ("queued", "running"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert client.get(job.json()["result_url"]).json()["z"][0][1] == pytest.approx(1.601231135726)


def test_matrices_left_out_of_the_json_download_as_labelled_csv(client):
    data = table(**ITEMS, text=words(ITEMS["a"]))
    result, expected = posted(client, data, matrices=["affinity"]), cluster_variables(data)
    assert [name for name in MATRICES if result[name] is not None] == ["affinity"]
    assert result["affinity"][0][-1] is None
    labels = ["a", "b", "'=c", "d", "e", "name", "text"]
    for name in MATRICES:
        header, *rows = downloaded(client, result, f"matrices/{name}.csv")
        assert header[1:] == [row[0] for row in rows] == labels
        assert_allclose([[float(cell or "nan") for cell in row[1:]] for row in rows], getattr(expected, name))


def test_the_stored_tree_is_cut_again(client):
    known = {"a": 1, "b": 1, "d": 2, "e": 2}
    result = posted(client, table(**ITEMS), k=[3, 4], known_groups=known)
    assert client.get(f"{URL}/{result['id']}/cuts/3").json() == result["cuts"][0]
    assert CutOfVariables(**client.get(f"{URL}/{result['id']}/cuts/2").json()).criteria["ari"] == 1
    assert client.get(f"{URL}/{result['id']}/cuts/7").json()["code"] == "invalid_k"
    header, *rows = downloaded(client, result, "memberships.csv")
    assert header == ["name", "k3", "k4"]
    assert [int(row[2]) for row in rows] == result["cuts"][1]["memberships"]


def test_groups_have_an_affinity_but_no_z(client):
    result = posted(client, table(**ITEMS), group_by="a")
    assert (result["names"], result["options"]["linkage"]) == (list("12345"), "average")
    assert (np.shape(result["affinity"]), result["z"], sum(result["group_sizes"])) == ((5, 5), None, 200)
    assert client.get(f"{URL}/{result['id']}/matrices/z.csv").json()["code"] == "no_such_matrix"


def test_an_empty_list_keeps_stray_codes_in_json_and_in_the_query(client):
    data = table(a=[99, *ITEMS["a"][1:]], b=ITEMS["b"])
    assert client.post(URL, json={"data": data}).json()["code"] == "stray_codes"
    kept = posted(client, data, missing_values=[])
    body = "\n".join(",".join(map(str, row)) for row in [data["columns"], *data["rows"]])
    assert client.post(f"{URL}?missing_values=", content=body).json().get("z") == kept["z"]


@pytest.mark.parametrize(
    ("body", "query", "code"),
    [
        ("a,b\n1,2\n2,2\n3,2\n", {}, "too_few_variables"),
        ("a,b,w\n1,2,1\n2,1,-1\n3,3,1\n", {"weight_column": "w"}, "invalid_weights"),
        ("a,b\n1,2\n2,inf\n3,3\n", {}, "not_finite"),
        ("a,b\n1,\n2,\n3,\n,1\n,2\n,3\n", {}, "too_few_rows"),
        ("a,b\n1,2\n2,1\n3,3\n", {"k": 3}, "invalid_k"),
        ("a,b\n1,2\n2,1\n3,3\n", {"linkage": "ward", "epsilon": 0.5}, "invalid_option"),
    ],
)
def test_bad_input_is_a_422(client, body, query, code):
    reply = client.post(URL, content=body, params=query)
    assert (reply.status_code, reply.json()["code"]) == (422, code)
