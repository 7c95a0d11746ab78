"""The client with secrets, refusals, hung retries, signals and long logs."""

import json
import os
import signal
from pathlib import Path

from harness import PATIENCE, Project, eventually
from workspace import PYTEST, Workspace, unused_address

PASSED = '[{"name": "t", "status": "passed"}]'


def is_alive(process):
    stat = Path(f"/proc/{process}/stat")
    try:
        return stat.read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_value_of_a_secret_variable_never_leaves_the_job(work, tmp_path):
    work.write("test_a.py", "import os\ndef test_a():\n    assert os.environ['DB_PASSWORD'] == ''\n")
    secret = {"DB_PASSWORD": "h<nter&22"}
    work.deflake("run", "--", *PYTEST, code=1, DEFLAKE_SERVER=unused_address(), DEFLAKE_TIMEOUT=0.5, **secret)
    work.deflake("run", "--retries", 1, "--", *PYTEST, code=1, **secret)
    test = work.project.get("/tests/1/history")
    assert "[redacted]" in test["signatures"][0]["message"] and "nter&22" not in json.dumps(test)
    [kept] = (tmp_path / "cache" / "pending").iterdir()
    assert "[redacted]" in kept.read_text() and "nter&" not in kept.read_text()


def test_only_what_may_succeed_later_is_kept_and_it_can_be_listed_and_dropped(guarded, tmp_path):
    work = Workspace(tmp_path, Project(guarded, "p"))
    work.write("r.json", PASSED)
    refused = work.deflake("upload", "r.json", code=1, DEFLAKE_TOKEN="wrong")
    assert "not kept" in refused and "ok" not in refused.split()
    assert "No upload is kept" in work.deflake("flush", "--list")

    for commit in "aaa", "bbb", "ccc":
        work.deflake("upload", "r.json", DEFLAKE_SERVER=unused_address(), DEFLAKE_TIMEOUT=0.2, DEFLAKE_COMMIT=commit)
    ids = {row.split()[5]: row.split()[0] for row in work.deflake("flush", "--list").splitlines()[1:]}
    assert list(ids) == ["aaa", "bbb", "ccc"]
    assert "no kept upload" in work.deflake("flush", "--drop", f"{ids['aaa']},nonsense", code=1)
    assert "Dropped 1 upload" in work.deflake("flush", "--drop", ids["bbb"])
    assert "2 not sent" in work.deflake("flush", code=1)
    assert "Sent 2 uploads" in work.deflake("flush", DEFLAKE_TOKEN=guarded.token)
    assert [run["commit"] for run in work.project.items("/runs")] == ["ccc", "aaa"]


HANGS_ON_RETRY = """
    import os, subprocess
    def test_a():
        if os.path.exists("tried"):
            subprocess.run("echo $$ > worker; exec sleep 1000", shell=True)
        open("tried", "w").close()
        assert False
    """


def test_a_hung_retry_is_ended_with_its_workers_and_counts_as_a_failure(work):
    work.write("test_a.py", HANGS_ON_RETRY)
    output = work.deflake("run", "--retries", 1, "--retry-timeout", 3, "--", *PYTEST, code=1)
    assert "did not end in time" in output and work.attempts()["test_a"].startswith("FF")
    worker = work.folder / "worker"
    assert not worker.exists() or not is_alive(worker.read_text().strip())


def test_sigterm_reaches_every_worker(work):
    work.write(
        "runner.sh",
        """
        sh -c 'trap "echo > cleaned; exit" TERM; echo $$ > polite; while :; do sleep 0.1; done' &
        setsid sh -c 'trap "" TERM; echo $$ > deaf; exec sleep 1000' &
        wait
        """,
    )
    client = work.start("run", "--report", "r.json", "--", "sh", "runner.sh")
    files = [work.folder / name for name in ("polite", "deaf")]
    eventually(lambda: all(file.exists() and file.read_text() for file in files))
    client.send_signal(signal.SIGTERM)
    client.communicate(timeout=PATIENCE)
    assert client.returncode == 143 and (work.folder / "cleaned").exists()
    assert not any(is_alive(file.read_text().strip()) for file in files)


def test_a_go_log_past_the_limit_of_an_upload_is_sent_without_what_passing_tests_printed(start, tmp_path):
    work = Workspace(tmp_path, Project(start("--max-upload-mib", 1), "p"))

    def event(action, test=None, **more):
        return (
            json.dumps(
                {"Time": "2025", "Action": action, "Package": "p"} | ({"Test": test} if test else {}) | more,
                separators=",:",
            )
            + "\n"
        )

    log = event("run", "TestA") + event("run", "TestB") + event("output", "TestA", Output="noise\n") * 30_000
    log += (
        event("output", "TestB", Output="b_test.go:3: wrong\n")
        + event("pass", "TestA")
        + event("fail", "TestB")
        + event("fail")
    )
    work.write("go.json", log)
    for source in "go.json", "-":
        work.deflake("upload", source, stdin=log)
        run = work.last_run()
        assert run["counts"]["passed"] == 1 and "wrong" in run["verdict"]["failures"][0]["message"]
    assert os.path.getsize(work.folder / "go.json") > 2_000_000
