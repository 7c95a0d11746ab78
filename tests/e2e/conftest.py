import itertools

import pytest
from harness import ADMIN, Project, Server
from postgres import Postgres, new_database

pytest.register_assert_rewrite("workspace")
from workspace import Workspace  # noqa: E402

numbers = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all tests that only need a project of their own."""
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.stop()


@pytest.fixture
def project(server):
    return Project(server, f"project-{next(numbers)}")


@pytest.fixture
def work(tmp_path, project):
    return Workspace(tmp_path, project)


@pytest.fixture
def start(tmp_path):
    """Starts servers for this test alone, all on one database."""
    servers = []

    def start(*flags, **environment):
        servers.append(Server(tmp_path, *flags, **environment))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def guarded(start):
    """A server that asks for tokens, as its admin."""
    return start(DEFLAKE_ADMIN_TOKEN=ADMIN)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def url(postgres):
    """Of an empty PostgreSQL database."""
    return new_database(postgres.url)
