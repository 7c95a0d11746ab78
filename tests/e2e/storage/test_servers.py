"""Several servers on one PostgreSQL."""

import contextlib
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest
from harness import ADMIN, PATIENCE, ROOT, Project, at, attempts, deflake, eventually, names
from listener import Listener
from load import Senders, check_nothing_lost
from postgres import new_database, sql

SCHEMA = len(list((ROOT / "migrations").glob("*.sql")))


@pytest.fixture
def pair(start, url):
    """One project, as seen through each of two servers. Their runs have different commits and times."""
    one, other = (Project(start("--db", url), "p") for _ in range(2))
    other.runs = other.minutes = 100
    return one, other


@contextlib.contextmanager
def held_up(url, *calls, lock="SELECT 1 FROM projects WHERE name = 'p' FOR UPDATE"):
    """Starts each call once the last is stuck within its transaction, and lets them all go on afterwards."""
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    answers = []
    with ThreadPoolExecutor(len(calls)) as pool, contextlib.closing(psycopg2.connect(url)) as db:
        db.cursor().execute(lock)
        futures = []
        for call in calls:
            futures.append(pool.submit(call))
            eventually(lambda: sql(url, waiting)[0][0] >= len(futures))
        yield answers
    answers += [future.result() for future in futures]


def test_a_failure_and_a_pass_at_the_same_moment_make_one_flake_and_one_decision(pair, url):
    one, other = pair
    one.run(attempts("test_a", "FP"))
    with held_up(
        url,
        lambda: one.run(attempts("test_a", "F"), commit="abc"),
        lambda: other.run(attempts("test_a", "P"), commit="abc"),
    ) as answers:
        assert other.listed() == {}
    assert sorted(names(answer["flaky"]) for answer in answers) == [[], ["test_a"]]
    assert one.actions() == other.actions() == [("disable", "linux")]


def test_a_delivery_that_is_repeated_to_another_server_counts_once(pair, url):
    pair[0].run(attempts("test_a", "P"))
    run = {"body": {"results": attempts("test_a", "FP")}, "commit": "abc", "time": at(hours=1)}
    with held_up(url, *(lambda project=project: project.send(**run) for project in pair)) as replies:
        pass
    assert sorted((reply.status, reply.body["id"]) for reply in replies) == [(200, 2), (201, 2)]
    assert pair[1].listed() == {}


def test_no_server_serves_an_older_list_after_an_answer(pair):
    for number in range(12):
        writer, reader = pair[:: 1 if number % 2 else -1]
        for _ in range(2):
            assert len(reader.listed(platform="linux")) == number
            writer.run(attempts(f"test_{number}", "FP", "xyzw"[number % 4]))
        assert len(reader.listed(platform="linux")) == number + 1


def test_a_reader_of_the_decisions_skips_none_that_commits_late(pair, url):
    one, other = pair
    one.run(attempts("test_a", "FP"))
    late = "LOCK TABLE runs IN SHARE MODE"  # Holds up the upload alone, which must then hold up the other write.
    with held_up(
        url,
        lambda: one.run(attempts("test_a", "FP")),
        lambda: other.call("POST", "/disabled", {"name": "test_b"}).expect(201),
        lock=late,
    ):
        assert other.items("/decisions") == []
    assert [(decision["id"], decision["name"]) for decision in one.items("/decisions")] == [
        (1, "test_a"),
        (2, "test_b"),
    ]


def test_a_project_does_not_wait_for_another(pair, url):
    stuck = pair[0]
    stuck.run(attempts("test_a", "P"))
    with ThreadPoolExecutor(100) as pool, held_up(url, lambda: stuck.run(attempts("test_a", "P"))):
        queued = [pool.submit(stuck.run, attempts("test_a", "P"), commit=f"{n}") for n in range(100)]
        eventually(lambda: stuck.server.metric("deflake_connections") > 100)
        for project in pair:
            Project(project.server, "free").run(attempts("test_a", "P"), commit=str(project.server.port))
    assert sorted(future.result()["id"] for future in queued) == list(range(3, 103))


def test_under_load_they_decide_as_one_server_on_sqlite_would(start, url, tmp_path):
    servers = [start("--db", url, "--public-url", "https://deflake.example") for _ in range(3)]
    with Senders(servers, 6) as senders:
        senders.await_more(60)
    assert check_nothing_lost(servers[0], senders.acknowledged, tmp_path)[1] > 0


def test_a_test_that_one_server_drops_is_new_to_the_other(pair):
    pair[0].configure(retention_days=2, window_days=1, totals_days=1)
    for project in pair:
        project.run(attempts("test_gone", "P"), attempts("test_steady", "P"))
    for day in range(1, 5):
        pair[0].run(attempts("test_steady", "P"), time=at(days=day))
    eventually(lambda: names(pair[0].items("/tests")) == ["test_steady"])
    for project in pair:
        assert names(project.run(attempts("test_gone", "FP"), time=at(days=5))["flaky"]) == ["test_gone"]
    assert names(pair[1].items("/tests")) == ["test_steady", "test_gone"]


def test_a_token_holds_and_ends_on_every_server(start, url):
    one, other = (start("--db", url, DEFLAKE_ADMIN_TOKEN=ADMIN) for _ in range(2))
    reader = Project(other.holding(one.grant("read").token), "p")
    reader.get("/disabled")
    one.call("DELETE", "/api/v1/tokens/1").expect(200)
    reader.call("GET", "/disabled").expect(401)


def test_servers_that_start_together_migrate_once(start, url):
    with ThreadPoolExecutor(6) as pool:
        servers = list(pool.map(lambda _: start("--db", url), range(6)))
        runs = pool.map(lambda s: Project(s, "p").run(attempts("test_a", "P"), commit=str(s.port)), servers)
        assert sorted(run["id"] for run in runs) == [1, 2, 3, 4, 5, 6]
    assert sql(url, "SELECT version FROM deflake_schema") == [(SCHEMA,)]


def test_after_a_newer_version_has_migrated_an_older_server_only_reads(pair, url):
    project = pair[0]
    project.call("POST", "/disabled", {"name": "test_a"}).expect(201)
    sql(url, "UPDATE deflake_schema SET version = version + 1")
    project.send({"results": attempts("test_a", "P")}).expect(503)
    project.server.call("GET", "/readyz").expect(503)
    assert project.listed() == {"test_a": []}
    eventually(lambda: not any(project.server.metric("deflake_leader") for project in pair))
    assert "from a newer deflake" in deflake("serve", "--db", url, "--listen", "127.0.0.1:0").stderr


def notify(folder, listener):
    hook = f'kind = "webhook"\nurl = "{listener.url}"\nsecret = "s"\nbatch_seconds = 0.1\nevents = ["disable"]'
    (folder / "deflake.toml").write_text("[[projects.p.notify]]\n" + hook)


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_the_bot_runs_on_one_server_and_moves_when_that_dies(start, url, tmp_path, end):
    heard = []
    listener = Listener(lambda request: (heard.append(request.json()), (200, {}, {}))[1])
    notify(tmp_path, listener)
    servers = [start("--db", url, "--config", "deflake.toml", no_proxy="127.0.0.1") for _ in range(3)]

    def disable_and_hear(name):
        [leader] = eventually(lambda: [server for server in servers if server.metric("deflake_leader")])
        servers.remove(leader)
        for _ in range(2):
            Project(servers[0], "p").run(attempts(name, "FP"), commit=f"{len(heard)}{_}")
        eventually(lambda: name in str(heard) and sql(url, "SELECT count(*) FROM tasks") == [(0,)])
        return leader

    first = disable_and_hear("test_a")
    first.process.send_signal(end)
    try:
        disable_and_hear("test_b")
    finally:
        first.kill()
        listener.close()
    assert [[event["name"] for event in delivery["events"]] for delivery in heard] == [["test_a"], ["test_b"]]


def test_a_leader_that_wakes_after_it_was_replaced_sends_nothing_again(start, url, tmp_path):
    heard, frozen = [], threading.Event()

    def answer(request):
        heard.append(request.json())
        assert frozen.wait(PATIENCE)
        return 200, {}, {}

    def disable_and_hear(server, name):
        Project(server, "p").call("POST", "/disabled", {"name": name}).expect(201)
        eventually(lambda: name in str(heard))

    listener = Listener(answer)
    notify(tmp_path, listener)
    old = start("--db", url, "--config", "deflake.toml", no_proxy="127.0.0.1")
    disable_and_hear(old, "test_a")
    new = start("--db", url, "--config", "deflake.toml", no_proxy="127.0.0.1")
    old.process.send_signal(signal.SIGSTOP)
    try:
        frozen.set()
        sql(
            url,
            "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database IN "
            "(SELECT oid FROM pg_database WHERE datname = current_database())",
        )
        disable_and_hear(new, "test_b")
        eventually(lambda: sql(url, "SELECT count(*) FROM tasks") == [(0,)])
    finally:
        old.process.send_signal(signal.SIGCONT)
    eventually(lambda: old.metric("deflake_leader") == 0)
    disable_and_hear(new, "test_c")
    listener.close()
    assert [event["name"] for delivery in heard for event in delivery["events"]].count("test_b") == 1


def test_while_config_files_differ_the_list_follows_the_server_that_started_last(start, url, tmp_path):
    (tmp_path / "new.toml").write_text('[defaults]\nalways_disable = [{name = "test_slow_*"}]')
    old = Project(start("--db", url), "p")
    old.run(attempts("test_a", "P"))
    new = Project(start("--db", url, "--config", "new.toml"), "p")
    for project in (new, old, new, old):
        assert list(project.listed()) == ["test_slow_*"]
        project.run(attempts("test_a", "P"), commit=f"{project.server.port}{project.runs}")
    assert len(old.actions()) == 1
    assert Project(start("--db", url), "p").listed() == new.listed() == {}


def test_lists_are_served_while_one_that_needs_upkeep_is_locked(start, url, tmp_path):
    old = Project(start("--db", url), "p")
    old.run(attempts("test_a", "P"))
    (tmp_path / "new.toml").write_text('[defaults]\nalways_disable = [{name = "test_slow_*"}]')
    new = Project(start("--db", url, "--config", "new.toml"), "p")
    with held_up(url, lambda: old.run(attempts("test_a", "P")), new.listed) as answers, ThreadPoolExecutor(40) as pool:
        for answer in pool.map(lambda _: new.get("/disabled"), range(40)):
            assert "could not be brought up to date" in answer["warnings"][0]
    assert list(answers[1]) == ["test_slow_*"]


def test_a_database_that_has_no_more_connections_is_not_away(start, url):
    role = "role_" + url.rpartition("/")[2]
    sql(url, f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 5; GRANT ALL ON SCHEMA public TO {role}")
    server = start("--db", url.replace("postgres@", f"{role}@"))

    def upload_and_read(number):
        project = Project(server, f"p{number % 16}")
        project.run(attempts("test_a", "FP"), commit=str(number))
        return project.get("/disabled")["stale"]

    with ThreadPoolExecutor(16) as pool:
        assert not any(pool.map(upload_and_read, range(64)))


def test_text_that_postgresql_cannot_hold_is_no_error(pair):
    odd = ["\ufdd0", "\ufdd000", "Z", "a", "é"]  # The first is the character that escapes.
    for _ in range(2):
        pair[0].run(*(attempts(name, "FP", f"{n * 'x'}\0{name}") for n, name in enumerate(odd)))
    assert sorted(pair[1].listed()) == sorted(odd)
    for text in ("%00", "%ff"):
        for path in ("/tests?name=", "/runs?branch=", "/flaky?platform=", "/commits/"):
            assert pair[1].call("GET", path + text).status in (200, 400, 404, 422)


def test_an_upload_reads_few_rows_once_the_tables_have_grown(start, url):
    """Its plans were first made while the tables were empty."""
    project = Project(start("--db", url), "p")
    sql(url, "ALTER TABLE tests SET (autovacuum_enabled = off)")

    def add_tests(prefix, count):
        project.run([{"name": f"{prefix}{number}", "status": "passed"} for number in range(count)])

    add_tests("a", 20)
    add_tests("b", 5000)
    eventually(lambda: sql(url, "SELECT reltuples FROM pg_class WHERE relname = 'tests'") == [(5020,)])
    add_tests("c", 10_000)
    project.server.stop()
    counters = "SELECT n_tup_ins, idx_tup_fetch + seq_tup_read FROM pg_stat_user_tables WHERE relname = 'tests'"
    eventually(lambda: sql(url, counters)[0][0] == 15_020)
    assert sql(url, counters)[0][1] < 15_000


def test_every_key_starts_with_the_project(pair, url):
    others = sql(
        url,
        """SELECT DISTINCT t.relname FROM pg_class t LEFT JOIN pg_index i ON i.indrelid = t.oid
           WHERE t.relnamespace = 'public'::regnamespace AND t.relkind = 'r'
           AND pg_get_indexdef(i.indexrelid, 1, true) IS DISTINCT FROM 'project' ORDER BY 1""",
    )
    assert [table for (table,) in others] == ["deflake_schema", "events", "projects", "sign_ins", "tokens"]


def test_a_database_that_cannot_be_used_is_refused_without_showing_its_password(postgres, url):
    sql(url, "CREATE TABLE invoices (id int)")
    latin = new_database(postgres.url, "TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER libc")
    for address, message in [
        (url, "another program's tables"),
        (latin, "ENCODING 'UTF8'"),
        (url + "x", "does not exist"),
        (url + "?nonsense=1", "unknown parameter"),
        (url.replace("postgres@", "postgres@hunter2@"), "write @ as %40"),
        (url.replace("postgresql:", "mysql:"), "begins with postgresql://"),
        ("host=127.0.0.1 password=hunter2", "begins with postgresql://"),
    ]:
        address = address.replace("//postgres@", "//postgres:hunter2@")
        refused = deflake("serve", "--db", address, "--listen", "127.0.0.1:0")
        assert refused.returncode != 0 and message in refused.stderr and "hunter2" not in refused.stderr, refused.stderr
    assert "pg_dump" in deflake("backup", "--db", url, "copy.db").stderr
    misplaced = deflake("serve", url.replace("//postgres@", "//postgres:hunter2@") + "?password=hunter2")
    assert (misplaced.returncode, "hunter2" in misplaced.stderr) == (2, False)
