"""The client for Windows under Wine, with Windows' own Python and Node."""

import json
import os
import subprocess

import pytest
import workspace
from example import TOOLS
from harness import attempts, eventually, make_certificate

WINDOWS = TOOLS / "windows"
PYTEST = ["python", *workspace.PYTEST[1:]]
# Node cannot write to a pipe that comes from outside Wine.
RELAY = """import subprocess as s, sys
done = s.run(sys.argv[1:], input=b'', stdout=s.PIPE, stderr=s.STDOUT)
sys.stdout.buffer.write(done.stdout), sys.exit(done.returncode)"""
ODD_WORDS = [
    "",
    "a b",
    'say "hi"',
    "ends\\",
    'a\\"b',
    "!PATH!",
    "a&b|c>d^e",
    "(é 日本)",
    '"&echo no',
]


@pytest.fixture(scope="session")
def wine_client(client_for, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wine")
    variables = {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    variables |= {"LANG": "C.UTF-8", "WINEPATH": f"Z:{WINDOWS};Z:{WINDOWS}/Library/bin"}
    exports = " ".join(f"{name}='{value}'" for name, value in variables.items())
    (folder / "deflake").write_text(f'#!/bin/sh\nexport {exports}\nexec wine {client_for("windows")} "$@"\n')
    (folder / "deflake").chmod(0o755)
    (folder / "prefix").mkdir()
    # Wine's services would keep the pipes of whoever starts them.
    quiet = {"env": os.environ | variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    for words in ["wineserver", "-p"], ["wine", "wineboot"], ["wine", "winecfg", "-v", "win10"]:
        subprocess.run(words, **quiet)
    # Python compiles its modules once.
    subprocess.run(
        ["wine", *PYTEST], env=quiet["env"], cwd=folder / "prefix/dosdevices/c:/users", input=b"", capture_output=True
    )
    yield folder / "deflake"
    subprocess.run(["wineserver", "-k"], **quiet)


@pytest.fixture
def windows(work, wine_client):
    work.client = wine_client
    del work.environment["DEFLAKE_PLATFORM"]
    return work


@pytest.fixture
def for_node(windows, tmp_path):
    (tmp_path / "relay.py").write_text(RELAY)
    script = windows.client.read_text().replace("exec wine ", f"exec wine python {tmp_path}/relay.py ")
    windows.client = tmp_path / "relayed"
    windows.client.write_text(script)
    windows.client.chmod(0o755)


def names(work):
    return sorted((test["suite"], test["name"], test["file"]) for test in work.project.items("/tests"))


def test_the_clients_own_tests_pass(wine_client, client_tests):
    client_tests(
        ["client/test_run.py"], DEFLAKE_TEST_CLIENT=str(wine_client), DEFLAKE_TEST_PYTHON=f"{WINDOWS}/python.exe"
    )


@pytest.mark.parametrize("program", [["python", "echo.py"], ["echo it"], ["./echo it.cmd"]], ids=str)
def test_arguments_arrive_as_they_are_given(windows, program):
    windows.write("echo.py", "import json, sys; open('words', 'w').write(json.dumps(sys.argv[1:]))")
    windows.write("echo it.cmd", "@python echo.py %*\r\n")
    windows.deflake("stress", "--count=1", "--", *program, *ODD_WORDS)
    assert json.loads((windows.folder / "words").read_text()) == ODD_WORDS


@pytest.mark.parametrize(
    ("word", "cause"),
    [("x" * 9000, "takes about"), ("a\nb", "line"), ("%Path:~0%", "variable")],
    ids=["long", "lines", "variable"],
)
def test_what_a_batch_file_cannot_take_is_refused(windows, word, cause):
    windows.write("tests.cmd", "@echo ran >log\r\n")
    assert cause in windows.deflake("run", "--report=r.xml", "--", "tests", word, code=2)
    assert windows.take_log() == []


def test_a_test_has_one_identity_on_both_systems(windows, for_node):
    windows.write(
        "tests/größe/test_a.py", "import pytest\n@pytest.mark.parametrize('x', ['a&\"b'])\ndef test_é(x): pass"
    )
    windows.write("tests/größe/a.test.js", "require('node:test')('é \\\\ &', () => {});")
    for command in PYTEST, ["node", "--test"]:
        windows.deflake("run", "--job", command[0], "--", *command)
        assert windows.last_run()["platform"] == "windows"
    from_windows, windows.client = names(windows), workspace.CLIENT
    for command in workspace.PYTEST, ["node", "--test"]:
        windows.deflake("run", "--job", command[0], "--", *command)
    assert names(windows) == from_windows and len(from_windows) == 2


@pytest.mark.parametrize("runner", ["jest", "mocha"])
def test_a_runner_behind_a_batch_file_is_retried_alone(windows, for_node, runner):
    program = {"jest": "jest/bin/jest.js", "mocha": "mocha/bin/mocha.js"}[runner]
    windows.write(
        "node_modules/.bin/" + runner + ".cmd", f'@node "Z:{TOOLS}/for-windows/node_modules/{program}" %*\r\n'
    )
    windows.write("package.json", "{}")
    tests = """
    const fs = require('fs'), hit = (name) => (fs.appendFileSync('log', name + '\\n'), fs.readFileSync('log', 'utf8'));
    it('a', () => { hit('a'); });
    it('b & "%OS%"', () => { if (hit('b') === 'a\\nb\\n') throw new Error('no'); });
    """
    windows.write("test/a.test.js", tests)
    windows.deflake("run", "--retries=1", "--", "node_modules\\.bin\\" + runner)
    assert windows.take_log() == ["a", "b", "b"]
    assert {suite for suite, _, _ in names(windows)} == {"test/a.test.js"}


def test_a_crash_behind_a_listed_test_blocks(windows):
    windows.project.run(attempts("t", "P"), platform="windows")
    windows.disable("t")
    crash = 'import ctypes; open(\'r.json\', \'w\').write(\'[{"name": "t", "status": "failed"}]\')\n'
    windows.write("crash.py", crash + "ctypes.windll.kernel32.ExitProcess(ctypes.c_uint(0xC0000005))")
    assert "problem" in windows.deflake("run", "--bare", "--report=r.json", "--", "python", "crash.py", code=None)
    assert not windows.last_run()["verdict"]["ok"] and windows.last_run()["exit_code"] % 2**32 == 0xC0000005


def test_a_rerun_that_hangs_is_ended_with_all_that_it_started(windows):
    hang = """
    import os, subprocess, sys, time
    def test_a():
        if os.path.exists("failed"):
            child = "import time; open('started', 'w'); time.sleep(600)"
            subprocess.Popen([sys.executable, "-c", child, os.environ["MARK"]])
            time.sleep(600)
        assert not open("failed", "w")
    """
    windows.write("test_a.py", hang)
    mark = f"left-by-{windows.folder.parent.name}"
    said = windows.deflake("run", "--retries=1", "--retry-timeout=20", "--", *PYTEST, code=1, MARK=mark)
    assert "did not end in time" in said and (windows.folder / "started").exists()
    eventually(lambda: subprocess.run(["pgrep", "-f", mark], stdout=subprocess.DEVNULL).returncode == 1)


def test_a_report_in_a_folder_of_any_name_is_found(windows):
    windows.write("résumé 日本/r.json", json.dumps(attempts("é", "P")))
    windows.deflake("upload", "résumé 日本\\*.json")
    assert [name for _, name, _ in names(windows)] == ["é"]


def test_only_the_certificate_that_is_named_is_trusted(windows, start, tmp_path):
    """Without --cacert, Windows checks against its own. Wine checks nothing then."""
    certificate, key = make_certificate(tmp_path)
    server = start("--tls-cert", certificate, "--tls-key", key)
    other, _ = make_certificate(windows.folder)
    assert "schannel" in windows.deflake("token", "list", "--server", server.url, "--cacert", other, code=1)
    windows.deflake("token", "list", "--server", server.url, "--cacert", certificate)
