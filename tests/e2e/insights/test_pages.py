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
        if reply.status == 303:
            waiting.append(reply.headers["Location"])
            continue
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
    assert "not known yet whether this commit" in project.server.call("GET", run["url"]).expect(200)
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


def test_a_link_may_have_a_tracking_parameter_or_a_short_hash(project):
    pages, commits = project.path.removeprefix("/api/v1"), ["abcd1" + "0" * 35, "abcd2" + "0" * 35]
    for commit in commits:
        project.run(attempts("test_a", "P"), commit=commit)

    def visit(path):
        return project.server.call("GET", pages + path, headers=BROWSER)

    assert "utm_source" not in visit("/runs?utm_source=slack&platform=linux&platform=mac").expect(200)
    project.call("GET", "/runs", utm_source="slack").expect(400)
    assert visit("/commits/ABCD100").headers["Location"] == f"{pages}/commits/{commits[0]}"
    assert visit("/compare?commit=abcd2").headers["Location"] == f"{pages}/compare?commit={commits[1]}"
    choice = project.server.call("GET", visit("/commits/abcd").headers["Location"]).expect(200)
    assert all(commit in choice for commit in commits)
    visit("/commits/abcd3").expect(404)


def test_a_form_that_is_sent_twice_acts_once(project):
    project.configure(advisory=True)
    for _ in range(2):
        project.run(attempts("test_a", "FP"))
    pages = project.path.removeprefix("/api/v1")
    form = {"id": 1, "verdict": "rejected", "reason": "<mine>", "back": pages + "/disabled?platform=linux"}
    answers = [post(project.server, pages + "/held", once="first", **form) for _ in range(2)]
    assert [answer.headers["Location"] for answer in answers] == [form["back"] + "&done=rejected"] * 2
    assert ["<mine>" in one["reason"] for one in project.items("/decisions", action="reject")] == [True]
    late = Page(post(project.server, pages + "/held", once="second", **form).expect(404)).text
    assert "not waiting for approval. You had written: <mine>" in late and "On the list" in late


def test_a_mistake_keeps_what_was_typed_and_shows_no_other_project(guarded):
    for name in "pq":
        Project(guarded, name).run(attempts(f"test_of_{name}", "P"))
    maintainer = guarded.grant("maintain")
    typed = {"reason": HOSTILE, "until": "2001-01-01", "excuses": "known_flakes", "platform": "linux"}
    page = Page(post(maintainer, "/projects/p/tests/1/disable", back="/projects/p/tests/1", **typed).expect(422))
    inputs = [one for tag, one in page.tags if tag == "input" and one["name"] in typed]
    assert {
        one["name"]: one["value"] for one in inputs if "checked" in one or one.get("type") in (None, "date")
    } == typed
    assert "which has passed" in page.text
    assert "test_of_q" not in post(
        maintainer, "/projects/p/tests/1/disable", back="/projects/q/tests/1", **typed
    ).expect(422)


def test_a_stored_reason_does_not_go_stale(project):
    reason = "Flaky in 2 runs on linux in the past hour: 2 failures, 2 passes"
    project.call("POST", "/disabled", {"name": "test_a", "reason": reason, "until": "2999-01-02"}).expect(201)
    text = Page(project.server.call("GET", project.path.removeprefix("/api/v1") + "/decisions").expect(200)).text
    assert "on linux within an hour: 2 failures" in text and "Until 2999-01-02" in text


def test_only_an_admin_sees_tokens_or_changes_settings(guarded):
    Project(guarded, "p").run(attempts("test_a", "P"))
    guarded.grant("read", "other", "of the other project")
    maintainer, admin = guarded.grant("maintain"), guarded.grant("admin")
    assert 'method="post"' not in maintainer.call("GET", "/projects/p/settings").expect(200)
    for address in ("/tokens", "/projects/p/tokens"):
        maintainer.call("GET", address).expect(403)
        assert "of the other project" not in admin.call("GET", address).expect(200)
    for address in ("/tokens", "/tokens/1/revoke", "/projects/p/settings", "/projects/p/integrations"):
        post(maintainer, address).expect(403)
    post(admin, "/tokens", name="more", role="admin", project="*").expect(403)
    post(admin, "/tokens/1/revoke").expect(404)
