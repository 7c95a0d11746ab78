"""What the server makes of an upload's vetting."""

import pytest
from harness import attempts, causes, names

FLAKE = {"suite": "Suite", "name": "new", "why": "new", "repeats": "FPFPFP", "message": "timed out", "command": "x"}


def send(project, *results, tests=None, renames=(), **run):
    vetting = {"renames": list(renames)} | ({} if tests is None else {"tests": tests})
    body = {"results": [result for some in results for result in some], "vetting": vetting}
    return project.send(body, **{"pr": 7, "branch": "topic"} | run)


def vetted(project, *tests, **run):
    return send(project, attempts("old", "P"), attempts("new", "P"), tests=list(tests), **run).expect(201)


@pytest.fixture
def found(project):
    project.run(attempts("old", "P"))
    answer = vetted(project, FLAKE, commit="aaa")
    assert (answer["verdict"]["ok"], answer["verdict"]["problems"]) == (False, ["This change brings a flaky test"])
    return answer


def test_a_finding_follows_its_branch_and_any_shard(project):
    project.run(attempts("old", "P"))
    vetted(project, FLAKE, pr=None, job="unit (1)", shard="1/2")
    assert not vetted(project, job="unit (2)", shard="2/2")["verdict"]["ok"]
    assert vetted(project, job="other")["verdict"]["ok"]
    assert vetted(project, job="unit (2)", shard="2/2", pr=8, branch="other")["verdict"]["ok"]


def test_only_a_vetted_run_that_has_the_test_answers_for_it(project, found):
    assert send(project, attempts("old", "P"), tests=[], exit_code=0).expect(201)["verdict"]["ok"]
    assert project.run(attempts("old", "P"), attempts("new", "P"), pr=7)["verdict"]["ok"]
    assert not vetted(project)["verdict"]["ok"]


@pytest.mark.parametrize("commit", ["aaa", "bbb"])
def test_voiding_its_run_takes_a_finding_back(project, found, commit):
    assert not vetted(project, commit=commit, attempt=2)["verdict"]["ok"]
    project.call("DELETE", f"/runs/{found['id']}").expect(200)
    assert project.get("/pulls/7")["status"] == "passed"
    assert vetted(project)["verdict"]["ok"]


def test_a_finding_is_lifted_when_the_test_flakes_elsewhere(project):
    project.run(attempts("old", "P"), attempts("new", "P"))
    assert not vetted(project, FLAKE | {"why": "edited"})["verdict"]["ok"]
    project.run(attempts("old", "P"), attempts("new", "FP", "timed out"))
    assert project.get("/pulls/7")["status"] == "passed"


def test_a_waiver_needs_a_reason_and_a_finding_and_holds_for_one_change(project, found):
    for body, status in ({"pr": 7}, 422), ({"reason": "x"}, 422), ({"pr": 8, "reason": "x"}, 404):
        project.call("POST", "/waivers", body).expect(status)
    assert names(project.call("POST", "/waivers", {"pr": 7, "reason": "soon"}).expect(200)["items"]) == ["new"]
    project.call("POST", "/waivers", {"pr": 7, "reason": "again"}).expect(404)
    assert project.actions() == [("waive", None)]
    assert vetted(project, FLAKE)["verdict"]["ok"]
    assert not vetted(project, FLAKE, pr=8)["verdict"]["ok"]


def test_a_waiver_on_the_page(project, found):
    pages = project.path.removeprefix("/api/v1")
    form = f"run={found['id']}&test_id={found['verdict']['findings'][0]['test_id']}&reason=soon&back={pages}/pulls/7"
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = project.server.call("POST", pages + "/waive", form, headers)
    assert "soon" in project.server.call("GET", reply.headers["Location"]).expect(200)


def test_a_finding_holds_no_secret(project):
    project.configure(secret_patterns=["sesame-[0-9]+"])
    text = "ghp_" + "a1" * 18 + " sesame-123 and hidden"
    run = vetted(project, FLAKE | {"message": text, "command": text})["id"]
    project.call("POST", "/scrub", {"texts": ["hidden"]}).expect(200)
    (finding,) = project.get(f"/runs/{run}")["verdict"]["findings"]
    assert finding["message"] == finding["command"] == "[redacted] [redacted] and [redacted]"


@pytest.mark.parametrize(
    "test, named", [(FLAKE | {"repeats": "FX"}, "'repeats'"), ({"name": "new"}, "'why'"), (3, "'why'")]
)
def test_bad_vetting_is_refused_by_name(project, test, named):
    assert named in send(project, attempts("new", "P"), tests=[test]).expect(422)["detail"]


@pytest.fixture
def rename(project):
    for _ in range(2):
        project.run(attempts("old", "FP"), attempts("other", "P"))
    return {"suite": "Suite", "name": "new", "from": project.items("/disabled")[0]["test_id"]}


def test_a_rename_holds_for_its_change_alone(project, rename):
    results = attempts("new", "F"), attempts("other", "P")
    assert causes(send(project, *results, renames=[rename]).expect(201)) == {"new": "known_flake"}
    assert project.get("/pulls/7")["jobs"][0]["failures"][0]["cause"] == "known_flake"
    assert causes(send(project, *results, pr=8).expect(201)) == {"new": "new"}
    assert causes(send(project, *results, attempts("old", "P"), renames=[rename], pr=9).expect(201)) == {"new": "new"}


@pytest.mark.parametrize(
    "on_trunk, later_push, follows",
    [
        ({}, False, True),
        ({}, True, False),
        ({"shard": "1/2"}, False, False),
        ({"shard": "1/2", "merged_pr": 7}, False, True),
    ],
)
def test_a_rename_reaches_trunk_only_where_it_is_sure(project, rename, on_trunk, later_push, follows):
    send(project, attempts("new", "P"), renames=[rename]).expect(201)
    if later_push:
        send(project, attempts("new", "P")).expect(201)
    answer = project.run(attempts("new", "F"), attempts("other", "P"), **on_trunk)
    assert list(project.listed()) == ["new" if follows else "old"]
    assert causes(answer) == {"new": "known_flake" if follows else "new"}


def test_another_test_under_the_old_name_has_no_excuse(project, rename):
    send(project, attempts("new", "P"), renames=[rename]).expect(201)
    project.run(attempts("new", "P"))
    project.call("POST", "/disabled", {"suite": "Suite", "name": "new"})
    assert causes(project.run(attempts("old", "F", "KeyError"), pr=8)) == {"old": "disabled"}
    assert causes(project.run(attempts("old", "F", "KeyError"), attempts("new", "P"), pr=9)) == {"old": "new"}
    assert project.get("/pulls/9")["status"] == "failed"
    # The new name may be in another shard, or only at the base.
    base = project.run(attempts("new", "P"))["commit"]
    assert causes(project.run(attempts("old", "F", "KeyError"), pr=10, base=base, shard="1/2")) == {"old": "new"}


def test_a_stopped_change_is_no_history_for_itself_under_another_number(project):
    project.run(attempts("new", "P"))
    for pr in 7, 8:
        answer = send(project, attempts("new", "FP", "timed out"), tests=[FLAKE | {"why": "edited"}], pr=pr, branch=pr)
        assert not answer.expect(201)["verdict"]["ok"]


def test_a_test_stays_new_on_later_pushes(project):
    base = project.run(attempts("old", "P"))["commit"]
    vetted(project, base=base)
    body = {"results": attempts("old", "P") + attempts("new", "P"), "vetting": {"tests": []}}
    leads = project.call("POST", "/verdicts", body, commit="b", platform="linux", pr=7, base=base).expect(200)["leads"]
    assert names(leads["arrived"]) == ["new"]
