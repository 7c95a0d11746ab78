"""A stand-in for Jira Cloud, after its API's documentation. Each text is held to Atlassian's own schema."""

import base64
import functools
import json
import os
import re
from pathlib import Path

import jsonschema
from stand_in import PAGE, StandIn

ID = "10007"
STATUSES = {
    "1": ("To Do", "new"),
    "3": ("In Progress", "indeterminate"),
    "5": ("Won't Do", "done"),
    "6": ("Done", "done"),
}
NOT_FOUND = 404, {"errorMessages": ["Issue does not exist or you do not have permission to see it."], "errors": {}}, {}


@functools.cache
def validator():
    schema = json.loads(Path(os.environ["DEFLAKE_RUNNERS"], "adf-schema.json").read_text())
    return jsonschema.Draft4Validator(schema)


def checked(document):
    validator().validate(document)
    assert len(json.dumps(document, separators=(",", ":"))) <= 32767
    return document


def document(text):
    """As its editor would store what a person types."""
    blocks = []
    for found in re.finditer(r"(?ms)^(`{3,})\n(.*?)\n\1$|((?:(?!```)[^\n]+\n?)+)", text.replace("\r", "")):
        if found[1]:
            blocks.append({"type": "codeBlock", "content": [{"type": "text", "text": found[2]}]})
            continue
        lines = [[{"type": "hardBreak"}, {"type": "text", "text": line}] for line in found[3].splitlines()]
        blocks.append({"type": "paragraph", "content": [node for line in lines for node in line][1:]})
    return {"type": "doc", "version": 1, "content": blocks}


def markdown(node):
    parts = [markdown(child) for child in node.get("content", [])]
    match node["type"]:
        case "text":
            forms = {"code": "`{}`", "strong": "**{}**", "link": "[{}]({href})"}
            return functools.reduce(
                lambda text, mark: forms[mark["type"]].format(text, **mark.get("attrs", {})),
                node.get("marks", []),
                node["text"],
            )
        case "hardBreak":
            return "\n"
        case "codeBlock":
            fence = "`" * (4 if "```" in "".join(parts) else 3)
            return "\n".join([fence, *parts, fence])
        case "doc":
            return "\n\n".join(parts)
        case "paragraph":
            return "".join(parts)
    return "\n".join(parts)


def user(name):
    return {
        "accountId": f"id:{name}",
        "displayName": name,
        "accountType": "app" if name == "automation" else "atlassian",
    }


def status(id):
    return {"id": id, "name": STATUSES[id][0], "statusCategory": {"key": STATUSES[id][1]}}


class FakeJira(StandIn):
    kind, repository = "jira", "SHOP"

    def __init__(self):
        super().__init__()
        self.options = {"user": "bot@example.com"}
        self.store, self.history, self.notes = {}, {}, {}
        self.keys = ["SHOP"]

    def issue_url(self, number):
        return f"{self.url}/browse/{self.repository}-{number}"

    # What people do and see.

    def open_issue(self, by, title, body="", **fields):
        with self.lock:
            number = len(self.store) + 1
            usual = {
                "summary": title,
                "description": document(body) if body else None,
                "status": status("1"),
                "labels": [],
            }
            self.store[number] = usual | {"creator": user(by), "assignee": None, "project": {"id": ID}} | fields
            self.history[number], self.notes[number] = [], []
            return number

    def change(self, by, number, **fields):
        with self.lock:
            was = self.store[number]["status"]["id"]
            items = [
                {"field": name} | ({"from": was, "to": value["id"]} if name == "status" else {})
                for name, value in fields.items()
            ]
            self.history[number].append({"author": user(by), "items": items})
            self.store[number] |= fields

    def edit(self, by, number, body=None, state=None):
        if state:
            self.change(by, number, status=status("6" if state == "closed" else "3"))
        if body:
            self.change(by, number, description=document(body))

    def merge_fix(self, by, number):
        self.edit("automation", number, state="closed")

    def delete(self, number):
        self.store[number]["project"] = {"id": "10008"}  # It has moved, and still answers to its old key.

    def rename(self):
        self.keys.append("STORE")
        self.repository = "STORE"

    def issues(self):
        with self.lock:
            return [
                {"number": number, "title": issue["summary"], "body": markdown(issue["description"] or document(""))}
                | {
                    "state": "closed" if issue["status"]["statusCategory"]["key"] == "done" else "open",
                    "labels": [label.replace(":-", ": ") for label in issue["labels"]],
                }
                | {"assigned": [issue["assignee"]["displayName"]] if issue["assignee"] else []}
                for number, issue in self.store.items()
            ]

    def comments(self, number):
        return [markdown(note["body"]) for note in self.notes[number]]

    # The API.

    def carry_out(self, request):
        if (
            request.headers["Authorization"]
            != "Basic " + base64.b64encode(f"bot@example.com:{self.token}".encode()).decode()
        ):
            if "/search/jql" in request.target:
                return 200, {"issues": [], "isLast": True}, {}
            return (
                (401, b"Client must be authenticated to access this resource.", {})
                if "/myself" in request.target
                else NOT_FOUND
            )

        def pages(given, name, items):
            start = int(given["startAt"])
            return 200, {"startAt": start, "total": len(items), name: items[start : start + PAGE]}, {}

        def assignable(given):
            known = {"id:ada": "ada", "ada@example.com": "ada", "id:bot": "bot"}.get(
                given.get("accountId") or given["query"]
            )
            return 200, [user(known)] if known else [], {}

        keys = "|".join(self.keys)
        issue = rf"/issue/(?:{keys})-(\d+)"
        routes = [
            ("GET", "/myself", "", lambda _: (200, user("bot"), {})),
            ("GET", f"/project/(?:{keys}|{ID})", "", lambda _: (200, {"id": ID, "key": self.repository}, {})),
            ("GET", "/user/assignable/search", "project accountId query", assignable),
            ("GET", r"/status/(\d+)", "", lambda _, id: (200, status(str(id)), {})),
            ("GET", "/search/jql", "jql fields maxResults nextPageToken", self.search),
            ("POST", "/issue", "fields", self.create),
            (
                "GET",
                issue,
                "fields",
                lambda given, number: (200, self.shown(given, number), {}) if number in self.store else NOT_FOUND,
            ),
            ("PUT", issue, "fields", self.update),
            (
                "PUT",
                issue + "/assignee",
                "accountId",
                lambda given, number: (204, self.change("bot", number, assignee=user(given["accountId"][3:])), {}),
            ),
            (
                "GET",
                issue + "/transitions",
                "",
                lambda _, number: (200, {"transitions": [{"id": id + "1", "to": status(id)} for id in STATUSES]}, {}),
            ),
            ("POST", issue + "/transitions", "transition", self.move),
            (
                "GET",
                issue + "/changelog",
                "startAt maxResults",
                lambda given, number: pages(given, "values", self.history[number]),
            ),
            (
                "GET",
                issue + "/comment",
                "startAt maxResults",
                lambda given, number: pages(given, "comments", self.notes[number]),
            ),
            ("POST", issue + "/comment", "body", self.comment),
        ]
        return self.route(request, "/rest/api/3", routes)

    def shown(self, given, number):
        fields = {name: self.store[number][name] for name in given["fields"].split(",")}
        return {"id": str(20000 + number), "key": f"{self.repository}-{number}", "fields": fields}

    def search(self, given):
        """Its index lags: no issue is ten minutes old yet, and the bot's own show only once they have changed."""
        condition = r"(updated >= -\d+m|statusCategory != Done|created [<>]= -\d+m|creator = currentUser\(\))"
        assert re.fullmatch(rf"project = {ID}( AND {condition})+ ORDER BY key( DESC)?", given["jql"])
        found = [
            self.shown(given, number)
            for number, issue in self.store.items()
            if issue["project"]["id"] == ID
            and "created <=" not in given["jql"]
            and (self.history[number] or issue["creator"] != user("bot"))
            and not ("Done" in given["jql"] and issue["status"]["statusCategory"]["key"] == "done")
        ]
        start = int(given.get("nextPageToken", "t0")[1:])
        more = {"nextPageToken": f"t{start + PAGE}"} if len(found) > start + PAGE else {"isLast": True}
        return 200, {"issues": found[start : start + PAGE]} | more, {}

    def create(self, given):
        fields = given["fields"]
        assert (
            fields.keys() == {"project", "issuetype", "summary", "description", "labels"}
            and len(fields["summary"]) <= 255
        )
        assert (fields["project"], fields["issuetype"]) == ({"id": ID}, {"name": "Bug"}) and " " not in "".join(
            fields["labels"]
        )
        number = self.open_issue(
            "bot", fields["summary"], description=checked(fields["description"]), labels=fields["labels"]
        )
        return 201, {"id": str(20000 + number), "key": f"{self.repository}-{number}"}, {}

    def update(self, given, number):
        assert given["fields"].keys() <= {"summary", "description"} and self.store[number]["status"]["id"] != "6"
        checked(given["fields"].get("description", document("")))
        return 204, self.change("bot", number, **given["fields"]), {}

    def move(self, given, number):
        assert given["transition"]["id"] in ("11", "61")
        return 204, self.change("bot", number, status=status(given["transition"]["id"][0])), {}

    def comment(self, given, number):
        self.notes[number].append(
            {"id": str(len(self.requests)), "author": user("bot"), "body": checked(given["body"])}
        )
        return 201, self.notes[number][-1], {}
