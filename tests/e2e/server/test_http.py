import gzip
import json
import socket

import jsonschema
import pytest
from harness import OPENAPI, PATIENCE, Project, names
from raw import REPORT, answer, head, open_socket


def test_one_connection_serves_many_requests(server):
    connection = server.connect()
    connection.connect()
    first = connection.sock
    for method, path, status in [("GET", "/healthz", 200), ("HEAD", "/healthz", 200), ("GET", "/nowhere", 404)] * 2:
        connection.request(method, path)
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (status, method == "GET")
        assert connection.sock is first


def test_a_large_chunked_and_gzipped_body(project):
    results = [{"name": f"test_{number}", "status": "passed"} for number in range(60_000)]
    body = gzip.compress(json.dumps({"results": results}).encode(), compresslevel=0)
    chunks = (body[start : start + 70_001] for start in range(0, len(body), 70_001))
    assert project.send(chunks, {"Content-Encoding": "gzip"}).expect(201)["counts"]["passed"] == 60_000


def test_a_client_that_expects_100_is_told_to_go_on(project):
    with open_socket(project.server) as connection:
        connection.sendall(head(project, "Expect: 100-continue", f"Content-Length: {len(REPORT)}"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(REPORT)
        assert answer(connection)[0] == 201


def test_a_doomed_request_is_refused_before_its_body(project):
    with open_socket(project.server) as connection:
        connection.sendall(head(project, "Expect: 100-continue", "Content-Length: 999", query="comit=abc"))
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_stalled_upload_delays_no_one_and_stores_nothing(project):
    with open_socket(project.server) as connection:
        connection.sendall(head(project, f"Content-Length: {len(REPORT) + 1}") + REPORT)
        assert project.listed() == {}
        connection.shutdown(socket.SHUT_WR)
        status, problem = answer(connection)
    assert (status, problem["detail"][:22]) == (400, "The request is cut off")
    project.call("GET", "/runs").expect(404)


def test_a_sender_past_the_limit_really_gets_its_413(start):
    project = Project(start("--max-upload-mib", 1), "p")
    large = b" " * (20 << 20)
    for body, headers in [(large, {}), (iter([large]), {}), (gzip.compress(large), {"Content-Encoding": "gzip"})]:
        assert "limit of 1 MiB" in project.send(body, headers).expect(413)["detail"]


def test_a_silent_client_is_dropped(start):
    project = Project(start(DEFLAKE_CLIENT_TIMEOUT="1"), "p")
    connections = [open_socket(project.server) for _ in range(3)]
    connections[1].sendall(b"GET /hea")
    connections[2].sendall(head(project, "Content-Length: 10") + b"{")
    with connections.pop() as connection:
        assert answer(connection)[0] == 408
    for connection in connections:
        with connection:
            assert connection.recv(100) == b""


@pytest.mark.parametrize(
    "request_bytes, status",
    [
        (b"\x16\x03\x01 no HTTP at all\r\n\r\n", 400),
        (b"GET /healthz?%zz HTTP/1.1\r\n\r\n", 400),
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 100_000 + b"\r\n\r\n", 431),
        (b"POST /api/v1/projects/p/runs HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\n", 400),
    ],
    ids=["binary", "escape", "header", "chunk"],
)
def test_broken_http_gets_a_problem(server, request_bytes, status):
    with open_socket(server) as connection:
        connection.sendall(request_bytes)
        assert answer(connection)[1]["status"] == status


def test_mistakes_in_the_request_are_named(project):
    assert project.call("PUT", "/runs").headers["Allow"] == "POST, GET"
    assert "'br'" in project.send(REPORT, {"Content-Encoding": "br"}).expect(415)["detail"]
    assert "not valid gzip" in project.send(REPORT, {"Content-Encoding": "gzip"}).expect(400)["detail"]
    assert "'platform' is given twice" in project.call("GET", "/disabled?platform=a&platform=b").expect(400)["detail"]
    assert "'cursor'" in project.call("GET", "/flaky", cursor="x").expect(400)["detail"]
    assert "'limit'" in project.call("GET", "/runs", limit=0).expect(400)["detail"]
    assert (
        "cannot name a project" in project.server.call("GET", "/api/v1/projects/a%2Fb/disabled").expect(400)["detail"]
    )


def test_a_query_may_be_typed_as_people_type_it(project):
    answer = project.call("POST", "/runs?commit=abc&job=test[a|b]&time=2025-03-01T12:00:00+02:00&", REPORT).expect(201)
    assert (answer["job"], answer["time"]) == ("test[a|b]", "2025-03-01T10:00:00Z")


def test_the_server_describes_itself(project):
    served = project.server.call("GET", "/api/v1/openapi.json").expect(200)
    assert (served["openapi"], served["paths"].keys()) == ("3.1.0", OPENAPI["paths"].keys())
    for schema in served["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    assert "/api/v1/openapi.json" in project.server.call("GET", "/").expect(200)
    project.send(REPORT).expect(201)
    assert project.path.split("/")[-1] in names(project.server.call("GET", "/api/v1/projects").body["items"])


def test_sigterm_finishes_the_upload_under_way(start):
    project = Project(start(), "p")
    idle = project.server.connect()
    idle.request("GET", "/healthz")
    idle.getresponse().read()
    with open_socket(project.server) as connection:
        connection.sendall(head(project, "Expect: 100-continue", f"Content-Length: {len(REPORT)}"))
        connection.recv(100)
        project.server.process.terminate()
        assert idle.sock.recv(100) == b""
        connection.sendall(REPORT)
        assert answer(connection)[0] == 201
    assert project.server.process.wait(PATIENCE) == 0
    assert not (project.server.folder / "deflake.db-wal").exists()
    assert len(Project(start(), "p").items("/runs")) == 1
