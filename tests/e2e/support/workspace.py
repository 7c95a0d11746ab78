"""A folder in which the real client runs real test commands against a server."""

import os
import socket
import subprocess
import sys
import textwrap

import pytest
from harness import BINARY, PATIENCE

KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR", "CARGO_HOME", "RUSTUP_HOME", "JAVA_HOME")
# `make test-release` names a client for another system, and that system's Python.
CLIENT = os.environ.get("DEFLAKE_TEST_CLIENT", BINARY)
PYTHON = os.environ.get("DEFLAKE_TEST_PYTHON", sys.executable)
IS_WINDOWS = PYTHON.endswith(".exe")
only_posix = pytest.mark.skipif(IS_WINDOWS, reason="it needs sh, signals or another program of POSIX")
PYTEST = [PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def unused_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


class Workspace:
    """Each run is on trunk and on a new commit, unless its flags say otherwise. No CI system's variables reach it."""

    def __init__(self, folder, project):
        self.folder, self.project = folder / "work", project
        self.folder.mkdir()
        self.commits, self.client = 0, CLIENT
        self.environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ} | {
            "DEFLAKE_SERVER": project.server.url,
            "DEFLAKE_PROJECT": project.path.rsplit("/", 1)[1],
            "DEFLAKE_CACHE_DIR": str(folder / "cache"),
            "DEFLAKE_TIMEOUT": str(PATIENCE),
            "DEFLAKE_PLATFORM": "linux",
            "DEFLAKE_BRANCH": "main",
            "GIT_CEILING_DIRECTORIES": str(folder),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def variables(self, changes):
        self.commits += 1
        merged = self.environment | {"DEFLAKE_COMMIT": f"d{self.commits:06x}"} | changes
        return {name: str(value) for name, value in merged.items() if value is not None}

    def start(self, *arguments, **variables):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
        return subprocess.Popen(
            [self.client, *map(str, arguments)], cwd=self.folder, env=self.variables(variables), **options
        )

    def deflake(self, *arguments, code=0, stdin="", **variables):
        """Returns what it printed to either stream, or with --json to standard output. No `code` is any failure."""
        errors = subprocess.PIPE if "--json" in arguments else subprocess.STDOUT
        done = subprocess.run(
            [self.client, *map(str, arguments)],
            cwd=self.folder,
            env=self.variables(variables),
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
            timeout=PATIENCE * 3,
        )
        assert done.returncode == code or (code is None and done.returncode > 0), done.stdout[-6000:] + (
            done.stderr or ""
        )
        return done.stdout

    def last_run(self):
        return self.project.get(f"/runs/{self.project.get('/runs', limit=1)['items'][0]['id']}")

    def attempts(self):
        """Of each test that failed in the last run, as letters."""
        failures = self.last_run()["verdict"]["failures"]
        return {failure["name"]: "".join(word[0].upper() for word in failure["attempts"]) for failure in failures}

    def take_log(self, in_order=False):
        """Test programs write a line to `log` for each test that they run, so what ran is known apart from reports."""
        log = self.folder / "log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines if in_order else sorted(lines)

    def disable(self, *names):
        for test in self.project.items("/tests"):
            if test["name"] in names:
                self.project.call("POST", "/disabled", {"suite": test["suite"], "name": test["name"]}).expect(201)
