"""deflake's pytest plugin: skips or selects exact tests, and records every attempt.

Load it with `-p deflake_pytest`. These variables steer it; the files have a JSON [suite, name] on each line.

    DEFLAKE_PYTEST_SKIP     a file of tests to skip
    DEFLAKE_PYTEST_ONLY     a file of the only tests to run
    DEFLAKE_PYTEST_REPEAT   how often to run each of those
    DEFLAKE_PYTEST_REPORTS  a folder for a report in deflake's native format
    DEFLAKE_PYTEST_RESULTS  0 to leave the results out of it, and keep only the problems
"""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Generator
from typing import Any

import pytest

REPEAT_STEP = "__pytest_repeat_step_number"
# A test may run pytest itself, and that session is none of our business.
ENVIRONMENT = {} if "PYTEST_CURRENT_TEST" in os.environ else dict(os.environ)


def identity(node_id: str, repeated: bool) -> tuple[str, str]:
    """The classname and name that pytest's JUnit XML gives the test, less pytest-repeat's index."""
    if repeated:
        node_id = re.sub(r"\[\d+-\d+\]$|-\d+-\d+(?=\]$)", "", node_id)
    address, bracket, parameters = node_id.partition("[")
    names = address.split("::")
    names[0] = re.sub(r"\.py$", "", names[0].replace("/", "."))
    return ".".join(names[:-1]), names[-1] + bracket + parameters


def read_tests(variable: str) -> set[tuple[str, str]] | None:
    if not ENVIRONMENT.get(variable):
        return None
    with open(ENVIRONMENT[variable], encoding="utf-8-sig") as file:
        return {(suite, name) for suite, name in (json.loads(line) for line in file if line.strip())}


def repeat_of(item: Any) -> Any:
    """pytest tears a test's fixtures down only when the next item is another object, and sets a cleared one up anew."""
    again = copy.copy(item)
    again.user_properties = list(item.user_properties)
    again._report_sections = []
    if hasattr(again, "_request"):
        again._request = None
    return again


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    skip, only = read_tests("DEFLAKE_PYTEST_SKIP") or set(), read_tests("DEFLAKE_PYTEST_ONLY")
    kept: list[Any] = []
    dropped: list[Any] = []
    for item in items:
        step = getattr(getattr(item, "callspec", None), "params", {}).get(REPEAT_STEP)
        if step is not None:
            item.user_properties.append(("repeat_step", step))
        test = identity(item.nodeid, step is not None)
        if test in skip:
            item.add_marker(pytest.mark.skip(reason="Disabled by deflake"))
        (kept if only is None or (test in only and not step) else dropped).append(item)
    if only is not None:
        config.hook.pytest_deselected(items=dropped)
        repeats = int(ENVIRONMENT.get("DEFLAKE_PYTEST_REPEAT", "1"))
        items[:] = kept + [repeat_of(item) for _ in range(repeats - 1) for item in kept]


class Recorder:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, f"pytest-{os.getpid()}.json")
        self.results: list[dict[str, Any]] = []
        self.problems: list[str] = []
        self.running: dict[tuple[str, int], dict[str, Any]] = {}
        self.finished = self.failures = 0
        open(self.path, "w").close()  # If pytest dies, an empty report says so.

    def begin(self, report: Any) -> dict[str, Any]:
        suite, name = identity(report.nodeid, "repeat_step" in dict(getattr(report, "user_properties", ())))
        file = report.nodeid.partition("::")[0]
        result = {"suite": suite, "name": name, "file": file, "status": "skipped", "duration": 0.0}
        if report.nodeid.endswith(name):
            result["selector"] = report.nodeid
        self.results.append(result)
        return result

    def pytest_runtest_logreport(self, report: Any) -> None:
        key = (report.nodeid, id(getattr(report, "node", None)))  # The node is the xdist worker.
        if report.when == "setup" or key not in self.running:
            self.running[key] = self.begin(report)
        result = self.running[key]
        result["duration"] += getattr(report, "duration", 0.0)
        self.failures += report.failed
        self.finished += report.when not in ("setup", "call")  # Its teardown, or its worker's death.
        if result["status"] == "failed":
            return
        if report.outcome in ("failed", "rerun"):
            crash = getattr(report.longrepr, "reprcrash", None)
            result.update(status="failed", message=crash.message if crash else "", trace=str(report.longrepr))
        elif report.when == "call":
            result["status"] = "passed" if report.passed else "skipped"

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.problems.append(f"pytest could not collect {report.nodeid}: {str(report.longrepr)[-500:]}")

    def why_unfinished(self, session: Any, exitstatus: int) -> str | None:
        if self.finished < session.testscollected and not session.config.option.collectonly:
            return f"pytest stopped before its last test, after {self.finished} of {session.testscollected}"
        if exitstatus in (2, 3, 4):
            return f"pytest did not finish (exit code {int(exitstatus)})"
        if session.testsfailed > self.failures:
            return "A plugin failed the session, as for too little coverage"
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> Generator[None, Any, None]:
        self.write([*self.problems, "A hook failed at the end of the session"])  # Then we may not get another turn.
        outcome = yield
        if outcome.excinfo:
            return
        if not self.problems and (reason := self.why_unfinished(session, exitstatus)):
            self.problems.append(reason)
        # A script may go on to other sessions, which have the tests that were asked for.
        if exitstatus == 5 and ENVIRONMENT.get("DEFLAKE_PYTEST_ONLY"):
            session.exitstatus = 0
        self.write(self.problems)

    def write(self, problems: list[str]) -> None:
        results = [] if ENVIRONMENT.get("DEFLAKE_PYTEST_RESULTS") == "0" else self.results
        with open(self.path, "w", encoding="utf-8") as file:
            json.dump({"results": results, "problems": problems}, file)


def pytest_configure(config: Any) -> None:
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and ENVIRONMENT.get("DEFLAKE_PYTEST_ONLY"):
        coverage.options.cov_fail_under = 0  # A few tests cannot meet what was set for all.
    folder = ENVIRONMENT.get("DEFLAKE_PYTEST_REPORTS")
    if folder and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(folder), "deflake-recorder")
