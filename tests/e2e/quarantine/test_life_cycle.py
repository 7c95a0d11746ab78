import time
from datetime import datetime, timedelta, timezone

from harness import PATIENCE, at, attempts, causes, names

FLAKE = attempts("test_grads", "FP")


def test_a_flaky_test_is_disabled_widened_enabled_and_reopened(project):
    first = project.run(FLAKE, platform="rocm", time=at(hours=0))
    assert names(first["flaky"]) == ["test_grads"]
    assert first["decisions"] == []
    assert project.listed() == {}

    (disable,) = project.run(FLAKE, platform="rocm", time=at(hours=3))["decisions"]
    assert disable["reason"] == "Flaky in 2 runs on rocm within 3 hours: 2 failures, 2 passes"
    assert disable["evidence"]["runs"] == [2, 1]
    assert (disable["by"], disable["time"]) == ("deflake", at(hours=3))
    assert project.listed(platform="ROCm") == {"test_grads": ["rocm"]}
    assert project.listed(platform="linux") == {}

    project.run(FLAKE, platform="linux", commit="old", time=at(hours=4))
    assert project.listed(platform="linux") == {"test_grads": ["linux", "rocm"]}

    entry = f"/disabled/{disable['quarantine']}"
    project.call("DELETE", entry, platform="rocm", reason="New driver").expect(200)
    assert project.listed() == {"test_grads": ["linux"]}
    assert project.call("DELETE", entry).expect(200)["open"] is False
    assert project.listed() == {}

    # A commit from before the release still has the fault.
    assert project.run(FLAKE, FLAKE, platform="rocm", commit="old", time=at(hours=5))["decisions"] == []

    (reopen,) = project.run(FLAKE, platform="rocm", time=at(hours=6))["decisions"]
    assert reopen["quarantine"] == disable["quarantine"]
    assert reopen["reason"] == "Flaky in 1 run on rocm within a minute: 1 failure, 1 pass"
    assert project.listed() == {"test_grads": ["rocm"]}
    assert project.actions() == [
        ("disable", "rocm"),
        ("widen", "linux"),
        ("enable", "rocm"),
        ("enable", None),
        ("reopen", "rocm"),
    ]
    assert [d["reason"] for d in project.items("/decisions", after=2, limit=1)][:2] == ["New driver", "Enabled by hand"]


def test_flakes_on_different_platforms_do_not_add_up(project):
    for platform in ("linux", "rocm", "mac"):
        project.run(FLAKE, platform=platform)
    assert project.listed() == {}


def test_one_pull_request_cannot_disable_a_test_but_three_can(project):
    for pr in (1, 1, 1, 2):
        project.run(FLAKE, pr=pr, branch="main")
    assert project.listed() == {}
    project.run(FLAKE, pr=3)
    assert project.listed() == {"test_grads": ["linux"]}


def test_a_steady_failure_is_never_disabled_or_excused(project):
    project.run(attempts("test_a", "P"))
    for _ in range(3):
        answer = project.run(attempts("test_a", "FFF"))
        assert not answer["verdict"]["ok"]
    assert project.items("/flaky") == []
    assert project.listed() == {}


def test_being_listed_does_not_excuse_another_error(project):
    project.run(FLAKE)
    project.run(FLAKE)
    answer = project.run(attempts("test_grads", "F", "KeyError: 'stride'"))
    assert not answer["verdict"]["ok"]


def test_the_list_has_versions(project):
    unknown = project.call("GET", "/disabled")
    assert unknown.body["items"] == []
    assert "no project" in unknown.body["warnings"][0]

    project.run(FLAKE)
    project.run(FLAKE)
    tag = project.call("GET", "/disabled").headers["ETag"]
    project.run(FLAKE)
    assert project.call("GET", "/disabled", headers={"If-None-Match": tag}).status == 304

    project.call("DELETE", "/disabled/1").expect(200)
    newer = project.call("GET", "/disabled", headers={"If-None-Match": tag})
    assert newer.expect(200)["items"] == []
    version = newer.body["version"]
    assert [unknown.headers["ETag"], newer.headers["ETag"]] == ['"0"', f'"{version}"'] and 0 < int(tag[1:-1]) < version
    assert project.listed(at=tag) == {"test_grads": ["linux"]}
    assert project.listed(at=0) == {}
    assert str(version) in project.call("GET", "/disabled", at=version + 1).expect(404)["detail"]


def test_a_test_disabled_by_hand_is_excused_only_where_it_is_listed(project):
    request = {"suite": "Suite", "name": "test_a", "reason": "Hangs"}
    item = project.call("POST", "/disabled", request).expect(201)
    assert (item["origin"], item["platforms"]) == ("manual", [])
    assert item["warnings"] == ["No run has had a test 'test_a' in suite 'Suite' yet"]
    assert project.call("POST", "/disabled", request).expect(201)["decisions"] == []
    assert project.run(attempts("test_a", "F"), platform="mac")["verdict"]["ok"]

    assert project.call("DELETE", "/disabled/1", platform="mac").expect(200)["except_platforms"] == ["mac"]
    assert causes(project.run(attempts("test_a", "F"), platform="mac")) == {"test_a": "broken_trunk"}
    assert causes(project.run(attempts("test_a", "F"), platform="linux")) == {"test_a": "disabled"}
    detail = project.call("DELETE", "/disabled/1", platform="mac").expect(404)["detail"]
    assert detail == "Quarantine 1 does not cover the platform 'mac': it covers all platforms but mac"


def test_widening_a_manual_entry_does_not_excuse_everything_there(project):
    project.call("POST", "/disabled", {"suite": "Suite", "name": "test_grads", "platforms": ["Mac"]}).expect(201)
    project.run(FLAKE)
    project.run(FLAKE)
    assert project.listed() == {"test_grads": ["linux", "mac"]}
    assert not project.run(attempts("test_grads", "F", "KeyError: 'stride'"))["verdict"]["ok"]


def test_a_manual_entry_ends_at_its_until(project):
    until = datetime.now(timezone.utc) + timedelta(seconds=1)
    while project.call("POST", "/disabled", {"name": "test_a", "until": until.isoformat()}).status == 422:
        until += timedelta(seconds=1)  # This machine took longer than that to get there.
    deadline = time.monotonic() + PATIENCE
    while project.listed() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert datetime.now(timezone.utc) >= until - timedelta(milliseconds=1)
    assert project.actions() == [("disable", None), ("enable", None)]


def test_a_bad_request_to_disable_changes_nothing(project):
    for body, detail in [
        ({"name": "a", "platform": "rocm"}, "Unknown field 'platform'. Did you mean 'platforms'?"),
        ({"suite": "S"}, "'name' must be the name of the test to disable"),
        ({"name": "a", "platforms": [""]}, "'platforms' must be a list of platforms"),
        ({"name": "a", "until": "2020-01-01T00:00:00Z"}, "'until' is 2020-01-01T00:00:00Z, which has passed"),
        ('{"name": ', "The body is not JSON"),
        ("[" * 100_000 + "]" * 100_000, "The body is nested more than 10 deep"),
    ]:
        assert project.call("POST", "/disabled", body).body["detail"].startswith(detail)
    project.call("GET", "/decisions").expect(404)
