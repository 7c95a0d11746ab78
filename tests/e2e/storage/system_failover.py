"""Three servers behind nginx, on a PostgreSQL with a synchronous standby, while one after the other goes away."""

import contextlib
import os
import random
import signal
import socket
import threading
import time

from harness import ADMIN, ROOT, Project, attempts, eventually
from load import Senders, check_nothing_lost
from nginx import nginx
from postgres import Postgres, sql

KILLS = max(2, int(os.environ.get("DEFLAKE_KILLS", 8)) // 10)


@contextlib.contextmanager
def kept_ports(count):
    """No other test can take them, even while their servers are down."""
    with contextlib.ExitStack() as stack:
        keepers = [stack.enter_context(socket.socket()) for _ in range(count)]
        for keeper in keepers:
            keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            keeper.bind(("127.0.0.1", 0))
        yield [keeper.getsockname()[1] for keeper in keepers]


def balancing(port, ports):
    """deploy/nginx.conf, without its TLS."""
    lines = (ROOT / "deploy" / "nginx.conf").read_text().splitlines()
    example = "\n".join(line for line in lines if "ssl_" not in line).replace("443 ssl", f"127.0.0.1:{port}")
    [upstream] = (line for line in lines if ":8080" in line)
    return example.replace(upstream, "\n".join(upstream.replace(":8080", f":{port}") for port in ports))


class Runner(threading.Thread):
    """Asks for the list all the time."""

    def __init__(self, server):
        super().__init__(daemon=True)
        self.project, self.replies, self.stopping = Project(server, "p"), [], threading.Event()

    def run(self):
        while not self.stopping.wait(0.02):
            try:
                self.replies.append(self.project.get("/disabled"))
            except Exception as error:
                self.replies.append({"error": error})


def test_servers_and_the_primary_die_under_load(start, tmp_path):
    chance = random.Random(1)
    with kept_ports(4) as (front, *ports), Postgres() as primary, Postgres(primary) as standby:
        url = f"postgresql://postgres@{primary.address},{standby.address}/postgres"

        def start_at(port):
            listen = ("--listen", f"127.0.0.1:{port}", "--public-url", f"http://127.0.0.1:{front}")
            return start("--db", url, *listen, DEFLAKE_ADMIN_TOKEN=ADMIN)

        servers = [start_at(port) for port in ports]
        balancer = servers[0].behind(front)
        runner = Runner(balancer)

        def replace(index, end):
            senders.await_more(chance.randint(3, 12))
            end(servers[index])
            senders.await_more(3)
            servers[index] = start_at(ports[index])

        with nginx(tmp_path, front, balancing(front, ports)):
            with Senders(balancer, 6) as senders:
                senders.await_more(1)
                runner.start()
                for _ in range(KILLS):
                    replace(chance.randrange(3), lambda server: server.kill())
                for index in range(3):
                    replace(index, lambda server: server.stop())

                senders.await_more(20)
                primary.kill()
                killed = time.monotonic()
                eventually(lambda: runner.replies[-1].get("stale"))
                standby.promote()
                senders.await_more(7)  # Up to six were committed before the kill.
                pause = time.monotonic() - killed
                senders.await_more(30)
            runner.stopping.set()
            runner.join()
            runs, decisions = check_nothing_lost(balancer, senders.acknowledged, tmp_path)
        for server in servers:
            server.stop()

    assert [reply for reply in runner.replies if "error" in reply] == []
    versions = [reply["version"] for reply in runner.replies if not reply["stale"]]
    assert versions == sorted(versions) and decisions > 0
    stale = len(runner.replies) - len(versions)
    print(
        f"\n{KILLS} kills, 3 restarts and a failover of {pause:.1f} s: {len(senders.acknowledged)} runs acknowledged, "
        f"{runs} stored, {decisions} decisions; {len(runner.replies)} lists, {stale} stale"
    )


def test_nothing_is_acknowledged_that_an_asynchronous_standby_lacks(start):
    with Postgres() as primary, Postgres(primary, synchronous=False) as standby:
        careful = Project(start("--db", primary.url), "p")
        careful.run(attempts("t", "P"))
        standby.send_to_all(signal.SIGSTOP)
        try:
            refusal = careful.send({"results": attempts("t", "P")})
            carefree = Project(start("--db", primary.url, "--db-standby", "ignore"), "q").send(
                {"results": attempts("t", "P")}
            )
        finally:
            standby.send_to_all(signal.SIGCONT)
        assert (refusal.status, carefree.status) == (503, 201)
        assert "standby is not synchronous" in careful.server.log()
        acknowledged = eventually(lambda: careful.send({"results": attempts("t", "P")}).body.get("id"))
        primary.kill()
        standby.promote()
        assert sql(standby.url, "SELECT max(id) FROM runs") == [(acknowledged,)]
