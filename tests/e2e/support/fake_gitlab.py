"""A stand-in for GitLab, after its API's documentation and the source of its commit statuses."""

import hashlib
import re
import urllib.parse

from stand_in import PAGE, StandIn

USERS = {"bot": (1, 30), "ada": (2, 30), "eve": (3, 20)}  # Each with its id and its role. eve is a reporter.
ID = 77
NOT_FOUND = 404, {"message": "404 Not found"}, {}
PAGES = "per_page page "


class FakeGitLab(StandIn):
    kind = "gitlab"

    def __init__(self):
        super().__init__()
        self.store, self.events, self.notes, self.requests_to_merge, self.pipelines = {}, {}, [], {}, []
        self.former_name = None

    def issue_url(self, number):
        return f"{self.url}/{self.repository}/-/issues/{number}"

    # What people do and see.

    def open_issue(self, by, title, body="", labels=()):
        with self.lock:
            number = len(self.store) + 1
            fields = {"title": title, "description": body or None, "state": "opened", "labels": list(labels)}
            self.store[number] = {
                "id": 900 + number,
                "iid": number,
                "author": {"username": by},
                "assignees": [],
            } | fields
            self.events[number] = []
            return number

    def edit(self, by, number, title=None, body=None, state=None, merge_request=None):
        with self.lock:
            issue = self.store[number]
            for field, value, note in (
                ("title", title, "changed title from a to b"),
                ("description", body, "changed the description"),
            ):
                if value is not None:
                    issue[field] = value.replace("\r", "").strip()
                    self.add_note(by, ("issues", number), note, system=True)
            if state and (state == "closed") != (issue["state"] == "closed"):
                issue["state"] = "closed" if state == "closed" else "opened"
                event = {"user": {"username": by}, "state": "closed" if state == "closed" else "reopened"}
                cause = {"source_commit": None, "source_merge_request_id": merge_request}
                self.events[number].append({"id": len(self.events[number]) + 1} | event | cause)

    def merge_fix(self, by, number):
        self.edit(by, number, state="closed", merge_request=5)

    def delete(self, number):
        self.store[number]["deleted"] = True

    def rename(self):
        self.former_name, self.repository = self.repository, "shop/moved/code"

    def open_pull(self):
        with self.lock:
            number = 101 + len(self.requests_to_merge)  # They are numbered apart from issues.
            self.requests_to_merge[number] = {"iid": number, "target_project_id": ID, "sha": ""}
            return number, self.push(number)

    def push(self, number):
        with self.lock:
            request = self.requests_to_merge[number]
            request["sha"] = hashlib.sha1(f"{number} {request['sha']}".encode()).hexdigest()
            return self.run_pipeline(number, request["sha"], "head")["sha"]

    def run_pipeline(self, number, commit, kind):
        with self.lock:
            pipeline = self.add_pipeline(commit, f"refs/merge-requests/{number}/{kind}")
            self.requests_to_merge[number]["head_pipeline"] = pipeline
            return pipeline

    def statuses(self, commit):
        names = {"running": "pending", "failed": "failure"}
        jobs = [job for pipeline in self.pipelines if pipeline["sha"] == commit for job in pipeline["jobs"]]
        return [(names.get(job["state"], job["state"]), job["description"], job["target_url"]) for job in jobs]

    def issues(self):
        with self.lock:
            return [
                {
                    "number": issue["iid"],
                    "title": issue["title"],
                    "body": issue["description"],
                    "labels": issue["labels"],
                }
                | {
                    "state": issue["state"].replace("opened", "open"),
                    "assigned": [one["username"] for one in issue["assignees"]],
                }
                for issue in self.store.values()
            ]

    def comments(self, number):
        return [note["body"] for note in self.notes if note["on"][1] == number and not note["system"]]

    # The API.

    def add_pipeline(self, commit, ref):
        self.pipelines.append(
            {"id": 500 + len(self.pipelines), "project_id": ID, "sha": commit, "ref": ref, "jobs": []}
        )
        return self.pipelines[-1]

    def add_note(self, by, on, body, system=False):
        self.notes.append(
            {"id": len(self.notes) + 1, "on": on, "author": {"username": by}, "body": body, "system": system}
        )
        return self.notes[-1]

    def carry_out(self, request):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return 401, {"error": "invalid_token", "error_description": "Token was revoked."}, {}
        if request.target == "/api/v4/projects/" + urllib.parse.quote(self.former_name or "none", safe=""):
            return (
                301,
                {"message": "This resource has been moved permanently"},
                {"Location": f"{self.url}/api/v4/projects/{ID}"},
            )
        for text in (request.json().get(name, "") for name in ("description", "body") if request.data):
            assert not re.search("^/", text.replace("\r", ""), re.M), "It would run as a quick action"

        def pages(given, items):
            page, path = int(given.get("page", 1)), request.target.partition("?")[0]
            following = f'<{self.url}{path}?{urllib.parse.urlencode(given | {"page": page + 1})}>; rel="next"'
            return 200, items[(page - 1) * PAGE : page * PAGE], {"Link": following} if len(items) > page * PAGE else {}

        def one(thing):
            return (200, thing, {}) if thing and "deleted" not in thing else NOT_FOUND

        def notes(given, *on):
            found = [note for note in self.notes if note["on"] == on]
            return pages(given, found if given.get("sort") == "asc" else found[::-1])

        own = f"/projects/(?:{ID}|{urllib.parse.quote(self.repository, safe='')})"
        thread = own + r"/(issues|merge_requests)/(\d+)/notes"
        members = {id: {"id": id, "username": name, "access_level": role} for name, (id, role) in USERS.items()}
        routes = [
            ("GET", "/user", "", lambda _: one({"username": "bot"})),
            (
                "GET",
                "/users",
                "username search",
                lambda given: pages(
                    given, [user for user in members.values() if user["username"] == given.get("username")]
                ),
            ),
            ("GET", own, "", lambda _: one({"id": ID, "path_with_namespace": self.repository})),
            ("GET", own + r"/members/all/(\d+)", "", lambda _, id: one(members.get(id))),
            (
                "GET",
                own + "/issues",
                PAGES + "state scope updated_after",
                lambda given: pages(given, self.listed(given)),
            ),
            ("POST", own + "/issues", "title description labels", self.create),
            ("GET", own + r"/issues/(\d+)", "", lambda _, number: one(self.store.get(number))),
            ("PUT", own + r"/issues/(\d+)", "title description state_event assignee_ids", self.update),
            (
                "GET",
                own + r"/issues/(\d+)/resource_state_events",
                PAGES,
                lambda given, number: pages(given, self.events[number]),
            ),
            ("GET", thread, PAGES + "sort", notes),
            ("POST", thread, "body", lambda given, *on: (201, self.add_note("bot", on, given["body"]), {})),
            ("GET", thread + r"/(\d+)", "", lambda _, kind, number, id: one(self.notes[id - 1])),
            (
                "PUT",
                thread + r"/(\d+)",
                "body",
                lambda given, kind, number, id: self.notes[id - 1].update(given) or one(self.notes[id - 1]),
            ),
            (
                "GET",
                own + "/merge_requests",
                PAGES + "state order_by",
                lambda given: pages(
                    given,
                    [{"iid": number, "sha": its["sha"]} for number, its in reversed(self.requests_to_merge.items())],
                ),
            ),
            ("GET", own + r"/merge_requests/(\d+)", "", lambda _, number: one(self.requests_to_merge.get(number))),
            (
                "GET",
                own + "/pipelines",
                PAGES + "sha",
                lambda given: pages(
                    given, [its for its in self.pipelines[::-1] if given.get("sha") in (None, its["sha"])]
                ),
            ),
            ("GET", own + r"/pipelines/(\d+)", "", lambda _, id: one(self.pipelines[id - 500])),
            (
                "POST",
                own + "/statuses/([0-9a-f]{40})",
                "name state description target_url pipeline_id ref",
                self.post_status,
            ),
        ]
        return self.route(request, "/api/v4", routes)

    def listed(self, given):
        issues = [issue for issue in reversed(self.store.values()) if "deleted" not in issue]
        own = [
            issue for issue in issues if given.get("scope") != "created_by_me" or issue["author"]["username"] == "bot"
        ]
        return [issue for issue in own if given.get("state") in (None, issue["state"])]

    def create(self, given):
        assert len(given["title"]) <= 255
        labels = filter(None, given["labels"].split(","))
        return 201, self.store[self.open_issue("bot", given["title"], given["description"], labels)], {}

    def update(self, given, number):
        state = {None: None, "close": "closed", "reopen": "open"}[given.get("state_event")]
        self.edit("bot", number, given.get("title"), given.get("description"), state)
        if "assignee_ids" in given:
            named = [name for name, (id, _) in USERS.items() if id in given["assignee_ids"]]
            self.store[number]["assignees"] = [{"username": name} for name in named]
        return 200, self.store[number], {}

    def post_status(self, given, commit):
        assert given["state"] in ("pending", "running", "success", "failed") and given["name"] == "deflake"
        assert len(given["description"]) <= 255 and len(given["target_url"]) <= 255
        fits = [its for its in self.pipelines if (its["sha"], its["ref"]) == (commit, given.get("ref", "branch"))]
        fits = [its for its in fits if given.get("pipeline_id") in (None, its["id"])]
        assert fits or all(its["sha"] != commit for its in self.pipelines), "A new pipeline would hide the real one"
        jobs = (fits[-1] if fits else self.add_pipeline(commit, "branch"))["jobs"]
        was = jobs[-1]["state"] if jobs else None
        if (was, given["state"]) in (("pending", "pending"), ("running", "running"), ("running", "pending")):
            return 400, {"message": f"Cannot transition status via :enqueue from :{was}"}, {}
        jobs.append(given)
        return 201, given, {}
