"""The status that gates a merge."""

import pytest
from harness import Project, attempts, eventually
from listener import HANG_UP
from tracked import flaky, table

PASS, FAIL = attempts("test_a", "P"), attempts("test_a", "F", "KeyError")


def comes_to(host, commit, state, reason=""):
    def newest():
        found = host.statuses(commit)[-1:]
        # GitLab keeps the first words of a job that is still running.
        has_reason = found and (reason in found[0][1] or (host.kind, state) == ("gitlab", "pending"))
        return has_reason and found[0][0] == state and found[0]

    return eventually(newest)


def states(host, commit):
    return [state for state, _, _ in host.statuses(commit)]


def settle(project):
    """Waits until the bot has dealt with all that has happened so far."""
    for _ in range(3):
        before = project.channel()["last_success"]
        eventually(
            lambda before=before: project.channel()["last_success"] != before and project.channel()["waiting"] == 0
        )


def test_branch_protection_on_gitea(gitea, tracked):
    protection = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": ["deflake"]}
    gitea.call("boss", "POST", "/branch_protections", protection)
    project = tracked(gitea, statuses=True)
    shards = {"1/2": attempts("test_a", "P"), "2/2": attempts("test_b", "P")}

    def report(pull, shard, results=None, **more):
        project.run(results or shards[shard], job="unit", shard=shard, pr=pull[0], commit=pull[1], **more)

    for _ in range(2):
        project.run(flaky("test_a"), job="unit", shard="1/2")
    project.issue()

    known = gitea.open_pull()
    comes_to(gitea, known[1], "pending", "no run has reported")
    assert "status checks" in gitea.merge("ada", known[0])
    report(known, "1/2", attempts("test_a", "F", "AssertionError: timed out"), exit_code=1)
    report(known, "2/2")
    comes_to(gitea, known[1], "success", "despite 1 failure")
    assert gitea.merge("ada", known[0]) is True

    regression = gitea.open_pull()
    report(regression, "1/2")
    report(regression, "2/2", attempts("test_b", "F", "KeyError"))
    comes_to(gitea, regression[1], "failure", "1 test blocks: test_b")
    assert "status checks" in gitea.merge("ada", regression[0])

    short = gitea.open_pull()
    report(short, "1/2")
    comes_to(gitea, short[1], "pending", "1 of 2 shards of unit on linux")
    assert "status checks" in gitea.merge("ada", short[0])
    report(short, "2/2", exit_code=139, ci_run="7", attempt=1)
    comes_to(gitea, short[1], "failure")
    report(short, "2/2", exit_code=0, ci_run="7", attempt=2)
    comes_to(gitea, short[1], "success")
    assert gitea.merge("ada", short[0]) is True


def test_it_follows_the_verdict_and_posts_only_changes(host, tracked):
    project = tracked(host, statuses=True)
    number, head = host.open_pull()
    comes_to(host, head, "pending")
    failed = project.run(FAIL, pr=number, commit=head)
    assert comes_to(host, head, "failure", "test_a")[2].endswith(f"/projects/p/pulls/{number}?head={head}")
    project.comment("not excused", number)
    project.call("POST", "/disabled", {"match": "pattern", "name": "test_a*"}).expect(201)
    comes_to(host, head, "success")
    project.comment("Nothing blocks", number)
    project.call("POST", "/runs/void", {"ids": [failed["id"]], "reason": "A bad machine"}).expect(200)
    comes_to(host, head, "pending", "no run has reported")
    project.comment("No run counts", number)
    for _ in range(2):
        project.run(PASS, pr=number, commit=head)
        comes_to(host, head, "success")
    comes_to(host, host.push(number), "pending")
    settle(project)
    assert states(host, head) == ["pending", "failure", "success", "pending", "success"]


def test_a_job_that_never_reports_keeps_it_pending(host, tracked):
    project = tracked(host, statuses=True)
    for job in ("lint", "unit", "slow"):
        project.run(PASS, job=job, pr=900, commit="abc")
    project.wait(days=1)
    number, head = host.open_pull()
    project.run(PASS, job="lint", pr=number, commit=head)
    project.run(PASS, job="unit", pr=number, commit=head, isolated=True)
    comes_to(host, head, "pending", "Waiting for 2 jobs: slow on linux, unit on linux")
    assert "slow on linux" in project.server.call("GET", f"/projects/p/pulls/{number}?head={head}").expect(200)
    project.run(PASS, job="unit", pr=number, commit=head)
    comes_to(host, head, "pending", "Waiting for slow on linux")
    settle(project)
    assert "success" not in states(host, head)
    project.call("PATCH", "/settings", {"optional_jobs": ["slo*"]}).expect(200)
    comes_to(host, head, "success")
    project.call("PATCH", "/settings", {"expected_jobs": ["unit", "docs"]}).expect(200)
    comes_to(host, head, "pending", "Waiting for docs")


def test_an_untrusted_upload_neither_frees_nor_blocks_a_commit(host, tracked):
    project = tracked(host, statuses=True)
    fork = Project(project.server.grant("upload_untrusted"), "p")
    number, head = host.open_pull()
    fork.run(PASS, pr=number, commit=head)
    comes_to(host, head, "pending", "only untrusted uploads")
    settle(project)
    assert set(states(host, head)) == {"pending"}
    project.run(PASS, pr=number, commit=head)
    comes_to(host, head, "success")
    fork.run(FAIL, pr=number, commit=head)
    project.run(PASS, commit="f" * 40)  # One that the forge does not have holds up nothing.
    settle(project)
    assert states(host, head)[-1] == "success" and not project.channel()["failing"]


def test_a_late_delivery_does_not_leave_an_old_state_standing(host, tracked):
    project = tracked(host, statuses=True)
    number, head = host.open_pull()
    comes_to(host, head, "pending")
    late = []

    def delay_the_success(request, carry_out):
        if b'"success"' in request.data:
            late.append(carry_out)
            return HANG_UP
        reply = carry_out()
        while late and b'"fail' in request.data:
            late.pop()()
        return reply

    host.mishap = delay_the_success
    project.run(PASS, job="lint", pr=number, commit=head)
    eventually(lambda: late)
    project.run(attempts("test_b", "F"), job="unit", pr=number, commit=head)
    eventually(lambda: "success" in states(host, head) and states(host, head)[-1] == "failure")


def test_it_goes_on_the_head_and_on_the_queues_commit_but_not_on_the_test_merge(github, tracked):
    project = tracked(github, statuses=True)
    number, head = github.open_pull()
    project.run(PASS, pr=number, head=head, commit="a" * 40)
    comes_to(github, head, "success")
    project.run(FAIL, branch=f"gh-readonly-queue/main/pr-{number}-{'c' * 40}", commit="b" * 40)
    comes_to(github, "b" * 40, "failure")
    assert (states(github, "a" * 40), states(github, head)[-1]) == ([], "success")


def test_a_merge_train_waits_for_its_own_runs(gitlab, tracked):
    project = tracked(gitlab, statuses=True)
    number, head = gitlab.open_pull()
    project.run(PASS, pr=number, commit=head)
    comes_to(gitlab, head, "success")
    gitlab.run_pipeline(number, "a" * 40, "train")
    comes_to(gitlab, "a" * 40, "pending")
    project.run(FAIL, pr=number, head=head, commit="a" * 40)
    comes_to(gitlab, "a" * 40, "failure")
    assert len(gitlab.pipelines) == 2


def test_a_later_pipeline_of_the_same_commit_does_not_take_the_merge_requests_status(gitlab, tracked):
    project = tracked(gitlab, statuses=True)
    number, head = gitlab.open_pull()
    comes_to(gitlab, head, "pending")
    gitlab.add_pipeline(head, "v1.0")
    project.run(FAIL, branch="work", commit=head)
    eventually(lambda: all([job["state"] for job in its["jobs"][-1:]] == ["failed"] for its in gitlab.pipelines))


def test_a_commit_that_reaches_the_forge_late_gets_its_status(github, tracked):
    lacks = 422, {"message": "No commit found for SHA"}, {}
    github.mishap = lambda request, carry_out: lacks if "/statuses/" in request.target else carry_out()
    project = tracked(github, statuses=True)
    project.run(PASS, commit="a" * 40)
    eventually(lambda: any("/statuses/" in target for _, _, target in github.requests))
    settle(project)
    github.mishap = lambda request, carry_out: carry_out()
    project.run(PASS, commit="a" * 40)
    comes_to(github, "a" * 40, "success")


def test_an_app_posts_a_check_run_with_the_failing_line(github, tracked, as_app):
    project = tracked(github, statuses=True, **as_app)
    number, head = github.open_pull()
    place = {"file": "tests/test_cart.py", "trace": "other_test_cart.py:3: in f\ntests/test_cart.py:41: KeyError"}
    project.run(
        [result | place for result in attempts("test_😀 @eve", "F", "KeyError")], pr=number, commit=head, folder="shop"
    )
    comes_to(github, head, "failure", "test_? @eve")
    output = github.posted[-1]["output"]
    (annotation,) = output["annotations"]
    assert (annotation["path"], annotation["start_line"]) == ("shop/tests/test_cart.py", 41)
    assert "`Suite::test_😀 @eve`" in output["summary"]


@pytest.mark.parametrize("host", ["gitea"], indirect=True)
def test_code_on_one_service_and_issues_on_another(host, jira, tracked):
    project = tracked(jira, more=table("p.code", host, statuses=True))
    project.flake(flaky("test_b"))
    number, head = host.open_pull()
    project.run(FAIL, pr=number, commit=head)
    comes_to(host, head, "failure")
    eventually(lambda: host.comments(number) and jira.issues())
    assert (host.issues(), [channel["name"] for channel in project.items("/channels")]) == ([], ["tracker", "code"])
    assert (
        project.call("POST", "/channels/test", name="code").expect(200)["answer"]
        == "bot sees 1 recent open pull request"
    )
