"""A seeded stream of uploads with flakes, breakages and releases in it, and what must be true once it is stored."""

import contextlib
import http.client
import itertools
import random
import sqlite3
import threading

from harness import Project, Server, at, attempts, eventually

TESTS = 200


def upload(number):
    """Its body and its parameters. Neighbours share commits, so that what is decided depends on their order."""
    chance = random.Random(number)
    results = []
    for test in range(TESTS):
        is_flaky = test // 5 == number // 150 % 40
        letters = chance.choices(["P", "FP", "F"], [6, 2, 2])[0] if is_flaky else "P"
        results += attempts(f"test_{test}", letters, f"AssertionError: {'xyz'[test % 3]}")
    results += attempts(f"test_only_in_{number}", "P")
    run = {"commit": f"c{number // 6:06x}", "platform": "ab"[number % 2], "branch": "main"}
    return {"results": results}, run | {"time": at(minutes=30 * number), "log_url": f"https://ci.example/{number}"}


def send(server, number):
    body, run = upload(number)
    return Project(server, "p").send(body, {"Idempotency-Key": f"key-{number}"}, **run)


def number_of(run):
    return int(run["log_url"].rpartition("/")[2])


class Senders:
    """CI jobs that each send an upload again until it is acknowledged, to whichever server there is by then.

    `server` may be a list of them, which take turns.
    """

    def __init__(self, server, count):
        self.server = server
        self.acknowledged = {}  # From an upload's number to its run's id.
        self.errors = []
        self.numbers = itertools.count()
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=self.work, daemon=True) for _ in range(count)]

    def work(self):
        try:
            while not self.stopping.is_set():
                self.deliver(next(self.numbers))
        except Exception as error:
            self.errors.append(error)

    def deliver(self, number):
        for turn in itertools.count(number):
            server = self.server[turn % len(self.server)] if isinstance(self.server, list) else self.server
            with contextlib.suppress(OSError, http.client.HTTPException):
                reply = send(server, number)
                if reply.status < 502:
                    assert reply.status in (200, 201), reply.body
                    self.acknowledged[number] = reply.body["id"]
                    return
            if self.stopping.wait(0.01):
                return

    def await_more(self, count):
        wanted = len(self.acknowledged) + count
        eventually(lambda: len(self.acknowledged) >= wanted or self.errors)

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for thread in self.threads:
            thread.join()
        assert self.errors == [], self.errors


def history_of(project):
    decisions = project.items("/decisions")
    tests = [(test["id"], test["name"]) for test in project.items("/tests", limit=1000)]
    return decisions, tests, project.items("/flaky", since=at()), project.listed(), project.get("/overview", days=366)


def check_nothing_lost(server, acknowledged, folder):
    """Every acknowledged run is there once, none is half there, and a replay in id order on SQLite decides the same."""
    project = Project(server, "p")
    runs = project.items("/runs", limit=1000)[::-1]
    stored = {number_of(run): run["id"] for run in runs}
    assert list(stored.values()) == list(range(1, len(runs) + 1))
    assert acknowledged.items() <= stored.items()

    (folder / "replay").mkdir()
    address = runs[0]["url"].partition("/projects/")[0]
    flags = ("--db", "deflake.db", "--public-url", address)
    replay = Server(folder / "replay", *flags, DEFLAKE_ADMIN_TOKEN=server.token or "")
    try:
        for run in runs:
            assert send(replay, number_of(run)).expect(201) == project.get(f"/runs/{run['id']}")
        history = history_of(project)
        assert history == history_of(Project(replay, "p"))
    finally:
        replay.stop()
    return len(runs), len(history[0])


def check_integrity(database):
    with contextlib.closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
