"""Real PostgreSQL servers on loopback, each in a folder of its own that is removed afterwards.

`postgres.py COMMAND...` runs a command beside one, whose URL is then in DEFLAKE_TEST_POSTGRES. The tests and the
benchmark take that as the sign to use it.
"""

import contextlib
import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg2

PATIENCE = 120
AS_OWNER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


def program(name):
    """Debian keeps them off the PATH, in a folder for each version."""
    found = glob.glob(f"/usr/lib/postgresql/*/bin/{name}")
    return max(found, key=lambda path: float(Path(path).parts[4])) if found else name


def sql(url, statement, *values):
    with contextlib.closing(psycopg2.connect(url)) as db:
        db.autocommit = True
        cursor = db.cursor()
        cursor.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


def new_database(url, options=""):
    """The URL of an empty database beside that of `url`."""
    name = "test_" + uuid.uuid4().hex
    sql(url, f"CREATE DATABASE {name} {options}")
    return url.rpartition("/")[0] + "/" + name


def children_of(process):
    return [int(child) for child in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


class Postgres:
    """Its collation is not by bytes, as in most installations. With `primary`, it is that one's standby."""

    def __init__(self, primary=None, synchronous=True):
        self.folder = Path(tempfile.mkdtemp(prefix="deflake-postgres-"))
        if AS_OWNER:
            shutil.chown(self.folder, "postgres")
        # Bound for as long as this lives, so that no other test takes the port while PostgreSQL is stopped.
        self.keeper = socket.socket()
        self.keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.keeper.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.keeper.getsockname()[1]}"
        self.url = f"postgresql://postgres@{self.address}/postgres"
        self.process = None
        if primary:
            self.run("pg_basebackup", "-d", primary.url, "-R", "--checkpoint=fast", "--no-sync")
        else:
            locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
            self.run("initdb", "-U", "postgres", "--auth=trust", "--encoding=UTF8", *locale, "--no-sync")
        self.start()
        if primary:
            self.wait_until(lambda: sql(primary.url, "SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'"))
        if primary and synchronous:
            sql(primary.url, "ALTER SYSTEM SET synchronous_standby_names = '*'")
            sql(primary.url, "SELECT pg_reload_conf()")
            self.wait_until(lambda: sql(primary.url, "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"))

    def run(self, name, *words):
        done = subprocess.run([program(name), "-D", "data", *words], cwd=self.folder, capture_output=True, **AS_OWNER)
        assert done.returncode == 0, done.stderr

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            with contextlib.suppress(psycopg2.OperationalError):
                if condition():
                    return
            assert self.process.poll() is None and time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.02)

    def start(self):
        host, port = self.address.split(":")
        words = ["-D", "data", "-h", host, "-p", port, "-k", "", "-N", "200", "-c", "dynamic_shared_memory_type=mmap"]
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([program("postgres"), *words], cwd=self.folder, stderr=log, **AS_OWNER)
        self.wait_until(lambda: sql(self.url, "SELECT 1"))

    def promote(self):
        assert sql(self.url, "SELECT pg_promote()") == [(True,)]

    def send_to_all(self, number):
        """The first signal keeps it from starting more processes meanwhile."""
        self.process.send_signal(signal.SIGSTOP)
        for process in [*children_of(self.process.pid), self.process.pid]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, number)

    def kill(self):
        self.send_to_all(signal.SIGKILL)
        self.process.wait(PATIENCE)

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.keeper.close()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with Postgres() as postgres:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"DEFLAKE_TEST_POSTGRES": postgres.url}).returncode)
