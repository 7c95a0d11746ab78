import json
import signal
import ssl
import urllib.request

import pytest
from harness import (
    ADMIN,
    Project,
    attempts,
    causes,
    clean_environment,
    deflake,
    eventually,
    make_certificate,
    names,
    stored_bytes,
)
from raw import REPORT, answer, head, open_socket

SSO = ["--sso-header", "X-Forwarded-User", "--sso-maintainers", "*@qa.example", "--sso-admins", "root@example"]


def client(server, *words, token=ADMIN):
    return deflake(*words, env=clean_environment(DEFLAKE_SERVER=server.url, DEFLAKE_TOKEN=token, no_proxy="*"))


def what_is_allowed(project):
    replies = {
        "list": project.call("GET", "/disabled"),
        "read": project.call("GET", "/flaky"),
        "upload": project.send(REPORT),
        "disable": project.call("POST", "/disabled", {"name": "test_b"}),
        "settings": project.call("PATCH", "/settings", {}),
    }
    assert {reply.status for reply in replies.values()} <= {200, 201, 403 if project.server.token else 401}
    return [name for name, reply in replies.items() if reply.status < 400]


def test_each_role_has_its_rights_and_only_in_its_project(guarded):
    for name in "pq":
        Project(guarded, name).send(REPORT).expect(201)
    for role, allowed in {
        "read": ["list", "read"],
        "upload_untrusted": ["list", "upload"],
        "upload": ["list", "read", "upload"],
        "maintain": ["list", "read", "upload", "disable"],
        "admin": ["list", "read", "upload", "disable", "settings"],
    }.items():
        holder = guarded.grant(role)
        assert what_is_allowed(Project(holder, "p")) == allowed
        assert what_is_allowed(Project(holder, "q")) == []
        assert names(holder.call("GET", "/api/v1/projects").body["items"]) == (["p"] if "read" in allowed else [])
        holder.call("GET", "/metrics").expect(403)
    assert what_is_allowed(Project(guarded.holding(None), "p")) == []
    guarded.grant("read", "*").call("GET", "/metrics").expect(200)
    guarded.holding("wrong").call("GET", "/healthz").expect(200)


def test_a_public_project_is_read_by_anyone(guarded):
    Project(guarded, "p").configure(public=True)
    Project(guarded, "q").configure(public=False)
    stranger = guarded.holding(None)
    assert what_is_allowed(Project(stranger, "p")) == ["list", "read"]
    assert names(stranger.call("GET", "/api/v1/projects").body["items"]) == ["p"]
    assert Project(stranger, "q").call("GET", "/runs").body == Project(stranger, "none").call("GET", "/runs").body


def test_a_token_is_shown_once_stored_hashed_and_revoked_at_once(start):
    server = start("--log-level", "debug", DEFLAKE_ADMIN_TOKEN=ADMIN)
    secret = client(server, "token", "create", "ada", "--project", "p", "--role", "maintain").stdout.strip()
    project = Project(server.holding(secret), "p")
    project.call("POST", "/disabled", {"name": "test_a"}).expect(201)
    project.call("GET", "/disabled", token=secret).expect(400)
    assert [decision["by"] for decision in project.items("/decisions")] == ["ada"]
    listed = client(server, "token", "list").stdout
    assert listed.splitlines()[1].split()[:4] == ["1", "ada", "p", "maintain"]

    assert client(server, "token", "revoke", 1).stdout == "Token 1 (ada) is revoked\n"
    assert "was revoked" in project.call("GET", "/disabled").expect(401)["detail"]
    server.stop()
    for text in (listed.encode(), server.log().encode(), stored_bytes(server)):
        assert secret[5:].encode() not in text and ADMIN.encode() not in text
    start().call("GET", "/api/v1/projects/p/disabled").expect(401)


def test_a_projects_admin_manages_only_its_tokens(guarded):
    guarded.grant("read", "q")
    admin = guarded.grant("admin", "p")
    admin.grant("upload", "p", "ci")
    for project in ("q", "*"):
        admin.call("POST", "/api/v1/tokens", {"name": "x", "project": project, "role": "read"}).expect(403)
    assert names(admin.call("GET", "/api/v1/tokens").body["items"]) == ["admin holder", "ci"]
    admin.call("DELETE", "/api/v1/tokens/1").expect(404)
    guarded.grant("maintain").call("GET", "/api/v1/tokens").expect(403)
    for wanted in ({"role": "owner"}, {"name": ""}, {"name": "deflake"}, {"project": ""}, {"role": "upload_untrusted"}):
        guarded.call("POST", "/api/v1/tokens", {"name": "x", "role": "read"} | wanted).expect(422)


def test_the_first_token_cannot_lock_everyone_out(start):
    server = start()
    server.call("POST", "/api/v1/tokens", {"name": "ci", "project": "p", "role": "upload"}).expect(409)
    admin = server.grant("admin", "*")
    server.call("GET", "/api/v1/tokens").expect(401)
    admin.call("GET", "/api/v1/tokens").expect(200)


def test_a_stranger_is_refused_before_the_body(guarded):
    with open_socket(guarded) as connection:
        connection.sendall(head(Project(guarded, "p"), "Expect: 100-continue", "Content-Length: 999"))
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_an_upload_with_a_wrong_token_fails_its_job(guarded, tmp_path):
    (tmp_path / "report.json").write_bytes(REPORT)
    flags = ["--project", "p", "--commit", "abc", "--cache-dir", tmp_path]
    done = client(guarded, "upload", *flags, tmp_path / "report.json", token="stale")
    assert (done.returncode, "not one of this server's" in done.stderr) == (1, True)
    assert client(guarded, "flush", "--cache-dir", tmp_path).stdout == "Sent 0 uploads\n"


def test_an_untrusted_run_gets_its_verdict_and_is_evidence_for_no_one(guarded):
    trusted, fork = Project(guarded, "p"), Project(guarded.grant("upload_untrusted"), "p")
    trusted.call("POST", "/disabled", {"match": "pattern", "file": "gpu/*"}).expect(201)
    planted = [{"suite": "Suite", "name": "test_real", "status": "passed", "file": "gpu/a.py", "selector": "--evil"}]
    for commit in ("aaa", "bbb", "ccc"):
        ran = fork.run(attempts("test_a", "FP"), planted, commit=commit)
        assert (causes(ran), ran["trusted"], ran["trunk"]) == ({"test_a": "flaky"}, False, False)
    assert trusted.call("GET", "/disabled", format="pytest").body.strip() == ""
    assert causes(trusted.run(attempts("test_real", "F"), commit="aaa")) == {"test_real": "new"}
    assert (trusted.items("/flaky"), len(trusted.items("/decisions"))) == ([], 1)


def test_untrusted_uploads_are_limited_for_each_token(start):
    server = start("--max-untrusted-per-minute", 1, "--max-untrusted-upload-mib", 1, DEFLAKE_ADMIN_TOKEN=ADMIN)
    fork = Project(server.grant("upload_untrusted"), "p")
    refused = eventually(lambda: (reply := fork.send(REPORT)).status == 429 and reply)
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    fork.get("/disabled")
    Project(server.grant("upload_untrusted"), "p").send(REPORT + b" " * (2 << 20)).expect(413)
    Project(server, "p").send(REPORT + b" " * (2 << 20)).expect(201)


@pytest.mark.parametrize(
    "header",
    [
        "Host: rebound.example",
        "Host: localhost.example",
        "Origin: https://other.example",
        "Origin: http://localhost:1",
        "Origin: null",
        "X-Forwarded-For: 10.0.0.1",
        "Forwarded: for=10.0.0.1",
        "Via: 1.1 proxy",
    ],
)
def test_an_open_server_answers_only_this_machine(project, header):
    headers = dict([header.split(": ")])
    assert "DEFLAKE_ADMIN_TOKEN" in project.call("GET", "/disabled", None, headers).expect(403)["detail"]
    project.send(REPORT, headers).expect(403)


def test_an_open_server_answers_a_tunnel_and_its_own_pages(project):
    project.send(REPORT, {"Host": "localhost:9", "Origin": "http://localhost:9"}).expect(201)
    with open_socket(project.server) as connection:
        connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert answer(connection)[0] == 200


def test_a_proxy_names_the_user(start):
    project = Project(start(*SSO, "--sso-proxies", "::1, 127.0.0.0/8"), "p")

    def disable(user, **headers):
        return project.call("POST", "/disabled", {"name": "test_a"}, {"X-Forwarded-User": user} | headers).status

    own = {"Origin": project.server.url}
    assert [disable(user, **own) for user in ("", "bo@example", "x, eve@qa.example")] == [401, 403, 401]
    assert [disable("Ada@QA.example", **source) for source in ({}, {"Origin": "https://x.example"}, own)] == [
        403,
        403,
        201,
    ]
    log = project.call("GET", "/decisions", None, {"X-Forwarded-User": "bo@example"}).expect(200)
    assert log["items"][0]["by"] == "Ada@QA.example"


def test_the_users_header_is_believed_from_no_one_else(start, tmp_path):
    server = start(*SSO, "--sso-proxies", "127.0.0.2/31")
    server.call("GET", "/api/v1/tokens", None, {"X-Forwarded-User": "root@example"}).expect(401)
    assert "--sso-proxies" in deflake("serve", *SSO, cwd=tmp_path).stderr


def test_tls_and_a_renewed_certificate(start, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = start("--tls-cert", certificate, "--tls-key", key, DEFLAKE_ADMIN_TOKEN=ADMIN)

    def upload(commit):
        handlers = (
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate)),
        )
        url = f"{server.url}/api/v1/projects/p/runs?commit={commit}"
        request = urllib.request.Request(url, REPORT + b" " * 300_000, {"Authorization": f"Bearer {ADMIN}"})
        with urllib.request.build_opener(*handlers).open(request) as response:
            return json.load(response)["url"]

    assert upload("abc").startswith("https://127.0.0.1:")
    old_key = key.read_bytes()
    make_certificate(tmp_path)
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "read the certificate again" in server.log())
    assert upload("def").endswith("/2")
    assert client(server, "token", "list", "--cacert", certificate).returncode == 0

    key.write_bytes(old_key)
    refused = deflake("serve", "--tls-cert", certificate, "--tls-key", key, cwd=tmp_path)
    assert (refused.returncode, "not that certificate's key" in refused.stderr) == (1, True)


def test_a_fork_changes_neither_the_order_of_trunk_nor_its_history(guarded):
    project, fork = Project(guarded, "p"), Project(guarded.grant("upload_untrusted"), "p")
    fork.run(attempts("test_a", "P"), commit="fff")
    for letters in "PFFF":
        project.run(attempts("test_a", letters))
    project.run(attempts("test_a", "P"), commit="fff")
    assert project.get("/overview")["broken"] == []
    fork.run(
        [{"suite": "Suite", "name": "test_a", "status": "passed", "variant": str(n)} for n in range(6001)], commit="eee"
    )
    assert [commit["commit"] for commit in project.get("/tests/1/history")["commits"]][-2:] == ["c000004", "fff"]
    fork.call("GET", "/disabled", progress="true").expect(403)


def test_a_newer_untrusted_push_keeps_a_pull_request_from_passing(guarded):
    project, fork = Project(guarded, "p"), Project(guarded.grant("upload_untrusted"), "p")
    project.run(attempts("test_a", "P"), pr=5, commit="aaa")
    fork.run(attempts("test_a", "F"), pr=5, commit="bbb")
    assert (project.get("/pulls/5")["status"], project.get("/commits/bbb")["trusted"]) == ("pending", False)
