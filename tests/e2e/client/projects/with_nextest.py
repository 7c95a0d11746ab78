from example import ALL, Change, Example
from sources import RUST_FILES, RUST_NAMES

CONFIG = ".config/nextest.toml"

EXAMPLE = Example(
    runner="nextest",
    command=["cargo", "nextest", "run", "--offline", "-j1"],
    files=RUST_FILES,
    names=RUST_NAMES,
    settings=Change({CONFIG: "[profile.default]\ndefault-filter = 'not test(more)'"}),
    fail_fast=Change({CONFIG: "[profile.default]\nfail-fast = { max-fail = 1 }"}),
    build_error=Change({"tests/new.rs": "fn broken("}),
    own_reports=Change({CONFIG: "[store]\ndir = 'out'\n[profile.ci.junit]\npath = 'a/all.junit'"}, ["-P", "ci"]),
    pollution=None,  # Each test has a process of its own.
    reported={"out/ci/a/all.junit": "<failure"},
)
pytestmark = EXAMPLE.mark


def test_the_profile_in_use_says_whether_it_stops(shop):
    with shop.changed(Change({CONFIG: "[profile.default]\nfail-fast = true\n[profile.ci]\nfail-fast = false"})):
        assert shop.run(faults="flaky:once", NEXTEST_PROFILE="ci") == ALL
        assert "last" not in shop.run(faults="namesake:always flaky:always odd:always", green=False)
