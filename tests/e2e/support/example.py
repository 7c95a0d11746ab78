"""The description of a runner's small project, and a checkout of it that several tests share."""

import contextlib
import itertools
import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import PATIENCE, Project
from workspace import Workspace

TOOLS = Path(os.environ.get("DEFLAKE_RUNNERS", ""))
ODD = "a.*b [x] (y) $z|é"
ALL = ["flaky", "last", "namesake", "odd", "pass", "pass_more"]
# FAULTS holds words such as "flaky:once". To crash, it kills the test's process, which is its parent. One that is
# "polluted" fails once POLLUTER has run in that process.
STEP = """#!/bin/sh
echo "$1" >>"$LOG"
[ "$1" != pass ] || env >"$LOG.env"
process="$PPID $(cut -d' ' -f22 /proc/$PPID/stat)"
echo "$1 $process" >>"$LOG.processes"
case " $FAULTS " in
*" $1:polluted "*) ! grep -qx "$POLLUTER $process" "$LOG.processes" ;;
*" $1:once "*) [ "$(grep -cx "$1" "$LOG")" -gt 1 ] ;;
*" $1:often "*) [ $(($(grep -cx "$1" "$LOG") % 2)) = 1 ] ;;
*" $1:always "*) false ;;
*" $1:crash "*) kill -9 $PPID ;;
esac
"""

numbers = itertools.count(1)


@dataclass
class Change:
    """To a project, for a while."""

    files: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)  # Added to the command.
    variables: dict[str, str] = field(default_factory=dict)


@dataclass
class Example:
    """A project with six tests. Each runs the program that STEP names with one word of ALL, and fails if that does.

    The name of "pass_more" starts with that of "pass", the name of "odd" has special characters, and "namesake" has the
    name of "flaky" in another file, class or package. "last" starts after "flaky" has ended.
    """

    runner: str
    command: list[str]
    files: dict[str, str]
    names: dict[str, str]  # Of "pass", "odd" and "flaky", as the server has them.
    settings: Change  # Leaves "pass_more" out, by other means than the command line.
    fail_fast: Change | None  # By other means than the command line, if the runner has any.
    build_error: Change
    own_reports: Change | None  # Asks for reports.
    reported: dict[str, str]  # For each of those, a text that it has after a run of all tests and not of "flaky" alone.
    runs_again: bool = False  # To explain its exit code, as a build tool or a `main` of the project's does.
    # A polluter, and its victim. Where the runner can be given an order, the polluter usually runs later.
    pollution: tuple[str, str] | None = ("odd", "pass")
    shuffle: Change | None = None  # With a seed of its own, so that "pass" does not come first.
    leaks: tuple[str, ...] = ()  # Variables of the client's that the runner gives no way to keep from its tests.
    kind: str = ""  # Where a runner has several examples, such as a version.
    runs_at_base: bool = True  # Its command builds what it runs, so it can run in a copy of the base.
    orders_across_suites: bool = False
    is_slow: bool = False  # Its runner is a large download, or takes seconds for each launch.
    # These take the Checkout. The first may add to its `command` and `environment`.
    prepare: Callable = lambda checkout: None
    clean_up: Callable = lambda checkout: None

    @property
    def id(self):
        return "-".join(filter(None, [self.runner, self.kind]))

    @property
    def mark(self):
        """Keeps its tests in one process, so that it is built once."""
        return [pytest.mark.xdist_group(self.id), *[pytest.mark.slow] * self.is_slow]


class Checkout(Workspace):
    """Trunk has run until the flake was listed. `first_log` and `first_attempts` are of its first run."""

    def __init__(self, folder, server, example):
        super().__init__(folder, Project(server, f"{example.runner}-{next(numbers)}"))
        self.example, self.command = example, list(example.command)
        (folder / "step").write_text(STEP)
        (folder / "step").chmod(0o755)
        self.environment |= {"STEP": str(folder / "step"), "LOG": str(self.folder / "log")}
        self.environment["PATH"] += f":{TOOLS}/conda/bin"
        for name, text in example.files.items():
            self.write(name, text)
        example.prepare(self)

    def learn_the_flake(self):
        self.first_log = self.run("--retries", 2, faults="flaky:once", trunk=True)
        self.first_attempts = self.attempts()
        self.run("--retries", 2, faults="flaky:once", trunk=True)
        assert list(self.project.listed()) == [self.example.names["flaky"]]

    def shell(self, *words, check=True, **variables):
        """Runs a program without the client."""
        options = {"cwd": self.folder, "env": self.variables(variables), "timeout": PATIENCE * 3}
        return subprocess.run([*map(str, words)], check=check, **options)

    def run(self, *flags, faults="", green=True, trunk=False, command=None, **variables):
        """`deflake run`, by default for a new pull request. Keeps its `output`, and returns the steps that ran."""
        self.take_log()
        change = [] if trunk else ["--pr", (number := next(numbers)), "--branch", f"change-{number}"]
        client = self.start("run", *change, *flags, "--", *(command or self.command), FAULTS=faults, **variables)
        self.output = client.communicate(timeout=PATIENCE * 3)[0]
        assert (client.returncode == 0) == green, self.output[-6000:]
        assert self.last_run()["commit"] == f"d{self.commits:06x}", self.output[-6000:]
        return self.take_log()

    def run_script(self, script, *flags, **options):
        """In the script, RUNNER stands for the command."""
        command = ["sh", "-ec", script.replace("RUNNER", shlex.join(map(str, self.command)) + ' "$@"'), "script"]
        return self.run("--runner", self.example.runner, *flags, command=command, **options)

    def take_variables(self):
        """Those that a child process of the test "pass" had."""
        path = self.folder / "log.env"
        lines = path.read_text(errors="replace").splitlines()
        path.unlink()
        return dict(line.split("=", 1) for line in lines if "=" in line)

    @contextlib.contextmanager
    def changed(self, change):
        paths = [self.folder / name for name in change.files]
        files = {path: path.read_bytes() if path.exists() else None for path in paths}
        before = self.command, self.environment
        self.command, self.environment = self.command + change.words, self.environment | change.variables
        for name, text in change.files.items():
            self.write(name, text)
        try:
            yield
        finally:
            self.command, self.environment = before
            for path, content in files.items():
                path.unlink() if content is None else path.write_bytes(content)

    @contextlib.contextmanager
    def without_history(self):
        """As another project, for a test that edits the list."""
        usual, self.project = self.project, Project(self.project.server, f"{self.example.runner}-{next(numbers)}")
        try:
            with self.changed(Change(variables={"DEFLAKE_PROJECT": self.project.path.rsplit("/", 1)[1]})):
                yield
        finally:
            self.project = usual
