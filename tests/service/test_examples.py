"""The clients in examples/ give what the library gives, and report a refusal."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from catclust.segments import segment
from tests.service.processes import Server, environment

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SURVEY = EXAMPLES / "survey.csv"
KEY = "the-key-of-the-examples"


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("keyed"), key=KEY, api_keys=f"examples:{KEY}") as running:
        yield running


@pytest.fixture(scope="module")
def expected():
    return segment(SURVEY, k=4)


@pytest.fixture(scope="module")
def curl():
    require("curl", "jq")
    return [EXAMPLES / "segment.sh"]


@pytest.fixture(scope="module")
def python():
    return [sys.executable, EXAMPLES / "segment.py"]


@pytest.fixture(scope="module")
def javascript(tmp_path_factory):
    """Installed in a copy, with its types generated and checked."""
    require("node", "npm")
    copy = tmp_path_factory.mktemp("javascript")
    shutil.copytree(ROOT / "openapi", copy / "openapi")
    folder = copy / "examples/javascript"
    shutil.copytree(EXAMPLES / "javascript", folder, ignore=shutil.ignore_patterns("node_modules"))
    for step in ("install --ignore-scripts --no-audit --no-fund", "run generate", "run check"):
        subprocess.run(["npm", *step.split()], cwd=folder, check=True, timeout=600)
    return ["node", folder / "segment.js"]


@pytest.fixture(params=["curl", "python", pytest.param("javascript", marks=pytest.mark.slow)])
def example(request):
    return request.getfixturevalue(request.param)


def run(command, server, folder, key=KEY):
    env = environment(url=server.url, key=key, NO_PROXY="127.0.0.1")
    return subprocess.run(
        [*command, SURVEY], cwd=folder, env=env, capture_output=True, text=True, timeout=120
    )


def test_an_example_prints_the_segments(example, keyed, expected, tmp_path):
    done = run(example, keyed, tmp_path)
    assert done.returncode == 0, done.stderr
    lines = [f"{each.number}. {each.name} ({each.size})" for each in expected.findings.segments]
    assert done.stdout.splitlines()[:4] == lines


def test_an_example_stops_at_a_refusal_and_shows_it(example, keyed, tmp_path):
    done = run(example, keyed, tmp_path, key="another-key")
    assert done.returncode != 0
    assert "unauthorized" in done.stderr


def test_curl_needs_no_key_and_saves_the_report_and_the_memberships(curl, server, expected, tmp_path):
    run(curl, server, tmp_path, key="").check_returncode()
    assert "4 segments among 600 respondents" in (tmp_path / "report.html").read_text()
    rows = csv.DictReader((tmp_path / "memberships.csv").read_text().splitlines())
    assert [int(row["segment"]) for row in rows] == expected.memberships.tolist()


def test_python_places_a_new_respondent(python, keyed, expected, tmp_path):
    assert run(python, keyed, tmp_path).stdout.endswith(f"segment {expected.memberships[0]}.\n")
