import pytest

from tests.service.processes import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with default settings and no keys, shared by every test that does it no harm."""
    with Server(tmp_path_factory.mktemp("server"), workers=3) as running:
        yield running


@pytest.fixture
def client(server):
    return server.client
