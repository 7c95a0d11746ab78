import contextlib
import json
import re
import sqlite3
import subprocess

import pytest
from harness import PATIENCE, ROOT, Project, attempts, clean_environment, deflake, names, only_sqlite


def shell(script):
    environment = clean_environment(no_proxy="127.0.0.1,localhost")
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, timeout=PATIENCE, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def serve(database, *flags):
    return deflake("serve", "--db", database, "--listen", "127.0.0.1:0", *flags)


@only_sqlite
def test_the_printed_upload_command_works(start):
    server = start()
    lines = [server.process.stdout.readline() for _ in range(3)]
    assert names(json.loads(shell("".join(lines[1:])))["flaky"]) == ["test_login"]
    assert server.database.exists()


def test_the_manuals_first_upload_leads_to_a_disabled_test(start):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    script = next(block for block in blocks if "curl" in block)
    output = shell(script.replace("http://127.0.0.1:8080", start().url))
    assert names(json.loads(output.splitlines()[-1])["items"]) == ["test_login"]


def test_what_was_acknowledged_survives_a_kill(start):
    project = Project(start(), "p")
    project.run(attempts("test_a", "FP"))
    project.run(attempts("test_a", "F"), attempts("test_b", "P"), commit="abc")
    project.server.kill()

    project.server = start()
    answer = project.run(attempts("test_b", "F"), attempts("test_a", "P"), commit="abc")
    assert names(answer["flaky"]) == ["test_a", "test_b"]
    assert project.listed() == {"test_a": ["linux"]}


@only_sqlite
def test_passes_take_no_row_each(start):
    project = Project(start(), "p")
    results = [{"name": f"test_{n}", "status": "passed", "duration": n % 50 / 1000} for n in range(2000)]
    for _ in range(5):
        project.run(results)
    project.server.stop()
    with contextlib.closing(sqlite3.connect(project.server.database)) as db:
        tables = [
            name
            for (name,) in db.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
            )
        ]
        rows = {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}
    assert (rows.pop("tests"), rows["test_sets"], max(rows.values())) == (2000, 1, 5)


@only_sqlite
@pytest.mark.parametrize(
    "change, message",
    [("PRAGMA user_version = 9999", "from a newer deflake"), ("PRAGMA application_id = 5", "another program's")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(start, change, message):
    server = start()
    server.stop()
    with contextlib.closing(sqlite3.connect(server.database)) as db:
        db.execute(change)
    before = server.database.read_bytes()
    refused = serve(server.database)
    assert (refused.returncode, message in refused.stderr) == (1, True)
    assert server.database.read_bytes() == before


@only_sqlite
def test_a_server_that_cannot_start_says_why(start, tmp_path):
    running = start()
    (tmp_path / "notes.txt").write_text("These are no database at all.\n" * 10)
    for refused, message in [
        (serve(running.database), "another deflake server is using it"),
        (serve(tmp_path / "notes.txt"), "not a database"),
        (serve(tmp_path / "missing" / "x.db"), "No such file or directory"),
        (serve(tmp_path), "it is a folder"),
        (deflake("serve", "--listen", f"127.0.0.1:{running.port}", cwd=tmp_path), "Address already in use"),
        (deflake("serve", "--listen", "nowhere", cwd=tmp_path), "--listen must be an address and a port"),
        (deflake("serve", "--listen", "0.0.0.0:0", "--db", tmp_path / "open.db"), "Set DEFLAKE_ADMIN_TOKEN"),
    ]:
        assert (refused.returncode, message in refused.stderr) == (1, True), refused.stderr


@only_sqlite
@pytest.mark.parametrize(
    "query",
    [
        "runs WHERE project = ?1 AND commit_id = ?1",
        "runs WHERE project = ?1 AND pr = ?1",
        "failures WHERE project = ?1 AND commit_id = ?1 AND test = ?1 ORDER BY run",
        "failures WHERE project = ?1 AND test = ?1 AND flakes > 0 ORDER BY time DESC, run DESC",
        "decisions WHERE project = ?1 AND run = ?1 ORDER BY id",
        "listings WHERE project = ?1 AND removed IS NULL AND test IS NULL",
    ],
)
def test_a_lookup_does_not_read_its_whole_project(start, query):
    server = start()
    server.stop()
    database = sqlite3.connect(server.database)
    plan = [step[3] for step in database.execute("EXPLAIN QUERY PLAN SELECT * FROM " + query, [1])]
    database.close()
    assert plan[0].startswith("SEARCH") and not plan[0].endswith("(project=?)")


def test_usage():
    assert "127.0.0.1:8080" in deflake("serve", "--help").stdout
    assert re.fullmatch(r"deflake \d+\.\d+\.\d+\n", deflake("--version").stdout)
    assert [deflake(*words).returncode for words in ([], ["serve", "--nonsense"], ["nonsense"])] == [2, 2, 2]
