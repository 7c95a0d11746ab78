import json

from example import ALL, Change, Example

# CTest has no namesakes that it could tell apart, so the nearest name stands in.
NAMES = {
    "pass": "pass",
    "pass_more": "pass_more",
    "odd": "a.* (b|c) $x+",
    "flaky": "flaky",
    "namesake": "user.flaky",
    "last": "last",
}
TESTS = "".join(f'add_test([=[{name}]=] "$ENV{{STEP}}" {step})\n' for step, name in NAMES.items())
TEST_FILE = "build/CTestTestfile.cmake"


def presets(**settings):
    """The preset that is used inherits them from another file."""
    configure = {"name": "ci", "binaryDir": "build", "generator": "Ninja"}
    base = {"name": "base", "hidden": True, **settings}
    used = {"name": "ci", "configurePreset": "ci", "inherits": "base"}
    own = {"version": 4, "include": ["base.json"], "configurePresets": [configure], "testPresets": [used]}
    return {"CMakePresets.json": json.dumps(own), "base.json": json.dumps({"version": 4, "testPresets": [base]})}


EXAMPLE = Example(
    runner="ctest",
    runs_at_base=False,
    command=["ctest", "--preset", "ci"],
    files={TEST_FILE: TESTS, **presets()},
    names=NAMES,
    settings=Change(presets(filter={"exclude": {"name": "more"}})),
    fail_fast=Change(presets(execution={"stopOnFailure": True})),
    build_error=Change({TEST_FILE: TESTS + "add_test(unbuilt no-such-program)"}),
    own_reports=Change(presets(output={"outputLogFile": "${sourceDir}/all.log"}), ["--output-junit", "report.xml"]),
    pollution=("pass", "odd"),
    reported={
        "build/report.xml": "<failure",
        "all.log": "pass_more",
        "build/Testing/Temporary/LastTest.log": "pass_more",
    },
)
pytestmark = EXAMPLE.mark


def test_skipping_adds_to_what_a_preset_leaves_out(shop):
    with shop.changed(EXAMPLE.settings):
        assert shop.run("--skip-disabled", "--job", "fewer") == ["last", "namesake", "odd", "pass"]


def test_a_retry_gets_past_the_numbers_of_a_preset(shop):
    with shop.changed(Change(presets(filter={"include": {"index": {"start": 4, "end": 5}}}))):
        assert shop.run("--retries", 1, "--job", "two", faults="flaky:once") == ["flaky", "flaky", "namesake"]


def test_a_disabled_test_is_no_early_stop(shop):
    with shop.changed(
        Change({TEST_FILE: TESTS + "add_test(off false)\nset_tests_properties(off PROPERTIES DISABLED 1)"})
    ):
        assert shop.run(faults="flaky:once", command=["ctest", "--test-dir", "build", "-j2"]) == ALL


def test_a_test_that_its_fixture_kept_from_running_must_run(shop):
    needs = "set_tests_properties(flaky PROPERTIES FIXTURES_SETUP db)\n"
    needs += "set_tests_properties(last PROPERTIES FIXTURES_REQUIRED db)"
    with shop.changed(Change({TEST_FILE: TESTS + needs})):
        assert "last" in shop.run(faults="flaky:once last:always", green=False)
        assert "last" in shop.run(faults="flaky:once")


def test_a_crash_is_not_the_known_flake(shop):
    with shop.changed(Change({TEST_FILE: 'add_test(flaky sh -c "kill -SEGV $$")'})):
        shop.run(green=False)
    assert "SegFault" in shop.output
