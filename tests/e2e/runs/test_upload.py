import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import at, attempts, causes, names

SUREFIRE = """<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="4">
  <testcase classname="shop.CartTest" name="adds" time="0.25"/>
  <testcase classname="shop.CartTest" name="races" time="1.5">
    <flakyFailure message="expected 2"><stackTrace>at CartTest.java:9</stackTrace></flakyFailure>
  </testcase>
  <testcase classname="shop.CartTest" name="breaks">
    <error message="null"/><rerunError message="null"/>
  </testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
</testsuite>"""

PASS = {"results": attempts("test_a", "P")}


def test_junit_with_retries_is_told_by_its_content(project):
    reply = project.send(SUREFIRE, {"Content-Type": "application/x-www-form-urlencoded"})
    answer = reply.expect(201)
    assert answer["counts"] == {"passed": 2, "failed": 3, "skipped": 1}
    assert names(answer["flaky"]) == ["races"]
    assert causes(answer) == {"races": "flaky", "breaks": "new"}
    assert not answer["verdict"]["ok"]
    assert reply.headers["Location"] == f"{project.server.url}{project.path}/runs/1"
    assert answer["url"] == reply.headers["Location"].replace("/api/v1", "")
    assert project.get("/runs/1") == answer


def test_a_native_report_may_describe_its_run_but_the_query_wins(project):
    body = PASS | {"commit": "abc", "platform": "mac", "pr": 12, "fixes": [3, 4], "partial": True, "job": None}
    answer = project.call("POST", "/runs", body, platform="rocm", commit="").expect(201)
    assert [answer[key] for key in ("commit", "platform", "pr", "fixes", "trunk")] == ["abc", "rocm", 12, [3, 4], False]


def test_a_run_without_a_branch_is_trunk_with_a_warning(project):
    answer = project.send(PASS, branch=None, platform=None).expect(201)
    assert (answer["trunk"], answer["platform"]) == (True, "default")
    assert "'branch'" in answer["warnings"][0]


def test_a_repeated_delivery_gets_the_first_answer_and_counts_once(project):
    body = json.dumps({"results": attempts("test_a", "FPF")}).encode()
    run = {"commit": "abc", "time": at()}
    first = project.send(body, **run).expect(201)
    again = project.send(gzip.compress(body), {"Content-Encoding": "gzip"}, **run).expect(200)
    assert "Idempotency-Key" in again["warnings"].pop()
    assert again == first
    assert len(first["decisions"]) == len(project.items("/runs")) == 1


def test_a_key_tells_executions_apart_and_cannot_be_reused(project):
    run = {"commit": "abc", "time": at()}
    assert [project.send(PASS, {"Idempotency-Key": key}, **run).status for key in "aba"] == [201, 201, 200]
    assert "Idempotency-Key" in project.send(SUREFIRE, {"Idempotency-Key": "a"}, **run).expect(422)["detail"]
    assert len(project.items("/runs")) == 2


def test_deliveries_that_race_count_once_and_decide_once(project):
    def deliver(number):
        query = {"commit": f"c{number % 8}", "branch": "main", "time": at()}
        return project.call("POST", "/runs", {"results": attempts("test_a", "FP")}, **query).status

    with ThreadPoolExecutor(16) as pool:
        assert sorted(pool.map(deliver, range(32))) == [200] * 24 + [201] * 8
    assert [run["id"] for run in project.items("/runs", limit=3)] == [8, 7, 6, 5, 4, 3, 2, 1]
    assert project.actions() == [("disable", "default")]


@pytest.mark.parametrize(
    "body, query, status, detail",
    [
        (PASS, {"commit": None}, 400, "'commit' is required"),
        (PASS, {"platfrom": "x"}, 400, "Unknown query parameter 'platfrom'. Did you mean 'platform'?"),
        (PASS | {"platfrom": "x"}, {}, 400, "'platfrom' is no parameter of a run. Did you mean 'platform'?"),
        (PASS, {"time": "2999-01-01T00:00:00Z"}, 400, "'time' must be no more than a day ahead"),
        ("", {}, 400, "empty"),
        (SUREFIRE[:-20], {}, 400, "line 10: the XML is cut off"),
        ("<testsuite>\n<testcase></testsuite>\n<!-- -->", {}, 400, "line 2: the XML is malformed"),
        ("<coverage/>", {}, 415, "coverage"),
        ('{"results": [\n{"name": "a", "sta', {}, 400, "line 2: the JSON is cut off"),
        (
            {"results": attempts("a", "P") + [{"name": "b", "status": "flakey"}]},
            {},
            422,
            "results[1] ('b') has the unk",
        ),
        ({"results": [{"status": "passed"}]}, {}, 422, "results[0] has no 'name'"),
    ],
)
def test_bad_input_is_explained_and_stores_nothing(project, body, query, status, detail):
    assert detail in project.send(body, **query).expect(status)["detail"]
    project.call("GET", "/runs").expect(404)


@pytest.mark.parametrize(
    "letters, run, problem",
    [
        ("", {}, "No test ran"),
        ("P", {"exit_code": 1}, "The runner exited with code 1, which no failure in the report explains"),
        ("FP", {"exit_code": 137}, "The runner died on signal 9"),
        ("FP", {"exit_code": -11}, "The runner died on signal 11"),
        ("FP", {"exit_code": 0xC0000005}, "Exit code 3221225477 means that the runner crashed"),
        ("FP", {"exit_code": 1}, None),
        ("", {"partial": "true"}, None),
    ],
)
def test_what_belongs_to_no_test_is_a_problem(project, letters, run, problem):
    verdict = project.run(attempts("test_a", letters), **run)["verdict"]
    assert [found[: len(problem)] for found in verdict["problems"]] == ([problem] if problem else [])
    assert verdict["ok"] == (not problem)


def test_names_stay_text(project):
    name = 't[\'; DROP TABLE tests;--] <b>"é😀"</b> %s {0} \\ \r\n'
    project.run(attempts(name, "FPF"))
    assert names(project.items("/flaky")) == list(project.listed()) == names(project.items("/decisions")) == [name]
