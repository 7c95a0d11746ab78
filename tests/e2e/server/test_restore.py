"""A restored database, a start on a full disk, and the write-ahead log."""

import resource
import shutil
import sqlite3
import subprocess
import threading

from harness import POSTGRES, Project, attempts, deflake, only_sqlite
from postgres import new_database, program


def disable(project, name):
    project.call("POST", "/disabled", {"suite": "Suite", "name": name}).expect(201)
    return project.get("/disabled")["version"]


def test_nothing_of_the_lost_history_is_given_out_again(start, tmp_path):
    server = start()
    project = Project(server, "p")
    project.run(attempts("t", "P"))
    kept = disable(project, "kept")
    if POSTGRES:
        dump = subprocess.run([program("pg_dump"), server.database], capture_output=True, check=True).stdout
    else:
        assert deflake("backup", "--db", server.database, tmp_path / "copy.db").returncode == 0
    lost, lost_run = disable(project, "lost"), project.run(attempts("t", "P"))["id"]
    cursor = project.items("/decisions")[-1]["id"]
    server.stop()

    if POSTGRES:
        restored = new_database(POSTGRES)
        subprocess.run([program("psql"), "-q", restored], input=dump, capture_output=True, check=True)
    else:
        restored = shutil.copy(tmp_path / "copy.db", server.database)
    server = start("--db", restored)
    project = Project(server, "p")
    assert disable(project, "other") > lost
    assert project.call("GET", "/disabled", headers={"If-None-Match": f'"{lost}"'}).status == 200
    assert project.listed(at=kept) == {"kept": []}
    assert project.call("GET", "/disabled", at=lost).status == 404
    assert [decision["name"] for decision in project.items("/decisions", after=cursor)] == ["other"]
    assert project.run(attempts("t", "P"), commit="new")["id"] > lost_run
    server.stop()
    server = start("--db", restored)
    assert [event["event"] for event in server.call("GET", "/api/v1/events").body["items"]] == ["restored"]


@only_sqlite
def test_it_starts_and_serves_when_nothing_can_be_written(start):
    server = start()
    project = Project(server, "p")
    project.run(attempts("t", "P"))
    disable(project, "t")
    server.stop()
    server = start(through=["prlimit", "--fsize=0:unlimited"])
    project = Project(server, "p")
    assert project.listed() == {"t": []}
    assert server.call("GET", "/projects/p/runs/1").status == 200
    assert "database" in project.send({"results": attempts("t", "P")}, commit="new").expect(503)["detail"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    project.run(attempts("t", "P"), commit="new")


@only_sqlite
def test_the_log_stays_short_while_readers_overlap(start):
    server = start()
    project = Project(server, "p")
    project.run(attempts("t", "P"))
    stopping = threading.Event()

    def read_in_turns():
        one, other = (sqlite3.connect(f"file:{server.database}?mode=ro", uri=True, isolation_level=None) for _ in "12")
        while not stopping.wait(0.01):
            one.execute("BEGIN").execute("SELECT count(*) FROM runs").fetchall()
            other.rollback()
            one, other = other, one
        one.close()
        other.close()

    reader = threading.Thread(target=read_in_turns)
    reader.start()
    sizes = []
    for number in range(30):
        project.run([{"name": f"{number} {index} " + "n" * 2000, "status": "passed"} for index in range(1000)])
        sizes.append((server.folder / "deflake.db-wal").stat().st_size)
    stopping.set()
    reader.join()
    assert server.database.stat().st_size > 80 << 20 > max(sizes)
