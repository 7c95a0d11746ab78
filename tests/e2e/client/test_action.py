"""The GitHub action's step."""

import os
import shlex
import subprocess

import pytest
from harness import BINARY, ROOT
from installing import fill_with_clients
from workspace import PYTEST, unused_address

RUNNER = shlex.join(PYTEST)


@pytest.fixture
def action(work, tmp_path):
    (tmp_path / "deflake").symlink_to(BINARY)
    work.write("test a.py", "import os\ndef test_ok(): assert os.environ.get('DB') != 'bad'")

    def run(command, flags=""):
        inputs = {"ACTION_MODE": "run", "ACTION_FLAGS": flags, "ACTION_COMMAND": command}
        variables = work.variables(inputs | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
        return subprocess.run([ROOT / "deploy" / "github-action" / "run"], cwd=work.folder, env=variables).returncode

    return run


@pytest.mark.parametrize(
    "command",
    [
        f"{RUNNER} 'test a.py'",
        f"{RUNNER} \\\n  test*.py $UNSET\n",
        f"DB='a;b' {RUNNER} -k \"not (a and b)\" --maxfail=$(echo 0) test\\ a.py # all",
    ],
)
def test_one_program_is_recognised_as_its_runner(work, action, command):
    assert action(command, "--job 'unit tests'") == 0
    assert (work.last_run()["job"], work.last_run()["counts"]["passed"]) == ("unit tests", 1)


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("export DB=good\n{}\ntouch ran", 0),
        ("export DB=bad\n{}\ntouch ran", 1),
        ("{} && touch ran", 0),
        ("{} > ran", 0),
        ("{}\nfalse | cat\ntouch ran", 1),
    ],
)
def test_anything_else_runs_as_the_shell_would_run_it(work, action, script, code):
    assert action(script.format(f"{RUNNER} 'test a.py' --junitxml=out.xml"), "--report out.xml") == code
    assert (work.folder / "ran").exists() == (code == 0)


def test_it_installs_the_client_and_uses_the_cached_one_in_an_outage(work, start, tmp_path):
    server = start("--clients-dir", fill_with_clients(tmp_path / "clients", script=f'exec {BINARY} "$@"'))
    work.write("test_a.py", "def test_ok(): pass")
    inputs = {
        "ACTION_MODE": "run",
        "ACTION_FLAGS": "--timeout=0.2",
        "ACTION_COMMAND": RUNNER,
        "HOME": tmp_path,
        "PATH": os.defpath,
    }

    def action_with(address):
        variables = work.variables(inputs | {"DEFLAKE_SERVER": address})
        return subprocess.run([ROOT / "deploy/github-action/run"], cwd=work.folder, env=variables).returncode

    assert [action_with(address) for address in (unused_address(), server.url, unused_address())] == [1, 0, 0]
