import sys

import pytest
from example import ALL, ODD, TOOLS, Change, Example
from workspace import PYTEST

HEAD = """
import os, subprocess, unittest, pytest
def step(name):
    if subprocess.call([os.environ["STEP"], name]):
        raise TimeoutError("no answer")
"""
CART = f"""
class TestCart(unittest.TestCase):
    def test_pass(self): step("pass")
    def test_pass_more(self): step("pass_more")
@pytest.fixture
def fresh(): yield []
@pytest.mark.parametrize("text", ["{ODD}::"])
def test_odd(text, fresh):
    fresh.append(step("odd"))
    assert len(fresh) == 1
def test_flaky(): step("flaky")
def test_last(): step("last")
"""

EXAMPLE = Example(
    runner="pytest",
    command=PYTEST,
    files={"test_cart.py": HEAD + CART, "test_user.py": HEAD + "def test_flaky(): step('namesake')"},
    names={"pass": "test_pass", "odd": r"test_odd[a.*b [x] (y) $z|\xe9::]", "flaky": "test_flaky"},
    settings=Change(variables={"PYTEST_ADDOPTS": "-k 'not more'"}),
    fail_fast=Change({"pytest.ini": "[pytest]\naddopts = -x"}),
    build_error=Change({"test_new.py": "def broken(:"}, ["--continue-on-collection-errors"]),
    own_reports=Change({"pytest.ini": "[pytest]\naddopts = --junitxml=out/report.xml"}),
    shuffle=Change({"conftest.py": "def pytest_collection_modifyitems(items): items.reverse()"}),
    reported={"out/report.xml": "<failure"},
)
pytestmark = EXAMPLE.mark
XDIST = ["-p", "xdist", "-n", "1"]
WITH_CACHE = PYTEST[:-2]
# Only the flaky test covers its last line.
COVERED = {
    "mail.py": "def send():\n    return 1\n",
    "test_cart.py": HEAD + CART.replace("def test_flaky()", "@pytest.mark.usefixtures('sent')\ndef test_flaky()"),
    "conftest.py": "import mail, pytest\n@pytest.fixture\ndef sent(): mail.send()",
}
COVERAGE = ["-p", "pytest_cov.plugin", "--cov=mail", "--cov-fail-under=100"]


def test_workers_select_tests_and_hide_our_variables(shop):
    assert shop.run("--retries", 1, faults="flaky:once", command=PYTEST + XDIST) == sorted([*ALL, "flaky"])
    assert not [name for name in shop.take_variables() if name.startswith("DEFLAKE_PYTEST")]


def test_a_script_keeps_its_own_variables(shop):
    shop.run_script("RUNNER", PYTHONPATH="src", PYTEST_ADDOPTS="-v")
    variables = shop.take_variables()
    assert (variables["PYTHONPATH"], variables["PYTEST_ADDOPTS"]) == ("src", "-v")


@pytest.mark.parametrize("command", [[*PYTEST, *XDIST, "-x"], [*WITH_CACHE, "--sw"], [*WITH_CACHE, "--lf", "-x"]])
def test_other_ways_to_stop_early(shop, command, tmp_path):
    shop.run(faults="flaky:once namesake:always", green=False, command=[*command, "-o", f"cache_dir={tmp_path}/a"])
    assert "namesake" in shop.run(faults="flaky:once", command=[*command, "-o", f"cache_dir={tmp_path}/b"])


def test_a_threshold_that_is_met_needs_no_other_launch_and_one_that_is_not_blocks(shop):
    with shop.changed(Change(COVERED, COVERAGE)):
        assert shop.run(faults="flaky:once") == ALL
        with shop.changed(Change({"mail.py": COVERED["mail.py"] + "def unused():\n    return 2\n"})):
            shop.run(faults="flaky:once", green=False)


def test_an_excused_test_still_covers_its_lines(shop):
    with shop.changed(Change(COVERED, COVERAGE)):
        assert "second" in shop.run_script('RUNNER; "$STEP" second', faults="flaky:always")


@pytest.mark.parametrize(
    "command",
    [
        [*WITH_CACHE, "-p", "pytest_cov.plugin", "--cov=."],
        [sys.executable, "-m", "coverage", "run", "--source=.", *WITH_CACHE[1:]],
    ],
)
def test_a_retry_leaves_coverage_and_the_cache(shop, command, tmp_path):
    data = {"COVERAGE_FILE": tmp_path / "data"}
    shop.run("--retries", 1, faults="flaky:once", command=[*command, "-o", f"cache_dir={tmp_path}"], **data)
    shop.shell(sys.executable, "-m", "coverage", "report", "--include=test_cart.py", "--fail-under=100", **data)
    assert "test_flaky" in (tmp_path / "v/cache/lastfailed").read_text()


@pytest.mark.parametrize(
    "conftest",
    [
        "def fail(run): run.exitstatus = 1\ndef pytest_sessionfinish(session): fail(session)",
        "def pytest_sessionfinish(session): session.exitstatus = session.exitstatus or 1",
        "def pytest_unconfigure(): raise OSError('no db')",
    ],
)
def test_the_flake_hides_no_plugin_that_fails_the_session(shop, conftest):
    with shop.changed(Change({"conftest.py": conftest})):
        shop.run(faults="flaky:once", green=False)


def test_a_retry_is_not_split_again(shop):
    conftest = """
        import pytest
        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(items): items[:] = items[1::2]
        """
    with shop.changed(Change({"conftest.py": conftest})):
        log = shop.run("--retries", 1, "--job", "half", faults="flaky:once")
    assert log == ["flaky", "flaky", "namesake", "pass_more"]


def test_each_session_of_a_process_is_a_launch(shop):
    code = "import os, pytest; first = pytest.main(['-q']); os.environ['FAULTS'] = ''; exit(pytest.main([]) or first)"
    shop.run("--runner", "pytest", faults="last:always", green=False, command=[sys.executable, "-c", code])
    assert shop.last_run()["counts"] == {"passed": 11, "failed": 1, "skipped": 0}


def test_repeats_behind_a_script_reach_each_session_and_no_later_step(shop):
    script = f'{" ".join(PYTEST)} -k odd && {" ".join(PYTEST)} -k last && "$STEP" second'
    with shop.without_history():
        shop.run(trunk=True)
        shop.disable(EXAMPLE.names["odd"], "test_last")
        shop.project.configure(release_min_passes=1)
        shop.deflake("rerun-disabled", "--runner", "pytest", "--", "sh", "-c", script)
    assert shop.take_log() == ["last", "odd"]


def test_the_newest_pytest(shop):
    command = [TOOLS / "conda/bin/pytest", "-p", "no:cacheprovider", "-W", "error"]
    with shop.without_history():
        assert shop.run("--retries", 1, faults="flaky:once", trunk=True, command=command) == sorted([*ALL, "flaky"])


@pytest.mark.parametrize(
    "conftest",
    [
        "import atexit, os\natexit.register(os._exit, 1)",
        "import pytest\n@pytest.fixture(autouse=True)\n"
        "def leak(request):\n yield\n assert request.node.nodeid != 'test_cart.py::test_flaky'",
    ],
)
def test_what_fails_after_the_flake_is_not_excused_with_it(shop, conftest):
    with shop.changed(Change({"conftest.py": conftest})):
        shop.run(faults="flaky:once", green=False)


def test_a_hook_may_end_the_process_with_the_sessions_code(shop):
    conftest = "import os\ndef pytest_sessionfinish(exitstatus):\n global code; code = exitstatus\n"
    with shop.changed(Change({"conftest.py": conftest + "def pytest_unconfigure(): os._exit(code)"})):
        shop.run(faults="flaky:once")


@pytest.mark.parametrize("workers", [[], ["-p", "xdist", "-n", "2"]])
def test_a_replay_has_the_hash_seed_of_the_worker_that_failed(shop, workers):
    source = "def test_hash():\n    open('hashes', 'a').write(f'{hash(\"a\")}\\n')\n    assert False"
    with shop.changed(Change({"test_hash.py": source, "hashes": ""}, workers)):
        shop.run(green=False)
        assert "PYTHONHASHSEED" not in shop.take_variables()
        shop.deflake("replay", shop.last_run()["id"], code=1)
        first, again = (shop.folder / "hashes").read_text().split()
    assert first == again
    recipe = shop.project.get(f"/runs/{shop.last_run()['id']}/recipe")
    assert len({worker["seeds"].get("hash") for worker in recipe["workers"]}) == (2 if workers else 1)


def test_a_replay_has_the_seed_of_pytest_randomly(shop):
    source = "import random\ndef test_draw():\n    print(random.random(), file=open('draws', 'a'))\n    assert False"
    with shop.changed(Change({"test_draw.py": source, "draws": ""})):
        shop.run(green=False, command=[TOOLS / "conda/bin/pytest", "-p", "randomly", "-p", "no:cacheprovider"])
        shop.deflake("replay", shop.last_run()["id"], code=1)
        first, again = (shop.folder / "draws").read_text().split()
    assert first == again
