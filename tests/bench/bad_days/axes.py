"""Every route, with a project of the usual size and with ten times that along each axis in turn."""

import json
import statistics
from pathlib import Path

from measuring import PULL, Project, Server, pytorch_list, results

USUAL = {"tests": 4000, "failures": 200, "history": 30, "entries": 100, "variants": 20, "shards": 4}
OPENAPI = json.loads((Path(__file__).parents[3] / "api" / "openapi.json").read_text())
PROJECT = "/api/v1/projects/{project}"
VETTED = {
    "results": [{"name": "new", "status": "passed"}],
    "vetting": {"tests": [{"name": "new", "why": "new", "repeats": "FP"}]},
}


class Scene:
    """Trunk's history, a list of entries of each kind, and a pull request with failures in shards and variants."""

    def __init__(self, server, size):
        self.size, self.project = size, Project(server)
        tests, entries, shards = size["tests"], size["entries"], size["shards"]
        self.flaky = results(range(entries), "failed", "flaky") + results(range(entries), "passed", "flaky")
        self.in_variants = [
            result for n in range(size["variants"]) for result in results(range(5), prefix="varied", variant=f"v{n}")
        ]
        server.call(
            "PATCH", self.project.path + "/settings", {"hold_quarantines": 1_000_000, "incident_tests": 1_000_000}
        )
        whole = results(range(tests)) + results(range(entries), prefix="imported") + self.in_variants
        for number in range(size["history"]):
            flakes = self.flaky if number >= size["history"] - 2 else self.flaky[entries:]
            self.project.upload(whole + flakes + results([number], prefix="added"), job="all")
        self.project.upload(whole, platform="mac", commit=f"c{size['history'] - 1}")
        server.call("POST", self.project.path + "/disabled/import", pytorch_list(range(entries)))
        for number in range(entries // 10):
            server.call("POST", self.project.path + "/disabled", {"match": "pattern", "name": f"varied_{number}x*"})
        failing = results(range(size["failures"]), "failed") + results(range(size["failures"], tests))
        failing += [
            result | {"status": "failed"} if result["name"] == "varied_0" else result for result in self.in_variants
        ]
        self.failing, self.passing = json.dumps(failing).encode(), json.dumps(whole).encode()
        for shard in range(shards):
            self.project.upload(
                failing[shard::shards], commit="pull", job="sharded", shard=f"{shard + 1}/{shards}", **PULL
            )
        self.run = self.project.upload(self.failing, commit="whole", job="all", branch="other", pr=2)["id"]
        self.test, self.other = (
            server.call("GET", self.project.path + "/tests", q=name)["items"][0]["id"] for name in ("flaky_0", "test_0")
        )

    def requests(self):
        """Each is a name, a method, a path as openapi.json has it, a body and a query. Those that write come last."""
        api = [
            *[
                ("GET", path, None, {})
                for path in ("/runs", "/runs/{id}", "/flaky", "/decisions", "/incidents", "/tests", "/tests/{id}")
            ],
            *[
                ("GET", path, None, {})
                for path in ("/tests/{id}/history", "/overview", "/ranking", "/compare", "/held", "/settings")
            ],
            *[
                ("GET", path, None, {})
                for path in ("/commits/{commit}", "/pulls/{id}", "/disabled/{id}", "/channels", "/owners")
            ],
            *[("GET", path, None, {}) for path in ("/disabled", "/unstable-jobs.json", "/disabled-jobs.json")],
            *[
                ("GET", "/disabled", None, {"format": name, "platform": "linux"})
                for name in ("client", "pytest", "pytorch")
            ],
            *[
                ("GET", path, None, {"format": "csv"})
                for path in ("/tests", "/flaky", "/ranking", "/decisions", "/runs/{id}")
            ],
            ("GET", "/disabled", None, {"progress": "true"}),
            ("GET", "/tests", None, {"q": "no such"}),
            ("GET", "/runs/{id}/recipe", None, {}),
            ("POST", "/tests/{id}/diagnoses", {"platform": "linux", "summary": "It fails by chance."}, {}),
            ("POST", "/tests/{id}/trials", {"platform": "linux", "commit": "pull", "passed": 1}, {}),
            ("POST", "/verdicts", self.failing, self.project.run_of(**PULL, job="all")),
            ("POST", "/runs", self.failing, self.project.run_of(branch="third", pr=3, job="all")),
            ("POST", "/runs", self.passing, self.project.run_of(job="all")),
            ("POST", "/runs", VETTED, self.project.run_of(branch="fourth", pr=4, job="vetted")),
            ("POST", "/waivers", {"pr": 4, "reason": "soon"}, {}),
            ("PUT", "/owners", b"test/ @team\n", {}),
            ("POST", "/disabled", {"suite": "TestOps0", "name": "test_1"}, {}),
            ("POST", "/disabled", {"match": "pattern", "name": "test_1?"}, {}),
            (
                "POST",
                "/disabled/import",
                pytorch_list(range(self.size["entries"] // 2, self.size["entries"] * 3 // 2)),
                {},
            ),
            ("POST", "/tests/{id}/merge", {"into": self.other}, {}),
            ("DELETE", "/tests/{id}/merge", None, {}),
            ("DELETE", "/disabled/{id}", None, {}),
            ("POST", "/disabled/enable", {"ids": list(range(2, self.size["entries"] // 2))}, {}),
            ("POST", "/held/approve", {"all": True}, {}),
            ("POST", "/held/reject", {"all": True}, {}),
            ("PATCH", "/settings", {"never_disable": [{"name": "flaky_9*"}]}, {}),
            ("PUT", "/settings", {}, {}),
            ("DELETE", "/runs/{id}", None, {}),
            ("POST", "/runs/void", {"commit": f"c{self.size['history'] - 1}"}, {}),
            ("POST", "/scrub", {"texts": ["tensors"]}, {}),
            ("DELETE", "", None, {"confirm": "p"}),
        ]
        described = {
            (method.upper(), path)
            for path, methods in OPENAPI["paths"].items()
            for method in methods
            if path.startswith(PROJECT)
        }
        assert described - {(method, PROJECT + path) for method, path, _, _ in api} == {
            ("POST", PROJECT + "/tracker/webhook")
        }
        pages = [
            "",
            "/tests/{id}",
            "/disabled",
            "/decisions",
            "/runs",
            "/runs/{id}",
            "/commits/{commit}",
            "/pulls/{id}",
            "/compare",
        ]
        for path in "/api/v1/projects", "/metrics":
            yield f"GET {path}", "GET", path, None, {}
        for path in pages:
            yield f"page {path or '/'}", "GET", "/projects/p" + self.filled(path), None, {}
        for method, path, body, query in api:
            what = [
                value if name == "format" else name
                for name, value in query.items()
                if name in ("format", "progress", "q", "pr")
            ]
            what += ["pattern"] if isinstance(body, dict) and "match" in body else []
            yield " ".join([method, path or "/", *what]), method, self.project.path + self.filled(path), body, query

    def filled(self, path):
        ids = {"runs": self.run, "tests": self.test, "pulls": 1, "disabled": 1}
        return path.format(commit="pull", id=ids.get(path.split("/")[1])) if path else ""


def costs_at(binary, folder, size):
    folder.mkdir()
    with Server(binary, folder) as server:
        costs = {}
        for name, method, path, body, query in Scene(server, size).requests():
            samples = [server.measure(method, path, body, **query) for _ in range(3 if method == "GET" else 1)]
            costs[name] = [statistics.median(values) for values in zip(*samples, strict=True)]
        return costs


def run(binary, folder):
    usual = costs_at(binary, folder / "usual", USUAL)
    larger = {axis: costs_at(binary, folder / axis, USUAL | {axis: 10 * size}) for axis, size in USUAL.items()}
    print("The usual size:", ", ".join(f"{size:,} {axis}" for axis, size in USUAL.items()))
    print("Under each axis, at ten times its size: the ratio of time, and of the server's peak memory")
    print(f"{'':32}{'ms':>7}{'MiB':>5}" + "".join(f"{axis:>12}" for axis in USUAL))
    for name, (seconds, memory) in usual.items():
        ratios = "".join(f"{costs[name][0] / seconds:8.1f}{costs[name][1] / memory:4.1f}" for costs in larger.values())
        print(f"{name:32}{seconds * 1000:7.1f}{memory:5.0f}{ratios}")
