"""What the client does around every runner. `make test-runners` installs the real ones and runs this.

Each has a file in projects/, with its EXAMPLE and the tests of what only that runner does.
"""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from example import ALL, Change, Example
from harness import ROOT, causes

PROJECTS = [runpy.run_path(path) for path in sorted(Path(__file__).with_name("projects").glob("*.py"))]
EXAMPLES = [value for project in PROJECTS for value in project.values() if isinstance(value, Example)]
TWO_STEPS = 'RUNNER; "$STEP" second'

pytestmark = pytest.mark.parametrize(
    "example", [pytest.param(example, id=example.id, marks=example.mark) for example in EXAMPLES]
)


def without(*steps):
    return [step for step in ALL if step not in steps]


def test_a_flake_is_retried_alone_and_without_its_namesake(shop, example):
    assert shop.first_attempts[example.names["flaky"]].startswith("FP")
    if example.runs_again:
        assert shop.first_log.count("namesake") == shop.first_log.count("pass") < shop.first_log.count("flaky")
    else:
        assert shop.first_log == sorted([*ALL, "flaky"])


def test_a_known_flake_needs_no_other_launch(shop, example):
    log = shop.run(faults="flaky:once")
    assert list(causes(shop.last_run())) == [example.names["flaky"]]
    assert log == ALL or (example.runs_again and sorted(set(log)) == ALL)


@pytest.mark.parametrize("fault", ["last:always", "namesake:always", "last:crash"])
def test_a_fault_beside_the_flake_blocks(shop, fault):
    assert fault.split(":")[0] in shop.run(faults=f"flaky:once {fault}", green=False)


def test_a_build_error_beside_the_flake_blocks(shop, example):
    with shop.changed(example.build_error):
        shop.run(faults="flaky:once", green=False)


def test_an_early_stop_is_green_only_if_the_rest_then_passes(shop, example):
    if not example.fail_fast:
        pytest.skip("it cannot be told to stop early")
    with shop.changed(example.fail_fast):
        assert "last" in shop.run(faults="flaky:once last:always", green=False)
        assert "last" in shop.run(faults="flaky:once")


def test_a_second_step_behind_the_flake_decides(shop):
    assert "second" in shop.run_script(TWO_STEPS, faults="flaky:once second:always", green=False)


def test_a_second_step_runs_only_after_all_tests(shop):
    log = shop.run_script(TWO_STEPS, "--retries", 1, faults="flaky:once")
    assert 0 < log.count("second") < log.count("pass")


def test_a_second_launch_is_no_retry(shop):
    """The test fails in the script's first launch each time, and passes in its second."""
    shop.run_script("FAULTS=last:always RUNNER || failed=1; RUNNER; exit ${failed-0}", green=False)
    assert "FP" not in shop.attempts().values()


def test_the_first_launch_is_the_bare_command(shop, example):
    with shop.changed(example.settings):
        shop.take_log()
        shop.shell(*shop.command, FAULTS="")
        log, bare = shop.take_log(), shop.take_variables()
        assert shop.run("--job", "fewer") == log == without("pass_more")
    ours = {name: value for name, value in shop.take_variables().items() if name not in example.leaks}
    assert ours.keys() <= bare.keys()
    assert [name for name, value in ours.items() if re.search("deflake-[0-9a-f]{32}", value)] == []


def test_a_retry_leaves_the_reports_of_the_first_launch(shop, example):
    if not example.own_reports:
        pytest.skip("it writes none")
    with shop.changed(example.own_reports):
        assert shop.run("--retries", 1, faults="flaky:once").count("flaky") > 1
    for name, text in example.reported.items():
        assert text in (shop.folder / name).read_text()
        (shop.folder / name).unlink()


def test_skipping_spares_a_namesake(shop):
    assert shop.run("--skip-disabled", faults="flaky:always") == without("flaky")


def test_listed_tests_are_skipped_and_repeated_exactly(shop, example):
    with shop.without_history():
        shop.run(trunk=True)
        shop.disable(example.names["pass"], example.names["odd"])
        assert len(shop.project.listed()) == 2
        assert shop.run("--skip-disabled", trunk=True) == without("pass", "odd")
        shop.project.configure(release_min_passes=2)
        shop.deflake("rerun-disabled", "--", *shop.command)
        assert shop.take_log() == ["odd", "odd", "pass", "pass"]
        assert (shop.last_run()["isolated"], shop.last_run()["counts"]["passed"]) == (True, 4)


def test_the_door_vets_a_new_test_and_an_edited_one_and_no_other(shop, example):
    """Trunk never ran "pass_more", which fails every other time, at the base too. The change edits "pass"."""
    runs_at_base = example.runs_at_base
    on_trunk = [test for test in shop.project.items("/tests") if not re.search("(?i)more", test["name"])]
    edited = {name: re.sub(r"""(["'])pass\1\)""", r"\1pass\1 )", text) for name, text in example.files.items()}
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test"]
    try:
        for words in ["init", "-q"], ["add", *example.files], ["commit", "-qm", "Base"], ["tag", "base"]:
            shop.shell(*git, *words)
        with shop.without_history(), shop.changed(Change(edited)):
            shop.project.run([{"suite": t["suite"], "name": t["name"], "status": "passed"} for t in on_trunk])
            shop.project.configure(door_rate=0.5)
            log = shop.run(
                "--retries=1", "--base=base", "--vet-budget=600", faults="pass_more:often", green=runs_at_base
            )
            (finding,) = shop.last_run()["verdict"]["findings"]
    finally:
        shutil.rmtree(shop.folder / ".git")
    assert "more" in finding["name"].lower() and finding["state"] == ("flaky_before" if runs_at_base else "found")
    # CTest's and Bazel's tests have no source of their own.
    assert {step for step in log if log.count(step) > 1} == {"pass_more"} | (
        {"pass"} if edited != example.files else set()
    )


def test_a_polluter_is_found_and_its_command_fails_the_victim(shop, example):
    if not example.pollution:
        pytest.skip("its tests share no process")
    polluter, victim = example.pollution
    faults = {"FAULTS": f"{victim}:polluted", "POLLUTER": polluter}
    with shop.without_history():
        found = json.loads(shop.deflake("diagnose", "--json", example.names[victim], "--", *shop.command, **faults))
    assert (found["cause"], len(found["tests"])) == ("polluted", 1), found["summary"]
    shop.take_log()
    assert shop.shell("sh", "-c", found["reproduce"], check=False, **faults).returncode == 1
    log = shop.take_log(in_order=True)
    # Where a suite has "::" in it, a first run has to show where a name begins.
    assert (log[-2:] if example.runner == "cargo" else log) == [polluter, victim]


def test_a_replay_has_the_order_of_its_run_up_to_the_failure(shop, example):
    """The replay's command asks for no order, so that can only come from the run. Other files may run beside it."""
    with shop.changed(example.shuffle or Change()):
        shop.take_log()
        shop.deflake("run", "--pr=1", "--", *shop.command, code=None, FAULTS="pass:always")
    ran = [step for step in shop.take_log(in_order=True) if step != "namesake" or example.orders_across_suites]
    said = shop.deflake("replay", shop.last_run()["id"], "--", *shop.command, code=1, FAULTS="pass:always")
    again = [step for step in shop.take_log(in_order=True) if step != "namesake" or example.orders_across_suites]
    assert said.rstrip().endswith(" failed")
    if example.shuffle:
        assert again == ran[: ran.index("pass") + 1] != ["pass"]
    else:
        assert again[-1] == "pass"


def test_the_manual_has_the_abilities_that_this_suite_shows(shop, example):
    """Retrying alone, muting and skipping are asked of every runner above. The rest is asked as the example says."""
    rows = [line.strip("| ").split(" | ") for line in (ROOT / "docs/runners.md").read_text().splitlines()]
    heading = next(row for row in rows if row[0] == "Runner")
    table = {
        row[0].split("`")[1]: dict(zip(heading, row, strict=True))
        for row in rows
        if len(row) == len(heading) and "`" in row[0]
    }
    assert table.keys() == {each.runner for each in EXAMPLES}
    shop.take_log()
    shop.shell(*shop.command, FAULTS="")
    usual = shop.take_log(in_order=True)
    polluter, victim = example.pollution or ("pass", "pass")
    shown = {
        "Retry alone": "yes",
        "Mute": "yes",
        "Skip": "yes",
        "Vet": "yes" if example.runs_at_base else "not at the base",
        "Order": "yes" if usual.index(polluter) > usual.index(victim) else "no",
        "Seed": "yes" if example.shuffle else "no",
    }
    assert {name: table[example.runner][name] for name in shown} == shown


def test_the_nightly_job_goes_no_further_than_the_tests_of_a_makefile(shop, example):
    """Whether or not the listed test is one of this command's."""
    if example.runner not in (
        "pytest",
        "unittest",
        "jest",
        "vitest",
        "mocha",
        "node",
        "playwright",
        "rspec",
        "phpunit",
    ):
        pytest.skip("it cannot stop a script")
    recipe = shlex.join(map(str, shop.command))
    with shop.changed(Change({"Makefile": f'test:\n\t{recipe}\npublish:\n\t"$$STEP" publish\n'})):
        for own in True, False:
            with shop.without_history():
                shop.run(trunk=True)
                if not own:
                    shop.project.run([{"suite": "other", "name": "elsewhere", "status": "passed"}])
                shop.disable(example.names["pass"] if own else "elsewhere")
                shop.project.configure(release_min_passes=1)
                shop.deflake("rerun-disabled", "--", "make", "test", "publish")
                assert shop.take_log() == ["pass"] * own
