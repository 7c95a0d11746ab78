"""The pages over plain HTTP. system_browser.py uses them as a person does."""

import gzip
import re
import urllib.parse
from html.parser import HTMLParser

import pytest
from harness import ADMIN, POSTGRES, ROOT, Project, attempts, database_for, deflake

BROWSER = {"Accept": "text/html"}
HOSTILE = "\"'><script>alert(1)</script>{{project}}<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def links(self):
        return [attributes[name] for _, attributes in self.tags for name in ("href", "src") if name in attributes]


def crawl(server, start):
    """Follows each link within the server, but only the first dozen of a kind."""
    pages, waiting, kinds = {}, [start], {}
    while waiting:
        address = waiting.pop()
        kind = re.sub(r"\d+|(?<=commits/)[^?]+|(?<==)[^&]+", "", address)
        if address in pages or len(kinds.setdefault(kind, [])) >= 12:
            continue
        kinds[kind].append(address)
        reply = server.call("GET", address, headers=BROWSER)
        assert reply.status == 200, (address, reply.body, server.log()[-500:])
        is_page = reply.headers.get_content_type() == "text/html"
        pages[address] = Page(reply.body if is_page else "")
        assert not is_page or "default-src 'none'" in reply.headers["Content-Security-Policy"]
        waiting += [link.partition("#")[0] for link in pages[address].links() if link.startswith("/")]
    return pages


def post(server, address, headers=None, **fields):
    same_site = {"Origin": server.url} | BROWSER | (headers or {})
    return server.call("POST", address, urllib.parse.urlencode(fields, doseq=True), same_site)


def test_other_peoples_text_stays_text_on_every_page(start):
    project = Project(start(), "p")
    project.configure(description=HOSTILE, hold_quarantines=2)
    odd = {"job": HOSTILE, "variant": HOSTILE, "log_url": "javascript:alert(1)"}
    tests = [f"test[{HOSTILE}-{n}]" for n in range(3)]
    results = [
        result | {"file": HOSTILE, "trace": HOSTILE} for t in tests for result in attempts(t, "FP", HOSTILE, HOSTILE)
    ]
    for commit in ("a<b>", "aaa"):
        project.run(results, commit=commit, **odd)
    project.run(*(attempts(f"t{n}", "F", HOSTILE) for n in range(25)), branch=HOSTILE.replace(" ", ""), pr=1, **odd)
    project.call("POST", "/disabled", {"match": "pattern", "name": HOSTILE, "reason": HOSTILE}).expect(201)

    pages = crawl(project.server, "/")
    pages |= crawl(project.server, "/projects/p?" + urllib.parse.urlencode({"q": HOSTILE, "owner": HOSTILE}))
    assert sum(HOSTILE in page.text for page in pages.values()) > 10
    for address, page in pages.items():
        assert all(link.startswith(("/", "#")) for link in page.links()), address
        assert sum(tag in ("script", "img") for tag, _ in page.tags) in (0, 2), address
        assert not [name for _, attributes in page.tags for name in attributes if name.startswith(("on", "style"))]


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests" / "schemas").glob("*.db.gz")), ids=lambda path: path.name)
def test_the_pages_show_what_an_earlier_version_stored(start, tmp_path, fixture):
    (tmp_path / "deflake.db").write_bytes(gzip.decompress(fixture.read_bytes()))
    if POSTGRES:
        assert deflake("copy", "--from", tmp_path / "deflake.db", "--to", database_for(tmp_path)).returncode == 0
    server = start(DEFLAKE_ADMIN_TOKEN=ADMIN)
    assert "test_flaky" in crawl(server, "/")["/projects/shop"].text
    total = Project(server, "shop").get("/overview")["total"]
    assert (total["runs"], total["flaky_failures"]) == (9, 2)


def test_the_addresses_in_answers_are_pages(project):
    run = project.run(attempts("test_a", "F"))
    entry = project.call("POST", "/disabled", {"suite": "Suite", "name": "test_a"}).expect(201)
    test = run["verdict"]["failures"][0]["url"].removeprefix(project.server.url)
    assert "New failures" in project.server.call("GET", run["url"]).expect(200)
    assert project.server.call("GET", entry["url"]).headers["Location"] == test


def test_an_empty_project_shows_the_command_that_fills_it(start):
    server = start()
    for address, status in (("/", 200), ("/projects/shop", 404)):
        assert f"{server.url}/api/v1/projects/" in server.call("GET", address, headers=BROWSER).expect(status)
    assert "<h1>Not Found" in server.call("GET", "/projects/shop/runs/1", headers=BROWSER).expect(404)


def test_signing_in_and_out(guarded):
    Project(guarded, "p").run(attempts("test_a", "P"))
    visitor, token = guarded.holding(None), guarded.grant("maintain", name="ada").token
    assert 'name="token"' in visitor.call("GET", "/projects/p", headers=BROWSER).expect(401)
    assert "not one of" in post(visitor, "/sign-in", token="wrong").expect(403)
    assert post(visitor, "/sign-in", token=token, back="//elsewhere.example").headers["Location"] == "/"

    signed = post(visitor, "/sign-in", token=token, back="/projects/p/runs")
    cookie = {"Cookie": signed.headers["Set-Cookie"].partition(";")[0]}
    assert (signed.headers["Location"], "HttpOnly" in signed.headers["Set-Cookie"]) == ("/projects/p/runs", True)
    assert token not in cookie["Cookie"]
    for foreign in ({"Origin": "https://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": ""}):
        post(visitor, "/projects/p/tests/1/disable", cookie | foreign).expect(403)
    post(visitor, "/projects/p/tests/1/disable", cookie, reason="a + b & é", platform=["linux", "mac"]).expect(303)
    decision = Project(guarded, "p").items("/decisions")[0]
    assert (decision["by"], decision["reason"]) == ("ada", "a + b & é")

    post(visitor, "/sign-out", cookie).expect(303)
    visitor.call("GET", "/projects/p", headers=cookie).expect(401)


def test_a_reader_sees_no_forms_and_cannot_post_them(guarded):
    Project(guarded, "p").run(attempts("test_a", "P"))
    reader = guarded.grant("read")
    assert 'method="post"' not in reader.call("GET", "/projects/p/tests/1").expect(200)
    post(reader, "/projects/p/tests/1/disable").expect(403)


def test_each_undo_has_its_form(start):
    server = start()
    project = Project(server, "p")
    for _ in range(3):
        project.run(attempts("old", "FP", "bad hunter-22"), attempts("new", "P"), job="gpu")
    ids = {test["name"]: test["id"] for test in project.items("/tests")}

    def text_of(address):
        return Page(server.call("GET", address, headers=BROWSER).expect(200)).text

    post(server, f"/projects/p/tests/{ids['old']}/merge", into=ids["new"]).expect(303)
    assert "Undo the merge" in text_of(f"/projects/p/tests/{ids['old']}")
    post(server, f"/projects/p/tests/{ids['old']}/unmerge", reason="no rename").expect(303)
    assert list(project.listed()) == ["old"]

    done = post(server, "/projects/p/runs/void", id=1, reason=HOSTILE, back="/projects/p/runs/1")
    assert "This run is void" in (text := text_of(done.headers["Location"])) and HOSTILE in text
    assert "Void 2 runs" in text_of("/projects/p/undo?job=gpu&commit=&token=&since=")
    post(server, "/projects/p/runs/void", job="gpu", commit="", reason="bad driver").expect(303)
    assert project.listed() == {} and "bad driver" in text_of("/projects/p/decisions")

    post(server, "/projects/p/scrub", texts="hunter-22", reason="leak").expect(303)
    assert "hunter" not in text_of("/projects/p/runs/2")
    post(server, "/projects/p/delete", confirm="q", reason="a trial").expect(400)
    post(server, "/projects/p/delete", confirm="p", reason="a trial").expect(303)
    assert "deleted p" in text_of("/")
