import hashlib
import hmac
import time

import pytest
from harness import Project, attempts, deflake, eventually
from listener import Listener


class Destination:
    def __init__(self):
        self.received, self.status, self.body = [], 200, {}
        self.listener = Listener(self.answer)

    def answer(self, request):
        status = self.status
        self.received.append(request)
        return status, self.body, {"Location": "/elsewhere"}


@pytest.fixture
def destination():
    made = Destination()
    yield made
    made.listener.close()


@pytest.fixture
def notifying(start, tmp_path, destination):
    def notifying(kind, events, more=""):
        (tmp_path / "secret").write_text("s3cret\n")
        (tmp_path / "deflake.toml").write_text(
            f'[[projects.p.notify]]\nkind = "{kind}"\nurl_env = "WHERE"\nsecret_file = "secret"\n'
            f"events = {events}\nbatch_seconds = 0.1\n{more}"
        )
        where = destination.listener.url + "/the-secret-path"
        return Project(start("--config", "deflake.toml", WHERE=where, no_proxy="127.0.0.1"), "p")

    return notifying


def flake_twice(project, *names):
    for _ in range(2):
        project.run(*(attempts(name, "FP", f"{name} failed") for name in names))


def test_a_burst_is_one_signed_webhook_that_outlasts_an_outage_and_a_restart(notifying, destination):
    destination.status = 302
    project = notifying("webhook", ["disable"])
    flake_twice(project, "test_a", "test_b", "test_c")
    project.call("DELETE", "/disabled/1").expect(200)
    channel = eventually(lambda: [item for item in project.items("/channels") if item["failing"]])[0]
    assert (channel["waiting"], channel["last_error"]) == (1, "It answered with status 302: '{}'")
    project.server.kill()
    assert "the-secret-path" not in project.server.log()

    destination.status = 200
    project = notifying("webhook", ["disable"])
    eventually(lambda: project.items("/channels")[0]["waiting"] == 0)
    assert len({(request.target, request.data) for request in destination.received}) == 1
    request = destination.received[-1]
    assert (
        request.headers["X-Deflake-Signature-256"]
        == "sha256=" + hmac.new(b"s3cret", request.data, hashlib.sha256).hexdigest()
    )
    assert [(event["event"], event["name"]) for event in request.json()["events"]] == [
        ("disable", f"test_{x}") for x in "abc"
    ]


def test_a_name_cannot_call_a_slack_channel(notifying, destination):
    flake_twice(notifying("slack", ["disable"]), "<!channel> `x` & <https://x.example|y>")
    text = eventually(lambda: destination.received)[0].json()["text"]
    assert "`&lt;!channel&gt; 'x' &amp; &lt;https://x.example|y&gt;` on `linux`" in text


def test_a_silent_platform_is_told_of_once(notifying, destination):
    project = notifying("webhook", ["silent", "disable"])
    project.run(attempts("test_a", "P"), platform="linux", time=int(time.time()))
    project.run(attempts("test_a", "P"), platform="mac")
    eventually(lambda: destination.received and project.items("/channels")[0]["waiting"] == 0)
    project.server.stop()
    notifying("webhook", ["silent", "disable"]).call("POST", "/disabled", {"name": "test_a"}).expect(201)
    eventually(lambda: len(destination.received) >= 2)
    events = [
        (event["event"], event["platform"]) for request in destination.received for event in request.json()["events"]
    ]
    assert events == [("silent", "mac"), ("disable", None)]


@pytest.mark.parametrize(
    "text, message",
    [
        (
            '[projects.p.tracker]\nrepository = "a/b"\nkind = "trac"',
            "line 3: 'kind' must be github or gitea or gitlab or jira",
        ),
        ('[projects.p.code]\nkind = "jira"', "line 2: 'kind' must be github or gitea or gitlab,"),
        (
            '[projects.p.tracker]\nkind = "jira"\nurl = "http://127.0.0.1:1"\nrepository = "SHOP"\n'
            'token = "hidden"\nuser = "a"\nstatuses = true',
            "line 7: 'statuses' needs",
        ),
        ('[projects.p.tracker]\nkind = "github"\nrepository = "a/b"', "needs one of token"),
        ('[projects.p.tracker]\nkind = "github"\nrepository = "a/b"\ntoken_file = "none"', "line 4: 'token_file'"),
        ('[[projects.p.notify]]\nkind = "slack"\nurl = "file:///hidden"', "line 3: 'url' must be an http(s)"),
        ('[[projects.p.notify]]\nkind = "webhook"\nurl = "http://127.0.0.1:1/hidden"', "needs one of secret"),
        ('[projects.p.notify]\nkind = "slack"', "two brackets"),
    ],
)
def test_a_mistake_in_a_channel_is_named(tmp_path, text, message):
    (tmp_path / "deflake.toml").write_text(text)
    done = deflake("serve", "--config", "deflake.toml", "--listen", "127.0.0.1:0", cwd=tmp_path)
    assert (done.returncode, message in done.stderr, "hidden" in done.stderr) == (1, True, False), done.stderr


def test_the_api_sets_no_destination(project):
    project.call("PATCH", "/settings", {"notify": [{"kind": "slack", "url": "http://127.0.0.1:1"}]}).expect(422)


def test_a_test_message_shows_the_real_answer(notifying, destination):
    project = notifying("slack", ["disable"])
    (channel,) = project.items("/channels")
    destination.status, destination.body = 404, "no_service at /the-secret-path"
    tried = project.call("POST", "/channels/test", name=channel["name"]).expect(200)
    assert tried == {"delivered": False, "answer": """It answered with status 404: '"no_service at /…"'"""}
    assert "nothing delivered yet" in project.server.call("GET", "/projects/p/integrations").expect(200)
    destination.status = 200
    assert project.call("POST", "/channels/test", name=channel["name"]).expect(200)["delivered"]
    assert "to try the channel" in destination.received[-1].json()["text"]
    assert "✓ working" in project.server.call("GET", "/projects/p/integrations").expect(200)
    project.call("POST", "/channels/test", name="other").expect(404)


def test_an_owner_hears_of_their_own_tests_and_gets_a_weekly_digest(notifying, destination):
    def events():
        return [event for request in destination.received for event in request.json()["events"]]

    project = notifying("webhook", ["disable", "owned", "digest"], 'owners = ["@shop/mail"]')
    project.call("PUT", "/owners", "mail/ @shop/mail\ncart/ @shop/cart").expect(200)
    project.configure(quarantine_max_days=1)
    for _ in range(2):
        project.run(
            *(
                [result | {"file": f"{name}/t.py"} for result in attempts(f"test_{name}", "FP", name)]
                for name in ("mail", "cart")
            )
        )
    (event,) = eventually(lambda: [event for event in events() if event["event"] == "disable"])
    assert (event["name"], event["owners"]) == ("test_mail", ["@shop/mail"])

    project.call("PUT", "/owners", "*.py @shop/mail").expect(200)
    eventually(lambda: ("owned", "test_cart") in [(event["event"], event["name"]) for event in events()])
    project.wait(days=7)
    project.run(attempts("test_other", "P"))
    (digest,) = eventually(lambda: [event for event in events() if event["event"] == "digest"])
    assert (digest["reason"], digest["new"]) == ("2 new, 2 overdue, 0 fixed", ["Suite::test_cart", "Suite::test_mail"])
    assert "test_mail" in project.server.call("GET", digest["url"].removeprefix(project.server.url)).expect(200)
