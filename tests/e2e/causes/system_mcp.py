"""`deflake mcp`, with the protocol's official SDK as its client."""

import json
import re
import subprocess
from pathlib import Path

from example import TOOLS
from harness import BINARY, PATIENCE
from repository import POLLUTED, VICTIM
from workspace import PYTEST


def converse(repo, calls, *flags):
    client = [TOOLS / "conda/bin/python", Path(__file__).with_name("mcp_client.py"), json.dumps(calls)]
    options = {"cwd": repo.folder, "env": repo.variables({}), "stdout": subprocess.PIPE, "timeout": PATIENCE * 2}
    return json.loads(subprocess.run([*client, BINARY, "mcp", *flags], check=True, **options).stdout)


def data_in(result):
    assert not result["is_error"], result["text"]
    return json.loads(re.search(r"\n<(untrusted-data-\w+)>\n(.*)\n</\1>$", result["text"], re.DOTALL)[2])


def test_an_agent_goes_from_the_worst_flake_to_its_cause_its_commit_and_a_proof(repo):
    good = repo.commit({"test_shop.py": POLLUTED.replace('state["locale"] = "tr"', "pass")})
    repo.list_the_victim()
    repo.deflake("diagnose", "--upload", VICTIM, "--", *PYTEST)
    repo.write("test_shop.py", POLLUTED.replace("assert not state,", "assert True,"))
    calls = [
        ["worst_flakes", {}],
        ["test_brief", {"test": "test_victim"}],
        ["bisect", {"test": VICTIM, "good": good}],
        ["prove", {"test": "#1"}],
        ["pull_request_status", {"pr": 5}],
        ["diagnose", {"test": VICTIM, "command": ["touch", "x"]}],
        ["enable_test", {"test": VICTIM, "reason": "x"}],
    ]
    tools, worst, brief, bisected, proof, status, other_command, enabled = converse(repo, calls, "--", *PYTEST)
    assert tools == ["worst_flakes", "test_brief", "pull_request_status", "diagnose", "bisect", "prove"]
    assert data_in(worst)["items"][0]["name"] == "test_victim"
    assert data_in(brief)["diagnosis"]["cause"] == "polluted"
    assert data_in(bisected)["commit"] == repo.git("rev-parse", "HEAD~1") and bisected["notes"]
    assert data_in(proof)["proved"] and list(repo.project.listed()) == ["test_victim"]
    assert status["is_error"] and "No run has reported on pull request 5" in status["text"]
    assert other_command["is_error"] and enabled == {"refused": -32602}


def test_a_call_is_cancelled_with_its_tests_and_a_flag_allows_changes(repo):
    hang = """
        import os, time
        def test_hang(): os.symlink(str(os.getpid()), 'hangs.pid'); open('hangs', 'w'); time.sleep(9999)
        """
    repo.list_the_victim()
    repo.write("test_hang.py", hang)
    calls = [
        ["diagnose", {"test": "test_hang.py::test_hang", "command": PYTEST}, "hangs"],
        ["enable_test", {"test": "test_victim", "reason": "It is fixed"}],
    ]
    _, cancelled, enabled = converse(repo, calls, "--allow-changes")
    assert cancelled == {"cancelled": True} and data_in(enabled)["open"] is False
