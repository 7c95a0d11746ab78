"""What the trackers of the shared suite share. Their users are bot, ada (who may write) and eve (who may not)."""

import re
import threading
import time
import urllib.parse

from listener import HANG_UP, Listener

PAGE = 3  # Whatever is asked for, so that every list has pages.


class StandIn:
    """It answers by `carry_out`, through whatever `mishap` a test sets. A wrong request fails the test."""

    repository, token = "shop/code", "the-token"

    def __init__(self):
        self.lock = threading.RLock()
        self.requests, self.faults, self.options = [], [], {}
        self.revoked = False
        self.mishap = lambda request, carry_out: carry_out()
        self.listener = Listener(self.answer)
        self.url = self.listener.url

    def close(self):
        self.listener.close()
        assert self.faults == []

    def issue_url(self, number):
        return f"{self.url}/{self.repository}/issues/{number}"

    def revoke(self):
        """Returns a token that works."""
        self.revoked, self.token = self.token, "another-token"
        return self.token

    def answer(self, request):
        try:
            self.requests.append((time.monotonic(), request.method, request.target))
            return self.mishap(request, lambda: self.carry_out(request))
        except Exception as error:
            self.faults.append(f"{request.method} {request.target}: {error!r:.400}")
            return HANG_UP

    def route(self, request, prefix, routes):
        """`routes` has the method, the path's pattern, the parameters that may be sent, and what to call."""
        url = urllib.parse.urlsplit(request.target)
        given = dict(urllib.parse.parse_qsl(url.query)) | (request.json() if request.data else {})
        for method, pattern, allowed, handler in routes:
            if method == request.method and (found := re.fullmatch(prefix + pattern, url.path)):
                assert given.keys() <= set(allowed.split()), given
                with self.lock:
                    return handler(given, *(int(part) if part.isdigit() else part for part in found.groups()))
        raise AssertionError("There is no such route")
