import contextlib
import gzip
import json
import re
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ADMIN, PATIENCE, ROOT, Project, attempts, deflake, only_sqlite

FIXTURES = ROOT / "tests" / "schemas"


def rows_of(database, tables=None):
    """{table: (columns, rows)}, for all that there is or for what `tables` has."""
    with contextlib.closing(sqlite3.connect(database)) as db:
        names = [
            n for (n,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        ]
        found = {}
        for name in tables or names:
            cursor = db.execute(f"SELECT {', '.join(tables[name][0]) if tables else '*'} FROM {name}")
            found[name] = [column[0] for column in cursor.description], set(cursor)
        return found


@only_sqlite
def test_a_backup_made_while_serving_is_restored(start, tmp_path):
    project = Project(start(DEFLAKE_ADMIN_TOKEN=ADMIN), "p")
    reader = project.server.grant("read").token
    for _ in range(2):
        project.run(attempts("test_a", "FP"))
    with ThreadPoolExecutor() as pool:
        uploads = pool.submit(lambda: [project.run(attempts("test_b", "P")) for _ in range(30)])
        done = deflake("backup", "copy.db", cwd=tmp_path)
        uploads.result()
    assert (done.returncode, (tmp_path / "copy.db").stat().st_mode & 0o77) == (0, 0), done.stderr
    project.server.stop()

    (tmp_path / "copy.db").replace(project.server.database)
    project.server = start(DEFLAKE_ADMIN_TOKEN=ADMIN)
    assert Project(project.server.holding(reader), "p").listed() == {"test_a": ["linux"]}
    runs = len(project.items("/runs"))
    assert project.run(attempts("test_a", "P"))["id"] > runs > 1


@only_sqlite
def test_a_backup_that_cannot_be_made_says_why(start, tmp_path):
    start()
    for words, message in [
        (["deflake.db"], "that is the database itself"),
        (["deflake.db-wal"], "that is the database itself"),
        (["."], "it is a folder"),
        (["missing/copy.db"], "No such file or directory"),
        (["--db", "other.db", "copy.db"], "no such database file"),
    ]:
        done = deflake("backup", *words, cwd=tmp_path)
        assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert not list(tmp_path.glob("*partial*"))


@only_sqlite
@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.db.gz")), ids=lambda path: path.name)
def test_an_earlier_schema_opens_whole_after_a_backup(start, tmp_path, fixture):
    database = tmp_path / "deflake.db"
    database.write_bytes(gzip.decompress(fixture.read_bytes()))
    version, before = int(fixture.name[:4]), rows_of(database)
    start().stop()
    assert rows_of(database, before) == before
    if version < len(list((ROOT / "migrations").glob("*.sql"))):
        assert rows_of(tmp_path / f"deflake.db.schema-{version}.backup") == before

    project = Project(start(DEFLAKE_ADMIN_TOKEN=ADMIN), "shop")
    for run in project.items("/runs"):
        project.get(f"/runs/{run['id']}")
    for test in project.items("/tests"):
        project.get(f"/tests/{test['id']}")
    assert project.listed() == {"test_flaky": ["linux"], "test_by_hand": []}
    project.wait(days=1)
    ran = project.run(attempts("test_flaky", "F"), commit="fff", partial="true")
    assert [failure["cause"] for failure in ran["verdict"]["failures"]] == ["known_flake"]


def test_json_logs_carry_the_requests_id(start):
    server = start("--log-format", "json", DEFLAKE_ADMIN_TOKEN=ADMIN)
    given = Project(server, "p").send("{", {"X-Request-Id": "from-the-proxy"})
    made = server.call("GET", "/x%0A%22", None, {"X-Request-Id": "not plain"})
    server.stop()
    lines = {line.get("request_id"): line for line in map(json.loads, server.log().splitlines())}
    assert given.headers["X-Request-Id"] == "from-the-proxy"
    assert [lines["from-the-proxy"][field] for field in ("method", "path", "status", "user")] == [
        "POST",
        "/api/v1/projects/p/runs",
        400,
        "admin",
    ]
    assert lines[made.headers["X-Request-Id"]]["path"] == '/x\n"'
    assert lines[None]["message"] == "stopped"


def test_metrics_count_what_happened(start):
    project = Project(start(), "p")
    for _ in range(2):
        project.run(attempts("test_a", "FP"))
    metric = project.server.metric
    assert metric('deflake_http_requests_total{method="POST",route="/api/v1/projects/{project}/runs",code="201"}') == 2
    assert (metric("deflake_results_total"), metric('deflake_disabled_entries{project="p"}')) == (4, 1)
    assert project.server.call("GET", "/readyz").expect(200) == {"status": "ready"}


def test_flags_come_before_variables_and_those_before_the_file(start, tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc" / "token").write_text(f"\ufeff{ADMIN}\r\n")
    options = 'admin_token_file = "token"\nmax_results = 1\nmax_failed = 1\npublic_url = "https://Ci.example/"'
    (tmp_path / "etc" / "d.toml").write_text(f"[server]\n{options}")
    server = start("--config", "etc/d.toml", "--max-failed", 2, DEFLAKE_MAX_RESULTS="3", DEFLAKE_MAX_FAILED="1")
    project = Project(server.holding(ADMIN), "p")
    assert project.run(attempts("test_a", "FFP"))["url"].startswith("https://ci.example/")
    project.send({"results": attempts("test_a", "PPPP")}).expect(413)


@pytest.mark.parametrize(
    "line, message",
    [
        ("max_reslts = 5", "line 3: 'max_reslts' is no option of [server]. Did you mean 'max_results'?"),
        ("max_results = 0", "line 3: 'max_results' must be a whole number from 1 to 100000000, not '0'"),
        ('sso_proxies = ["10.0.0.0/33"]', "line 3: 'sso_proxies' must be addresses or networks"),
        ("log_format = json", "line 3: "),
    ],
)
def test_a_mistake_in_the_config_is_named_with_its_line(tmp_path, line, message):
    (tmp_path / "d.toml").write_text(f"[server]\n\n{line}\n")
    done = deflake("serve", "--config", "d.toml", cwd=tmp_path)
    assert (done.returncode, f"d.toml: {message}" in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ('[server]\nsso_admins = ["ada", "zoë"]', "d.toml: line 2: some bytes are not UTF-8. Save the file as UTF-8"),
        ('[projects.p.tracker]\nplatform_labels = { "é" = "e" }', "d.toml: line 2: some bytes are not UTF-8"),
        ('[[projects.p.notify]]\nkind = "webhook"\nsecret = "sésame"', "d.toml: line 3: some bytes are not UTF-8"),
        ('[server]\nadmin_token_file = "secret"', "secret: some bytes are not UTF-8"),
        ('[[projects.p.notify]]\nkind = "slack"\nurl_file = "secret"', "line 3: 'url_file' must be a file in UTF-8"),
    ],
)
def test_a_value_or_secret_that_is_not_utf8_is_refused(tmp_path, text, message):
    (tmp_path / "d.toml").write_text(text, encoding="cp1252")
    (tmp_path / "secret").write_text("sésame", encoding="cp1252")
    done = deflake("serve", "--config", "d.toml", cwd=tmp_path)
    assert (done.returncode, message in done.stderr, "same" in done.stderr) == (1, True, False), done.stderr


def test_a_comment_in_the_config_need_not_be_utf8(start, tmp_path):
    (tmp_path / "d.toml").write_text("[server]\nmax_results = 1  # Ask Zoë.\n", encoding="cp1252")
    Project(start("--config", "d.toml"), "p").send({"results": attempts("test_a", "PP")}).expect(413)


def test_systemd_is_told_when_the_server_is_ready(start, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.settimeout(PATIENCE)
        manager.bind("")  # Takes a free abstract name.
        start(NOTIFY_SOCKET="@" + manager.getsockname()[1:].decode())
        assert manager.recv(100) == b"READY=1"


def test_the_manual_has_every_command_and_option():
    manual = (ROOT / "docs" / "operating.md").read_text()
    flags = re.findall(r"^  (--[a-z-]+)", deflake("serve", "--help").stdout, re.MULTILINE)
    assert "--db" in flags and [flag for flag in flags if f"`{flag}`" not in manual] == []
    page = (ROOT / "deploy" / "deflake.1").read_text()
    commands = re.findall(r"^  ([a-z][a-z-]+) ", deflake("--help").stdout, re.MULTILINE)
    assert "run" in commands and [command for command in commands if f"\n.B {command}\n" not in page] == []
