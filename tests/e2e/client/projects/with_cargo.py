import pytest
from example import ALL, Change, Example
from sources import RUST, RUST_FILES, RUST_NAMES

CART = RUST_FILES["tests/cart.rs"]

EXAMPLE = Example(
    runner="cargo",
    command=["cargo", "test", "--offline"],
    files=RUST_FILES | {".cargo/config.toml": "[env]\nRUST_TEST_THREADS = '1'"},
    names=RUST_NAMES,
    settings=Change({"tests/cart.rs": CART.replace("fn pass_more", "#[ignore] fn pass_more")}),
    fail_fast=None,
    build_error=Change({"tests/new.rs": "fn broken("}),
    own_reports=None,
    reported={},
    pollution=("odd", "pass"),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    "files",
    [
        {"tests/z.rs": "#[test] fn a() { std::process::exit(0); }"},
        {"tests/z.rs": "#[test] #[should_panic] fn a() {}"},
        {"src/lib.rs": "/// ```\n/// panic!();\n/// ```\npub fn a() {}"},
        {
            "tests/z.rs": "fn main() { std::process::exit(101); }",
            "Cargo.toml": RUST_FILES["Cargo.toml"] + "[[test]]\nname = 'z'\nharness = false",
        },
    ],
    ids=["exit", "no panic", "doc test", "own harness"],
)
def test_the_flake_hides_no_other_fault(shop, files):
    with shop.changed(Change(files)):
        shop.run(faults="flaky:once", green=False)


@pytest.mark.parametrize(
    "flags",
    [["-q"], ["-v", "--color=always"], ["--", "--nocapture"], ["--", "--show-output"], ["--", "--format", "terse"]],
    ids=str,
)
def test_its_output_is_read_in_any_style(shop, flags):
    assert shop.run(faults="flaky:once", command=[*shop.command, *flags]) == ALL
    assert shop.last_run()["counts"] == {"passed": 5, "failed": 1, "skipped": 0}


def test_skipping_keeps_the_users_filter_and_the_doc_tests(shop):
    example = 'std::process::Command::new(std::env::var("STEP").unwrap()).arg("doc").status().unwrap();'
    library = (
        f'/// ```\n/// {example}\n/// ```\npub fn la() {{}}\nmod tests {{ {RUST} #[test] fn la() {{ step("unit"); }} }}'
    )
    with shop.changed(Change({"src/lib.rs": library})):
        assert shop.run("--skip-disabled", "--job=all") == sorted([*ALL[1:], "doc", "unit"])
        assert shop.run("--skip-disabled", "--job=some", command=[*shop.command, "--tests", "la"]) == [
            "last",
            "namesake",
            "unit",
        ]


def test_skipping_runs_the_doc_tests_of_a_library_that_has_no_other(shop):
    manifest = RUST_FILES["Cargo.toml"] + "[lib]\ntest = false"
    with shop.changed(Change({"Cargo.toml": manifest, "src/lib.rs": "/// ```\n/// panic!();\n/// ```\npub fn a() {}"})):
        assert shop.run("--skip-disabled", green=False) == ALL[1:]


def test_a_quiet_cargo_behind_a_script_names_its_tests(shop):
    shop.run_script("RUNNER -q", CARGO_TERM_QUIET="true")
    assert shop.last_run()["counts"]["passed"] == 6


@pytest.mark.parametrize("ending", ["return", 'panic!("expected")', "std::process::abort()"])
def test_a_test_may_start_its_own_program(shop, ending):
    source = f"""{RUST}
    #[test] fn a() {{
        if std::env::var("CHILD").is_ok() {{ {ending}; }}
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["a", "--exact"]).env("CHILD", "1").status().unwrap();
    }}
    #[test] fn b() {{ step("b"); }}
    """
    with shop.without_history(), shop.changed(Change({"tests/z.rs": source})):
        shop.run()
        assert shop.last_run()["counts"] == {"passed": 8, "failed": 0, "skipped": 0}
        shop.run(faults="b:always", green=False)
        assert shop.attempts() == {"b": "F"} and shop.last_run()["verdict"]["problems"] == []
