"""diagnose, reproduce and bisect, on the real pytest. They need no server."""

import json
import signal
import subprocess

import pytest
from harness import PATIENCE, eventually
from repository import POLLUTED, VICTIM
from workspace import PYTEST

# Each execution draws the next of one fixed sequence of numbers, whatever the seeds.
DRAW = """
import os, random
def draw():
    with open(os.environ["COUNT"], "a") as count:
        number = random.Random(count.tell()).random()
        count.write(".")
    return number
"""
VICTIMS = {
    "polluted": POLLUTED,
    "polluted to death": "import os\n" + POLLUTED.replace("assert not state,", "assert not state or os.abort(),"),
    "polluted through a file": """
        import os
        def test_victim(): assert not os.path.exists("out/locale")
        def test_other(): pass
        def test_locale(): os.makedirs("out", exist_ok=True); open("out/locale", "w")
        """,
    "dependent": "users = []\ndef test_locale(): users.append(1)\ndef test_victim(): assert users",
    "dependent on a file": """
        import os
        def test_locale(): open("locale", "w")
        def test_victim(): assert os.path.exists("locale")
        """,
    "seed": "import random\ndef test_victim(): assert random.random() > 0.3",
    # The second condition keeps the real leap day from failing it.
    "clock": """
        import os, time
        def test_victim(): assert time.strftime("%m-%d") != "02-29" or "FAKETIME" not in os.environ
        """,
}


@pytest.fixture(autouse=True)
def no_server(repo, tmp_path):
    repo.environment |= {"DEFLAKE_SERVER": None, "COUNT": tmp_path / "count", "TZ": "UTC"}


def exit_code_of(repo, command):
    return subprocess.run(command, shell=True, cwd=repo.folder, env=repo.variables({}), timeout=PATIENCE).returncode


@pytest.mark.parametrize("kind", VICTIMS)
def test_the_cause_comes_with_a_command_that_fails_the_test(repo, kind):
    repo.commit({"test_shop.py": VICTIMS[kind]})
    (repo.folder / "notes.txt").write_text("mine")
    found = repo.answer("diagnose", "test_victim")
    assert found["cause"] == kind.split()[0], found["summary"]
    assert [test["name"] for test in found["tests"]] == ["test_locale"] * (found["cause"] in ("polluted", "dependent"))
    assert found["leaves_files"] == kind.endswith("file")
    repo.git("clean", "-fd", "--exclude=notes.txt")
    assert exit_code_of(repo, found["reproduce"]) == 1
    assert (repo.folder / "notes.txt").read_text() == "mine"


def test_files_that_make_no_difference_are_put_back(repo):
    repo.commit({"test_shop.py": "def test_victim(): assert False\ndef test_other(): open('report', 'w').write('x')"})
    assert repo.answer("diagnose", VICTIM)["cause"] == "broken"
    assert (repo.folder / "report").read_text() == "x"


def test_reproduce_selects_exactly_and_tells_a_failure_from_a_test_that_did_not_run(repo):
    repo.commit({"test_shop.py": POLLUTED + "def test_victim_too(): assert False"})
    assert "passed 3 times" in repo.deflake("reproduce", VICTIM, "--count=3", "--", *PYTEST)
    assert "the locale is set" in repo.deflake("reproduce", "test_victim", "--after=test_locale", "--", *PYTEST, code=1)
    assert "no test 'test_gone'" in repo.deflake("reproduce", VICTIM, "--after=test_gone", "--", *PYTEST, code=3)
    assert "hash=N" in repo.deflake("reproduce", VICTIM, "--seed=PATH=1", "--", *PYTEST, code=2)
    assert "no test 'test_gone'" in repo.deflake("diagnose", "test_gone", "--", *PYTEST, code=1)
    assert "--runner" in repo.deflake("diagnose", VICTIM, "--", "true", code=2)


def test_an_interrupt_gives_what_is_known_so_far(repo):
    hang = "\nimport time\ndef test_hang(): open('hangs', 'w'); time.sleep(9999)"
    repo.commit({"test_shop.py": "def test_victim(): assert False" + hang})
    client = repo.start("diagnose", VICTIM, "--", *PYTEST)
    eventually((repo.folder / "hangs").exists)
    client.send_signal(signal.SIGINT)
    said = client.communicate(timeout=PATIENCE)[0]
    assert client.returncode == 130
    assert "No cause is confirmed. Alone it failed 1 of 1 time. The search was cut short." in said


def test_bisect_builds_each_commit_skips_those_that_fail_and_leaves_the_checkout_alone(repo):
    repo.commit({"test_shop.py": DRAW + "def test_victim():\n from built import RATE\n assert draw() >= RATE"})
    sources = ["RATE = 0"] * 3 + ["RATE = (", "RATE = 0", "RATE = 0.5", "RATE = (", "RATE = 0.5"]
    commits = [repo.commit({"source": source}) for source in sources]
    repo.write("source", "an edit of mine")
    build = "cp source built.py && /usr/bin/python3 built.py"
    found = repo.answer("bisect", VICTIM, "--good", commits[0], "--build", build)
    assert (found["commit"], found["confidence"] >= 0.99) == (commits[5], True)
    assert set(found["skipped"]) <= {commits[3], commits[6]}
    assert (repo.git("status", "--short"), len(repo.git("worktree", "list").splitlines())) == ("M source", 1)
    assert "ancestor" in repo.deflake("bisect", VICTIM, "--good=HEAD", "--bad=HEAD~2", "--", *PYTEST, code=2)


def test_bisect_finds_the_commit_that_brought_a_polluter(repo):
    clean = POLLUTED.partition("def test_locale")[0]
    commits = [repo.commit({"test_shop.py": POLLUTED if number >= 3 else clean}) for number in range(6)]
    said = repo.deflake("bisect", VICTIM, "--good", commits[0], "--after=test_shop.py::test_locale", "--", *PYTEST)
    assert "The flake came in with this commit" in said and commits[3] in said
    words = "bisect", "--json", VICTIM, "--good", commits[3], "--after=test_shop.py::test_locale", "--", *PYTEST
    assert json.loads(repo.deflake(*words, code=1))["older_than_good"]
