"""What is particular to one tracker, or is shown well enough on one."""

import contextlib
import hashlib
import hmac
import json
import sqlite3
import threading

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from harness import ADMIN, PATIENCE, Project, attempts, deflake, eventually
from tracked import SECRET, flaky, table


def test_giteas_signed_webhook_is_enough(gitea, tracked):
    project = tracked(gitea, poll_seconds=86400)
    eventually(lambda: project.channel()["last_success"])
    config = {"url": project.server.url + project.path + "/tracker/webhook", "content_type": "json", "secret": SECRET}
    gitea.call("boss", "POST", "/hooks", {"type": "gitea", "config": config, "events": ["issues"], "active": True})
    gitea.open_issue("ada", "DISABLED test_a (Suite)")
    project.comes_to_list({"test_a": []})


def test_a_webhook_needs_its_signature_and_is_only_a_hint(github, tracked):
    project = tracked(github, poll_seconds=86400)
    project.flake(flaky("test_a"))
    project.issue()
    for secret, status in (("wrong", 403), (SECRET, 202)):
        project.webhook({"action": "closed", "issue": {"number": 1, "state": "closed"}}, secret).expect(status)
    project.issue(state="open")
    assert project.listed() == {"test_a": ["linux"]}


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


def test_a_github_app(github, tracked, as_app):
    project = tracked(github, **as_app)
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
    github.repository, github.id = "shop/other", 2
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


def test_an_app_may_close_an_issue_but_not_open_one(github, tracked):
    project = tracked(github)
    project.flake(flaky("test_a"))
    project.issue()
    github.edit("merger[bot]", 1, state="closed")
    project.comes_to_list({})
    project.comment("no write access", github.open_issue("stranger[bot]", "DISABLED test_b (Suite)"))


def test_gitea_has_its_labels_found_on_any_page_and_in_the_organisation(gitea, tracked):
    for name in ("a", "b", "c", "d", "flaky-test"):
        gitea.call("boss", "POST", "/labels", {"name": name, "color": "#000000"})
    gitea.gitea.call("boss", "POST", "/orgs/shop/labels", {"name": "shared", "color": "#000000"})
    project = tracked(gitea, labels=["flaky-test", "shared"])
    project.flake(flaky("test_a"))
    assert sorted(project.issue()["labels"]) == ["flaky-test", "shared"]
    assert [target for _, method, target in gitea.requests if method == "POST" and "labels" in target] == []


def test_a_gitea_team_that_only_reads_changes_nothing(gitea, tracked):
    units = {"repo.code": "read", "repo.issues": "read", "repo.pulls": "read"}
    team = gitea.gitea.call("boss", "POST", "/orgs/shop/teams", {"name": "readers", "units_map": units})
    gitea.gitea.call("boss", "PUT", f"/teams/{team['id']}/members/eve")
    gitea.call("boss", "PUT", "/teams/readers")
    project = tracked(gitea)
    project.comment("no write access", gitea.open_issue("eve", "DISABLED test_a (Suite)"))
    assert project.listed() == {}


@pytest.mark.parametrize("forge", ["gitlab", "jira"], indirect=True)
def test_an_edit_is_checked_against_whoever_made_it(forge, tracked):
    project = tracked(forge)
    project.flake(flaky("test_a"))
    project.issue()
    forge.edit("eve", 1, body="Platforms: all")
    project.comment("'eve' has no write access")
    project.issue(body="Platforms: linux")
    assert project.listed() == {"test_a": ["linux"]}


@pytest.mark.parametrize("forge", ["gitlab", "jira"], indirect=True)
def test_their_webhooks(forge, tracked):
    project = tracked(forge, poll_seconds=86400)
    eventually(lambda: project.channel()["last_success"])
    title = "DISABLED test_a (Suite)"
    forge.open_issue("ada", title)
    of_gitlab = {
        "object_kind": "issue",
        "project": {"path_with_namespace": "shop/code"},
        "object_attributes": {"iid": 1, "title": title},
    }
    of_jira = {"webhookEvent": "jira:issue_created", "issue": {"key": "SHOP-1", "fields": {"summary": title}}}
    body = json.dumps(of_gitlab if forge.kind == "gitlab" else of_jira).encode()
    for secret, status in (("wrong", 403), (SECRET, 202)):
        signed = {"X-Hub-Signature": "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}
        headers = {"X-Gitlab-Token": secret} if forge.kind == "gitlab" else signed
        project.server.holding(None).call("POST", project.path + "/tracker/webhook", body, headers).expect(status)
    project.comes_to_list({"test_a": []})


def test_jira_keeps_what_a_person_has_added_to_a_description(jira, tracked):
    project = tracked(jira)
    project.flake(flaky("test_a"))
    project.issue()
    note = {"type": "paragraph", "content": [{"type": "mention", "attrs": {"id": "id:eve", "text": "@eve"}}]}
    added = [{"type": "panel", "attrs": {"panelType": "info"}, "content": [note]}, {"type": "rule"}]
    was = jira.store[1]["description"]
    jira.change("ada", 1, description=was | {"content": was["content"] + added})
    project.run(flaky("test_a"), platform="mac")
    project.issue(body="Platforms: linux, mac")
    assert jira.store[1]["description"]["content"][1:] == was["content"][1:] + added


def test_a_jira_key_works_wherever_a_number_does(jira, tracked, tmp_path):
    jira.open_issue("eve", "An ordinary bug")
    project = tracked(jira)
    project.flake(flaky("test_a"))
    project.issue(2)
    assert project.items("/disabled")[0]["issue_name"] == "SHOP-2"
    assert (project.listed(fixes="SHOP-2"), list(project.listed(fixes="MAIL-2"))) == ({}, ["test_a"])
    failure = attempts("test_a", "F", "AssertionError: timed out")
    assert project.run(failure, pr=1, fixes="MAIL-2")["verdict"]["ok"]
    assert "claims to fix SHOP-2" in project.run(failure, pr=2, fixes="SHOP-2")["verdict"]["failures"][0]["reason"]
    assert project.server.call("GET", "/projects/p/search?q=SHOP-2").headers["Location"].endswith("/disabled/1")

    def command(*words):
        return deflake(*words, "--server", project.server.url, "--project", "p", "--token", ADMIN, cwd=tmp_path)

    assert "(SHOP-2)" in command("why", "SHOP-2").stdout
    assert "no disabled test has the issue MAIL-2" in command("why", "MAIL-2").stderr
    assert "not this project's tracker" in command("disable", "test_b", "--suite", "S", "--issue", "MAIL-1").stderr
    assert "SHOP-1" in command("disable", "test_b", "--suite", "S", "--issue", "SHOP-1").stdout
    assert project.items("/disabled")[1]["issue_url"] == jira.issue_url(1)


def test_comments_leave_an_accounts_writes_to_issues_across_projects_and_restarts(github, tracked):
    project = tracked(github, more=table("other.code", github))
    other = Project(project.server, "other")
    number, head = github.open_pull()
    other.run(attempts("test_a", "F"), pr=number, commit=head)
    eventually(lambda: github.notes)
    with contextlib.closing(sqlite3.connect(project.server.database, timeout=PATIENCE)) as database:
        writes = "FROM channel_notes WHERE channel = 'code' AND name LIKE '%writes'"
        (note,) = eventually(lambda: database.execute(f"SELECT content {writes}").fetchall())[0]
        project.server.stop()
        account, time = note.split("\n")
        with database:  # As if that had been the 240th.
            database.execute(
                f"UPDATE channel_notes SET content = ? WHERE name IN (SELECT name {writes})",
                ["\n".join([account, *[time] * 240])],
            )
    project.server = project.restart()
    number, head = github.open_pull()
    project.run(attempts("test_b", "F"), pr=number, commit=head)
    eventually(lambda: "Comments on pull requests wait" in (project.channel()["last_error"] or ""))
    project.flake(flaky("test_c"))
    eventually(github.issues)
    assert len(github.notes) == 1
