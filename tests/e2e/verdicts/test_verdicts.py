"""Each cause of a failure, and what keeps a run red whatever its failures are."""

import pytest
from harness import attempts, causes, names

KNOWN = "TimeoutError: worker 3 did not answer within 2.5s"
AGAIN = "TimeoutError: worker 12 did not answer within 900ms"
OTHER = "KeyError: 'stride'"


def passing(count, start=0):
    return [result for number in range(start, start + count) for result in attempts(f"ok{number}", "P")]


def failing(count, letters="F", message=OTHER):
    return [result for number in range(count) for result in attempts(f"bad{number}", letters, message)]


def disable(project, message=KNOWN, letters="FP", beside=(), **run):
    for _ in range(2):
        project.run(attempts("t", letters, message), beside, **run)
    assert "t" in project.listed()


def only_failure(answer):
    [failure] = answer["verdict"]["failures"]
    assert answer["verdict"]["ok"] == failure["excused"]
    return failure


def test_a_listed_test_is_excused_only_when_it_fails_like_its_flake(project):
    disable(project)
    known = only_failure(project.run(attempts("t", "F", AGAIN), pr=1))
    assert (known["cause"], known["excused"], known["attempts_to_settle"]) == ("known_flake", True, 2)
    assert causes(project.run(attempts("t", "F", AGAIN), pr=2, platform="rocm")) == {"t": "known_flake"}
    assert "never flaked with this error" in only_failure(project.run(attempts("t", "F", OTHER), pr=3))["reason"]
    assert "3 times in a row" in only_failure(project.run(attempts("t", "FFF", AGAIN), pr=4))["reason"]
    assert causes(project.run(attempts("t", "F", OTHER), attempts("t", "F", AGAIN), pr=5)) == {"t": "new"}


def test_failures_in_reruns_of_one_commit_add_up(project):
    disable(project)
    reruns = [project.run(attempts("t", "F", KNOWN), pr=1, commit="abc", attempt=n) for n in (1, 2, 3)]
    assert [only_failure(answer)["attempts_to_settle"] for answer in reruns] == [2, 1, 57]


def test_a_flake_that_often_fails_its_retries_is_allowed_to(project):
    disable(project, letters="FFFP")
    assert causes(project.run(attempts("t", "FFF", KNOWN), pr=1)) == {"t": "known_flake"}


def test_a_flake_on_another_branch_excuses_but_one_on_this_branch_does_not(project):
    project.run(attempts("t", "FP", KNOWN), pr=1)
    assert causes(project.run(attempts("t", "F", KNOWN), pr=1)) == {"t": "new"}
    assert causes(project.run(attempts("t", "F", KNOWN), pr=2)) == {"t": "known_flake"}


def test_a_rare_flake_does_not_fail_on_every_platform_at_once(project):
    for platform in ("linux", "rocm"):
        project.run(attempts("t", "FP", KNOWN), platform=platform)
        project.run(attempts("t", "P" * 200), platform=platform)
        project.run(attempts("t", "FP", KNOWN), platform=platform)
    first, second = (project.run(attempts("t", "F", KNOWN), pr=1, commit="abc", platform=p) for p in ("linux", "rocm"))
    assert (causes(first), causes(second)) == ({"t": "known_flake"}, {"t": "new"})
    assert [job["status"] for job in project.get("/pulls/1")["jobs"]] == ["failed", "failed"]


@pytest.mark.parametrize(("difference", "cause"), [("0.002", "known_flake"), ("0.08", "new"), ("nan", "new")])
def test_a_numeric_mismatch_must_be_in_proportion(project, difference, cause):
    message = "Tensor-likes are not close!\nGreatest absolute difference: {} at index (0, 1) (up to 1e-05 allowed)"
    disable(project, message.format("0.00072"))
    assert project.get("/tests/1")["tolerance"] == {"atol": 0.0009, "rtol": None, "non_finite": False}
    failure = only_failure(project.run(attempts("t", "F", message.format(difference)), pr=1))
    assert (failure["cause"], failure["mismatch"]["allowed_absolute"]) == (cause, 1e-05)


def test_a_change_that_brings_a_flake_is_not_excused(project):
    assert causes(project.run(attempts("before_trunk", "FP"), pr=1)) == {"before_trunk": "flaky"}
    project.run(attempts("old", "P"), attempts("polluted", "P"))
    answer = project.run(attempts("old", "FP"), attempts("added", "FP"), attempts("polluted", "Fp"), pr=2)
    assert causes(answer) == {"old": "flaky", "added": "new_flake", "polluted": "new_flake"}
    assert not answer["verdict"]["ok"]
    assert causes(project.run(attempts("polluted", "Fp"), pr=3)) == {"polluted": "flaky"}


def test_what_trunk_broke_is_excused_on_branches_only(project):
    project.run(attempts("t", "P"), commit="aaa")
    assert causes(project.run(attempts("t", "F", OTHER), commit="bbb")) == {"t": "new"}
    for base, message, cause in [
        ("bbb", OTHER, "broken_trunk"),
        (None, OTHER, "broken_trunk"),
        ("fff", OTHER, "broken_trunk"),
        ("aaa", OTHER, "new"),
        ("bbb", KNOWN, "new"),
    ]:
        failure = only_failure(project.run(attempts("t", "F", message), pr=1, base=base))
        assert (failure["cause"], failure["excused"]) == (cause, cause != "new")
    on_trunk = only_failure(project.run(attempts("t", "F", OTHER)))
    assert (on_trunk["cause"], on_trunk["excused"]) == ("broken_trunk", False)
    project.run(attempts("t", "P"))
    assert causes(project.run(attempts("t", "F", OTHER), pr=2)) == {"t": "new"}
    assert causes(project.run(attempts("t", "F", OTHER), pr=2, base="bbb")) == {"t": "broken_trunk"}


def test_a_test_that_trunk_removed_no_longer_excuses_its_return(project):
    project.run(passing(1), commit="aaa")
    project.run(passing(1), attempts("t", "F"))
    project.run(passing(1), commit="aaa", attempt=2)
    assert causes(project.run(attempts("t", "F"), pr=1)) == {"t": "broken_trunk"}
    project.run(passing(1), commit="fff")
    assert causes(project.run(attempts("t", "F"), pr=2, base="fff")) == {"t": "new"}


def test_a_change_is_one_change_on_its_branch_its_pull_request_and_in_the_queue(project):
    project.run(passing(1))
    project.run(attempts("t", "FP"), branch="feature", commit="aa1")
    assert causes(project.run(attempts("t", "FP"), pr=1, head="aa1")) == {"t": "new_flake"}
    project.run(attempts("u", "FP"), pr=2, branch="other")
    assert causes(project.run(attempts("u", "F"), branch="gh-readonly-queue/main/pr-2-abc")) == {"u": "new"}


def test_runs_that_were_cut_short_never_become_the_usual_size(project):
    disable(project, beside=passing(99))
    skipped = [result | {"status": "skipped"} for result in passing(99)]
    for number in range(1, 25):
        assert not project.run(attempts("t", "F", KNOWN), skipped, pr=number)["verdict"]["ok"]


def test_shards_may_have_their_number_in_their_name(project):
    for shard in (1, 2):
        project.run(passing(1), commit="abc", job=f"test ({shard})", shard=f"{shard}/2")
    assert [(job["job"], job["status"]) for job in project.get("/commits/abc")["jobs"]] == [("test (*)", "passed")]


def test_an_infrastructure_error_asks_for_a_rerun_and_disables_nothing(project):
    full = "OSError: [Errno 28] No space left on device"
    failure = only_failure(project.run(attempts("t", "F", full)))
    assert (failure["cause"], failure["infrastructure"], failure["excused"]) == ("infrastructure", "disk full", False)
    for _ in range(3):
        assert project.run(attempts("t", "FP", full))["verdict"]["ok"]
    assert project.listed() == {}
    project.configure(infrastructure_patterns=[{"name": "ICE", "pattern": "internal compiler error", "excuse": True}])
    assert only_failure(project.run(attempts("u", "F", "cc1: internal compiler error: Killed")))["excused"]


def test_one_bad_node_is_one_incident(project):
    for commit in ("aaa", "bbb"):
        answer = project.run(failing(437, message="license server refused"), commit=commit)
        assert set(causes(answer).values()) == {"new" if commit == "aaa" else "infrastructure"}
        project.run(failing(437, "P"), commit=commit, attempt=2)
        assert project.get(f"/commits/{commit}")["ok"]
    assert [incident["tests"] for incident in project.items("/incidents")] == [437, 437]
    assert (project.listed(), project.actions()) == ({}, [])


def test_far_more_failures_than_usual_are_an_incident_whatever_they_say(project):
    for _ in range(3):
        project.run(passing(30))
    words = [a + b + "ing" for a in "bdfglm" for b in "aeiou"]
    for _ in range(2):
        project.run(*(attempts(f"ok{number}", "FP", word) for number, word in enumerate(words)))
    assert [incident["tests"] for incident in project.items("/incidents")] == [30, 30]
    assert project.listed() == {}


def test_excused_failures_never_carry_a_run_that_did_not_finish(project):
    disable(project, beside=passing(99))
    excused = attempts("t", "F", KNOWN)
    assert project.run(excused, passing(99), pr=1, exit_code=1)["verdict"]["ok"]
    assert "signal 11" in project.run(excused, passing(99), pr=2, exit_code=139)["verdict"]["problems"][0]
    assert (
        "79 tests that this job usually runs"
        in project.run(excused, passing(20), pr=3, exit_code=1)["verdict"]["problems"][0]
    )
    assert project.run(excused, passing(20), pr=4, exit_code=1, partial="true")["verdict"]["ok"]
    assert project.run(excused, passing(20), pr=5, job="lint")["verdict"]["ok"]
    assert project.run(passing(20), pr=6, exit_code=0)["verdict"]["ok"]


def test_a_change_that_claims_a_fix_is_really_tested(project):
    disable(project)
    manual = project.call("POST", "/disabled", {"suite": "Suite", "name": "u", "issue": 77}).expect(201)
    results = attempts("t", "F", KNOWN) + attempts("u", "F")
    assert causes(project.run(results, pr=1, fixes=manual["id"])) == {"t": "known_flake", "u": "disabled"}
    assert causes(project.run(results, pr=2, fixes="1,77")) == {"t": "new", "u": "new"}
    assert causes(project.run(attempts("t", "FP", KNOWN), pr=3, fixes=1)) == {"t": "new_flake"}
    assert list(project.listed(fixes=77)) == ["t"]
    assert list(project.listed()) == ["t", "u"]


def test_a_failure_budget_tolerates_so_many_failed_tests_and_no_crash(project):
    project.configure(failure_budget=3)
    assert project.run(failing(3), exit_code=1)["verdict"]["ok"]
    assert not project.run(failing(4), exit_code=1)["verdict"]["ok"]
    assert not project.run(failing(1), exit_code=137)["verdict"]["ok"]
    assert project.send("test_jit (3 failed, 9 passed)").expect(201)["verdict"]["ok"]
    assert not project.send("test_jit (4 failed, 9 passed)").expect(201)["verdict"]["ok"]


@pytest.mark.parametrize("first", [0, 1])
def test_a_commit_is_pending_until_every_shard_has_reported(project, first):
    run = {"commit": "abc", "job": "test", "ci_run": "7", "attempt": 1}
    project.run(attempts("t", "F"), shard=f"{first}/2", **run)
    pending = project.get("/commits/ABC")
    assert (pending["status"], pending["ok"], pending["jobs"][0]["missing_shards"]) == ("pending", False, 1)
    project.run(passing(3), shard=f"{first + 1}/2", **run)
    assert project.get("/commits/abc")["status"] == "failed"
    project.run(attempts("t", "P"), shard=f"{first}/2", **run | {"attempt": 2})
    assert project.get("/commits/abc")["status"] == "passed"
    assert project.get("/commits/abc", jobs="test,docs")["missing_jobs"] == ["docs"]
    project.call("GET", "/commits/def").expect(404)


def test_only_a_whole_rerun_clears_a_crash(project):
    run = {"commit": "abc", "ci_run": "7", "attempt": 1}
    project.run(passing(5), exit_code=139, **run)
    project.run(passing(9), **run)
    project.run(passing(9), **run | {"attempt": None})
    project.run(passing(9), partial="true", **run | {"attempt": 2})
    assert "signal 11" in project.get("/commits/abc")["jobs"][0]["problems"][0]
    project.run(passing(9), **run | {"attempt": 3})
    assert project.get("/commits/abc")["ok"]


def test_a_pull_request_is_judged_by_its_newest_push(project):
    project.run(attempts("t", "F"), pr=5, head="aa1", commit="bb1")
    project.run(attempts("t", "P"), pr=5, head="aa2", commit="bb2")
    project.run(attempts("t", "F"), pr=5, head="aa1", commit="bb1", attempt=2)
    assert (project.get("/pulls/5")["commit"], project.get("/pulls/5")["ok"]) == ("bb2", True)
    project.run(attempts("u", "F"), pr=5, head="aa2", commit="bb3", platform="rocm")
    assert [names(job["failures"]) for job in project.get("/pulls/5")["jobs"]] == [[], ["u"]]
    assert project.get("/commits/aa2") == project.get("/pulls/5")
