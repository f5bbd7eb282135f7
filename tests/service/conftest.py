import shutil
from pathlib import Path

import pytest

import catclust_service
from tests.service.cluster import Postgres
from tests.service.processes import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with default settings and no keys, shared by every test that does it no harm."""
    with Server(tmp_path_factory.mktemp("server"), workers=3) as running:
        yield running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="session")
def postgres():
    running = Postgres()
    yield running
    running.close()


@pytest.fixture(scope="session")
def probed(tmp_path_factory):
    """Settings that run a copy of the service to which `probe.py` and `echo.py` have been added."""
    folder = tmp_path_factory.mktemp("probed")
    package = shutil.copytree(Path(catclust_service.__file__).parent, folder / "catclust_service")
    for name in ("probe.py", "echo.py"):
        shutil.copy(Path(__file__).with_name(name), package / "analyses")
    return {"PYTHONPATH": folder}
