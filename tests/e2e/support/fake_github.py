"""A stand-in for GitHub. Each request, and each good reply, is held to GitHub's own OpenAPI file."""

import base64
import functools
import hashlib
import json
import os
import re
import time
import urllib.parse
from datetime import datetime, timezone
from pathlib import Path

import jsonschema
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from stand_in import PAGE, StandIn

ROLES = {"bot": "admin", "ada": "write", "eve": "read", "stranger[bot]": "none"}


def with_null(schema):
    """OpenAPI 3.0 says "nullable" where JSON Schema has a type."""
    return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") is True else schema


@functools.cache
def spec():
    path = Path(os.environ["DEFLAKE_RUNNERS"], "node_modules/@octokit/openapi/generated/api.github.com.json")
    return json.loads(path.read_text(), object_hook=with_null)


def resolved(node):
    return functools.reduce(dict.get, node["$ref"].split("/")[1:], spec()) if "$ref" in node else node


def check(value, schema):
    jsonschema.Draft4Validator({"allOf": [schema], "components": spec()["components"]}).validate(value)


def least(schema, **given):
    """The simplest value that a schema allows, with these fields."""
    schema = resolved(schema)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return least(options[-1 if given else 0], **given)
    if schema.get("type") == "object":
        return {name: least(schema["properties"][name]) for name in schema.get("required", [])} | given
    simplest = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}
    return schema.get("enum", [simplest.get(schema.get("type"))])[0]


def make(name, /, **given):
    return least({"$ref": f"#/components/schemas/{name}"}, **given)


def user(login):
    return make("simple-user", login=login, type="Bot" if login.endswith("[bot]") else "User")


def now():
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")


class FakeGitHub(StandIn):
    kind = "github"

    def __init__(self):
        super().__init__()
        self.store, self.notes, self.events, self.pulls, self.posted = {}, {}, {}, {}, []
        self.login, self.app_key = "bot", None
        self.id, self.former_name = 1, None

    # What people do and see.

    def open_issue(self, by, title, body="", labels=()):
        with self.lock:
            number = len(self.store) + 1
            fields = {"number": number, "title": title, "body": body or None, "state": "open", "labels": list(labels)}
            self.store[number] = make("issue", user=user(by), **fields)
            self.events[number] = []
            return number

    def open_pull(self):
        number = self.open_issue("eve", "DISABLED test_pull (Suite)")
        self.store[number]["pull_request"] = dict.fromkeys(["diff_url", "html_url", "patch_url", "url"])
        return number, self.push(number)

    def push(self, number):
        with self.lock:
            self.pulls[number] = hashlib.sha1(f"{number} {self.pulls.get(number)}".encode()).hexdigest()
            return self.pulls[number]

    def statuses(self, commit):
        """Each with its state, reason and link, the oldest first."""
        return [(one["state"], one["description"], one["target_url"]) for one in self.posted if one["sha"] == commit]

    def rename(self):
        self.former_name, self.repository = self.repository, "shop/renamed"

    def delete(self, number):
        self.store[number]["deleted"] = True

    def edit(self, by, number, **changes):
        with self.lock:
            if changes.get("state", self.store[number]["state"]) != self.store[number]["state"]:
                event = "closed" if changes["state"] == "closed" else "reopened"
                self.events[number].append(make("locked-issue-event", event=event, actor=user(by), created_at=now()))
            self.store[number] |= changes

    def merge_fix(self, by, number):
        """A pull request whose description says so closes the issue, and that event names no commit."""
        pull = dict.fromkeys(["diff_url", "html_url", "patch_url", "url"]) | {"merged_at": now()}
        with self.lock:
            source = {"issue": make("issue", pull_request=pull)}
            self.events[number].append(make("timeline-cross-referenced-event", event="cross-referenced", source=source))
            self.edit(by, number, state="closed")

    def issues(self):
        with self.lock:
            issues = [issue for issue in self.store.values() if "pull_request" not in issue]
            return [issue | {"assigned": [one["login"] for one in issue.get("assignees", [])]} for issue in issues]

    def comments(self, number):
        with self.lock:
            return [note["body"] for note in self.notes.values() if note["issue_url"] == str(number)]

    # The API.

    def carry_out(self, request):
        url = urllib.parse.urlsplit(request.target)
        path, query = url.path.removeprefix("/api/v3"), dict(urllib.parse.parse_qsl(url.query))
        if request.headers["Authorization"] == f"Bearer {self.revoked}":
            return 401, {"message": "Bad credentials"}, {}
        if rest := re.match(f"/repos/{self.former_name}($|/.*)", path):
            moved = {"Location": f"{self.url}/api/v3/repositories/{self.id}{rest[1]}"}
            return 301 if request.method == "GET" else 307, {"message": "Moved Permanently"}, moved
        path = path.replace(f"/repositories/{self.id}", f"/repos/{self.repository}")
        templates = [known for known in spec()["paths"] if re.fullmatch(re.sub(r"{[^}]+}", "[^/]+", known), path)]
        operation = spec()["paths"][min(templates, key=lambda known: known.count("{"))][request.method.lower()]
        parameters = {known["name"]: known["schema"] for known in map(resolved, operation.get("parameters", []))}
        for name, value in query.items():
            check(int(value) if value.isdigit() else value, parameters[name])
        body = request.json() if request.data else None
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            check(body, schema)
            assert body.keys() <= schema["properties"].keys() and len(body.get("description", "")) <= 140
            assert len(body.get("title", "")) <= 256 and len(body.get("body", "")) <= 65536
        assert request.headers["User-Agent"]
        self.authenticate(request.headers["Authorization"].removeprefix("Bearer "), path)

        with self.lock:
            reply = self.operate(operation["operationId"], path.split("/")[4:], query, body)
            if reply is None:
                return 404, {"message": "Not Found"}, {}
            reply, headers = json.loads(json.dumps(reply)), {}
        if isinstance(reply, list):
            page = int(query.get("page", 1))
            if len(reply) > page * PAGE:
                following = urllib.parse.urlencode(query | {"page": page + 1})
                headers["Link"] = f'<{self.url}{url.path}?{following}>; rel="next"'
            reply = reply[(page - 1) * PAGE : page * PAGE]
            headers["ETag"] = f'"{hashlib.sha1(json.dumps([reply, headers]).encode()).hexdigest()}"'
            if request.headers["If-None-Match"] == headers["ETag"]:
                return 304, None, headers
        status = 201 if request.method == "POST" else 200
        check(reply, resolved(operation["responses"][str(status)])["content"]["application/json"]["schema"])
        return status, reply, headers

    def authenticate(self, token, path):
        if not path.startswith("/app") and not path.endswith("/installation"):
            assert token in (self.token, self.revoked)
            return
        _, claims, signature = (base64.urlsafe_b64decode(part + "==") for part in token.split("."))
        self.app_key.public_key().verify(
            signature, token.rpartition(".")[0].encode(), padding.PKCS1v15(), hashes.SHA256()
        )
        claims = json.loads(claims)
        assert claims["iss"] == "42" and claims["iat"] < time.time() < claims["exp"] <= claims["iat"] + 600

    def pull(self, schema, number):
        made = make(schema, number=number)
        return made | {"head": made["head"] | {"sha": self.pulls[number]}}

    def operate(self, operation, place, query, body):
        number = next((int(word) for word in place if word.isdigit()), None)
        match operation:
            case "users/get-authenticated":
                return make("public-user", login=self.login)
            case "apps/get-authenticated":
                return make("integration", slug="deflake", owner=user("ada"))
            case "apps/get-repo-installation":
                return make("installation", id=7, repository_selection="all")
            case "apps/create-installation-access-token":
                return make("installation-token", token=self.token, expires_at="2999-01-01T00:00:00Z")
            case "repos/get":
                return make("full-repository", id=self.id, full_name=self.repository)
            case "repos/get-collaborator-permission-level":
                return make("repository-collaborator-permission", permission=ROLES[urllib.parse.unquote(place[1])])
            case "pulls/get":
                return self.pull("pull-request", number) if number in self.pulls else None
            case "pulls/list":
                return [self.pull("pull-request-simple", one) for one in reversed(self.pulls)]
            case "repos/create-commit-status":
                assert self.app_key is None and body["context"] == "deflake"
                self.posted.append(body | {"sha": place[1]})
                return make("status")
            case "checks/create":
                assert self.app_key and body["name"] == "deflake" and len(body["output"]["annotations"]) <= 50
                shown = {"description": body["output"]["title"], "target_url": body["details_url"]}
                self.posted.append(body | shown | {"sha": body["head_sha"], "state": body.get("conclusion", "pending")})
                return make("check-run")
            case "issues/add-assignees":
                able = [user(name) for name in body["assignees"] if ROLES.get(name) in ("write", "admin")]
                self.store[number]["assignees"] = self.store[number].get("assignees", []) + able
                return self.store[number]
            case "issues/list-for-repo":
                creator = query.get("creator")
                wanted = [issue for issue in self.store.values() if creator in (None, issue["user"]["login"])]
                return [
                    issue
                    for issue in reversed(wanted)
                    if query["state"] in ("all", issue["state"]) and "deleted" not in issue
                ]
            case "issues/create":
                return self.store[self.open_issue(self.login, **body)]
            case "issues/get":
                return None if "deleted" in self.store.get(number, {}) else self.store.get(number)
            case "issues/update":
                self.edit(self.login, number, **body)
                return self.store[number]
            case "issues/list-events-for-timeline":
                return self.events[number]
            case "issues/list-comments":
                return [note for note in self.notes.values() if note["issue_url"] == str(number)]
            case "issues/create-comment":
                made = make(
                    "issue-comment", id=2**40 + len(self.requests), user=user(self.login), issue_url=str(number)
                )
                return self.notes.setdefault(made["id"], made | body)
            case "issues/get-comment":
                return self.notes.get(number)
            case "issues/update-comment":
                self.notes[number] |= body
                return self.notes[number]
        raise AssertionError(f"{operation} is not faked")
