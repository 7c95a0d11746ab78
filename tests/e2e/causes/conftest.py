import pytest
from repository import Repository


@pytest.fixture
def repo(tmp_path, project):
    return Repository(tmp_path, project)
