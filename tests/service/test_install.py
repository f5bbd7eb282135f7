"""What `pip install` gives, with no extras and away from the checkout, is a whole service."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.processes import Server
from tests.service.tables import SURVEY

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=1200, **options)


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("catclust-*.whl"))


def git_url(_):
    """Of the last commit."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("git is not installed, or this is no clone")
    return f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).stdout.strip()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_plain_install_serves(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    run(programs / "pip", "install", "--quiet", "--no-compile", *pinned, source(tmp_path))
    installed = run(programs / "pip", "freeze").stdout
    assert not re.search(r"^(distributed|pandas|psycopg|pytest|scikit-learn)\b", installed, re.MULTILINE)

    server = Server(tmp_path)
    server.command[0] = programs / "catclust"
    with server:
        client = server.client
        for kind in ("clusterings", "segmentations"):
            result = server.result(server.submit(f"/v1/{kind}?k=4&label_column=persona", content=SURVEY))
            assert result["n_rows"] == 600
            assert "<svg" in client.get(f"/v1/{kind}/{result['id']}/report.html").text
        assert result["ari"] > 0.5
        for page in ("/", "/docs"):
            parts = re.findall(r'(?:src|href)="(?!data:|#|https?:)([^"]+)"', client.get(page).text)
            assert parts
            for part in parts:
                client.get(part).raise_for_status()
        assert client.get("/example.csv").content == SURVEY
