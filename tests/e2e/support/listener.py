"""An HTTP server on loopback, for what deflake calls."""

import http.server
import json
import threading
from dataclasses import dataclass

HANG_UP = object()  # In place of an answer.


@dataclass
class Received:
    method: str
    target: str
    headers: object
    data: bytes

    def json(self):
        return json.loads(self.data)


class Listener:
    """`answer` takes a Received, and gives a status, a body as JSON or bytes, and headers."""

    def __init__(self, answer):
        class Handler(http.server.BaseHTTPRequestHandler):
            def serve(self):
                data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = answer(Received(self.command, self.path, self.headers, data))
                if reply is HANG_UP:
                    return
                status, body, headers = reply
                content = (
                    b"" if status in (204, 304) else body if isinstance(body, bytes) else json.dumps(body).encode()
                )
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_PATCH = serve

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # A server that is killed hangs up.
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()
