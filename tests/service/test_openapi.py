"""The document is current, and each analysis does what it says there. A new analysis is tested unasked."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import jsonschema_rs
import pytest

from catclust_service.analyses import example
from catclust_service.analyses.registry import analyses, generators
from catclust_service.api.app import create_app

DOCUMENT = create_app().openapi()


def conforms(value, schema):
    jsonschema_rs.validate(schema | {"components": DOCUMENT["components"]}, value)


def post_example(client, path, id=""):
    operation = DOCUMENT["paths"][path]["post"]
    body = operation["requestBody"]["content"]["application/json"]
    conforms(body["example"], body["schema"])
    reply = client.post(path.format(id=id), json=body["example"], headers={"Prefer": "wait=100"})
    assert reply.status_code in (200, 201), reply.text
    conforms(
        reply.json(), operation["responses"][str(reply.status_code)]["content"]["application/json"]["schema"]
    )
    return reply


def run_example(client, analysis):
    if not analysis.below:
        return post_example(client, f"/v1/{analysis.kind}")
    parent = run_example(client, analyses()[analysis.below.kind]).json()
    return post_example(client, f"/v1/{analysis.below.kind}/{{id}}/{analysis.kind}", parent["id"])


def download_urls(analysis, url):
    """The address of each download below a result, with the examples of its options."""
    urls = {}
    for download in analysis.downloads:
        fields = download.options.model_fields
        values = {name: field.examples[0] for name, field in fields.items() if field.examples}
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in download.path}
        urls[download] = f"{url}/{download.path.format(**values)}?{urlencode(query, doseq=True)}"
    return urls


def test_the_committed_document_is_current(client):
    committed = json.loads((Path(__file__).parents[2] / "openapi/openapi.json").read_text())
    assert committed == client.get("/openapi.json").json(), "run `make openapi`"


def test_every_reference_resolves_and_every_operation_has_its_own_name():
    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(DOCUMENT))) == set(
        DOCUMENT["components"]["schemas"]
    )
    operations = [operation for path in DOCUMENT["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert all(operation["description"] for operation in operations)


@pytest.mark.parametrize("kind", analyses())
def test_the_example_of_an_analysis_works_and_so_do_its_downloads(client, kind):
    analysis = analyses()[kind]
    reply = run_example(client, analysis)
    analysis.result.model_validate_json(reply.content)
    url = reply.headers["content-location"]
    assert client.get(url).content == reply.content
    for download, below in download_urls(analysis, url).items():
        made = client.get(below)
        assert made.status_code == 200, made.text
        assert made.headers["content-type"].startswith(download.media_type)
        if download.result:
            download.result.model_validate_json(made.content)


@pytest.mark.parametrize("kind", [kind for kind, analysis in analyses().items() if not analysis.below])
def test_a_queued_job_gives_the_result_of_one_run_at_once(server, kind):
    analysis = analyses()[kind]
    body = {**analysis.example, **({"data": example.TABLE} if analysis.takes_table else {})}
    queued = server.result(server.submit(f"/v1/{kind}", json=body))
    assert queued | {"id": ""} == run_example(server.client, analysis).json() | {"id": ""}


@pytest.mark.parametrize("path", ["/v1/datasets", *(f"/v1/datasets/{name}" for name in generators())])
def test_the_example_of_a_dataset_works(client, path):
    assert post_example(client, path).json()["n_rows"] > 0


def test_the_interactive_docs_need_no_other_server(client):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert len(addresses) >= 2
    for address in addresses:
        assert re.match(r"/\w", address)
        assert client.get(address).status_code == 200
