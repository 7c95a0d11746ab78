"""Real wrappers around real runners, with no --runner and no --report. `make test-runners` runs this."""

import json
import subprocess
import sys

import pytest
from example import STEP, TOOLS
from harness import causes
from sources import JAVASCRIPT, RUST, RUST_FILES

NEWER = TOOLS / "wrappers/bin"
TESTS = """
import os, subprocess, unittest, helper
def step(name):
    if subprocess.call([os.path.abspath("../step"), name], env=helper.VARIABLES): raise TimeoutError("no answer")
class Cart(unittest.TestCase):
    def test_flaky(self): step("flaky")
    def test_last(self): step("last")
"""
HELPER = "import os\nVARIABLES = dict(os.environ, LOG='log', FAULTS=open('faults').read())"
PYTHON = {"test_cart.py": TESTS, "src/helper.py": HELPER}
TOX = """
[tox]
skipsdist = true
[testenv]
sitepackages = true
deps =
setenv =
    PYTHONPATH = {toxinidir}/src
    VIRTUALENV_NO_SEED = 1
commands =
    python -m %s
"""
NOX = "import nox\n@nox.session(python=False)\ndef tests(session): session.run('pytest', env={'A': '1'})"
PROJECT = {"pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n[tool.poetry]\npackage-mode = false"}
MOCHA = (
    "const { spawnSync } = require('child_process');"
    + JAVASCRIPT
    + "for (const name of ['flaky', 'last']) it(name, () => step(name));"
)
CARGO = {
    "Cargo.toml": RUST_FILES["Cargo.toml"],
    "tests/cart.rs": RUST + '#[test] fn flaky() { step("flaky"); }\n#[test] fn last() { step("last"); }',
}
CMAKE = "project(shop NONE)\nenable_testing()\nadd_test(flaky ../step flaky)\nadd_test(last ../step last)"


def make(recipe):
    return {"Makefile": f"lint:\n\tnpx jest\ntest: unit\nunit:\n\t{recipe}\n"}


def npm(script):
    return {"package.json": json.dumps({"scripts": {"test": script, "unit": "mocha -t 0"}}), "test/a.js": MOCHA}


CASES = {
    "tox 3": (["/usr/bin/tox"], PYTHON | {"tox.ini": TOX % "pytest"}),
    "tox 4": ([NEWER / "tox"], PYTHON | {"tox.ini": TOX % "pytest"}),
    "tox with unittest": ([NEWER / "tox"], PYTHON | {"tox.ini": TOX % "unittest"}),
    "nox": ([sys.executable, "-m", "nox"], PYTHON | {"noxfile.py": NOX}),
    "uv": ([NEWER / "uv", "run", "--offline", "--no-project", "pytest"], PYTHON),
    "poetry": ([NEWER / "poetry", "run", "pytest"], PYTHON | PROJECT),
    "make": (["make", "test"], PYTHON | make("$(PYTEST) -q")),
    "make with cargo": (["make", "-j", "2", "test"], CARGO | make("cargo test --offline")),
    "make with ctest": (["make", "test"], {"CMakeLists.txt": CMAKE}),
    "npm": (["npm", "test"], npm("mocha -t 0")),
    "npm with a second script": (["npm", "test"], npm("true && npm run unit")),
}


@pytest.fixture
def wrapped(work):
    work.write("../step", STEP)
    (work.folder / "../step").chmod(0o755)
    work.environment |= {"STEP": work.folder.parent / "step", "LOG": work.folder / "log", "PYTEST": "pytest"}
    work.environment |= {
        "PYTHONPATH": "src",
        "POETRY_VIRTUALENVS_CREATE": "false",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
    work.environment["PATH"] += f":{TOOLS}/conda/bin:{TOOLS}/node_modules/.bin"
    return work


@pytest.mark.parametrize(("command", "files"), CASES.values(), ids=CASES)
def test_a_flake_is_retried_and_a_regression_blocks(wrapped, command, files):
    for name, text in files.items():
        (wrapped.folder / name).parent.mkdir(exist_ok=True)
        (wrapped.folder / name).write_text(text)
    if "CMakeLists.txt" in files:
        assert shell(wrapped, "cmake", ".") == 0

    def run(faults, *flags, code):
        wrapped.take_log()
        wrapped.write("faults", faults)
        wrapped.deflake("run", "--retries=1", *flags, "--", *command, FAULTS=faults, code=code)
        return {name.removeprefix("test_"): cause for name, cause in causes(wrapped.last_run()).items()}

    assert run("flaky:once", code=0) == {"flaky": "flaky"}
    assert run("flaky:once last:always", "--pr=1", code=None) == {"flaky": "flaky", "last": "new"}


def shell(work, *words):
    return subprocess.run(words, cwd=work.folder, env=work.variables({})).returncode


def test_a_wrapper_that_hides_its_runner_fails_closed(wrapped):
    wrapped.write("test_a.py", "def test_a(): pass")
    (wrapped.folder / "Makefile").write_text(f"test:\n\tenv -i {sys.executable} -m pytest\nall:\n\tpytest; npx jest\n")
    assert "cannot reach pytest through 'make'" in wrapped.deflake("run", "--", "make", "test", code=1)
    assert "it names pytest and jest" in wrapped.deflake("run", "--", "make", "all", code=2)
