"""Comparisons, generated datasets and experiments, through a real server."""

import io
import signal
from dataclasses import asdict
from pathlib import Path

import polars as pl
import pytest

from catclust import study
from tests.service.processes import Server, problem

SURVEY = (Path(__file__).parents[2] / "examples/survey.csv").read_bytes()
WAIT = {"Prefer": "wait=100"}


def post(client, path, **request):
    return client.post(path, headers=WAIT, **request).raise_for_status().json()


def test_a_comparison_of_a_file_is_the_librarys(client):
    query = {"label_column": "persona", "measures": ["LIN", "SM", "jac"], "linkages": ["average", "ward"]}
    result = post(client, "/v1/comparisons", content=SURVEY, params=query)
    expected = study.compare(SURVEY, **query)
    assert result["ranking"] == [asdict(tree) for tree in expected.ranking]
    assert result["agreement"] == expected.agreement.tolist()
    assert result["by_measure"] == [asdict(each) for each in expected.by_measure]
    assert (result["k"], result["n_rows"], len(result["columns"])) == (4, 600, 10)
    assert (result["options"]["measures"], result["options"]["k"]) == (["lin", "sm", "jaccard"], [4])

    sheet = pl.read_csv(client.get(f"/v1/comparisons/{result['id']}/memberships.csv").content)
    assert sheet.columns == ["respondent_id", *(f"{t.measure}_{t.linkage}" for t in expected.ranking)]
    assert (expected.memberships == sheet.drop("respondent_id").to_numpy().T).all()


def test_a_row_left_out_of_a_comparison_has_an_empty_cell(client):
    rows = [["x", "p"], ["x", "p"], [None, "q"], ["y", "q"], ["y", "r"]]
    body = {"data": {"columns": ["a", "b"], "rows": rows}, "missing": "drop", "measures": ["sm"], "k": 2}
    result = post(client, "/v1/comparisons", json=body)
    text = client.get(f"/v1/comparisons/{result['id']}/memberships.csv").text
    assert pl.read_csv(io.StringIO(text))["sm_average"].is_null().to_list() == [0, 0, 1, 0, 0]


@pytest.mark.parametrize("data_type", ["nominal", "binary"])
def test_a_generated_dataset_is_a_table_of_the_experiment(client, data_type):
    design = {"data_type": data_type, "rows": 150, "variables": 6, "clusters": 3, "seed": 8}
    dataset = post(client, "/v1/datasets/generated", json=design)
    compared = post(client, "/v1/comparisons", json={"dataset_id": dataset["id"], "label_column": "cluster"})
    ranked = post(client, "/v1/experiments", json=design | {"replications": 1})
    assert (dataset["n_rows"], compared["k"], len(compared["ranking"])) == (150, 3, 17)
    assert {tree["measure"]: (tree["rank"], tree["ari"]) for tree in compared["ranking"]} == {
        each["measure"]: (each["mean_rank"], each["mean_ari"]) for each in ranked["ranking"]
    }


def test_the_true_clusters_are_not_clustered_by_default(client):
    dataset = post(client, "/v1/datasets/generated", json={"variables": 3})
    result = post(client, "/v1/clusterings", json={"dataset_id": dataset["id"]})
    assert result["columns"] == ["v1", "v2", "v3"]


def test_an_experiment_outlives_a_kill_and_gives_the_librarys_result(tmp_path):
    options = {"data_type": "binary", "replications": 400, "seed": 5}
    with Server(tmp_path, lease_seconds=1) as server:
        id = server.submit("/v1/experiments", json=options)
        before = server.job_when(id, "running", progress=0.2)["progress"]
        server.stop(signal.SIGKILL)
        assert before < 0.9
        server.start()
        assert server.job(id)["progress"] >= before
        result = server.result(id)
    expected = study.experiment(**options)
    assert result["ranking"] == [asdict(each) for each in expected.ranking]
    assert result["nominal_minus_binary"] == asdict(expected.nominal_minus_binary)
    assert (result["options"]["separation"], result["options"]["categories"]) == (0.93, 2)


@pytest.mark.parametrize(
    ("path", "options", "named"),
    [
        ("experiments", {"replications": 0}, "replications: must be from 1 to 10,000"),
        ("experiments", {"rows": [50, 20_000]}, "rows: must be from 3 to 10,000"),
        ("experiments", {"data_type": "binary", "separation": 1.5}, "separation: must be from 0 to 1 "),
        ("experiments", {"measures": ["linn"]}, "Did you mean 'lin'"),
        ("datasets/generated", {"correlation": -0.5}, "correlation: must be from -0.111 to 0.999"),
        ("datasets/generated", {"rows": 4}, "must be from 2 to 3"),
        ("comparisons", {"data": [{"a": "x"}, {"a": "y"}, {"a": "y"}], "k": 3}, "from 2 to 2"),
    ],
)
def test_an_option_out_of_range_names_the_range(client, path, options, named):
    assert named in problem(client.post(f"/v1/{path}", json=options), 422)


def test_too_much_work_is_refused_with_the_limit(client):
    reply = client.post("/v1/experiments", json={"replications": 10_000, "rows": 10_000})
    assert "the limit is 1e+14" in problem(reply, 413, "too_much_work")
