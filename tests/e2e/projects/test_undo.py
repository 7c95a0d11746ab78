"""Voiding runs, deleting a project, undoing a merge and scrubbing secrets."""

import json
import sqlite3
from datetime import datetime, timedelta, timezone

import pytest
from harness import ADMIN, POSTGRES, Project, at, attempts, causes, eventually, names, stored_bytes
from postgres import sql

BUG = "AssertionError: total is wrong"
PULL = {"branch": "feature", "pr": 7}
GITHUB_TOKEN = "ghp" + "_" + "a1B2c3" * 6


def void(project, **request):
    return project.call("POST", "/runs/void", request).expect(200)


def id_of(project, name):
    return next(test["id"] for test in project.items("/tests", q=name) if test["name"] == name)


def figures(project):
    """All that runs count for, without what names one."""
    overview = project.get("/overview")
    return {
        "listed": project.listed(),
        "flaky": [(item["name"], item["flaky_commits"], item["failures"]) for item in project.items("/flaky")],
        "total": overview["total"],
        "broken": [(item["name"], item["commits"]) for item in overview["broken"]],
        "ranking": [(item["name"], item["flaky_failures"]) for item in project.items("/ranking")],
    }


def test_a_voided_job_leaves_what_the_other_runs_alone_would_have(server):
    with_rubbish, without = Project(server, "with-rubbish"), Project(server, "without-rubbish")
    for number in range(4):
        for project in with_rubbish, without:
            results = attempts("flaky", "FP") + attempts("sound", "P") + attempts("broken", "F" if number else "P", BUG)
            project.run(results, commit=f"c{number}", job="good")
        with_rubbish.run(attempts("sound", "FP", BUG), attempts("broken", "P"), commit=f"c{number}", job="bad")
    assert {"flaky", "sound"} <= set(with_rubbish.listed())

    assert len(void(with_rubbish, job="bad", dry_run=True)["runs"]) == 4 and "sound" in with_rubbish.listed()
    voided = void(with_rubbish, job="bad", reason="wrong image")
    assert figures(with_rubbish) == figures(without)
    assert [(d["by"], d["reason"]) for d in voided["decisions"] if d["action"] == "void"] == [
        ("anonymous", "wrong image")
    ]
    for project in with_rubbish, without:
        answer = project.run(attempts("sound", "F", BUG), attempts("broken", "F", BUG), job="good", **PULL)
        assert causes(answer) == {"sound": "new", "broken": "broken_trunk"}
    assert void(with_rubbish, job="bad") == {"runs": [], "dry_run": False, "decisions": []}


def test_a_void_run_stays_visible_and_leaves_its_commits_verdict(project):
    project.run(attempts("t", "P"), commit="c1", job="unit")
    wrong = project.run(attempts("t", "F", BUG), commit="c1", job="stray", platform="mac")["id"]
    assert project.get("/commits/c1")["status"] == "failed"
    project.call("DELETE", f"/runs/{wrong}", reason="not ours").expect(200)
    assert project.get("/commits/c1")["status"] == "passed"
    run = project.get(f"/runs/{wrong}")
    assert run["voided"] and run["voided_by"]["reason"] == "not ours" and names(run["verdict"]["failures"]) == ["t"]
    assert [run["voided"] for run in project.items("/runs")] == [True, False]


def test_a_void_pass_no_longer_excuses_a_failure(project):
    project.run(attempts("t", "P"))
    project.run(attempts("t", "F", BUG), commit="p1", **PULL)
    rerun = project.run(attempts("t", "P"), commit="p1", attempt=2, **PULL)["id"]
    assert project.get("/pulls/7")["ok"]
    void(project, ids=[rerun])
    assert project.get("/pulls/7")["status"] == "failed" and project.items("/flaky") == []


def test_a_release_that_rested_on_void_passes_is_taken_back(project):
    for _ in range(2):
        project.run(attempts("t", "FP"))
    while project.listed():
        project.wait(hours=12)
        project.run(attempts("t", "P" * 50), job="stubbed")
    void(project, job="stubbed")
    assert project.listed() == {"t": ["linux"]}


def test_runs_are_chosen_by_token_and_only_by_a_maintainer(guarded):
    admin, leaked, honest = (
        Project(who, "p") for who in (guarded, guarded.grant("upload", name="leaked"), guarded.grant("upload"))
    )
    honest.run(attempts("t", "P"))
    bad = leaked.run(attempts("t", "FP"), commit="x")["id"]
    token = next(
        token["id"] for token in guarded.call("GET", "/api/v1/tokens").body["items"] if token["name"] == "leaked"
    )
    honest.call("POST", "/runs/void", {"token": token}).expect(403)
    maintainer = Project(guarded.grant("maintain"), "p")
    assert void(maintainer, token=token)["runs"] == [bad]
    assert admin.items("/decisions", action="void")[0]["by"] == "maintain holder"
    maintainer.call("POST", "/scrub", {}).expect(403)
    maintainer.call("DELETE", "", confirm="p").expect(403)


def test_a_request_that_chooses_nothing_or_too_much_is_refused(project):
    project.run(attempts("t", "P"))
    for request in {}, {"job": ""}, {"commit": " "}, {"since": "2020-01-01"}, {"ids": []}, {"ids": [1], "job": "a"}:
        assert project.call("POST", "/runs/void", request).status in (400, 422), request
    project.call("POST", "/runs/void", {"ids": [1, 99]}).expect(404)
    assert not project.get("/runs/1")["voided"]


def rows_by_table(server):
    """Of every table that has a column for the project."""
    if POSTGRES:
        tables = sql(
            server.database,
            "SELECT c.table_name FROM information_schema.columns c JOIN pg_tables t ON t.tablename = c.table_name "
            "WHERE c.column_name = 'project' AND t.schemaname = 'public'",
        )
        return {table: sql(server.database, f"SELECT count(*) FROM {table}")[0][0] for (table,) in tables}
    db = sqlite3.connect(f"file:{server.database}?mode=ro", uri=True)
    tables = db.execute(
        "SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table' AND c.name = 'project'"
    ).fetchall()
    counts = {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for (table,) in tables}
    db.close()
    return counts


def test_a_deleted_project_leaves_nothing_and_its_name_starts_afresh(start):
    server = start(DEFLAKE_ADMIN_TOKEN=ADMIN)
    project, uploader = Project(server, "p"), Project(server.grant("upload"), "p")
    many = [result for number in range(2500) for result in attempts(f"trial_{number}", "P")]
    for _ in range(3):
        uploader.run(many, attempts("trial_flaky", "FP"), attempts("trial_broken", "F", BUG))
    project.call("POST", "/disabled", {"match": "pattern", "name": "trial_1*"}).expect(201)
    project.configure(description="trial_notes")
    version = project.get("/disabled")["version"]

    assert "confirm" in project.call("DELETE", "").expect(400)["detail"]
    project.call("DELETE", "", confirm="p", reason="only a trial").expect(200)
    project.call("GET", "/runs").expect(404)
    assert {table for table, rows in rows_by_table(server).items() if rows} <= {"tokens"}
    assert b"trial_" not in stored_bytes(server)
    uploader.send({"results": attempts("t", "P")}).expect(401)
    [event] = server.call("GET", "/api/v1/events").expect(200)["items"]
    assert (event["event"], event["project"], event["reason"]) == ("project_deleted", "p", "only a trial")
    assert server.holding(None).call("GET", "/api/v1/events").expect(200)["items"] == []

    project.run(attempts("t", "P"))
    assert names(project.items("/tests")) == ["t"] and project.get("/settings")["overrides"] == {}
    assert project.call("GET", "/disabled", headers={"If-None-Match": f'"{version}"'}).expect(200)["items"] == []


def test_an_undone_merge_gives_each_test_its_own_again(project):
    for _ in range(2):
        project.run(attempts("old", "FP"), attempts("other", "P"))
    old, other = id_of(project, "old"), id_of(project, "other")
    before = figures(project), project.get("/disabled")["items"]
    project.call("POST", f"/tests/{old}/merge", {"into": other}).expect(200)
    assert project.listed() == {"other": ["linux"]}
    decision = project.call("DELETE", f"/tests/{old}/merge", reason="no rename").expect(200)
    assert (decision["action"], decision["name"]) == ("unmerge", "old") and "no rename" in decision["reason"]
    assert (figures(project), project.get("/disabled")["items"]) == before
    assert causes(project.run(attempts("old", "F"), attempts("other", "F"), **PULL)) == {
        "old": "known_flake",
        "other": "new",
    }
    assert project.call("DELETE", f"/tests/{old}/merge").status in (404, 409)


@pytest.mark.parametrize(("on_all", "own"), [(True, ["mac"]), (False, ["linux"]), (False, ["mac"])])
def test_an_undone_merge_leaves_only_what_people_asked_for_the_other_test(project, on_all, own):
    project.run(attempts("a", "P"), attempts("b", "P"))
    its = [] if on_all else ["linux"]
    project.call("POST", "/disabled", {"suite": "Suite", "name": "a", "platforms": its, "reason": "of a"}).expect(201)
    project.call("POST", "/tests/1/merge", {"into": 2}).expect(200)
    project.call("POST", "/disabled", {"suite": "Suite", "name": "b", "platforms": own, "reason": "of b"}).expect(201)
    project.call("DELETE", "/tests/1/merge").expect(200)
    assert [(item["name"], item["platforms"], item["reason"]) for item in project.items("/disabled")] == [
        ("a", its, "of a"),
        ("b", own, "of b"),
    ]


def test_an_undone_merge_goes_by_the_runs_as_they_are_now(project):
    project.run(attempts("a", "P"), attempts("b", "P"))
    flakes = [project.run(attempts("a", "FP"), attempts("b", "P"), platform="mac")["id"] for _ in range(2)]
    for _ in range(2):
        project.run(attempts("a", "F", BUG), attempts("b", "P"))
    project.call("POST", "/tests/1/merge", {"into": 2}).expect(200)
    void(project, ids=flakes)
    project.call("DELETE", "/tests/1/merge").expect(200)
    assert project.listed() == {} and names(project.get("/overview")["broken"]) == ["a"]


@pytest.mark.parametrize("wrong", [{"commit": "c2", "time": at(days=-30)}, {"commit": "c1", "parents": "c2"}])
def test_a_void_run_has_no_say_in_the_order_of_trunk(project, wrong):
    project.run(attempts("t", "F", BUG), commit="c1")
    junk = project.run(attempts("t", "P" if "time" in wrong else "F", BUG), **wrong)["id"]
    project.run(attempts("t", "P"), commit="c2")
    void(project, ids=[junk])
    assert causes(project.run(attempts("t", "F", BUG), **PULL)) == {"t": "new"}


def test_a_breakage_shows_once_the_flake_that_hid_it_is_void(project):
    runs = [project.run(attempts("t", letters, BUG))["id"] for letters in ("P", "F", "FP", "F")]
    void(project, ids=[runs[2]])
    assert names(project.get("/overview")["broken"]) == ["t"]


def test_secrets_are_redacted_before_storing_and_can_be_scrubbed_later(start):
    server = start()
    project = Project(server, "p")
    project.configure(secret_patterns=[r"acme-\d{6}"])
    message = f"401 with {GITHUB_TOKEN}, acme-123456 and hunter-22"
    for _ in range(2):
        answer = project.run([result | {"trace": message} for result in attempts("t", "FP", message)])
    assert answer["verdict"]["failures"][0]["message"] == "401 with [redacted], [redacted] and hunter-22"
    assert "acme" not in json.dumps(project.get("/disabled", format="client", platform="linux"))

    project.call("POST", "/scrub", {"texts": ["22"]}).expect(422)
    decision = project.call("POST", "/scrub", {"texts": ["hunter-22"], "reason": "hunter-22 leaked"}).expect(200)
    assert decision["reason"] == "[redacted] leaked" and decision["evidence"]["texts_changed"] > 0
    for path in "/runs/2", "/tests/1", "/tests/1/history", "/decisions", "/disabled", "/commits/c000002":
        assert "hunter" not in json.dumps(project.get(path)), path
    files = stored_bytes(server) + b"".join(file.read_bytes() for file in server.folder.glob("*-wal"))
    assert not any(secret.encode() in files for secret in (GITHUB_TOKEN, "acme-123456", "hunter-22"))
    assert causes(project.run(attempts("t", "F", message), **PULL)) == {"t": "known_flake"}


def test_a_known_flake_stays_known_once_its_secret_is_redacted(project):
    def failing(letters):
        trace = 'Traceback:\n  File "test_a.py", line 3, in test_a\n    log_in("opensesame")\nError'
        return [result | {"trace": trace} for result in attempts("t", letters, "refused: opensesame")]

    for _ in range(2):
        project.run(failing("FP"))
    project.configure(secret_patterns=["open[a-z]+"])
    [failure] = project.run(failing("F"), **PULL)["verdict"]["failures"]
    assert (failure["cause"], failure["message"]) == ("known_flake", "refused: [redacted]")


def test_each_platform_keeps_its_terms_and_an_entry_ends_by_itself(project):
    project.run(attempts("t", "P"))
    soon = (datetime.now(timezone.utc) + timedelta(seconds=3)).isoformat()
    entry = {"suite": "Suite", "name": "t"}
    project.call("POST", "/disabled", entry | {"platforms": ["linux"], "reason": "no driver"}).expect(201)
    both = project.call("POST", "/disabled", entry | {"platforms": ["mac"], "reason": "down", "until": soon}).expect(
        201
    )
    assert both["until"] is None
    assert [(terms["platform"], terms["reason"], bool(terms["until"])) for terms in both["terms"]] == [
        ("linux", "no driver", False),
        ("mac", "down", True),
    ]
    eventually(lambda: project.get("/tests/1")["quarantine"]["platforms"] == ["linux"])
    assert [(item["reason"], item["until"], item["terms"]) for item in project.items("/disabled")] == [
        ("no driver", None, [])
    ]


def test_the_command_line_has_each_undo(work):
    project = work.project
    for _ in range(2):
        project.run(attempts("old", "FP", "bad hunter-22"), attempts("new", "P"), job="gpu")
    work.deflake("merge", "old", "new")
    assert "its own history" in work.deflake("unmerge", "old", "--reason", "no rename")
    assert "Would void 2 runs: 1, 2" in work.deflake("void", "--job", "gpu", "--dry-run")
    work.deflake("void", code=2)
    assert "enable Suite::old" in work.deflake("void", 1, 2, "--reason", "bad driver") and project.listed() == {}
    assert "Redacted" in work.deflake("scrub", "--secrets", "-", stdin="hunter-22\r\n")
    assert "hunter" not in json.dumps(project.get("/runs/1"))
    work.deflake("delete-project", code=2)
    work.deflake("delete-project", work.environment["DEFLAKE_PROJECT"])
    project.call("GET", "/runs").expect(404)
