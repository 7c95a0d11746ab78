"""A stand-in for GitHub. Each request, and each good reply, is held to GitHub's own OpenAPI file."""

import base64
import functools
import hashlib
import json
import os
import re
import threading
import time
import urllib.parse
from datetime import datetime, timezone
from pathlib import Path

import jsonschema
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from listener import HANG_UP, Listener

ROLES = {"bot": "admin", "ada": "write", "eve": "read"}
PAGE = 3  # Whatever is asked for, so that every list has pages.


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
    return make("simple-user", login=login)


def now():
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")


class FakeGitHub:
    kind, repository, token = "github", "shop/code", "the-token"

    def __init__(self):
        self.lock = threading.RLock()
        self.store, self.notes, self.events, self.pulls = {}, {}, {}, {}
        self.requests, self.faults = [], []
        self.login, self.app_key = "bot", None
        self.mishap = lambda request, carry_out: carry_out()  # A test puts its own here.
        self.listener = Listener(self.answer)
        self.url = self.listener.url

    def close(self):
        self.listener.close()
        assert self.faults == []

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
        self.pulls[number] = "abc123"
        return number, "abc123"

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
            return [dict(issue) for issue in self.store.values() if "pull_request" not in issue]

    def comments(self, number):
        with self.lock:
            return [note["body"] for note in self.notes.values() if note["issue_url"] == str(number)]

    # The API.

    def answer(self, request):
        try:
            self.requests.append((time.monotonic(), request.method, request.target))
            return self.mishap(request, lambda: self.carry_out(request))
        except Exception as error:
            self.faults.append(f"{request.method} {request.target}: {str(error)[:400]}")
            return HANG_UP

    def carry_out(self, request):
        url = urllib.parse.urlsplit(request.target)
        path, query = url.path.removeprefix("/api/v3"), dict(urllib.parse.parse_qsl(url.query))
        templates = [known for known in spec()["paths"] if re.fullmatch(re.sub(r"{[^}]+}", "[^/]+", known), path)]
        operation = spec()["paths"][min(templates, key=lambda known: known.count("{"))][request.method.lower()]
        parameters = {known["name"]: known["schema"] for known in map(resolved, operation.get("parameters", []))}
        for name, value in query.items():
            check(int(value) if value.isdigit() else value, parameters[name])
        body = request.json() if request.data else None
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            check(body, schema)
            assert body.keys() <= schema["properties"].keys()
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
            assert token == self.token
            return
        _, claims, signature = (base64.urlsafe_b64decode(part + "==") for part in token.split("."))
        self.app_key.public_key().verify(
            signature, token.rpartition(".")[0].encode(), padding.PKCS1v15(), hashes.SHA256()
        )
        claims = json.loads(claims)
        assert claims["iss"] == "42" and claims["iat"] < time.time() < claims["exp"] <= claims["iat"] + 600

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
                return make("full-repository")
            case "repos/get-collaborator-permission-level":
                return make("repository-collaborator-permission", permission=ROLES[place[1]])
            case "pulls/get":
                pull = make("pull-request")
                return pull | {"head": pull["head"] | {"sha": self.pulls[number]}} if number in self.pulls else None
            case "issues/list-for-repo":
                creator = query.get("creator")
                wanted = [issue for issue in self.store.values() if creator in (None, issue["user"]["login"])]
                return [issue for issue in reversed(wanted) if query["state"] in ("all", issue["state"])]
            case "issues/create":
                return self.store[self.open_issue(self.login, **body)]
            case "issues/get":
                return self.store.get(number)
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
