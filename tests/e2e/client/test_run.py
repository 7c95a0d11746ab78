"""`deflake run`, `rerun-disabled` and `prove` around real pytest."""

import json
import os
import signal
import sys
import time

import pytest
from harness import PATIENCE, attempts, causes
from workspace import IS_WINDOWS, PYTEST, only_posix, unused_address

SUITE = """
import os, time, pytest, unittest

def hit(name):
    with open("log", "a+") as log:
        log.write(name + "\\n")
        log.seek(0)
        return log.read().split().count(name)

def test_before():
    if "POLLUTE" in os.environ:
        os.environ["POLLUTED"] = "1"

def test_flaky():
    if hit("flaky") <= int(os.environ.get("FAILURES", 0)) or "POLLUTED" in os.environ:
        raise TimeoutError(os.environ.get("MESSAGE", f"no answer from {os.getpid()}"))

def test_after():
    if os.environ.get("END") == "hang":
        open("hanging", "w").close()
        time.sleep(600)
    if "END" in os.environ:
        os.kill(os.getpid(), 9) if os.environ["END"] == "kill" else os._exit(0)
"""


@pytest.fixture
def suite(work):
    work.write("test_a.py", SUITE)
    return work


def run(work, *flags, command=PYTEST, **options):
    work.take_log()
    return work.deflake("run", *flags, "--", *command, **options)


@pytest.fixture
def listed(suite):
    for _ in range(2):
        run(suite, "--retries", 1, FAILURES=1)
    assert list(suite.project.listed()) == ["test_flaky"]
    return suite


def test_a_failure_is_red_and_says_why(suite, tmp_path):
    summary = tmp_path / "summary.md"
    output = run(suite, code=1, FAILURES=9, MESSAGE="\x1b]0;title\x07 @all | <b>", GITHUB_STEP_SUMMARY=summary)
    verdict = output[output.index("deflake: FAILED: 1 test failed, 2 passes") :]
    assert "1 failed, 2 passed" in output
    assert "new: test_a::test_flaky" in verdict
    assert suite.last_run()["url"] in verdict
    assert "\x1b" not in verdict
    assert "| [test_a::test_flaky](http" in summary.read_text()
    assert suite.last_run()["variant"] == ("py3.11" if IS_WINDOWS else "py{}.{}".format(*sys.version_info))


def test_a_known_flake_is_green_and_another_error_is_not(listed):
    assert "known_flake (excused)" in run(listed, "--pr", 1, FAILURES=9)
    run(listed, "--pr", 2, code=1, FAILURES=9, MESSAGE="gone for good")


def test_an_excused_failure_is_rerun_until_it_passes_or_is_too_persistent(listed):
    run(listed, "--pr", 1, "--retries", 1, FAILURES=2)
    assert listed.attempts() == {"test_flaky": "FFP"}
    assert "hardly ever" in run(listed, "--pr", 2, "--retries", 1, code=1, FAILURES=99)
    assert set(listed.attempts()["test_flaky"]) == {"F"}


def test_a_test_that_passes_only_alone_is_settled_by_the_whole_command(suite):
    run(suite)
    run(suite, "--pr", 1, "--retries", 1, code=1, POLLUTE=1, MESSAGE="polluted")
    assert (suite.attempts(), causes(suite.last_run())) == ({"test_flaky": "FPF"}, {"test_flaky": "new"})
    run(suite, "--pr", 2, "--retries", 1, FAILURES=1)
    assert (suite.attempts(), causes(suite.last_run())) == ({"test_flaky": "FPP"}, {"test_flaky": "flaky"})


@pytest.mark.parametrize("report", [[], ["--report", "r.xml"]])
def test_an_excused_failure_hides_no_crash_and_no_early_stop(listed, report):
    command = [*PYTEST, "--junitxml=r.xml"]
    run(listed, *report, command=command)
    run(listed, *report, "--retries", 1, command=command, code=9 if IS_WINDOWS else 137, FAILURES=1, END="kill")
    run(listed, *report, command=command, code=1, END="exit")
    run(listed, *report, "--pr", 1, command=[*command, "-x"], code=1, FAILURES=1, END="exit")
    assert not listed.last_run()["verdict"]["ok"]
    assert "runs again" in run(listed, *report, "--pr", 2, command=[*command, "-x"], FAILURES=1)


@pytest.mark.parametrize(
    "conftest",
    [
        "import pytest\ndef pytest_runtest_setup(item):\n if 'after' in item.name: pytest.exit('no db', returncode=1)",
        "def pytest_sessionfinish(): raise OSError('no db')",
        "import pytest\n@pytest.hookimpl(hookwrapper=True)\n"
        "def pytest_runtestloop(session): yield; session.testsfailed += 1",
    ],
)
def test_an_excused_failure_hides_no_other_reason_to_fail(listed, conftest):
    listed.write("conftest.py", conftest)
    run(listed, "--pr", 1, code=1, FAILURES=1)
    assert [failure["excused"] for failure in listed.last_run()["verdict"]["failures"]] == [True]


@only_posix
def test_pytest_behind_launchers_and_scripts(suite):
    run(suite, "--retries", 1, command=["env", "PYTHONPATH=src", *PYTEST, "--junitxml=r.xml"], FAILURES=1)
    assert 'tests="3"' in (suite.folder / "r.xml").read_text()
    run(suite, command=[sys.executable, "-I", *PYTEST[1:]])
    script = "{0} -k before && {0} -k 'not before'".format(" ".join(PYTEST))
    run(suite, "--retries", 1, "--runner", "pytest", command=["sh", "-c", script], FAILURES=1)
    assert suite.attempts() == {"test_flaky": "FP"}


def test_retries_leave_the_first_report_in_place(suite):
    run(suite, "--report", "*.xml", "--retries", 1, command=[*PYTEST, "--junitxml=r.xml"], FAILURES=1)
    assert suite.attempts() == {"test_flaky": "FP"}
    assert 'tests="3"' in (suite.folder / "r.xml").read_text()


@only_posix
def test_the_plugin_sees_each_rerun(suite):
    run(suite, command=[*PYTEST, "-p", "xdist", "-p", "pytest_rerunfailures", "--reruns", "2"], FAILURES=2)
    assert suite.attempts() == {"test_flaky": "FFP"}


@only_posix
def test_any_command_works_with_a_report_that_it_writes_anew(work):
    report = json.dumps([{"name": "t", "status": "passed"}])
    work.write("r.json", report)
    assert "wrote no report" in work.deflake("run", "--report", "r.json", "--", "true", code=1)
    work.deflake("run", "--report", "r.json", "--", "sh", "-c", f"echo '{report}' > r.json")
    work.deflake("run", "--report", "r.json", "--", "sh", "-c", f"echo '{report}' > r.json; exit 3", code=3)
    assert "Cannot run" in work.deflake("run", "--report", "r.json", "--", "no-such-program", code=127)
    assert "--report" in work.deflake("run", "--", "true", code=2)
    assert "after --" in work.deflake("run", "pytest", code=2)


@only_posix
def test_a_signal_reaches_the_command(listed):
    client = listed.start("run", "--retries", 2, "--", *PYTEST, END="hang")
    deadline = time.monotonic() + PATIENCE
    while not (listed.folder / "hanging").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    client.send_signal(signal.SIGTERM)
    client.communicate(timeout=PATIENCE)
    assert (client.returncode, listed.last_run()["exit_code"]) == (143, 143)


def test_with_the_server_down_the_cached_list_judges_and_the_uploads_are_kept(listed, tmp_path):
    down = {"DEFLAKE_SERVER": unused_address(), "DEFLAKE_TIMEOUT": 0.2}
    run(listed)
    assert "kept for `deflake flush`" in run(listed, **down)
    assert "known_flake" in run(listed, "--pr", 1, FAILURES=1, **down)
    run(listed, "--pr", 2, code=1, FAILURES=1, MESSAGE="gone for good", **down)
    run(listed, "--pr", 3, "--retries", 1, code=1, FAILURES=99, **down)
    unseen = {"command": [*PYTEST, "--junitxml=r.xml"], "FAILURES": 1}
    assert "runs again" in run(listed, "--job=other", "--runner=none", "--bare", "--report=r.xml", **unseen, **down)
    for path in (tmp_path / "cache").glob("list-*"):
        os.utime(path, (time.time() - 25 * 3600,) * 2)
    run(listed, "--pr", 4, code=1, FAILURES=1, **down)
    listed.deflake("flush", code=1, **down)
    assert (listed.deflake("flush"), listed.deflake("flush")) == ("Sent 6 uploads\n", "Sent 0 uploads\n")
    assert [stored["pr"] for stored in listed.project.items("/runs")[:6]] == [4, None, 3, 2, 1, None]


def test_five_thousand_entries_can_be_skipped(suite):
    suite.project.run([{"suite": "old", "name": f"test_{'x' * 40}{n}", "status": "passed"} for n in range(5000)])
    suite.project.run(attempts("test_flaky", "P", suite="test_a"))
    for pattern in ("old", "test_a"):
        suite.deflake("disable", "--pattern", "--suite", pattern)
    run(suite, "--skip-disabled", FAILURES=9)
    assert suite.last_run()["counts"] == {"passed": 2, "failed": 0, "skipped": 1}
    assert "at most 130000" in suite.project.call("GET", "/disabled", format="jest").expect(422)["detail"]


def test_curl_users_get_the_plugin_and_its_list(listed):
    listed.write("deflake_pytest.py", listed.project.server.call("GET", "/api/v1/deflake_pytest.py").expect(200))
    listed.write("skip", listed.project.get("/disabled", format="pytest", platform="linux"))
    command = [*PYTEST, "-p", "deflake_pytest", "--junitxml=r.xml"]
    run(listed, "--runner", "none", "--report", "r.xml", command=command, DEFLAKE_PYTEST_SKIP="skip", FAILURES=9)
    assert listed.last_run()["counts"]["skipped"] == 1


def test_a_proven_fix_is_released_when_it_reaches_trunk(listed):
    project = listed.project
    project.configure(release_min_passes=5, release_max_passes=40)
    listed.take_log()
    assert "1 failed" in listed.deflake("rerun-disabled", "--diagnose-budget=0", "--", *PYTEST, FAILURES=1)
    listed.take_log()
    assert "still fails" in listed.deflake("prove", "test_flaky", "--pr", 7, "--", *PYTEST, code=1, FAILURES=1)
    assert "Fixes #1" in listed.deflake("prove", "test_a.py::test_flaky", "--pr", 7, "--", *PYTEST)
    assert project.get(f"/tests/{project.items('/disabled')[0]['test_id']}")["trials"][0]["passed"] == 40
    run(listed)
    assert list(project.listed()) == ["test_flaky"]
    assert "decided: enable" in run(listed, "--merged-pr", 7)
    assert project.listed() == {}


def test_the_nightly_job_stops_a_hanging_test_at_its_budget(suite):
    run(suite)
    suite.disable("test_after")
    assert "budget ran out" in suite.deflake("rerun-disabled", "--budget", 0.01, "--", *PYTEST, END="hang")


@only_posix
def test_a_command_of_no_known_runner_must_succeed_unless_it_is_called_bare(listed):
    options = {"command": ["sh", "-c", " ".join(PYTEST) + " --junitxml=r.xml"]}
    assert "runs again" in run(listed, "--pr", 1, "--report=r.xml", **options, FAILURES=1)
    assert "FAILED" in run(listed, "--pr", 2, "--report=r.xml", **options, code=1, FAILURES=3)
    assert "runs again" not in run(listed, "--pr", 3, "--report=r.xml", "--bare", **options, FAILURES=9)


@only_posix
def test_a_selection_whose_report_is_no_report_is_red(work):
    assert "No report could be read" in run(work, "--partial", "--report=r", command=["sh", "-c", "echo no >r"], code=1)


def test_a_flake_that_fails_in_two_runs_of_a_commit_gets_a_whole_run_to_prove_itself(work):
    work.write("test_a.py", "import os\ndef test_a(): assert os.path.exists('ran') or not open('ran', 'w')")
    for expected in "FP", "FPP":
        (work.folder / "ran").unlink(missing_ok=True)
        work.deflake("run", "--commit=a1", "--retries=1", "--", *PYTEST)
        assert work.attempts() == {"test_a": expected}
