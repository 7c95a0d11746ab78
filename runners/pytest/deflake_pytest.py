"""deflake's pytest plugin: skips or selects exact tests, and records every attempt.

Load it with `-p deflake_pytest`. These variables steer it; the files have a JSON [suite, name] on each line.

    DEFLAKE_PYTEST_SKIP      a file of tests to skip
    DEFLAKE_PYTEST_MUTE      a file of tests that run and cannot fail
    DEFLAKE_PYTEST_ONLY      a file of the only tests to run
    DEFLAKE_PYTEST_REPEAT    how often to run each of those
    DEFLAKE_PYTEST_REPORTS   a folder for a report in deflake's native format
    DEFLAKE_PYTEST_RESULTS   0 to leave the results out of it, and keep only the problems

These are for `deflake run`:

    DEFLAKE_PYTEST_LAUNCHES  a folder for that report, and for the session's account of itself
    DEFLAKE_PYTEST_AGAIN     set if the command has run before, in this job
    DEFLAKE_PYTEST_NARROW    set to import no module that has none of the only tests
    DEFLAKE_PYTEST_HALT      set to fail once the only tests have run, so that a script goes no further
    DEFLAKE_PYTEST_ORDER     a file of the only tests again, in the order in which one process is to run them
    DEFLAKE_PYTEST_HASH_SEED     the value of PYTHONHASHSEED, where that is the client's and not the user's
    DEFLAKE_PYTEST_RANDOM_SEED   for `random`, numpy and pytest-randomly
    DEFLAKE_PYTEST_ORDER_SEED    for pytest-random-order
"""

from __future__ import annotations

import atexit
import copy
import enum
import importlib.util
import json
import os
import random
import re
import sys
import tempfile
import time
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.reports import CollectReport  # Public only from pytest 7 on.

PREFIX = "DEFLAKE_PYTEST_"
REPEAT_STEP = "__pytest_repeat_step_number"

# Before any conftest is loaded, so that the project sees nothing of the client's seed, and its own seeds win.
HASH_SEED = os.environ.get("PYTHONHASHSEED", "")
HASH_SEED_IS_OURS = os.environ.pop(PREFIX + "HASH_SEED", None) == HASH_SEED
if HASH_SEED_IS_OURS:
    del os.environ["PYTHONHASHSEED"]
if RANDOM_SEED := os.environ.get(PREFIX + "RANDOM_SEED"):
    random.seed(int(RANDOM_SEED))
    if importlib.util.find_spec("numpy"):
        importlib.import_module("numpy.random").seed(int(RANDOM_SEED) % 2**32)


def identity(node_id: str, repeated: bool) -> tuple[str, str]:
    """The classname and name that pytest's JUnit XML gives the test, less pytest-repeat's index."""
    if repeated:
        node_id = re.sub(r"\[\d+-\d+\]$|-\d+-\d+(?=\]$)", "", node_id)
    address, bracket, parameters = node_id.partition("[")
    names = address.split("::")
    names[0] = re.sub(r"\.py$", "", names[0].replace("/", "."))
    return ".".join(names[:-1]), names[-1] + bracket + parameters


def read_order(path: str | None) -> list[tuple[str, str]]:
    if not path:
        return []
    with open(path, encoding="utf-8-sig") as file:
        return [(suite, name) for suite, name in (json.loads(line) for line in file if line.strip())]


def read_tests(path: str | None) -> set[tuple[str, str]]:
    return set(read_order(path))


def repeat_of(item: Any) -> Any:
    """pytest tears a test's fixtures down only when the next item is another object, and sets a cleared one up anew."""
    again = copy.copy(item)
    again.user_properties = list(item.user_properties)
    again._report_sections = []
    if hasattr(again, "_request"):
        again._request = None
    return again


def in_order(items: list[Any], order: list[tuple[str, str]]) -> list[Any]:
    """A test that the order names again runs again."""
    named = {identity(item.nodeid, "repeat_step" in dict(item.user_properties)): item for item in items}
    ordered, used = [], set()
    for test in filter(named.__contains__, order):
        ordered.append(repeat_of(named[test]) if test in used else named[test])
        used.add(test)
    return ordered


def hide_variables(config: Any, settings: dict[str, str]) -> None:
    """Tests and their children get the user's own, until the session is over."""
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name in settings:
        patch.delenv(PREFIX + name, raising=False)
    if "LAUNCHES" not in settings:
        return
    folder = re.escape(os.path.dirname(__file__).replace(os.sep, "/"))
    path = f"{os.pathsep}{folder}|^{folder}{os.pathsep}?"
    for name, ours in ("PYTHONPATH", path), ("PYTEST_ADDOPTS", " ?-p deflake_pytest"):
        own, found = re.subn(ours, "", os.environ.get(name, ""))
        if found:
            patch.setenv(name, own) if own else patch.delenv(name)


class Selector:
    def __init__(self, settings: dict[str, str]) -> None:
        self.settings = settings
        self.skip, self.mute, self.only = (read_tests(settings.get(name)) for name in ("SKIP", "MUTE", "ONLY"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> Generator[None, Any, None]:
        if not session.config.pluginmanager.has_plugin("dsession"):  # xdist's workers need them, and hide their own.
            hide_variables(session.config, self.settings)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """Collecting a large suite can take far longer than a few of its tests."""
        if "NARROW" not in self.settings or type(collector) is not pytest.Module:
            return None
        module = identity(collector.nodeid + "::", False)[0]
        if not module or any(f"{suite}.".startswith(f"{module}.") for suite, _ in self.only):
            return None
        return CollectReport(collector.nodeid, "passed", None, [])

    def mark(self, item: Any) -> bool:
        """Returns whether it is one of the only tests."""
        step = getattr(getattr(item, "callspec", None), "params", {}).get(REPEAT_STEP)
        if step is not None:
            item.user_properties.append(("repeat_step", step))
        test = identity(item.nodeid, step is not None)
        if test in self.skip:
            item.add_marker(pytest.mark.skip(reason="Disabled by deflake"))
        elif test in self.mute:
            item.add_marker(pytest.mark.xfail(reason="Excused by deflake", strict=False))
        return test in self.only and not step

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> Generator[None, Any, None]:
        """Other plugins go first, so that one which makes shards divides the whole suite and not our few tests."""
        collected = list(items)
        yield
        left = {id(item) for item in items}
        # What has failed in this job is this job's, wherever such a plugin would put it now.
        moved = [item for item in collected if id(item) not in left] if self.only and "AGAIN" in self.settings else []
        kept = [item for item in items + moved if self.mark(item)]
        if "ONLY" in self.settings:
            chosen = {id(item) for item in kept}
            config.hook.pytest_deselected(items=[item for item in items if id(item) not in chosen])
            if "ORDER" in self.settings:
                kept = in_order(kept, read_order(self.settings["ORDER"]))
            repeats = int(self.settings.get("REPEAT", "1"))
            items[:] = kept + [repeat_of(item) for _ in range(repeats - 1) for item in kept]


def may_fail_a_passing_session(config: Any) -> bool:
    """Whether a check waits for all tests to pass: coverage under --no-cov-on-fail, or a hook of the project's own."""
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and coverage.options.cov_fail_under and coverage.options.no_cov_on_fail:
        return True
    hooks = config.hook.pytest_sessionfinish, config.hook.pytest_terminal_summary
    codes = [getattr(impl.function, "__code__", None) for hook in hooks for impl in hook.get_hookimpls()]
    own = [code for code in codes if code and not re.search("-packages|_pytest", code.co_filename)]
    return any({"exitstatus", "exit", "_exit"} & set(code.co_names) for code in own)


def outputs_of(config: Any, since: float) -> list[str]:
    """What this session wrote for the user: files that its options name, coverage, and the cache of failed tests."""
    paths = [value for value in vars(config.option).values() if isinstance(value, (str, os.PathLike))]
    paths.append(config.getini("log_file") if config.pluginmanager.has_plugin("logging") else "")
    if cache := getattr(getattr(config, "cache", None), "_cachedir", None):
        paths += (cache / "v" / "cache").glob("*")
    controller = getattr(config.pluginmanager.get_plugin("_cov"), "cov_controller", None)
    if controller:
        settings = controller.cov.config
        paths += [getattr(settings, name, "") for name in ("data_file", "xml_output", "json_output", "lcov_output")]
        named = dict(controller.cov_report) if isinstance(controller.cov_report, dict) else {}
        for folder, _, names in os.walk(named.get("html") or settings.html_dir):
            paths += [os.path.join(folder, name) for name in names]
        paths += [path for path in named.values() if path]
    files = [path for path in paths if path and os.path.isfile(path)]
    written = [os.path.abspath(path) for path in files if os.path.getmtime(path) >= since]
    # `coverage run` writes its data after pytest has ended.
    around = getattr(getattr(sys.modules.get("coverage"), "Coverage", None), "current", lambda: None)()
    return [*written, os.path.abspath(around.config.data_file)] if around else written


def seeds_of(config: Any) -> dict[str, str]:
    option = vars(config.option)
    shuffles = option.get("random_order_enabled") or "default:" not in option.get("random_order_bucket", "default:")
    seeds = {
        "hash": HASH_SEED,
        "random": str(option.get("randomly_seed", "")),
        "order": str(option.get("random_order_seed", "")).rpartition(":")[2] if shuffles else "",
    }
    return {kind: value for kind, value in seeds.items() if re.fullmatch("[0-9]{1,18}", value)}


class Workers:
    """What each of xdist's ran. Each gets a hash seed of its own, as it would have drawn one."""

    def __init__(self) -> None:
        self.by_id: dict[str, dict[str, Any]] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        if HASH_SEED_IS_OURS:
            seed = str(random.SystemRandom().randrange(1, 2**32))
            os.environ["PYTHONHASHSEED"] = os.environ[PREFIX + "HASH_SEED"] = seed

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        seeds = {"hash": os.environ["PYTHONHASHSEED"]} if HASH_SEED_IS_OURS else {}
        self.by_id[gateway.id] = {"seeds": seeds, "tests": []}
        self.pytest_xdist_setupnodes()

    def add(self, report: Any, suite: str, name: str) -> None:
        gateway = getattr(getattr(report, "node", None), "gateway", None)
        if gateway and gateway.id in self.by_id:
            self.by_id[gateway.id]["tests"].append({"suite": suite, "name": name})


class Recorder:
    def __init__(self, settings: dict[str, str]) -> None:
        self.settings = settings
        self.session: Any = None
        self.results: list[dict[str, Any]] = []
        self.problems: list[str] = []
        self.running: dict[tuple[str, int], dict[str, Any]] = {}
        self.finished = self.failures = 0
        self.status: Any = None  # As the tests left it.
        self.hook_failed = False
        self.workers = Workers()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> Generator[None, Any, None]:
        self.session, self.started = session, time.time() - 2  # File times can be coarse.
        folder = self.settings.get("LAUNCHES") or self.settings["REPORTS"]
        # If pytest dies, an empty file says so.
        handle, self.path = tempfile.mkstemp(".account" if "LAUNCHES" in self.settings else ".json", "pytest-", folder)
        os.close(handle)
        os.chmod(self.path, 0o644)
        yield

    def begin(self, report: Any) -> dict[str, Any]:
        suite, name = identity(report.nodeid, "repeat_step" in dict(getattr(report, "user_properties", ())))
        file = report.nodeid.partition("::")[0]
        result = {"suite": suite, "name": name, "file": file, "status": "skipped", "duration": 0.0}
        if report.nodeid.endswith(name):
            result["selector"] = report.nodeid
        self.results.append(result)
        self.workers.add(report, suite, name)
        return result

    def pytest_runtest_logreport(self, report: Any) -> None:
        key = (report.nodeid, id(getattr(report, "node", None)))  # The node is the xdist worker.
        if report.when == "setup" or key not in self.running:
            self.running[key] = self.begin(report)
        result = self.running[key]
        result["duration"] += getattr(report, "duration", 0.0)
        self.failures += report.failed
        self.finished += report.when not in ("setup", "call")  # Its teardown, or its worker's death.
        if report.outcome in ("failed", "rerun"):
            # A teardown that fails too makes it another failure.
            crash = getattr(report.longrepr, "reprcrash", None)
            for field, text in ("message", crash.message if crash else ""), ("trace", str(report.longrepr)):
                if field not in result or report.when == "teardown" or hasattr(report, "context"):
                    result[field] = "\n".join(filter(None, [result.get(field), text]))
            result["status"] = "failed"
        elif report.when == "call" and result["status"] != "failed":
            result["status"] = "passed" if report.passed else "skipped"

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.problems.append(f"pytest could not collect {report.nodeid}: {str(report.longrepr)[-500:]}")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> Generator[None, Any, None]:
        self.status = exitstatus
        if exitstatus == 1:  # An equal value that is ours alone shows whether a plugin sets it for reasons of its own.
            session.exitstatus = self.status = enum.IntEnum("ExitCode", {"TESTS_FAILED": 1})(1)  # type: ignore
        self.hook_failed = True  # An older pluggy does not come back here after a wrapper's error.
        outcome = yield
        self.hook_failed = bool(outcome.excinfo)

    def stopped_at_a_failure(self) -> bool:
        deciders = self.session, self.session.config.pluginmanager.get_plugin("dsession")
        reasons = [getattr(decider, name, None) for decider in deciders for name in ("shouldfail", "shouldstop")]
        return self.failures > 0 and any(reasons)

    def reached_every_test(self) -> bool:
        reached = len({node_id for node_id, _ in self.running}) if self.stopped_at_a_failure() else self.finished
        return bool(reached >= self.session.testscollected or self.session.config.option.collectonly)

    def trouble(self) -> str | None:
        """The client can go on from an early stop, or from a failed check, if failed tests may be the cause."""
        session, client = self.session, "LAUNCHES" in self.settings
        expected = client and self.stopped_at_a_failure()
        if self.hook_failed:
            return "A hook failed at the end of the session"
        if not self.reached_every_test() and not expected:
            return f"pytest stopped before its last test, after {self.finished} of {session.testscollected}"
        if session.exitstatus in (3, 4) or (session.exitstatus == 2 and not expected):
            return f"pytest did not finish (exit code {int(session.exitstatus)})"
        if session.testsfailed > self.failures and not (client and self.failures):
            return "A plugin failed the session, as for too little coverage"
        return None

    def has_other_checks(self) -> bool:
        session = self.session
        return (
            session.testsfailed > self.failures
            or session.exitstatus is not self.status
            or (self.stopped_at_a_failure() and not session.config.option.maxfail)
            or may_fail_a_passing_session(session.config)
        )

    def has_run_all_that_was_asked(self) -> bool:
        """A script may go on to other sessions, which have the rest."""
        rest = read_tests(self.settings["ONLY"]) - {(result["suite"], result["name"]) for result in self.results}
        with open(self.settings["ONLY"], "w", encoding="utf-8") as file:
            file.writelines(json.dumps(test) + "\n" for test in rest)
        return not rest

    def end_selection(self) -> bool:
        """Sets the exit code of a session that had only some tests to run. Returns whether it halts a script."""
        if "ONLY" not in self.settings or self.session.exitstatus not in (0, 5):
            return False
        is_last = "AGAIN" in self.settings or self.settings.get("HALT") == "anyway"
        halts = "HALT" in self.settings and (is_last or self.has_run_all_that_was_asked())
        self.session.exitstatus = int(halts)
        return halts

    def account(self, config: Any) -> dict[str, Any]:
        # Names are relative to the rootdir, so two packages with one each may well share them.
        start, root = config.invocation_params.dir, config.rootpath
        return {
            "cwd": str(root if start in root.parents else start),
            "finished": self.reached_every_test(),
            "outputs": [] if "ONLY" in self.settings else outputs_of(config, self.started),
            "seeds": seeds_of(config),
            "workers": list(self.workers.by_id.values()),
        }

    def write(self, config: Any, **account: Any) -> None:
        problems = self.problems or list(filter(None, [self.trouble()]))
        results = [] if self.settings.get("RESULTS") == "0" else self.results
        if "LAUNCHES" not in self.settings:
            write_json(self.path, {"results": results, "problems": problems})
            return
        if self.settings.get("RESULTS") != "0":
            write_json(os.path.splitext(self.path)[0] + ".json", {"results": results})
        account = {**self.account(config), "problems": problems, **account}
        write_json(self.path, {**account, "other_checks": True})
        last_accounts[self.path] = account

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_unconfigure(self, config: Any) -> Generator[None, Any, None]:
        if self.session is not None:
            self.write(config, other_checks=True)  # A hook may end the process.
        outcome = yield
        if self.session is None:
            return
        self.hook_failed |= bool(outcome.excinfo)
        other_checks = self.has_other_checks()
        self.write(config, halted=self.end_selection(), other_checks=other_checks)
        if self.session.exitstatus == 1:
            self.session.exitstatus = pytest.ExitCode.TESTS_FAILED


last_accounts: dict[str, Any] = {}


@atexit.register
def write_last_accounts() -> None:
    """Runs after the project's own handlers, any of which may end the process with a code of its own."""
    for path, account in last_accounts.items():
        write_json(path, account)


def write_json(path: str, value: Any) -> None:
    with open(path, "w", encoding="utf-8") as file:
        json.dump(value, file)


def drop_what_is_meant_for_all(config: Any) -> None:
    for option in "maxfail", "stepwise", "stepwise_skip", "stepwise_reset":
        setattr(config.option, option, 0)
    if coverage := config.pluginmanager.get_plugin("_cov"):
        coverage.options.cov_fail_under = 0
        coverage.options.cov_report.clear()


def set_order_and_seeds(option: Any, settings: dict[str, str]) -> None:
    if "ORDER" in settings and hasattr(option, "dist"):
        option.dist, option.numprocesses, option.tx = "no", 0, []
    if "RANDOM_SEED" in settings and hasattr(option, "randomly_seed"):
        option.randomly_seed = int(settings["RANDOM_SEED"])
    if "ORDER_SEED" in settings and hasattr(option, "random_order_seed"):
        option.random_order_seed = settings["ORDER_SEED"]


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    settings = {name[len(PREFIX) :]: value for name, value in os.environ.items() if name.startswith(PREFIX) and value}
    if "ONLY" in settings:
        drop_what_is_meant_for_all(config)
    if "ONLY" in settings or "AGAIN" in settings:
        config.option.lf = False  # The first launch has changed what failed last.
    set_order_and_seeds(config.option, settings)
    config.pluginmanager.register(Selector(settings), "deflake-selector")
    if ("LAUNCHES" in settings or "REPORTS" in settings) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(recorder := Recorder(settings), "deflake-recorder")
        config.pluginmanager.register(recorder.workers, "deflake-workers")
