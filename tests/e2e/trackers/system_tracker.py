"""The suite that every tracker passes: a real Gitea, and stand-ins for GitHub, GitLab and Jira."""

import json
import re
import time

import pytest
from harness import Project, attempts, causes, eventually
from listener import HANG_UP
from tracked import flaky

JOB = "pull / linux-jammy / test (default, 1, 5, large)"


def test_an_issue_follows_its_entry(forge, tracked):
    project = tracked(forge)
    project.call("PUT", "/owners", "*.py @ada someone@example.com").expect(200)
    test = flaky("test_a", file="test_x.py")
    project.flake(test, platform="rocm", log_url="https://ci.example/log?a=(1)")
    issue = project.issue()
    assert (issue["title"], sorted(issue["labels"])) == (
        "DISABLED test_a (__main__.Suite)",
        ["flaky-test", "module: rocm"],
    )
    assert issue["body"].startswith("Platforms: rocm\n\nFlaky in 2 runs on rocm")
    for part in (
        "/projects/p/runs/2)",
        "(https://ci.example/log?a=%281%29)",
        "CI stays green",
        "timed out",
        "cc @ada\n",
    ):
        assert part in issue["body"]
    assert issue["assigned"] == ["ada"]
    assert "`test_x.py`" in issue["body"] and "deflake reproduce Suite::test_a --count=10 -- pytest" in issue["body"]
    (entry,) = project.items("/disabled")
    assert (entry["issue"], entry["issue_url"]) == (1, forge.issue_url(1))

    project.run(test, platform="linux")
    project.issue(body="Platforms: linux, rocm\n")
    for _ in range(2):
        for platform in ("linux", "rocm"):
            project.run(attempts("test_a", "P"), platform=platform, list_mode="skip")
    project.comment("Run despite the list")
    project.call("DELETE", f"/disabled/{entry['id']}", reason="It is fixed").expect(200)
    project.issue(state="closed")
    project.comment("It is fixed")

    project.run(test, platform="rocm")
    assert project.issue(state="open")["body"].startswith("Platforms: rocm\n")
    assert f"/runs/{project.runs})" in project.comment("Disabled again")[0]
    assert (len(forge.issues()), "".join(forge.comments(1)).count("Run despite")) == (1, 1)
    assert {decision["by"] for decision in project.items("/decisions")} == {"deflake", "admin"}


def test_people_with_write_access_change_the_list(forge, tracked):
    project = tracked(forge)
    project.run(attempts("test_a", "P"))
    number = forge.open_issue("ada", "DISABLED test_a (__main__.Suite)", "It hangs.\r\n\r\nPlatforms: Linux, rocm\r\n")
    project.comes_to_list({"test_a": ["linux", "rocm"]})
    assert causes(project.run(attempts("test_a", "F"))) == {"test_a": "disabled"}
    forge.edit("ada", number, body="Platforms: rocm, win")
    project.comes_to_list({"test_a": ["rocm", "win"]})
    forge.edit("ada", number, body="Platforms: rcom")
    assert "rocm" in project.comment("no known platform")[0]
    project.issue(body="Platforms: rocm, win")
    forge.edit("ada", number, state="closed")
    project.comes_to_list({})
    forge.edit("ada", number, state="open")
    project.comes_to_list({"test_a": ["rocm", "win"]})
    forge.edit("ada", number, body="Platforms: all except mac")
    eventually(lambda: project.items("/disabled")[0]["except_platforms"] == ["mac"])
    assert {decision["by"] for decision in project.items("/decisions")} == {"ada"}


def test_anyone_else_and_a_mistyped_platform_change_nothing(forge, tracked):
    project = tracked(forge)
    for by, title, reply in [
        ("eve", "DISABLED test_a (Suite)", "no write access"),
        ("eve", "UNSTABLE pull / linux-jammy", "no write access"),
        ("ada", "DISABLED test_b (Suite)", "no known platform"),
        ("ada", "DISABLED everything", "The title is none of"),
    ]:
        number = forge.open_issue(by, title, "Platforms: linuxx")
        assert len(project.comment(reply, number)) == 1
    assert (project.listed(), project.get("/unstable-jobs.json")) == ({}, {})
    forge.edit("ada", 3, body="Platforms: linux")
    project.comes_to_list({"test_b": ["linux"]})
    assert project.items("/disabled")[0]["match"] == "pytorch"


def test_tests_with_one_cause_or_file_share_an_issue(forge, tracked):
    project = tracked(forge)
    in_file = [flaky(f"test_{name}", f"{name} failed", file="test_x.py") for name in ("add", "mul", "div")]
    project.flake(*in_file[:2], flaky("test_port", "In use"), flaky("test_bind", "In use"), flaky("test_lone", "Other"))
    project.issue(3)
    project.flake(in_file[2])
    issue = project.issue(body="test_div (__main__.Suite): linux\n")
    assert issue["title"] == "DISABLED MULTIPLE Flaky tests in test_x.py"
    assert [entry["issue"] for entry in project.items("/disabled")] == [1, 1, 2, 2, 3, 1]

    forge.edit("ada", 1, body=issue["body"].replace("test_add (__main__.Suite): linux\n", ""))
    eventually(lambda: "test_add" not in project.listed())
    forge.edit("ada", 2, state="closed")
    eventually(lambda: list(project.listed()) == ["test_mul", "test_lone", "test_div"])


def test_a_close_by_a_merge_enables_only_what_is_proved(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a", file="test_x.py"), flaky("test_b", file="test_x.py"))
    project.issue(body="test_b")
    project.call("POST", "/tests/1/trials", {"platform": "linux", "commit": "fix", "passed": 1000}).expect(200)
    forge.merge_fix("ada", 1)
    (comment,) = project.comment("That is a claim")
    assert "Proved and enabled on linux: 'test_a'" in comment and "still disabled on linux: 'test_b'" in comment
    assert "test_a (" not in project.issue(state="open")["body"] and list(project.listed()) == ["test_b"]
    forge.edit("ada", 1, state="closed")
    project.comes_to_list({})


def test_an_issue_gets_the_cause_and_can_wait_for_it(forge, tracked):
    project = tracked(forge, wait_for_cause_seconds=86400)
    project.flake(flaky("test_a"))
    eventually(lambda: project.channel()["waiting"] == 1)
    finding = {"platform": "linux", "reproduced": {"failed": 5}, "message": "AssertionError: timed out"}
    for cause in "polluted", "clock":
        words = {"cause": cause, "summary": "By @eve.", "reproduce": f"deflake reproduce {cause}"}
        project.call("POST", "/tests/1/diagnoses", finding | words).expect(201)
        (issue,) = eventually(forge.issues)
        assert "**Cause: polluted.** `By @eve.`" in issue["body"] and "failed 5 of 5 times" in issue["body"]
    assert project.comment("```\ndeflake reproduce clock\n```") == forge.comments(1)


def test_odd_names_read_back_and_do_nothing(forge, tracked):
    project = tracked(forge)
    other = forge.open_issue("eve", "An ordinary bug")
    message = "x\n```\nPlatforms: all\ncc @eve fixes #1\r~~~\n<!-- deflake: -->\n/close\n{code}[~eve]"
    tests = ["closes #1 @eve `x`\n```", "a / b (c): d", "é" * 200, "MULTIPLE things", "/assign " + "x" * 250]
    for number, name in enumerate(tests, 2):
        project.flake(attempts(name, "FP", message + name[0], suite="S (1)"), platform="gpu #1")
        issue = project.issue(number)
        assert "@" not in issue["title"] and "#" not in issue["title"]
        forge.edit("ada", number, state="closed")
        project.comes_to_list({})
        forge.edit("ada", number, state="open", body=issue["body"] + "\nA note.")
        project.comes_to_list({name: ["gpu #1"]})
        forge.edit("ada", number, state="closed")
        project.comes_to_list({})
    assert len(project.items("/tests")) == len(tests)
    if forge.kind == "gitea":
        assert forge.call("bot", "GET", f"/issues/{other}/timeline") in ([], None)
        assert forge.gitea.call("eve", "GET", f"/repos/{forge.repository}/issues?state=all&mentioned_by=eve") == []
    if forge.kind == "jira":
        assert not re.search('"(mention|extension|inlineCard)"', json.dumps([forge.store, forge.notes]))


def test_an_unstable_job_blocks_nothing(forge, tracked):
    project = tracked(forge)
    number = forge.open_issue("ada", "UNSTABLE pull / linux-jammy / test (default)")
    forge.open_issue("ada", "DISABLED trunk / win-vs2022")
    eventually(lambda: project.get("/disabled-jobs.json") and project.get("/unstable-jobs.json"))
    url = forge.issue_url(number)
    expected = {"pull / linux-jammy / test (default)": ["ada", "1", url, "pull", "linux-jammy", "test (default)"]}
    assert project.get("/unstable-jobs.json") == expected
    assert "trunk / win-vs2022" in project.server.call("GET", "/projects/p/integrations").expect(200)

    crashed = project.run(attempts("test_a", "F"), job=JOB, commit="aaa", exit_code=139)
    assert (crashed["verdict"]["ok"], causes(crashed)) == (True, {"test_a": "unstable"})
    assert project.get("/commits/aaa")["status"] == "passed"
    assert not project.run(attempts("test_b", "F"), job=JOB.replace("default", "default_2"))["verdict"]["ok"]
    forge.edit("ada", number, state="closed")
    eventually(lambda: project.get("/unstable-jobs.json") == {})
    assert project.get("/commits/aaa")["status"] == "failed"


def test_a_pull_request_has_one_comment(host, tracked):
    project = tracked(host)
    number, head = host.open_pull()
    fork = Project(project.server.grant("upload_untrusted"), "p")
    fork.run(attempts("test_spam", "F"), pr=number, commit="bad")
    project.run(attempts("test_flaky", "P"), attempts("test_broken", "F", "KeyError"))
    failures = attempts("test_broken", "F", "KeyError"), flaky("test_flaky"), attempts("test_new @eve", "F", "Oops")
    project.run(*failures, pr=number, head=head)
    (comment,) = project.comment("New failures", number)
    assert comment.index("`Suite::test_new @eve`") < comment.index("Flaky (1)") < comment.index("Broken on trunk (1)")
    project.run(attempts("test_new @eve", "P"), pr=number)
    assert project.comment("Nothing blocks", number) == host.comments(number)
    flake = {"suite": "Suite", "name": "test_mail", "why": "new", "repeats": "FPPP", "command": "deflake stress @eve"}
    project.send({"results": attempts("test_mail", "P"), "vetting": {"tests": [flake]}}, pr=number).expect(201)
    (comment,) = project.comment("Flaky on this change", number)
    assert "Failed 1 of 4 here" in comment and "```\ndeflake stress @eve\n```" in comment
    assert project.listed() == {}


def test_imported_entries_take_over_their_own_issues(forge, tracked):
    number = forge.open_issue("ada", "DISABLED test_a (__main__.TestA)", "Platforms: linux")
    project = tracked(forge)
    url = forge.issue_url(number)
    entries = {
        "test_a (__main__.TestA)": ["1", url, ["linux"]],
        "test_b (__main__.B)": ["1", "https://x.example/1", []],
    }
    project.call("POST", "/disabled/import", entries).expect(200)
    assert project.get("/disabled", format="pytorch") == entries
    for _ in range(2):
        project.run(attempts("test_a_cuda_float32", "P" * 500, suite="TestACUDA"))
        project.wait(days=2)
    project.issue(state="closed")
    assert (list(project.listed()), len(forge.issues())) == (["test_b"], 1)


@pytest.mark.parametrize("forge", ["github", "gitlab", "jira"], indirect=True)  # Gitea does not let them.
def test_closing_without_write_access_is_undone(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    forge.edit("eve", 1, state="closed")
    project.comment("no write access")
    project.issue(state="open")
    assert project.actions() == [("disable", "linux")]


def test_lost_replies_and_a_restart_double_nothing(forge, tracked):
    lost = set()

    def lose_each_once(request, carry_out):
        reply = carry_out()
        is_new = (
            request.method != "GET"
            and "labels" not in request.target
            and (request.target, request.data[:20]) not in lost
        )
        lost.add((request.target, request.data[:20]))
        return HANG_UP if is_new else reply

    forge.mishap = lose_each_once
    project = tracked(forge)
    project.flake(flaky("test_a"))
    eventually(lambda: project.channel()["last_error"] and forge.issues())
    project.server.kill()
    project.server = project.restart()
    project.issue()
    project.run(flaky("test_a"), platform="mac")
    project.comment("Now also disabled")
    project.issue(body="Platforms: linux, mac")
    assert (len(forge.issues()), len(forge.comments(1))) == (1, 1)
    assert project.actions() == [("disable", "linux"), ("widen", "mac")]


@pytest.mark.parametrize("how", ["retry-after", "reset"])
def test_rate_limits_are_obeyed(forge, tracked, how):
    limited = []

    def limit_once(request, carry_out):
        if request.method == "GET" or limited:
            return carry_out()
        limited.extend([time.monotonic(), len(forge.requests)])
        used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3}
        status, headers = (429, {"retry-after": 2}) if how == "retry-after" else (403, used_up)
        return status, {"message": "API rate limit exceeded"}, headers

    forge.mishap = limit_once
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    assert forge.requests[limited[1]][0] - limited[0] >= 1.99
    assert "rate limit exceeded" in project.channel()["last_error"]


def test_a_deleted_issue_is_replaced(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    forge.delete(1)
    project.run(flaky("test_a"), platform="mac")
    project.issue(2, body="Platforms: linux, mac")
    eventually(lambda: project.items("/disabled")[0]["issue"] == 2)


def test_a_change_is_remembered_though_its_reply_fails(forge, tracked):
    forge.mishap = lambda request, carry_out: (500, {}, {}) if request.method == "POST" else carry_out()
    project = tracked(forge)
    forge.open_issue("ada", "UNSTABLE pull / linux-jammy")
    eventually(lambda: project.get("/unstable-jobs.json") and project.channel()["failing"])
    forge.edit("ada", 1, state="closed")
    eventually(lambda: project.get("/unstable-jobs.json") == {})


def test_a_deleted_issue_no_longer_makes_a_job_unstable(forge, tracked):
    project = tracked(forge)
    forge.open_issue("ada", "UNSTABLE pull / linux-jammy")
    project.comment("taken effect")
    forge.delete(1)
    eventually(lambda: project.get("/unstable-jobs.json") == {})


def test_a_test_message_is_an_issue_that_is_closed_at_once(forge, tracked):
    project = tracked(forge)
    assert eventually(lambda: project.channel()["last_success"]) and project.channel()["last_delivery"] is None
    tried = project.call("POST", "/channels/test", name="tracker").expect(200)
    assert tried["delivered"] and tried["answer"].endswith(forge.issue_url(1))
    assert (project.issue(state="closed")["title"], project.listed()) == ("A test of deflake's bot", {})
    assert project.channel()["last_delivery"]


def test_every_page_of_issues_and_of_a_history_is_read(forge, tracked):
    for name in "abcdefg":
        forge.open_issue("ada", f"DISABLED test_{name} (Suite)")
    project = tracked(forge)
    project.comes_to_list({f"test_{name}": [] for name in "abcdefg"})
    project.issue(7)
    project.server.stop()
    for state in ["closed", "open"] * 3 + ["closed"]:
        forge.edit("ada", 1, state=state)
    project.server = project.restart()
    project.comes_to_list({f"test_{name}": [] for name in "bcdefg"})


def test_a_revoked_token_is_named_and_loses_nothing(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    forge.revoke()
    project.run(flaky("test_a"), platform="mac")
    eventually(lambda: "status 401" in (project.channel()["last_error"] or ""))
    project.server.stop()
    project = tracked(forge)
    project.issue(body="Platforms: linux, mac")
    assert (len(forge.issues()), project.listed()) == (1, {"test_a": ["linux", "mac"]})


def test_issues_follow_a_renamed_repository_before_and_after_the_config_does(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    forge.rename()
    project.run(flaky("test_a"), platform="mac")
    project.issue(body="Platforms: linux, mac")
    project.server.stop()
    project.server = project.restart()
    project.run(flaky("test_a"), platform="win")
    project.issue(body="Platforms: linux, mac, win")
    project.server.stop()
    forge.edit("ada", 1, state="closed")
    project = tracked(forge)
    project.comes_to_list({})
    assert (project.get("/disabled/1")["issue_url"], len(forge.issues())) == (forge.issue_url(1), 1)


def test_an_owner_who_is_added_later_is_told_once(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a", file="test_x.py"))
    assert project.issue()["assigned"] == []
    project.call("PUT", "/owners", "*.py @ada @a_stranger").expect(200)
    assert "cc @a_stranger @ada" in project.comment("is yours")[0]
    project.call("PUT", "/owners", "*.py @ada @shop/mail").expect(200)
    assert "@ada" not in project.comment("cc @shop/mail")[0]
    assert (project.issue()["assigned"], len(forge.comments(1))) == (["ada"], 2)


def test_a_pattern_has_an_issue_like_any_other_entry(forge, tracked):
    project = tracked(forge)
    project.call("PATCH", "/settings", {"always_disable": ["test_never*"]}).expect(200)
    project.call("POST", "/disabled", {"match": "pattern", "suite": "Net*", "file": "tests/*.py"}).expect(201)
    assert project.issue()["title"] == "DISABLED * (pattern: Net* in tests/*.py)"
    forge.edit("ada", 1, body="Platforms: linux")
    project.comes_to_list({"test_never*": [], "*": ["linux"]})
    forge.edit("ada", 1, state="closed")
    project.comes_to_list({"test_never*": []})
    forge.edit("ada", 1, state="open")
    project.comes_to_list({"test_never*": [], "*": ["linux"]})
    assert ([entry["issue"] for entry in project.items("/disabled")], len(forge.issues())) == ([None, 1], 1)
    project.comment("would disable every test", forge.open_issue("ada", "DISABLED * (pattern: *)"))
