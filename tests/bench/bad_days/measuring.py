"""A server under measurement, and the uploads that it is given."""

import http.client
import itertools
import json
import os
import re
import subprocess
import time
import urllib.parse
from datetime import datetime, timedelta, timezone
from pathlib import Path

PULL = {"branch": "feature", "pr": 1}
NOW = datetime.now(timezone.utc)
TRACE = (
    "Traceback (most recent call last):\n" + '  File "test/test_ops.py", line 12, in check\n    compare(a, b)\n' * 12
)


class Server:
    def __init__(self, binary, folder, database=None):
        self.words = [
            binary,
            "serve",
            "--db",
            database or folder / "deflake.db",
            "--listen",
            "127.0.0.1:0",
            "--log-level",
            "error",
        ]
        self.process = None
        self.restart()

    def restart(self):
        """Empties its caches, though not the system's."""
        self.stop()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("DEFLAKE_")}
        self.process = subprocess.Popen(self.words, stdout=subprocess.PIPE, text=True, env=environment)
        self.port = int(self.process.stdout.readline().rpartition(":")[2])

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def peak_mib(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def send(self, method, path, body=None, **query):
        """The status, the answer, and the seconds that it took."""
        body = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        start = time.perf_counter()
        connection.request(method, f"{path}?{urllib.parse.urlencode(query)}".rstrip("?"), body)
        response = connection.getresponse()
        answer = response.read()
        seconds = time.perf_counter() - start
        connection.close()
        return response.status, answer, seconds

    def call(self, method, path, body=None, **query):
        status, answer, _ = self.send(method, path, body, **query)
        assert status < 300, (path, answer)
        return json.loads(answer)

    def measure(self, method, path, body=None, **query):
        """The seconds and the peak memory of one request, with cold caches."""
        self.restart()
        status, answer, seconds = self.send(method, path, body, **query)
        assert status < 400, (method, path, answer)
        return seconds, self.peak_mib()


class Project:
    """Each run is on trunk, on a new commit and a minute after the last, unless it says otherwise."""

    def __init__(self, server, name="p"):
        self.server, self.name, self.path, self.numbers = server, name, f"/api/v1/projects/{name}", itertools.count()

    def run_of(self, **given):
        number = next(self.numbers)
        ran = (NOW - timedelta(days=10, minutes=-number)).isoformat()
        return {"commit": f"c{number}", "branch": "main", "platform": "linux", "time": ran} | given

    def upload(self, body, **run):
        return self.server.call("POST", self.path + "/runs", body, **self.run_of(**run))

    def measure_upload(self, body, route="/runs", **run):
        return self.server.measure("POST", self.path + route, body, **self.run_of(**run))


def results(numbers, status="passed", prefix="test", **more):
    failure = {"message": "AssertionError: tensors are not close", "trace": TRACE} if status == "failed" else {}
    return [
        {
            "suite": f"TestOps{n // 100}",
            "name": f"{prefix}_{n}",
            "file": f"test/test_{n // 100}.py",
            "status": status,
            "duration": n % 7 / 100,
        }
        | failure
        | more
        for n in numbers
    ]


def pytorch_list(numbers):
    return {
        f"imported_{n} (__main__.TestOps{n // 100})": [str(n + 1), f"https://example.com/issues/{n + 1}", ["linux"]]
        for n in numbers
    }
