"""A real Gitea on loopback, with the users boss (who owns the organisation), bot, ada and eve."""

import base64
import contextlib
import http.client
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from harness import PATIENCE, accepts, eventually, free_port
from stand_in import StandIn

SETTINGS = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 3
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""
SCOPES = "write:issue,write:repository,read:user,read:organization"  # Those that the manual asks for.


class Gitea:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="gitea-"))
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.numbers = itertools.count()
        # It will not run as root, and no other user can reach root's own folders.
        binary = shutil.copy(Path(os.environ["DEFLAKE_RUNNERS"], "conda", "bin", "gitea"), self.folder)
        (self.folder / "app.ini").write_text(SETTINGS.format(folder=self.folder, port=port))
        options = {"cwd": self.folder, "env": {"PATH": os.environ["PATH"], "HOME": str(self.folder)}, "text": True}
        if os.geteuid() == 0:
            options["user"] = "nobody"
            for path in (self.folder, self.folder / "app.ini"):
                shutil.chown(path, "nobody")
        command = [binary, "--config", self.folder / "app.ini"]

        def run(words):
            done = subprocess.run([*command, *words.split()], capture_output=True, timeout=PATIENCE, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout.split()[-1:]

        self.run = run
        run("migrate")
        self.tokens = {}
        for name in ("boss", "bot", "ada", "eve"):
            password = "--random-password --must-change-password=false"
            run(f"admin user create --username {name} --email {name}@example.com {password}")
            (self.tokens[name],) = run(f"admin user generate-access-token --username {name} --scopes all --raw")
        self.process = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options)
        eventually(lambda: accepts(port) or self.process.poll())
        self.call("boss", "POST", "/orgs", {"username": "shop"})
        units = {"repo.code": "write", "repo.issues": "write", "repo.pulls": "write", "repo.wiki": "read"}
        self.team = self.call("boss", "POST", "/orgs/shop/teams", {"name": "writers", "units_map": units})["id"]
        self.call("boss", "PUT", f"/teams/{self.team}/members/ada")
        self.bots_token = self.new_token("for-deflake")

    def new_token(self, name):
        return self.run(f"admin user generate-access-token --username bot --token-name {name} --scopes {SCOPES} --raw")[
            0
        ]

    def close(self):
        self.process.kill()
        self.process.wait(PATIENCE)
        shutil.rmtree(self.folder, ignore_errors=True)

    def call(self, by, method, path, body=None):
        headers = {"Authorization": f"token {self.tokens[by]}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/api/v1{path}", body and json.dumps(body).encode(), headers, method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
            return json.loads(reply.read() or "null")


class Repository(StandIn):
    """One of the real Gitea's, which ada may write through a team. The bot reaches it through a proxy, for mishaps."""

    kind = "gitea"

    def __init__(self, gitea):
        super().__init__()
        self.options = {"api_url": self.url + "/api/v1"}
        self.gitea, self.url, self.token = gitea, gitea.url, gitea.bots_token
        made = gitea.call("boss", "POST", "/orgs/shop/repos", {"name": f"code{next(gitea.numbers)}", "auto_init": True})
        self.repository = made["full_name"]
        self.call("boss", "PUT", "/collaborators/bot", {"permission": "write"})
        self.call("boss", "PUT", "/teams/writers")

    def carry_out(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        if headers["Authorization"] == f"Bearer {self.revoked}":
            headers["Authorization"] = "Bearer " + "0" * 40
        with contextlib.closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)) as link:
            link.request(request.method, request.target, request.data or None, headers)
            reply = link.getresponse()
            passed = {name: reply.headers[name] for name in ("Link", "Location", "ETag") if name in reply.headers}
            return reply.status, reply.read(), passed

    def call(self, by, method, path, body=None):
        return self.gitea.call(by, method, f"/repos/{self.repository}{path}", body)

    def revoke(self):
        self.revoked, self.token = self.token, self.gitea.new_token(f"token{next(self.gitea.numbers)}")
        return self.token

    def rename(self):
        self.repository = self.call("boss", "PATCH", "", {"name": f"renamed{next(self.gitea.numbers)}"})["full_name"]

    def delete(self, number):
        self.call("boss", "DELETE", f"/issues/{number}")

    def open_issue(self, by, title, body=""):
        return self.call(by, "POST", "/issues", {"title": title, "body": body})["number"]

    def commit(self, **branch):
        name, content = f"new{next(self.gitea.numbers)}.txt", base64.b64encode(b"x").decode()
        return self.call("ada", "POST", f"/contents/{name}", branch | {"content": content})["commit"]["sha"]

    def open_pull(self, body=""):
        branch = f"work{next(self.gitea.numbers)}"
        self.commit(new_branch=branch)
        pull = self.call("ada", "POST", "/pulls", {"title": "Work", "body": body, "head": branch, "base": "main"})
        return pull["number"], pull["head"]["sha"]

    def push(self, number):
        return self.commit(branch=self.call("ada", "GET", f"/pulls/{number}")["head"]["ref"])

    def statuses(self, commit):
        pages = (
            self.call("bot", "GET", f"/statuses/{commit}?sort=highestindex&page={page}") for page in itertools.count(1)
        )
        found = sorted((one for page in itertools.takewhile(bool, pages) for one in page), key=lambda one: one["id"])
        return [(one["status"], one["description"], one["target_url"]) for one in found]

    def merge(self, by, pull):
        """True, or why Gitea refuses."""

        def answered():
            try:
                return self.call(by, "POST", f"/pulls/{pull}/merge", {"Do": "squash"}) is None
            except urllib.error.HTTPError as error:
                message = json.load(error)["message"]
                return "try again later" not in message and message  # It is looking for conflicts.

        return eventually(answered)

    def merge_fix(self, by, number):
        assert self.merge(by, self.open_pull(f"Fixes #{number}")[0]) is True

    def edit(self, by, number, **changes):
        self.call(by, "PATCH", f"/issues/{number}", changes)

    def issues(self):
        pages = (self.call("bot", "GET", f"/issues?state=all&type=issues&page={page}") for page in itertools.count(1))
        found = {issue["number"]: issue for page in itertools.takewhile(bool, pages) for issue in page}
        return [
            issue
            | {
                "labels": [label["name"] for label in issue["labels"]],
                "assigned": [one["login"] for one in issue["assignees"] or []],
            }
            for _, issue in sorted(found.items())
        ]

    def comments(self, number):
        return [comment["body"] for comment in self.call("bot", "GET", f"/issues/{number}/comments")]
