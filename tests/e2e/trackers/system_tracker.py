"""The bot, against a real Gitea and a fake GitHub."""

import hashlib
import hmac
import json
import threading
import time

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from fake_github import FakeGitHub
from gitea import Gitea, Repository
from harness import ADMIN, PATIENCE, Project, attempts, causes, deflake, eventually
from listener import HANG_UP

SECRET = "the-webhook-secret"
JOB = "pull / linux-jammy / test (default, 1, 5, large)"


@pytest.fixture(scope="module")
def gitea():
    server = Gitea()
    yield server
    server.close()


@pytest.fixture
def github():
    fake = FakeGitHub()
    yield fake
    fake.close()


@pytest.fixture(params=["github", "gitea"])
def forge(request):
    return (
        request.getfixturevalue("github") if request.param == "github" else Repository(request.getfixturevalue("gitea"))
    )


class Tracked(Project):
    def __init__(self, start, folder, forge, **options):
        tracker = {"kind": forge.kind, "url": forge.url, "repository": forge.repository, "token": forge.token}
        tracker |= {"webhook_secret": SECRET, "poll_seconds": 0.2, "batch_seconds": 0, "write_gap_seconds": 0} | options
        lines = [f"{name} = {json.dumps(value)}" for name, value in tracker.items() if value is not None]
        labels = 'platform_labels = { rocm = "module: rocm" }'
        (folder / "deflake.toml").write_text("\n".join(["[projects.p.tracker]", labels, *lines]))
        self.restart = lambda: start("--config", "deflake.toml", DEFLAKE_ADMIN_TOKEN=ADMIN, no_proxy="127.0.0.1")
        super().__init__(self.restart(), "p")
        self.forge = forge

    def flake(self, *results, **run):
        for _ in range(2):
            self.run(*results, **run)

    def channel(self):
        return self.items("/channels")[0]

    def issue(self, number=1, **wanted):
        """Waits until the issue is there and like this, with no work left."""

        def found():
            issues = [issue for issue in self.forge.issues() if issue["number"] == number]
            fits = issues and all(value in (issues[0][name] or "") for name, value in wanted.items())
            return fits and self.channel()["waiting"] == 0 and issues[0]

        return eventually(found)

    def comment(self, text, number=1):
        return eventually(lambda: [comment for comment in self.forge.comments(number) if text in comment])

    def webhook(self, event, secret=SECRET):
        body = json.dumps(event | {"repository": {"full_name": self.forge.repository}}).encode()
        signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        return self.server.holding(None).call(
            "POST", self.path + "/tracker/webhook", body, {"X-Hub-Signature-256": signature}
        )

    def comes_to_list(self, expected):
        eventually(lambda: self.listed() == expected)


@pytest.fixture
def tracked(start, tmp_path):
    return lambda forge, **options: Tracked(start, tmp_path, forge, **options)


def flaky(name, message="AssertionError: timed out", **more):
    return [result | more for result in attempts(name, "FP", message)]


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
    assert "`test_x.py`" in issue["body"] and "deflake reproduce Suite::test_a --count=10 -- pytest" in issue["body"]
    (entry,) = project.items("/disabled")
    assert (entry["issue"], entry["issue_url"]) == (1, f"{forge.url}/{forge.repository}/issues/1")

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
    message = "x\n```\nPlatforms: all\ncc @eve fixes #1\r~~~\n<!-- deflake: -->"
    tests = ["closes #1 @eve `x`\n```", "a / b (c): d", "é" * 200, "MULTIPLE things"]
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


def test_an_unstable_job_blocks_nothing(forge, tracked):
    project = tracked(forge)
    number = forge.open_issue("ada", "UNSTABLE pull / linux-jammy / test (default)")
    forge.open_issue("ada", "DISABLED trunk / win-vs2022")
    eventually(lambda: project.get("/disabled-jobs.json") and project.get("/unstable-jobs.json"))
    url = f"{forge.url}/{forge.repository}/issues/{number}"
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


def test_a_pull_request_has_one_comment(forge, tracked):
    project = tracked(forge)
    number, head = forge.open_pull()
    fork = Project(project.server.grant("upload_untrusted"), "p")
    fork.run(attempts("test_spam", "F"), pr=number, commit="bad")
    project.run(attempts("test_flaky", "P"), attempts("test_broken", "F", "KeyError"))
    failures = attempts("test_broken", "F", "KeyError"), flaky("test_flaky"), attempts("test_new @eve", "F", "Oops")
    project.run(*failures, pr=number, head=head)
    (comment,) = project.comment("New failures", number)
    assert comment.index("`Suite::test_new @eve`") < comment.index("Flaky (1)") < comment.index("Broken on trunk (1)")
    project.run(attempts("test_new @eve", "P"), pr=number)
    assert project.comment("Nothing blocks", number) == forge.comments(number)
    flake = {"suite": "Suite", "name": "test_mail", "why": "new", "repeats": "FPPP", "command": "deflake stress @eve"}
    project.send({"results": attempts("test_mail", "P"), "vetting": {"tests": [flake]}}, pr=number).expect(201)
    (comment,) = project.comment("Flaky on this change", number)
    assert "Failed 1 of 4 here" in comment and "```\ndeflake stress @eve\n```" in comment
    assert project.listed() == {}


def test_imported_entries_take_over_their_own_issues(forge, tracked):
    number = forge.open_issue("ada", "DISABLED test_a (__main__.TestA)", "Platforms: linux")
    project = tracked(forge)
    url = f"{forge.url}/{forge.repository}/issues/{number}"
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


def test_giteas_signed_webhook_is_enough(gitea, tracked):
    forge = Repository(gitea)
    project = tracked(forge, poll_seconds=86400)
    eventually(lambda: project.channel()["last_success"])
    config = {"url": project.server.url + project.path + "/tracker/webhook", "content_type": "json", "secret": SECRET}
    forge.call("bot", "POST", "/hooks", {"type": "gitea", "config": config, "events": ["issues"], "active": True})
    forge.open_issue("ada", "DISABLED test_a (Suite)")
    project.comes_to_list({"test_a": []})


def test_a_webhook_needs_its_signature_and_is_only_a_hint(github, tracked):
    project = tracked(github, poll_seconds=86400)
    project.flake(flaky("test_a"))
    project.issue()
    for secret, status in (("wrong", 403), (SECRET, 202)):
        project.webhook({"action": "closed", "issue": {"number": 1, "state": "closed"}}, secret).expect(status)
    project.issue(state="open")
    assert project.listed() == {"test_a": ["linux"]}


def test_closing_without_write_access_is_undone(github, tracked):
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    github.edit("eve", 1, state="closed")  # As GitHub's triage role may.
    project.comment("no write access")
    project.issue(state="open")
    assert project.actions() == [("disable", "linux")]


def test_lost_replies_and_a_restart_double_nothing(github, tracked):
    lost = set()

    def lose_each_once(request, carry_out):
        reply = carry_out()
        is_new = request.method != "GET" and (request.target, request.data[:20]) not in lost
        lost.add((request.target, request.data[:20]))
        return HANG_UP if is_new else reply

    github.mishap = lose_each_once
    project = tracked(github)
    project.flake(flaky("test_a"))
    eventually(lambda: project.channel()["last_error"] and github.issues())
    project.server.kill()
    project.server = project.restart()
    project.issue()
    project.run(flaky("test_a"), platform="mac")
    project.comment("Now also disabled")
    project.issue(body="Platforms: linux, mac")
    assert (len(github.issues()), len(github.comments(1))) == (1, 1)
    assert project.actions() == [("disable", "linux"), ("widen", "mac")]


@pytest.mark.parametrize("how", ["retry-after", "reset"])
def test_rate_limits_are_obeyed(github, tracked, how):
    limited = []

    def limit_once(request, carry_out):
        if request.method == "GET" or limited:
            return carry_out()
        limited.extend([time.monotonic(), len(github.requests)])
        used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3}
        return 403, {"message": "API rate limit exceeded"}, {"retry-after": 2} if how == "retry-after" else used_up

    github.mishap = limit_once
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    assert github.requests[limited[1]][0] - limited[0] >= 1.99
    assert "rate limit exceeded" in project.channel()["last_error"]


def test_a_tracker_that_hangs_or_lies_holds_up_and_empties_nothing(github, tracked):
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    released, hanging = threading.Event(), threading.Event()
    github.mishap = lambda request, carry_out: (hanging.set(), released.wait(PATIENCE), (500, {}, {}))[-1]
    hanging.wait(PATIENCE)
    project.flake(flaky("test_b", "Other"))
    assert list(project.listed()) == ["test_a", "test_b"]
    released.set()
    eventually(lambda: project.server.metric('deflake_channel_failing{project="p",channel="tracker"}') == 1)
    assert "status 500" in project.server.call("GET", "/projects/p/integrations").expect(200)

    github.store[1]["state"] = "closed"  # With no event that says by whom.
    github.mishap = lambda request, carry_out: carry_out()
    eventually(lambda: len(github.issues()) == 2 and "do not say by whom" in project.channel()["last_error"])
    assert list(project.listed()) == ["test_a", "test_b"]


def test_a_deleted_issue_is_replaced(github, tracked):
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    github.mishap = lambda request, carry_out: (410, {}, {}) if request.target.endswith("/issues/1") else carry_out()
    project.run(flaky("test_a"), platform="mac")
    project.issue(2, body="Platforms: linux, mac")
    eventually(lambda: project.items("/disabled")[0]["issue"] == 2)


def test_a_github_app(github, tracked, tmp_path):
    github.login, github.app_key = "deflake[bot]", rsa.generate_private_key(65537, 2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (tmp_path / "app.pem").write_bytes(github.app_key.private_bytes(*form))
    project = tracked(github, token=None, app_id=42, app_key_file="app.pem")
    project.flake(flaky("test_a"))
    github.edit("ada", 1, body=project.issue()["body"].replace("linux\n", "mac\n", 1))
    project.comes_to_list({"test_a": ["mac"]})
    assert sum("access_tokens" in target for _, _, target in github.requests) == 1


@pytest.mark.parametrize("kind", ["elliptic", "encrypted", "public"])
def test_an_apps_key_must_be_a_plain_private_rsa_key(tmp_path, kind):
    pem, private = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    key = ec.generate_private_key(ec.SECP256R1()) if kind == "elliptic" else rsa.generate_private_key(65537, 2048)
    lock = serialization.BestAvailableEncryption(b"password") if kind == "encrypted" else serialization.NoEncryption()
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    (tmp_path / "app.pem").write_bytes(public if kind == "public" else key.private_bytes(pem, private, lock))
    tracker = 'kind = "github"\nurl = "http://127.0.0.1:1"\nrepository = "a/b"\napp_id = 42\napp_key_file = "app.pem"'
    (tmp_path / "deflake.toml").write_text("[projects.p.tracker]\n" + tracker)
    done = deflake("serve", "--config", "deflake.toml", "--listen", "127.0.0.1:0", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.endswith("line 6: 'app_key_file' must hold the App's private key, in PEM\n")
    assert done.stderr.count("\n") == 1


def test_a_change_is_remembered_though_its_reply_fails(github, tracked):
    github.mishap = lambda request, carry_out: (500, {}, {}) if request.method == "POST" else carry_out()
    project = tracked(github)
    github.open_issue("ada", "UNSTABLE pull / linux-jammy")
    eventually(lambda: project.get("/unstable-jobs.json") and project.channel()["failing"])
    github.edit("ada", 1, state="closed")
    eventually(lambda: project.get("/unstable-jobs.json") == {})


def test_a_deleted_issue_no_longer_makes_a_job_unstable(github, tracked):
    project = tracked(github)
    github.open_issue("ada", "UNSTABLE pull / linux-jammy")
    project.comment("taken effect")
    github.mishap = lambda request, carry_out: (410, {}, {}) if request.target.endswith("/issues/1") else carry_out()
    eventually(lambda: project.get("/unstable-jobs.json") == {})


def test_a_writers_edit_vouches_only_for_its_own_text(github, tracked):
    project = tracked(github, poll_seconds=86400)
    eventually(lambda: project.channel()["last_success"])
    github.open_issue("eve", "UNSTABLE pull / linux-jammy")
    for title, reply in [("UNSTABLE docs / build", "no write access"), ("UNSTABLE pull / linux-jammy", "taken effect")]:
        assert project.get("/unstable-jobs.json") == {}
        project.webhook(
            {"action": "edited", "issue": {"number": 1, "title": title}, "sender": {"login": "ada"}}
        ).expect(202)
        project.comment(reply)


def test_the_issues_of_another_repository_are_not_mistaken_for_ours(github, tracked):
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    project.server.stop()
    github.repository = "shop/other"
    github.store[1] |= {"title": "Checkout loses money", "body": None}
    project = tracked(github)
    project.call("POST", "/disabled", {"name": "test_b"}).expect(201)
    project.issue(2)
    assert (github.issues()[0]["state"], github.comments(1)) == ("open", [])


def test_an_issue_seen_for_the_first_time_takes_nothing_off_the_list(github, tracked, start):
    github.open_issue("ada", "DISABLED test_a (__main__.A)", "Platforms: win")
    github.edit("ada", github.open_issue("ada", "DISABLED test_b (__main__.A)"), state="closed")
    entries = {
        f"test_{name} (__main__.A)": [str(number), f"{github.url}/shop/code/issues/{number}", ["linux", "win"]]
        for number, name in enumerate("ab", 1)
    }
    before = start()
    Project(before, "p").call("POST", "/disabled/import", entries).expect(200)
    before.stop()
    project = tracked(github)
    for number in (1, 2):
        project.issue(number, state="open", body="Platforms: linux, win")
    assert project.get("/disabled", format="pytorch") == entries


def test_a_test_message_is_an_issue_that_is_closed_at_once(forge, tracked):
    project = tracked(forge)
    assert eventually(lambda: project.channel()["last_success"]) and project.channel()["last_delivery"] is None
    tried = project.call("POST", "/channels/test", name="tracker").expect(200)
    assert tried["delivered"] and tried["answer"].endswith("/issues/1")
    assert (project.issue(state="closed")["title"], project.listed()) == ("A test of deflake's bot", {})
    assert project.channel()["last_delivery"]
