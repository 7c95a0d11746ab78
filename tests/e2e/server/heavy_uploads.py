"""32 of the largest uploads at once. This takes minutes and 8 GiB of disk, so only `make faults` runs it."""

import gzip
import http.client
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import Project

LIMIT = 256 << 20
SENDERS = int(os.environ.get("DEFLAKE_SENDERS", 32))


def filled(opening, make, count, closing):
    width = (LIMIT - 4096) // count - len(make(0, ""))
    return (opening + "".join(make(number, "x" * width) for number in range(count)) + closing).encode()


def junit():
    case = '<testcase classname="Suite" name="test_{:07}_{}" time="0.01"/>\n'
    return filled("<testsuite>", case.format, 2_000_000, "</testsuite>")


def native():
    result = '{{"name": "test_{:07}_{}", "status": "passed", "duration": 0.01}},'
    return filled('{"results": [', result.format, 1_999_999, '{"name": "last", "status": "passed"}]}')


def failures():
    case = '<testcase name="test_{:07}"><failure message="no">{}</failure></testcase>\n'
    return filled("<testsuite>", case.format, 200_000, "</testsuite>")


def tiny_elements():
    return filled("<testsuite><testcase name='a'/>", lambda _, pad: f"<a{pad}/>", 12_000_000, "</testsuite>")


@pytest.mark.parametrize(
    "make",
    [junit, native, failures, tiny_elements, lambda: gzip.compress(junit(), 1)],
    ids=["junit", "native", "failures", "tiny_elements", "packed"],
)
def test_the_largest_uploads_at_once(start, make):
    project = Project(start("--client-timeout", 600), "p")
    project.call("POST", "/disabled", {"name": "test_a"}).expect(201)
    body = make()

    def send(_):
        connection = http.client.HTTPConnection("127.0.0.1", project.server.port)
        connection.request("POST", f"{project.path}/runs?commit=abc", body)
        with connection.getresponse() as response:
            while response.read(1 << 20):
                pass
            return response.status

    waits = []
    with ThreadPoolExecutor(SENDERS) as pool:
        uploads = [pool.submit(send, number) for number in range(SENDERS)]
        while not all(upload.done() for upload in uploads):
            began = time.monotonic()
            assert project.listed() == {"test_a": []}
            waits.append(time.monotonic() - began)
            time.sleep(0.1)
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{project.server.process.pid}/status").read_text())[1]) >> 10
    print(f"\npeak {peak} MiB; the slowest of {len(waits)} list requests took {max(waits):.2f} s")
    assert sorted(upload.result() for upload in uploads) == [200] * (SENDERS - 1) + [201]
    assert peak < 2048
