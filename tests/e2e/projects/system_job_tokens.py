"""CI without secrets, against an OIDC issuer of our own."""

import base64
import hashlib
import hmac
import json
import time
import urllib.parse

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from harness import ADMIN, Project, attempts, clean_environment, deflake, eventually
from listener import Listener

COMMIT = "c" * 40
OF_GITHUB = {
    "repository_id": "42",
    "repository": "shop/code",
    "event_name": "push",
    "ref": "refs/heads/main",
    "sha": COMMIT,
}
OF_GITLAB = {
    "project_id": "77",
    "project_path": "shop/code",
    "pipeline_source": "push",
    "ref": "main",
    "ref_type": "branch",
    "sha": COMMIT,
}
PULL = {"ref": "refs/pull/7/merge", "event_name": "pull_request", "head_ref": "main", "base_ref": "main"}


def encoded(value):
    return (
        base64.urlsafe_b64encode(value if isinstance(value, bytes) else json.dumps(value).encode()).decode().rstrip("=")
    )


class Issuer:
    def __init__(self):
        self.keys, self.is_down, self.asked = {}, False, []
        self.rotate()
        self.listener = Listener(self.answer)
        self.url, self.audience = self.listener.url, None

    def rotate(self):
        self.key, self.key_id = rsa.generate_private_key(65537, 2048), str(int(getattr(self, "key_id", 0)) + 1)
        modulus = self.key.public_key().public_numbers().n.to_bytes(256)
        self.keys = [{"kty": "RSA", "use": "sig", "kid": self.key_id, "n": encoded(modulus), "e": "AQAB"}]

    def token(self, claims, algorithm="RS256", key=None, **header):
        usual = {"iss": self.url, "aud": self.audience, "nbf": int(time.time()), "exp": int(time.time()) + 300}
        header = {"typ": "JWT", "alg": algorithm, "kid": self.key_id} | header
        signed = f"{encoded(header)}.{encoded(usual | claims)}".encode()
        public = self.key.public_key().public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        signature = {"none": b"", "HS256": hmac.digest(public, signed, hashlib.sha256)}.get(algorithm)
        if signature is None:
            signature = (key or self.key).sign(signed, padding.PKCS1v15(), hashes.SHA256())
        return f"{signed.decode()}.{encoded(signature)}"

    def answer(self, request):
        url = urllib.parse.urlsplit(request.target)
        self.asked.append(url.path)
        if url.path == "/job" and request.headers["Authorization"] == "Bearer the-jobs-own":
            return (
                200,
                {"value": self.token(OF_GITHUB | {"aud": dict(urllib.parse.parse_qsl(url.query))["audience"]})},
                {},
            )
        known = {
            "/.well-known/openid-configuration": {"issuer": self.url, "jwks_uri": self.url + "/keys"},
            "/keys": {"keys": self.keys},
        }
        return (200, known[url.path], {}) if url.path in known and not self.is_down else (503, {}, {})


@pytest.fixture
def issuer():
    made = Issuer()
    yield made
    made.listener.close()


@pytest.fixture
def bound(start, tmp_path, issuer):
    table = '[[projects.p.oidc]]\nkind = "{}"\nissuer = "{}"\nrepository_id = {}\n'
    (tmp_path / "deflake.toml").write_text(
        table.format("github", issuer.url, 42) + table.format("gitlab", issuer.url, 77)
    )
    server = start("--config", "deflake.toml", DEFLAKE_ADMIN_TOKEN=ADMIN, no_proxy="127.0.0.1")
    issuer.audience = server.url
    return server


def upload(server, token, project="p", **run):
    return Project(server.holding(token), project).send(
        {"results": attempts("test_a", "P")}, **{"commit": COMMIT, "branch": "main"} | run
    )


@pytest.mark.parametrize(
    "claims, run, counts_as",
    [
        (OF_GITHUB, {"branch": "work"}, (True, True, "main", None)),
        (OF_GITHUB | {"ref": "refs/heads/work"}, {}, (True, False, "work", None)),
        (OF_GITHUB | {"ref": "refs/tags/main"}, {}, (True, False, "refs/tags/main", None)),
        (OF_GITHUB | PULL, {"pr": 8, "commit": "abc"}, (True, False, "main", 7)),
        (OF_GITHUB | {"event_name": "pull_request_target"}, {}, (False, False, "main", None)),
        (OF_GITHUB | {"event_name": "workflow_run"}, {}, (False, False, "main", None)),
        (OF_GITHUB, {"commit": "abc"}, (False, False, "main", None)),
        (OF_GITLAB, {}, (True, True, "main", None)),
        (OF_GITLAB | {"pipeline_source": "parent_pipeline"}, {}, (False, False, "main", None)),
        (OF_GITLAB | {"pipeline_source": "parent_pipeline", "ref_protected": "true"}, {}, (True, True, "main", None)),
        (OF_GITLAB | {"ref_type": "tag"}, {}, (True, False, "refs/tags/main", None)),
        (OF_GITLAB | {"pipeline_source": "merge_request_event"}, {"pr": 7}, (True, False, "main", 7)),
        (OF_GITLAB | {"pipeline_source": "merge_request_event"}, {}, (False, False, "main", None)),
        (OF_GITLAB | {"project_id": "78", "job_project_id": "77"}, {}, (False, False, "main", None)),
    ],
)
def test_the_claims_say_what_a_run_is(bound, issuer, claims, run, counts_as):
    upload(bound, issuer.token(claims), **run).expect(201)
    (stored,) = Project(bound, "p").items("/runs")
    assert tuple(stored[name] for name in ("trusted", "trunk", "branch", "pr")) == counts_as


def test_a_branchs_job_speaks_for_no_other_commit_and_sets_no_owners(bound, issuer):
    of_branch = issuer.token(OF_GITHUB | {"ref": "refs/heads/work"})
    assert upload(bound, of_branch, pr=3, head="d" * 40).expect(201)["head"] is None
    for token, status in (of_branch, 403), (issuer.token(OF_GITHUB | PULL), 403), (issuer.token(OF_GITHUB), 200):
        Project(bound.holding(token), "p").call("PUT", "/owners", "* @ada").expect(status)


def test_a_token_that_is_wrong_in_any_way_is_refused(bound, issuer):
    elsewhere = Issuer()
    for token, reason in [
        (issuer.token(OF_GITHUB | {"aud": "https://other.example"}), "must have the audience"),
        (issuer.token(OF_GITHUB | {"aud": None}), "must have the audience"),
        (elsewhere.token(OF_GITHUB | {"aud": bound.url}), "takes no job tokens from"),
        (issuer.token(OF_GITHUB, key=elsewhere.key, jku=elsewhere.url + "/keys"), "wrong signature"),
        (issuer.token(OF_GITHUB, "HS256"), "must be signed with RS256"),
        (issuer.token(OF_GITHUB, "none"), "must be signed with RS256"),
        (issuer.token(OF_GITHUB | {"exp": int(time.time()) - 90}), "has expired"),
        (issuer.token(OF_GITHUB | {"exp": None}), "has expired"),
        (issuer.token(OF_GITHUB | {"nbf": int(time.time()) + 3600}), "not valid yet"),
        (issuer.token(OF_GITHUB | {"repository_id": "43"}), "is not bound"),
        (issuer.token(OF_GITLAB | {"project_id": "78"}), "is not bound"),
    ]:
        assert reason in upload(bound, token).expect(401)["detail"]
    elsewhere.listener.close()
    good = issuer.token(OF_GITHUB | {"aud": ["other", bound.url]})
    upload(bound, good, "another").expect(401)
    upload(bound, good).expect(201)
    Project(bound.holding(good), "p").call("POST", "/disabled", {"name": "test_a"}).expect(403)
    assert (elsewhere.asked, issuer.asked.count("/keys"), good in bound.log()) == ([], 1, False)


def test_keys_rotate_and_an_issuer_that_is_down_is_no_refusal(bound, issuer):
    issuer.is_down = True
    old = issuer.token(OF_GITHUB)
    assert "cannot be had" in upload(bound, old).expect(503)["detail"]
    issuer.is_down = False
    eventually(lambda: upload(bound, old).status == 201)
    issuer.rotate()
    eventually(lambda: upload(bound, issuer.token(OF_GITHUB), job="later").status == 201)
    assert "does not have" in upload(bound, old).expect(401)["detail"]


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_a_job_uploads_with_nothing_but_its_token(bound, issuer, tmp_path, system):
    (tmp_path / "report.xml").write_text('<testsuite name="S"><testcase classname="S" name="test_a"/></testsuite>')
    job = {
        "github": {"GITHUB_ACTIONS": "true", "GITHUB_SHA": COMMIT, "GITHUB_REF": "refs/heads/main"}
        | {
            "ACTIONS_ID_TOKEN_REQUEST_URL": issuer.url + "/job?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "the-jobs-own",
        },
        "gitlab": {
            "GITLAB_CI": "true",
            "CI_COMMIT_SHA": COMMIT,
            "CI_COMMIT_BRANCH": "main",
            "DEFLAKE_ID_TOKEN": issuer.token(OF_GITLAB),
        },
    }[system]
    environment = clean_environment() | job | {"no_proxy": "127.0.0.1"}
    done = deflake("upload", "report.xml", "--server", bound.url, "--project", "p", cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
    (run,) = Project(bound, "p").items("/runs")
    assert (run["trunk"], run["by"]) == (True, "job of shop/code")


@pytest.mark.parametrize(
    "lines, message",
    [
        ('kind = "github"\nrepository_id = "shop/code"', "line 3: 'repository_id' must be"),
        ('kind = "gitlab"\nrepository_id = 1\nissuer = "http://git.example"', "line 4: 'issuer' must be an https"),
    ],
)
def test_a_mistake_in_a_binding_is_named(tmp_path, lines, message):
    (tmp_path / "deflake.toml").write_text("[projects.p.oidc]\n" + lines)
    done = deflake("serve", "--config", "deflake.toml", "--listen", "127.0.0.1:0", cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
