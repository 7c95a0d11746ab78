import contextlib
import sqlite3

from harness import POSTGRES, Project, at, attempts, causes, eventually, names
from postgres import sql


def rows(server, table):
    if POSTGRES:
        return sql(server.database, f"SELECT count(*) FROM {table}")[0][0]
    with contextlib.closing(sqlite3.connect(f"file:{server.database}?mode=ro", uri=True)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def pass_days(project, days, *results):
    for _ in range(days):
        project.wait(days=1)
        project.run(attempts("test_steady", "P"), *results)


def test_detail_expires_and_flakes_and_decisions_stay(start):
    project = Project(start(), "p")
    project.configure(retention_days=5, window_days=2, totals_days=8, absent_days=1000)
    first = {"commit": "aaa", "time": at()}
    project.run(attempts("test_steady", "P"), attempts("test_id_7f3a", "P"), attempts("test_real", "F"), **first)
    for commit in ("bbb", "ccc"):
        project.run(attempts("test_flaky", "FP"), attempts("test_real", "F"), commit=commit)
    pass_days(project, 6)

    eventually(lambda: names(project.items("/tests")) == ["test_steady", "test_real", "test_flaky"])
    assert [run["id"] for run in project.items("/runs")] == [9, 8, 7, 6, 5, 3, 2]
    assert "expired" in project.call("GET", "/runs/1").expect(404)["detail"]
    assert "expired" in project.call("GET", "/commits/bbb").expect(404)["detail"]
    assert (causes(project.get("/runs/2")), project.get("/runs/2")["verdict"]["ok"]) == ({"test_flaky": "flaky"}, False)
    assert (project.listed(), names(project.items("/flaky", since=at()))) == ({"test_flaky": ["linux"]}, ["test_flaky"])
    assert project.get("/overview", days=30)["total"]["runs"] == 9
    for page in ("?days=30", "/tests/3", "/tests/4", "/runs/2", "/compare", "/decisions", "/disabled"):
        project.server.call("GET", "/projects/p" + page).expect(200)

    again = [attempts("test_steady", "P"), attempts("test_id_7f3a", "P"), attempts("test_real", "F")]
    assert "repeats run 1" in project.send({"results": sum(again, [])}, **first).expect(422)["detail"]
    rerun = project.run(attempts("test_flaky", "F"), attempts("test_id_7f3a", "F"), commit="bbb")
    assert causes(rerun) == {"test_flaky": "known_flake", "test_id_7f3a": "new"}
    assert len(project.get("/tests/4")["flakes"]) == 2

    pass_days(project, 10)
    eventually(lambda: project.get("/overview", days=30)["total"]["runs"] == 8)


def test_only_days_with_runs_count_and_it_can_be_turned_off(start):
    server = start()
    kept, quiet, busy = (Project(server, name) for name in ("kept", "quiet", "busy"))
    kept.configure(retention_days=False, window_days=1)
    pass_days(kept, 95)
    pass_days(quiet, 1)
    quiet.wait(days=400)
    pass_days(quiet, 1)
    pass_days(busy, 95)
    eventually(lambda: len(busy.items("/runs")) == 90)
    assert (len(kept.items("/runs")), len(quiet.items("/runs"))) == (95, 2)


def test_names_that_never_recur_and_a_mass_failure_give_their_space_back(start):
    project = Project(start(), "p")
    project.configure(retention_days=2, window_days=1, totals_days=1)
    project.run(*(attempts(f"test_{n}_{'x' * 300}", "F" if n < 1200 else "P") for n in range(5000)))
    project.server.stop()
    size = None if POSTGRES else project.server.database.stat().st_size

    project.server = start()
    pass_days(project, 2)
    eventually(lambda: rows(project.server, "tests") == 1)
    assert [rows(project.server, table) for table in ("failures", "samples", "tallies", "incidents")] == [0, 0, 0, 1]
    if not POSTGRES:
        eventually(lambda: rows(project.server, "pragma_freelist_count WHERE freelist_count > 64") == 0)
        project.server.stop()
        assert project.server.database.stat().st_size < size / 5
