"""A workspace that is a git checkout, so that the client finds its commits by itself."""

import json
import subprocess

from workspace import PYTEST, Workspace

POLLUTED = """
state = {}
def test_victim():
    assert not state, "the locale is set"
def test_other():
    pass
def test_locale():
    state["locale"] = "tr"
"""
VICTIM = "test_shop.py::test_victim"
# With REVERSE, the tests run the other way round.
REVERSING = "import os\ndef pytest_collection_modifyitems(items):\n    if os.environ.get('REVERSE'): items.reverse()"


class Repository(Workspace):
    def __init__(self, folder, project):
        super().__init__(folder, project)
        self.environment |= {"DEFLAKE_COMMIT": None, "DEFLAKE_BRANCH": None, "DEFLAKE_VARIANT": "py"}
        self.git("init", "-b", "main")

    def variables(self, changes):
        return super().variables({"DEFLAKE_COMMIT": None} | changes)

    def git(self, *words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test", *words]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files=None):
        for name, text in (files or {}).items():
            self.write(name, text)
            self.git("add", name)
        self.commits += 1
        self.git("commit", "--allow-empty", "-m", f"Change {self.commits}")
        return self.git("rev-parse", "HEAD")

    def answer(self, command, *words, code=0, runner=PYTEST, **variables):
        return json.loads(self.deflake(command, "--json", *words, "--", *runner, code=code, **variables))

    def list_the_victim(self, source=POLLUTED):
        """Trunk sees it fail in the reverse order and pass in the usual one, until it is listed."""
        for _ in range(2):
            self.commit({"test_shop.py": source, "conftest.py": REVERSING})
            self.deflake("run", "--branch=main", "--", *PYTEST, code=None, REVERSE=1)
            self.deflake("run", "--branch=main", "--attempt=2", "--", *PYTEST)
        (entry,) = self.project.items("/disabled")
        return entry["test_id"]
