"""From a listed test to its cause, and to a proved fix."""

import json

import pytest
from harness import ADMIN, Project, attempts, stored_bytes
from repository import POLLUTED, VICTIM, Repository
from workspace import PYTEST

FIXED = POLLUTED.replace("def test_victim():\n", "def test_victim():\n    state.clear()\n")


def begin_change(repo, source):
    repo.environment["DEFLAKE_BASE"] = repo.git("rev-parse", "HEAD")
    repo.commit({"test_shop.py": source})


def test_the_nightly_job_finds_the_cause_and_a_handful_of_passes_prove_the_fix(repo):
    test = repo.list_the_victim()
    project = repo.project
    history = project.get(f"/tests/{test}/history")
    assert (history["reproduce"], history["seen_to_fail"]) == (f"deflake replay 3 {VICTIM}", False)
    said = repo.deflake("replay", 3, VICTIM, code=1)
    assert "run 3 ran: " in said and "running 3 tests in their order, with hash seed" in said

    said = repo.deflake("rerun-disabled", "--branch=main", "--", *PYTEST)
    assert "polluted by test_shop.py::test_locale" in said and "its reproducer fails at this commit" in said
    assert "diagnosing" not in repo.deflake("rerun-disabled", "--branch=main", "--", *PYTEST)
    page = project.server.call("GET", f"{project.path.removeprefix('/api/v1')}/tests/{test}").expect(200)
    assert "Cause: polluted" in page and "--after=test_shop.py::test_locale" in page
    brief = repo.deflake("brief", "#1")
    assert all(
        part in brief for part in ("`polluted`", "the locale is set", "2 of 4 failed", f"deflake prove {VICTIM}")
    )
    assert json.loads(repo.deflake("brief", "--json", "test_victim"))["seen_to_fail"]

    begin_change(repo, POLLUTED + "# Nothing.")
    assert "still fails" in repo.deflake("prove", "--issue=1", "--pr=7", "--", *PYTEST, code=1)
    repo.commit({"test_shop.py": FIXED})
    said = repo.deflake("prove", "#1", "--pr=7", "--shard=1/2", "--", *PYTEST)
    assert "at the base, its reproducer makes it fail" in said and "takes about" in said and "its share" in said
    (proof,) = repo.answer("prove", "test_victim", "--pr=7")["tests"]
    assert proof["proved"] and proof["passed"] == proof["passes_needed"] <= 8
    assert list(project.listed()) == ["test_victim"]
    repo.commit()
    assert "decided: enable" in repo.deflake("run", "--branch=main", "--merged-pr=7", "--", *PYTEST)


def test_a_proof_finds_its_own_reproducer_at_the_base_and_minds_other_polluters(repo):
    second = 'def test_currency():\n    state["currency"] = "x"\n'
    repo.list_the_victim(POLLUTED + second)
    begin_change(repo, POLLUTED.replace('state["locale"] = "tr"', "pass") + second)
    said = repo.deflake("prove", "test_victim", "--pr=7", "--", *PYTEST, code=1)
    assert "diagnosed at the base" in said and "still fails in an order that CI had" in said


def test_the_nightly_job_releases_a_test_whose_reproducer_passes_on_trunk(repo):
    repo.list_the_victim()
    repo.deflake("diagnose", "--upload", VICTIM, "--", *PYTEST)
    repo.commit()
    assert "1 failed" in repo.deflake("rerun-disabled", "--branch=main", "--", *PYTEST)
    repo.commit({"test_shop.py": FIXED})
    repo.deflake("rerun-disabled", "--branch=main", "--", *PYTEST)
    assert repo.project.listed() == {}


def test_without_a_diagnosis_the_nightly_job_repeats_the_whole_command_or_says_why_not(repo):
    repo.list_the_victim()
    repo.project.configure(release_min_passes=3, release_max_passes=3)
    nightly = "rerun-disabled", "--branch=main", "--diagnose-budget=0"
    assert "not repeated" in repo.deflake(*nightly, "--runner=pytest", "--", "sh", "-c", " ".join(PYTEST))
    before = repo.project.items("/disabled", progress="true")[0]["progress"][0]["passes"]
    assert "the whole command is repeated" in repo.deflake(*nightly, "--", *PYTEST)
    assert repo.project.items("/disabled", progress="true")[0]["progress"][0]["passes"] == before + 3


def test_history_suggests_the_ends_of_a_bisection(repo):
    for _ in range(3):
        repo.commit({"test_shop.py": POLLUTED.replace('state["locale"] = "tr"', "pass")})
    first_bad = repo.commit({"test_shop.py": POLLUTED})
    repo.list_the_victim()
    repo.deflake("diagnose", "--upload", VICTIM, "--", *PYTEST)
    assert repo.answer("bisect", VICTIM)["commit"] == first_bad


def test_a_command_from_the_server_runs_unasked_only_if_it_is_trusted_and_whole(start, tmp_path):
    server = start(DEFLAKE_ADMIN_TOKEN=ADMIN)
    repo = Repository(tmp_path, Project(server, "p"))
    repo.environment["DEFLAKE_TOKEN"] = ADMIN
    repo.commit({"test_shop.py": POLLUTED})
    fork = Project(server.grant("upload_untrusted"), "p")
    recipe = {"command": ["touch", "ran"], "reports": ["ran"]}
    fork.send({"results": attempts("t", "F"), "recipe": recipe}, pr=1).expect(201)
    said = repo.deflake("replay", 1, code=1)
    assert "run 1 ran: touch ran" in said and "--yes" in said and not (repo.folder / "ran").exists()
    repo.deflake("replay", 1, "--yes", code=1)
    assert (repo.folder / "ran").exists()
    fork.call("POST", "/tests/1/diagnoses", {"platform": "linux", "summary": "x"}).expect(403)
    repo.project.send({"results": attempts("t", "F"), "recipe": recipe | {"folder": "../.."}}).expect(201)
    assert "outside the checkout" in repo.deflake("replay", 2, code=1)

    secrets = ["env", "DB_PASS=in-a-word", "X=from-the-job-1", *PYTEST]
    repo.deflake("run", "--", *secrets, DEPLOY_TOKEN="from-the-job-1", OTHER="no-secret-but-unasked")
    assert "name it whole" in repo.deflake("replay", 3, code=2)
    server.stop()
    assert not any(text in stored_bytes(server) for text in (b"in-a-word", b"from-the-job", b"but-unasked"))


def flaky_project(project):
    for _ in range(2):
        test = project.run(attempts("t", "FP"))["flaky"][0]["test_id"]
    finding = {"platform": "linux", "cause": "polluted", "summary": "S.", "message": "AssertionError: timed out"}
    return test, finding | {"reproduced": {"failed": 5}}


def test_a_trial_counts_once_and_only_under_a_reproducer_of_the_known_flake(project):
    test, finding = flaky_project(project)

    def trial(diagnosis, **more):
        body = {"platform": "linux", "commit": "fix", "diagnosis": diagnosis["id"], "passed": 4, "passes_needed": 1}
        return project.call("POST", f"/tests/{test}/trials", body | more)

    other = project.call("POST", f"/tests/{test}/diagnoses", finding | {"message": "ImportError"}).expect(201)
    assert not other["is_its_flake"]
    trial(other).expect(409)
    own = project.call("POST", f"/tests/{test}/diagnoses", finding).expect(201)
    assert [trial(own, key=key).expect(200)["proved"] for key in "aab"] == [False, False, True]
    bad_zone = finding | {"reproducer": {"time_zone": "/etc/passwd"}}
    assert "time zone" in project.call("POST", f"/tests/{test}/diagnoses", bad_zone).expect(422)["detail"]


@pytest.mark.parametrize(
    ("commit", "letters", "releases"), [("fix", "P", True), ("fix", "FP", False), ("later", "P", False)]
)
def test_a_failure_at_its_commit_or_a_later_push_ends_a_proof(project, commit, letters, releases):
    test, _ = flaky_project(project)
    body = {"platform": "linux", "commit": "fix", "pr": 7, "passed": 1000}
    assert project.call("POST", f"/tests/{test}/trials", body).expect(200)["proved"]
    project.run(attempts("t", letters), pr=7, branch="b", commit=commit)
    project.run(attempts("t", "P"), merged_pr=7)
    assert (project.listed() == {}) == releases


def test_a_number_means_the_issue(repo):
    for name, issue in ("a", 2), ("b", 2), ("c", 9), ("d", None):
        repo.project.call("POST", "/disabled", {"name": name, "issue": issue}).expect(201)
    assert [line for line in repo.deflake("why", "#2").splitlines() if len(line) == 1] == ["a", "b"]
    assert "no disabled test has the issue #3" in repo.deflake("why", "#3", code=1)
    repo.deflake("enable", "#2")
    repo.deflake("enable", "#4")
    assert list(repo.project.listed()) == ["c"]


def test_status_says_what_to_do_next(repo):
    project = repo.project
    change = {"pr": 7, "branch": "b", "commit": "abc", "job": "unit"}
    project.run(attempts("t", "P"), **change, shard="1/2")
    assert "lacks 1 of its 2 shards" in repo.deflake("status", "--pr=7", code=1)
    project.run(attempts("u", "F"), **change, shard="2/2")
    (step,) = json.loads(repo.deflake("status", "--json", "--pr=7", code=1))["steps"]
    assert step["message"] == "AssertionError: timed out" and step["command"].startswith("deflake reproduce Suite::u ")
    project.run(attempts("t", "P"), **change | {"commit": "def"})
    assert "can merge" in repo.deflake("status", "--pr=7")
    assert "lint: It has not reported" in repo.deflake("status", "--pr=7", "--jobs=unit,lint", code=1)
