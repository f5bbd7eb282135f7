"""The examples in the README and the docs work as they are written, and their links lead somewhere."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Any refused request then ends the example, wherever it stands in a pipe.
STRICTLY = 'set -euo pipefail; curl() { command curl --fail-with-body --noproxy "*" -sS "$@"; }\n'


def blocks(language, holding):
    """Each block of code, with the JSON that is shown straight after it."""
    pattern = rf"^```{language}\n((?:(?!```).)*)```\n(?:\n```json\n(.*?)```)?"
    return [
        pytest.param(code, shown, id=page.stem)
        for page in PAGES
        for code, shown in re.findall(pattern, page.read_text(), re.DOTALL | re.MULTILINE)
        if holding in code
    ]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("code", "shown"), blocks("sh", "localhost:8000"))
def test_a_shell_example_succeeds(server, checkout, code, shown):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("curl or jq is not installed")
    script = STRICTLY + code.replace("localhost:8000", server.url)
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    if shown:
        assert done.stdout == shown


@pytest.mark.parametrize(("code", "shown"), blocks("python", "catclust"))
def test_a_python_example_runs(checkout, code, shown):
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_pages_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
