"""The real binary under faults. `make test` runs a few kills, and `make faults` 200."""

import contextlib
import gzip
import itertools
import os
import random
import resource
import shutil
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import (
    ADMIN,
    BINARY,
    PATIENCE,
    POSTGRES,
    ROOT,
    Project,
    Server,
    attempts,
    clean_environment,
    eventually,
    only_sqlite,
)
from load import Senders, check_integrity, check_nothing_lost, send
from raw import REPORT, head, open_socket

KILLS = int(os.environ.get("DEFLAKE_KILLS", 8))


def can_run(*words):
    return shutil.which(words[0]) and subprocess.run(words, capture_output=True).returncode == 0


def test_kills_during_uploads(start, tmp_path):
    chance = random.Random(1)
    with Senders(start(), 6) as senders:
        for _ in range(KILLS):
            senders.await_more(chance.randint(1, 8))
            time.sleep(chance.random() / 100)  # Moves the kill about within a transaction. Any moment must do.
            senders.server.kill()
            senders.server = start()
    runs, decisions = check_nothing_lost(senders.server, senders.acknowledged, tmp_path)
    print(f"\n{KILLS} kills: {len(senders.acknowledged)} runs acknowledged, {runs} stored, {decisions} decisions")
    senders.server.stop()
    if not POSTGRES:
        check_integrity(senders.server.database)


def test_mixed_load(start, tmp_path):
    """This is what ThreadSanitizer watches, so it reaches all that threads share."""
    server = start("--log-format", "json", "--upload-memory-mib", 1, DEFLAKE_ADMIN_TOKEN=ADMIN)
    send(server, 10**4).expect(201)
    fork = server.grant("upload_untrusted", "other")

    def read(_):
        for path in ("/disabled", "/disabled?format=client", "/flaky", "/tests/1", "/runs/1", "/commits/c000682"):
            Project(server, "p").get(path)
        server.metric("deflake_connections")
        Project(fork, "other").send(gzip.compress(REPORT), {"Content-Encoding": "gzip"})
        Project(server.grant("maintain", "other"), "other").call("POST", "/disabled", {"name": "x"}).expect(201)

    with Senders(server, 4) as senders, ThreadPoolExecutor(4) as pool:
        large = pool.submit(Project(server, "large").send, REPORT.ljust(9 << 20))
        list(pool.map(read, range(24)))
        large.result().expect(201)
        eventually(lambda: Project(server, "p").get("/decisions")["items"])
    assert check_nothing_lost(server, senders.acknowledged, tmp_path)[1] > 0


def ride_out_full_disk(server, fill, free, tmp_path):
    project = Project(server, "p")
    acknowledged = {number: send(server, number).expect(201)["id"] for number in range(20)}
    soon = time.time() + 2
    Project(server, "expiring").call("POST", "/disabled", {"name": "test_a", "until": int(soon) + 1})
    fill()
    for number in itertools.count(20):
        reply = send(server, number)
        if reply.status != 201:
            break
        acknowledged[number] = reply.body["id"]
    assert (reply.status, reply.headers["Retry-After"]) == (503, "5")
    project.send(b" " * (20 << 20)).expect(503)
    assert project.listed() != {}
    eventually(lambda: Project(server, "expiring").get("/disabled") and time.time() > soon + 2)
    ready = server.call("GET", "/readyz").status

    free()
    acknowledged[number] = send(server, number).expect(201)["id"]
    server.call("GET", "/readyz").expect(200)
    assert check_nothing_lost(server, acknowledged, tmp_path)[0] == len(acknowledged)
    return ready


@only_sqlite
def test_a_full_disk(start, tmp_path):
    if not can_run("unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path):
        pytest.skip("a small disk needs user namespaces")
    (tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=32m none disk && exec "$@"', "sh"]
    server = start("--db", "disk/deflake.db", through=mounted)
    filler = Path(f"/proc/{server.process.pid}/root{tmp_path}/disk/filler")

    def fill():
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(32 << 20))

    assert ride_out_full_disk(server, fill, filler.unlink, tmp_path) == 503


@only_sqlite
def test_a_quota(start, tmp_path):
    server = start()

    def limit(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    ride_out_full_disk(server, lambda: limit(100_000), lambda: limit(resource.RLIM_INFINITY), tmp_path)


@pytest.mark.parametrize("resets", [False, True])
def test_a_client_that_vanishes_mid_body(start, resets):
    project = Project(start(), "p")
    line = b'{"name": "test_a", "status": "passed"}\n'  # Any number of these is a whole report.
    for length, body in [
        ("Content-Length: 99999999", line),
        ("Content-Length: 99999999", line * 300_000),
        ("Transfer-Encoding: chunked", b"%x\r\n%s\r\n" % (len(line), line)),
    ]:
        with open_socket(project.server) as connection:
            connection.sendall(head(project, length) + body)
            eventually(lambda: project.server.metric("deflake_in_flight_bytes") > 0)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
        eventually(lambda: project.server.metric("deflake_in_flight_bytes") == 0)
    assert project.run(attempts("test_a", "P"))["id"] == 1


@only_sqlite
@pytest.mark.parametrize("call", ["pwrite64", "fdatasync", "rename"])
def test_kills_during_a_migration(tmp_path, call):
    """strace kills the server as it makes its Nth such call, for ever larger N, until it gets as far as serving."""
    if not can_run("strace", "-o", os.devnull, "true"):
        pytest.skip("this needs strace, and leave to use it")
    earlier = gzip.decompress((ROOT / "tests" / "schemas" / "0001.db.gz").read_bytes())
    step = max(1, 200 // KILLS) if call == "pwrite64" else 1
    for kills, nth in enumerate(itertools.count(1, step)):
        folder = tmp_path / str(nth)
        folder.mkdir()
        (folder / "deflake.db").write_bytes(earlier)
        calls = "?rename,?renameat,?renameat2" if call == "rename" else call
        words = [
            "strace",
            "-o",
            os.devnull,
            "-D",
            "-e",
            calls,
            "-e",
            f"inject={calls}:signal=KILL:when={nth}",
            BINARY,
            "serve",
        ]
        environment = clean_environment(DEFLAKE_LISTEN="127.0.0.1:0")
        with subprocess.Popen(
            words, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            served = process.stdout.readline()
            process.kill()
            process.wait(PATIENCE)

        for database in ("deflake.db", "deflake.db.schema-1.backup"):
            server = Server(folder, "--db", database)
            project = Project(server, "shop")
            assert (len(project.items("/runs")), len(project.listed())) == (9, 2)
            server.stop()
            check_integrity(folder / database)
        shutil.rmtree(folder)
        if served:
            assert kills > 0
            return print(f"\n{kills} kills at {call}")
