"""deflake's plugin for unittest, and for runners on top of it such as Django's: selects exact tests, and records them.

Every Python of the command loads it as `sitecustomize`. It does nothing until a suite of tests is run.
"""

from __future__ import annotations

import atexit
import importlib.machinery
import os
import sys

TYPE_CHECKING = False  # So that programs without tests import nothing for us.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

HERE = os.path.dirname(__file__)
ANCESTORS = "DEFLAKE_UNITTEST_ANCESTORS"  # The Pythons above this one. Each that runs tests has a folder in HERE.
OUTCOMES = {"addSuccess": "passed", "addSkip": "skipped", "addExpectedFailure": "skipped"}
FAILURES = "addFailure", "addError", "addSubTest", "addUnexpectedSuccess"


def identity(test: Any) -> tuple[str, str]:
    """Its class and its method. Parameters after that may have dots of their own."""
    whole = test.id()
    end = min(at for at in (whole.find("("), whole.find("["), whole.find(" "), len(whole)) if at >= 0)
    suite, _, name = whole[:end].rpartition(".")
    return suite, name + whole[end:]


def is_test(test: Any) -> bool:
    """A module that cannot be imported, and a class that cannot be set up, are reported as if they were."""
    return type(test).__name__ not in ("_FailedTest", "_ErrorHolder")


def tests_in(suite: Any) -> Iterator[Any]:
    for entry in getattr(suite, "subsuites", suite):  # Django's parallel suite has those.
        yield from tests_in(entry) if hasattr(entry, "addTest") else [entry]


def prune(suite: Any, is_wanted: Callable[[Any], bool]) -> bool:
    """Returns whether any test is left."""
    entries = getattr(suite, "subsuites", None) or suite._tests
    entries[:] = [one for one in entries if (prune(one, is_wanted) if hasattr(one, "addTest") else is_wanted(one))]
    return bool(entries)


def is_at_its_end(frame: Any) -> bool:
    """Whether no line, such as a check of coverage, is left to run in it."""
    return all((line or 0) <= frame.f_lineno for _, line in importlib.import_module("dis").findlinestarts(frame.f_code))


def is_run_by_a_known_program() -> bool:
    """A runner of the project's own may fail for more than its tests."""
    known = os.path.dirname(sys.modules["unittest"].__path__[0]) + os.sep, HERE, "<frozen"
    frame: Any = sys._getframe()
    while frame:
        path, package = frame.f_code.co_filename, frame.f_globals.get("__name__", "").partition(".")[0]
        is_library = package in ("django", "coverage") or (path.startswith(known) and "-packages" not in path)
        is_launcher = os.path.basename(path) in ("manage.py", "django-admin", "coverage") and is_at_its_end(frame)
        if not is_library and not is_launcher:
            return False
        frame = frame.f_back
    return True


class Launch:
    """One run of a whole suite."""

    def __init__(self) -> None:
        import json
        import tempfile
        import traceback

        # Tests may replace any of these.
        self.open, self.dumps, self.traceback = open, json.dumps, traceback
        with open(os.path.join(HERE, "..", "request.json"), encoding="utf-8") as file:
            self.request = json.load(file)
        # If Python dies, an empty file says so.
        handle, self.path = tempfile.mkstemp(".account", "unittest-", self.request["folder"])
        os.close(handle)
        self.pid = os.getpid()
        os.makedirs(os.path.join(HERE, str(self.pid)), exist_ok=True)
        self.results: list[dict[str, Any]] = []
        self.running: dict[int, dict[str, Any]] = {}
        self.problems: list[str] = []
        self.account: dict[str, Any] = {"cwd": os.getcwd(), "problems": self.problems}
        launches.append(self)

    def select(self, suite: Any) -> Any:
        order = [(test["suite"], test["name"]) for test in self.request["tests"]]
        named, only = set(order), self.request["mode"] == "only"

        def is_wanted(test: Any) -> bool:
            if is_test(test):
                return bool((identity(test) in named) == only)
            return not only or any(f".{test._testMethodName}." in f".{owner}." for owner, _ in named)

        if self.request["mode"] != "all":
            prune(suite, is_wanted)
        if not self.request["in_order"]:
            return suite
        places = {test: place for place, test in enumerate(order)}
        return sys.modules["unittest"].TestSuite(sorted(tests_in(suite), key=lambda t: places.get(identity(t), -1)))

    def entry_of(self, test: Any) -> dict[str, Any]:
        if id(test) not in self.running:
            suite, name = identity(test)
            entry = {"suite": suite, "name": name, "status": "skipped", "definition": str(len(self.results))}
            path = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
            if path.startswith(folder := self.account["cwd"] + os.sep):
                entry["file"] = path[len(folder) :].replace(os.sep, "/")
            self.results.append(self.running.setdefault(id(test), entry))
        return self.running[id(test)]

    def note(self, event: str, test: Any, *details: Any) -> None:
        traceback = self.traceback
        error = details[-1] if event in FAILURES and details else None
        message = "".join(traceback.format_exception_only(*error[:2])).strip() if error else "Unexpected success"
        if not is_test(test):
            if error:
                self.problems.append(f"{test} failed: {message[-500:]}")
        elif event in OUTCOMES and not hasattr(test, "test_case"):  # A subtest has that.
            entry = self.entry_of(test)
            entry["status"] = "failed" if entry["status"] == "failed" else OUTCOMES[event]
        elif error or event == "addUnexpectedSuccess":
            entry = self.entry_of(test)
            trace = "".join(traceback.format_exception(*error)) if error else ""
            for field, text in ("message", message), ("trace", trace):
                entry[field] = "\n".join(filter(None, [entry.get(field), text]))
            entry["status"] = "failed"

    def listen_to(self, result: Any) -> None:
        import time

        clock, started = time.perf_counter, {}  # Tests may replace the clock.

        def hear(event: str, test: Any, *details: Any) -> None:
            if event == "startTest":
                started[id(test)] = clock()
            elif event != "stopTest":
                self.note(event, test, *details)
            elif entry := self.running.pop(id(test), None):
                entry["duration"] = clock() - started.pop(id(test), clock())

        def heard(event: str, original: Callable[..., Any]) -> Callable[..., Any]:
            def method(*given: Any, **named: Any) -> Any:
                hear(event, *given, *named.values())
                return original(*given, **named)

            return method

        for event in (*OUTCOMES, *FAILURES, "startTest", "stopTest"):
            if hasattr(result, event):
                setattr(result, event, heard(event, getattr(result, event)))

    def hide_variables(self) -> None:
        """Tests and their children get the user's own."""
        if (seed := os.environ.get("PYTHONHASHSEED", "")).isdigit():
            self.account["seeds"] = {"hash": seed}
        os.environ.pop(ANCESTORS, None)
        if self.request["hides_hash_seed"]:
            os.environ.pop("PYTHONHASHSEED", None)
        own = [entry for entry in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if entry != self.request["plugin"]]
        if any(own):
            os.environ["PYTHONPATH"] = os.pathsep.join(own)

    def run(self, suite: Any, result: Any) -> Any:
        suite = self.select(suite)
        total = sum(map(is_test, tests_in(suite)))
        self.hide_variables()
        self.listen_to(result)
        if self.request["mode"] == "only":
            result.failfast = suite.failfast = False
        if "random_seed" in self.request:
            importlib.import_module("random").seed(self.request["random_seed"])
        try:
            outcome = suite.run(result)
        except BaseException as error:
            self.problems.append(f"unittest ended in the middle of its run: {error!r}")
            raise
        finally:
            self.account["finished"] = not result.shouldStop or len(self.results) >= total
            self.account["other_checks"] = not is_run_by_a_known_program()
            self.write(".json", {"results": self.results})
            self.write(".account", {**self.account, "other_checks": True})  # The process may yet die.
        halts = self.request["halts_script"] or (self.request["mode"] == "only" and self.account["other_checks"])
        if halts and (self.results or self.request["halts_anyway"]) and result.wasSuccessful():
            self.account["halted"] = True
            stop = sys.modules["unittest"].FunctionTestCase(stop_here_for_deflake)
            result.errors.append((stop, "This is no failure of a test.\n"))
        return outcome

    def write(self, ending: str, value: Any) -> None:
        with self.open(self.path.rpartition(".")[0] + ending, "w", encoding="utf-8") as file:
            file.write(self.dumps(value))

    def end_process(self) -> None:
        if os.getpid() != self.pid:
            return
        if error := getattr(sys, "last_value", None):
            self.problems.append(f"Python failed after the tests: {error!r}")
        self.write(".account", self.account)


launches: list[Launch] = []


@atexit.register
def end_launches() -> None:
    """Runs after the project's own handlers, any of which may end the process with a code of its own."""
    for launch in launches:
        launch.end_process()


def stop_here_for_deflake() -> None:
    """Only some tests have run, so a script must go no further."""


def join(module: Any) -> None:
    """Suites call the suites within them, and a test may run one of its own. Only the outermost is a launch."""
    original, depth = module.BaseTestSuite.__call__, [0]

    def call(suite: Any, result: Any, *more: Any, **named: Any) -> Any:
        depth[0] += 1
        try:
            return original(suite, result, *more, **named) if depth[0] > 1 else Launch().run(suite, result)
        finally:
            depth[0] -= 1

    module.BaseTestSuite.__call__ = call


class Finder:
    """Waits for unittest to be imported."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != "unittest.loader":  # unittest imports it after its suites.
            return None
        join(sys.modules["unittest.suite"])
        return None


sys.path[:] = [entry for entry in sys.path if entry != HERE]
# A test module may copy the environment before we hide ourselves, and start tests of its own with that.
if not any(os.path.isdir(os.path.join(HERE, pid)) for pid in os.environ.get(ANCESTORS, "").split()):
    os.environ[ANCESTORS] = f"{os.environ.get(ANCESTORS, '')} {os.getpid()}"
    sys.meta_path.insert(0, Finder())
if (displaced := importlib.machinery.PathFinder.find_spec("sitecustomize")) and displaced.loader:
    sys.modules["sitecustomize"] = importlib.import_module("importlib.util").module_from_spec(displaced)
    displaced.loader.exec_module(sys.modules["sitecustomize"])
