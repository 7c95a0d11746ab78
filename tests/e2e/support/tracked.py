"""A project with a tracker."""

import hashlib
import hmac
import json

from harness import ADMIN, Project, attempts, eventually

SECRET = "the-webhook-secret"


def table(name, forge, **options):
    keys = {"kind": forge.kind, "url": forge.url, "repository": forge.repository, "token": forge.token} | forge.options
    keys |= {"poll_seconds": 0.2, "batch_seconds": 0, "write_gap_seconds": 0} | options
    return f"[projects.{name}]\n" + "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value is not None
    )


def flaky(name, message="AssertionError: timed out", **more):
    return [result | more for result in attempts(name, "FP", message)]


class Tracked(Project):
    def __init__(self, start, folder, forge, more="", **options):
        tables = 'platform_labels = { rocm = "module: rocm" }\n' + (
            'assignees = { "@ada" = "id:ada" }\n' if forge.kind == "jira" else ""
        )
        (folder / "deflake.toml").write_text(
            table("p.tracker", forge, webhook_secret=SECRET, **options) + tables + more
        )
        self.restart = lambda: start("--config", "deflake.toml", DEFLAKE_ADMIN_TOKEN=ADMIN, no_proxy="127.0.0.1")
        super().__init__(self.restart(), "p")
        self.forge = forge

    def flake(self, *results, **run):
        for _ in range(2):
            self.run(*results, **run)

    def channel(self):
        return self.items("/channels")[0]

    def issue(self, number=1, **wanted):
        """Waits until the issue is there and like this, with no work left."""

        def found():
            issues = [issue for issue in self.forge.issues() if issue["number"] == number]
            fits = issues and all(value in (issues[0][name] or "") for name, value in wanted.items())
            return fits and self.channel()["waiting"] == 0 and issues[0]

        return eventually(found)

    def comment(self, text, number=1):
        return eventually(lambda: [comment for comment in self.forge.comments(number) if text in comment])

    def webhook(self, event, secret=SECRET):
        body = json.dumps(event | {"repository": {"full_name": self.forge.repository}}).encode()
        signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        return self.server.holding(None).call(
            "POST", self.path + "/tracker/webhook", body, {"X-Hub-Signature-256": signature}
        )

    def comes_to_list(self, expected):
        eventually(lambda: self.listed() == expected)
