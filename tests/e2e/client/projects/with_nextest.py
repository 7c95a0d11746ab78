from example import ALL, Change, Example

HEAD = """
#![cfg(test)]
fn step(name: &str) {
    let status = std::process::Command::new(std::env::var("STEP").unwrap()).arg(name).status();
    assert!(status.unwrap().success(), "no answer");
}
"""
CART = """
#[test] fn flaky() { step("flaky"); }
#[test] fn last() { step("last"); }
#[test] fn pass() { step("pass"); }
#[test] fn pass_more() { step("pass_more"); }
mod cart { #[test] fn größe() { super::step("odd"); } }
"""
CONFIG = ".config/nextest.toml"

EXAMPLE = Example(
    runner="nextest",
    command=["cargo", "nextest", "run", "--offline", "-j1"],
    files={
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "tests/cart.rs": HEAD + CART,
        "tests/user.rs": HEAD + '#[test] fn flaky() { step("namesake"); }',
    },
    names={"pass": "pass", "odd": "cart::größe", "flaky": "flaky"},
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
