"""A test that an earlier release stored under another spelling keeps what is known of it."""

import contextlib
import sqlite3

import pytest
from harness import POSTGRES, attempts, causes
from postgres import sql

OLD = "Checkout > Shop\\CartTest > Shop.CartTest"


def as_if_upgraded(project):
    name = project.path.rsplit("/", 1)[1]
    statement = f"UPDATE projects SET last_test_of_old_spelling = last_test WHERE name = '{name}'"
    if POSTGRES:
        sql(project.server.database, statement)
        return
    with contextlib.closing(sqlite3.connect(project.server.database, timeout=60)) as db, db:
        db.execute(statement)


def phpunit(failure):
    case = '<testcase name="{}" classname="Shop.CartTest" file="CartTest.php" assertions="1">{}</testcase>'
    cases = case.format("testAdds", f'<failure message="{failure}"/>') + case.format("testPays", "")
    return f'<testsuite name="Checkout"><testsuite name="Shop\\CartTest">{cases}</testsuite></testsuite>'


def test_its_entry_history_and_known_failures_follow(project):
    for _ in range(2):
        project.run(attempts("testAdds", "FP", "no answer", OLD), attempts("testPays", "P", suite=OLD))
    [before] = project.items("/disabled")
    as_if_upgraded(project)
    answer = project.send(phpunit("no answer"), pr=1, exit_code=1).expect(201)
    assert (causes(answer), answer["verdict"]["ok"]) == ({"testAdds": "known_flake"}, True)
    [after] = project.items("/disabled")
    assert (after["id"], after["suite"]) == (before["id"], "Shop.CartTest")
    assert [(item["failures"], item["disabled"]) for item in project.items("/flaky")] == [(2, True)]
    assert causes(project.send(phpunit("wrong total"), pr=2).expect(201)) == {"testAdds": "new"}


def test_a_test_that_came_since_is_never_taken_for_an_old_spelling(project):
    for _ in range(2):
        project.run(attempts("testAdds", "FP", "no answer", OLD))
    assert causes(project.send(phpunit("no answer"), pr=1).expect(201)) == {"testAdds": "new"}


@pytest.mark.parametrize("known_on_linux", [False, True])
def test_a_suite_from_windows_is_that_of_every_system(project, known_on_linux):
    if known_on_linux:
        project.run(attempts("adds", "P", suite="src/cart.test.js"))
    for _ in range(2):
        project.run(attempts("adds", "FP", "no answer", "src\\cart.test.js"), platform="windows")
    as_if_upgraded(project)
    case = '<testcase name="adds" file="src\\cart.test.js"><failure message="no answer"/></testcase>'
    report = f'<testsuites name="jest tests"><testsuite name="a">{case}</testsuite></testsuites>'
    for number in 1, 2:
        assert causes(project.send(report, pr=number, platform="windows").expect(201)) == {"adds": "known_flake"}
    assert [entry["suite"] for entry in project.items("/disabled")] == ["src/cart.test.js"]
