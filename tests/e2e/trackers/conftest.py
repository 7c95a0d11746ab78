import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from fake_github import FakeGitHub
from fake_gitlab import FakeGitLab
from fake_jira import FakeJira
from gitea import Gitea, Repository
from tracked import Tracked


def closing(thing):
    yield thing
    thing.close()


@pytest.fixture(scope="session")
def gitea_server():
    yield from closing(Gitea())


@pytest.fixture
def gitea(gitea_server):
    yield from closing(Repository(gitea_server))


@pytest.fixture
def github():
    yield from closing(FakeGitHub())


@pytest.fixture
def gitlab():
    yield from closing(FakeGitLab())


@pytest.fixture
def jira():
    yield from closing(FakeJira())


@pytest.fixture(params=["github", "gitea", "gitlab", "jira"])
def forge(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["github", "gitea", "gitlab"])
def host(request):
    """One that has code."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def as_app(github, tmp_path):
    """The options of a tracker that signs in as a GitHub App."""
    github.login, github.app_key = "deflake[bot]", rsa.generate_private_key(65537, 2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (tmp_path / "app.pem").write_bytes(github.app_key.private_bytes(*form))
    return {"token": None, "app_id": 42, "app_key_file": "app.pem"}


@pytest.fixture
def tracked(start, tmp_path):
    return lambda forge, **options: Tracked(start, tmp_path, forge, **options)
