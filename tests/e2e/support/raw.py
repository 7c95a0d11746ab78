"""HTTP on a bare socket, for what no client library would send."""

import http.client
import json
import socket

from harness import PATIENCE, attempts

REPORT = json.dumps({"results": attempts("test_a", "P")}).encode()


def open_socket(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)


def head(project, *headers, query="commit=abc"):
    return "\r\n".join([f"POST {project.path}/runs?{query} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())
