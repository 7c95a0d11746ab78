"""A real Gitea on loopback, with the users bot (the repository's owner), ada (who may write) and eve (who may not)."""

import base64
import contextlib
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

        run("migrate")
        self.tokens = {}
        for name in ("bot", "ada", "eve"):
            password = "--random-password --must-change-password=false"
            run(f"admin user create --username {name} --email {name}@example.com {password}")
            (self.tokens[name],) = run(f"admin user generate-access-token --username {name} --scopes all --raw")
        self.process = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options)
        eventually(lambda: accepts(port) or self.process.poll())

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


class Repository:
    """It has the methods of FakeGitHub that stand for people."""

    kind = "gitea"

    def __init__(self, gitea):
        self.gitea, self.url, self.token = gitea, gitea.url, gitea.tokens["bot"]
        made = gitea.call("bot", "POST", "/user/repos", {"name": f"code{next(gitea.numbers)}", "auto_init": True})
        self.repository = made["full_name"]
        self.call("bot", "PUT", "/collaborators/ada", {"permission": "write"})

    def call(self, by, method, path, body=None):
        return self.gitea.call(by, method, f"/repos/{self.repository}{path}", body)

    def open_issue(self, by, title, body=""):
        return self.call(by, "POST", "/issues", {"title": title, "body": body})["number"]

    def open_pull(self, body=""):
        self.call(
            "ada", "POST", "/contents/new.txt", {"new_branch": "work", "content": base64.b64encode(b"x").decode()}
        )
        pull = self.call("ada", "POST", "/pulls", {"title": "Work", "body": body, "head": "work", "base": "main"})
        return pull["number"], pull["head"]["sha"]

    def merge_fix(self, by, number):
        pull, _ = self.open_pull(f"Fixes #{number}")

        def merged():
            with contextlib.suppress(urllib.error.HTTPError):  # It refuses while it looks for conflicts.
                return self.call(by, "POST", f"/pulls/{pull}/merge", {"Do": "squash"}) is None

        eventually(merged)

    def edit(self, by, number, **changes):
        self.call(by, "PATCH", f"/issues/{number}", changes)

    def issues(self):
        pages = (self.call("bot", "GET", f"/issues?state=all&type=issues&page={page}") for page in itertools.count(1))
        found = {issue["number"]: issue for page in itertools.takewhile(bool, pages) for issue in page}
        return [issue | {"labels": [label["name"] for label in issue["labels"]]} for _, issue in sorted(found.items())]

    def comments(self, number):
        return [comment["body"] for comment in self.call("bot", "GET", f"/issues/{number}/comments")]
