import pytest

pytest.register_assert_rewrite("example")
from example import Checkout  # noqa: E402


@pytest.fixture(scope="session")
def checkouts():
    made = {}
    yield made
    for checkout in made.values():
        checkout.example.clean_up(checkout)


@pytest.fixture
def example(request):
    return request.module.EXAMPLE


@pytest.fixture
def shop(example, checkouts, server, tmp_path_factory):
    """The example's checkout. Tests share it, and leave its files and its list as they were."""
    if example.id not in checkouts:
        checkouts[example.id] = Checkout(tmp_path_factory.mktemp(example.id), server, example)
        checkouts[example.id].learn_the_flake()
    assert checkouts[example.id].project.listed()
    return checkouts[example.id]
