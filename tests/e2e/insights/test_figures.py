"""The figures of docs/pages.md, worked out from the uploads alone, against the API, the CSV and the page."""

import collections
import csv
import io
import random
import sqlite3
from dataclasses import dataclass

import pytest
from harness import ROOT, Project, attempts, only_sqlite

SECONDS = {"test_a[1]": 2, "test_a[2]": 3, "test_b": 5, "test_real": 7, "test_steady": 100}
OWNED = ["test_a[1]", "test_a[2]"]


@dataclass
class Job:
    commit: str
    pr: int | None
    letters: dict[str, str]
    ok: bool
    causes: dict[str, str]
    excused: set[str]

    @property
    def seconds(self):
        return sum(SECONDS[name] * len(letters) for name, letters in self.letters.items())


def play(project, seed):
    """CI runs a job again until no flaky test ends in failure, whatever deflake answers."""
    chance, jobs = random.Random(seed), []
    project.call("PUT", "/owners", "test_a.py @a\n").expect(200)
    for number in range(40):
        pr, is_broken = (number, number % 4 == 1) if number % 2 else (None, False)
        for attempt in range(1, 9):
            letters = {name: chance.choices(["P", "FP", "F"], [6, 1, 2])[0] for name in [*OWNED, "test_b"]}
            if number == 0:
                letters = dict.fromkeys(letters, "FP"[attempt - 1])
            letters |= {"test_real": "PF"[is_broken], "test_steady": "P"}
            results = [
                result | {"duration": SECONDS[name], "file": name[:6] + ".py"}
                for name in letters
                for result in attempts(name, letters[name], f"{name} failed at {'xyz'[number // 15]}")
            ]
            verdict = project.run(
                results, commit=f"c{number}", pr=pr, branch=f"b{pr}" if pr else "main", attempt=attempt
            )["verdict"]
            failures = verdict["failures"]
            causes = {one["name"]: one["cause"] for one in failures}
            jobs.append(
                Job(
                    f"c{number}",
                    pr,
                    letters,
                    verdict["ok"],
                    causes,
                    {one["name"] for one in failures if one["excused"]},
                )
            )
            if "F" not in [letters[name] for name in [*OWNED, "test_b"]]:
                break
    return jobs


def harm_of(jobs, tests):
    passed = {(job.commit, name) for job in jobs for name, letters in job.letters.items() if "P" in letters}
    harm, changes = collections.Counter(), set()
    for job in jobs:
        flaky = {name for name in job.causes if (job.commit, name) in passed}
        harm["flaky_failures"] += len(flaky & tests)
        harm["seconds_lost"] += sum(SECONDS[name] for name in flaky & tests)
        blocking = set(job.causes) - job.excused
        again = {name for name in flaky if job.letters[name] == "F" and job.causes[name] != "flaky"}
        if job.ok and again & tests:
            harm.update(jobs_rerun=1, seconds_lost=job.seconds)
        if not job.ok and blocking <= flaky and blocking & tests:
            harm.update(builds_failed=1, seconds_lost=job.seconds)
            changes.add(job.pr)
    return figures(harm), len(changes - {None})


def figures(item):
    return {name: float(item[name]) for name in ("flaky_failures", "builds_failed", "jobs_rerun", "seconds_lost")}


def rows(project, path, **query):
    return list(csv.DictReader(io.StringIO(project.get(path, format="csv", **query).removeprefix("\ufeff"))))


@pytest.mark.parametrize("seed", [1, 2])
def test_each_figure_follows_from_the_uploads(project, seed):
    jobs = play(project, seed)
    whole, _ = harm_of(jobs, set(SECONDS))
    assert min(whole.values()) > 0
    assert figures(project.get("/overview")["total"]) == figures(rows(project, "/overview")[-1]) == whole
    page = project.server.call("GET", project.path.removeprefix("/api/v1")).expect(200)
    assert f"<strong>{whole['flaky_failures']:.0f}</strong>" in page
    assert f"{whole['builds_failed']:.0f} failed and {whole['jobs_rerun']:.0f} rerun jobs" in page

    by_test = {name: harm_of(jobs, {name})[0] for name in [*OWNED, "test_b"]}
    for items in (project.items("/ranking", unfold="true"), rows(project, "/ranking", unfold="true")):
        assert {item["name"]: figures(item) for item in items} == by_test
    family = next(item for item in project.items("/ranking") if item["family"])
    report = project.get("/owners/report", owner="@a")
    assert (
        (figures(report), report["changes_blocked"])
        == (figures(family), report["changes_blocked"])
        == harm_of(jobs, set(OWNED))
    )
    assert figures(project.get("/owners/report")) == whole

    (test,) = project.items("/tests", q="test_b")
    (row,) = project.get(f"/tests/{test['id']}/history")["platforms"]
    letters = "".join(job.letters["test_b"] for job in jobs)
    assert (row["failures"], row["executions"]) == (letters.count("F"), len(letters))

    project.call("POST", "/runs/void", {"ids": list(range(1, len(jobs) + 1))}).expect(200)
    assert set(figures(project.get("/overview")["total"]).values()) == {0}


@only_sqlite
def test_the_migration_counts_stored_runs_as_uploads_do(start):
    project = Project(start(), "p")
    play(project, 3)
    project.server.stop()
    migration = (ROOT / "migrations" / "0011_pages.sql").read_text()
    database = sqlite3.connect(project.server.database)
    tables = ("test_days", "platform_days")
    counted = [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    for table in tables:
        database.execute(f"UPDATE {table} SET builds_failed = 99, lost_ms = 99, jobs_rerun = 99")
    database.executescript(migration[migration.index("CREATE TABLE weighed_failures") :])
    assert [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables] == counted
    database.close()
