import contextlib
import io
import select
import zipfile

import pytest
from harness import Project, attempts, eventually
from raw import REPORT, answer, head, open_socket


def archive(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zip_file:
        for number in range(files):
            zip_file.writestr(f"{number}.json", REPORT)
    return packed.getvalue()


@pytest.mark.parametrize(
    "flag, make, status",
    [
        ("--max-results", lambda n: {"results": attempts("test_a", "P" * n)}, 413),
        ("--max-failed", lambda n: {"results": attempts("test_a", "P" + "F" * n)}, 413),
        ("--max-files", archive, 413),
        ("--max-name-bytes", lambda n: {"results": attempts("x" * n, "P")}, 422),
        ("--max-nesting", lambda n: "<testsuite>" * (n - 1) + "<testcase name='a'/>" + "</testsuite>" * (n - 1), 422),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(start, flag, make, status):
    project = Project(start(flag, 8), "p")
    project.send(make(8)).expect(201)
    assert " 8 " in project.send(make(9)).expect(status)["detail"]
    assert len(project.items("/runs")) == 1


@pytest.mark.parametrize(
    "body",
    ["<testsuite>" + "<a/>" * 200_000, '{"results": [' + "0," * 400_000, "\n" * 900_000],
    ids=["xml", "json", "log"],
)
def test_a_body_of_nothing_but_structure_is_refused(start, body):
    assert (
        "more elements, values or lines" in Project(start("--max-upload-mib", 1), "p").send(body).expect(413)["detail"]
    )


def test_a_connection_too_many_gets_a_503(start):
    project = Project(start("--max-connections", 2), "p")
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            connection = stack.enter_context(open_socket(project.server))
            connection.sendall(head(project, "Expect: 100-continue", "Content-Length: 10"))
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        refused = project.send(b" " * (8 << 20))
        assert "limit of 2 connections" in refused.expect(503)["detail"]
        assert refused.headers["Retry-After"] == "5"
    eventually(lambda: project.call("GET", "/disabled").status == 200)


def test_an_idle_connection_gives_way(start):
    project = Project(start("--max-connections", 1, "--client-timeout", 9999), "p")
    with open_socket(project.server) as idle:
        eventually(lambda: project.call("GET", "/disabled").status == 200)
        assert idle.recv(1) == b""


def test_bytes_in_flight_are_limited_and_given_back(start):
    project = Project(start("--max-upload-mib", 2, "--max-in-flight-mib", 3), "p")
    body = REPORT.ljust(2 << 20)
    with open_socket(project.server) as connection:
        connection.sendall(head(project, "Expect: 100-continue", f"Content-Length: {len(body)}"))
        connection.recv(100)
        for sent in (body, iter([body])):
            assert "3 MiB of uploads in flight" in project.send(sent).expect(503)["detail"]
        project.send(REPORT).expect(201)
    eventually(lambda: project.server.metric("deflake_in_flight_bytes") == 0)
    project.send(body).expect(201)


def test_a_body_that_trickles_is_cut_off(start):
    project = Project(start("--client-timeout", 1), "p")
    with open_socket(project.server) as connection:
        connection.sendall(head(project, "Content-Length: 100000"))
        eventually(lambda: connection.sendall(b" ") or select.select([connection], [], [], 0)[0])
        status, problem = answer(connection)
    assert (status, "16 KiB a second" in problem["detail"]) == (408, True)
