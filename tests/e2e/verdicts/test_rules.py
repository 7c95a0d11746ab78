"""Release, broken, ignored, held and absence, and the settings that steer them."""

import pytest
from harness import Project, attempts, causes, deflake, names


def disable(project, name="t", **run):
    for _ in range(2):
        answer = project.run(attempts(name, "FP"), **run)
    return answer


def pass_for(project, days, letters="P" * 100, **run):
    for _ in range(days):
        project.wait(days=1)
        project.run(attempts("t", letters), **run)


def progress(project):
    [[item]] = [entry["progress"] for entry in project.items("/disabled", progress="true")]
    return item


def test_a_test_is_released_on_evidence_and_each_reopening_asks_for_more(project):
    disable(project)
    pass_for(project, 2)
    first = progress(project)
    assert first["summary"].startswith(f"200 of {first['passes_needed']} passes, about ")
    assert project.get("/disabled/1")["progress"] == [first]
    pass_for(project, (first["passes_needed"] - 201) // 100)
    assert "t" in project.listed()
    pass_for(project, 1)
    assert project.listed() == {}
    project.run(attempts("t", "FP"))
    assert project.actions() == [("disable", "linux"), ("enable", "linux"), ("reopen", "linux")]
    assert progress(project)["passes_needed"] == 1500


def test_which_runs_count_toward_a_release(project):
    disable(project, variant="py3.9")
    pass_for(project, 1, variant="py3.12")
    pass_for(project, 1, variant="py3.9", pr=1, fixes=1)
    pass_for(project, 1, variant="py3.9", isolated="true")
    pass_for(project, 1, variant="py3.9", exit_code=139)
    assert progress(project)["passes"] == 0
    pass_for(project, 1, variant="py3.9", pr=2)
    project.run(attempts("t", "F", "KeyError: 'other'"), variant="py3.9", pr=3)
    project.run(attempts("t", "FP", "KeyError: 'its own'"), variant="py3.9", pr=4)
    assert progress(project)["passes"] == 10  # One change adds a third of the shortest streak.
    project.run(attempts("t", "F"), variant="py3.9", pr=5)
    assert progress(project)["passes"] == 0


def test_a_skipped_test_earns_its_release_alone(project):
    disable(project)
    project.run(attempts("other", "P"), list_mode="skip")
    pass_for(project, 2, "P" * 600, isolated="true")
    assert project.listed() == {}


def test_a_manual_entry_waits_for_a_person(project):
    disable(project)
    project.call("POST", "/disabled", {"suite": "Suite", "name": "t"}).expect(201)
    pass_for(project, 3, "P" * 600)
    assert "t" in project.listed()


def broken(project):
    found = [decision["evidence"] for decision in project.items("/decisions") if decision["action"] == "broken"]
    return [(evidence.get("last_good"), evidence["first_bad"]) for evidence in found]


def test_broken_is_said_once_and_names_the_last_good_and_first_bad_commit(project):
    project.run(attempts("t", "P"), commit="a0")
    project.run(attempts("t", "F"), commit="a1")
    project.run(attempts("t", "F"), commit="a1", attempt=2)
    assert broken(project) == []
    for commit in ("a2", "a3"):
        project.run(attempts("t", "F"), commit=commit)
    assert broken(project) == [("a0", "a1")]
    project.run(attempts("t", "P"), commit="a3", attempt=2)
    disable(project)
    assert project.listed() == {}
    project.run(attempts("t", "P"))
    disable(project)
    assert "t" in project.listed()


def test_a_listed_test_that_trunk_broke_stops_being_excused(project):
    project.run(attempts("t", "P"))
    disable(project)
    project.run(attempts("t", "P"), commit="a0")
    seen = [causes(project.run(attempts("t", "F"), commit=f"a{number}"))["t"] for number in range(1, 7)]
    assert (seen[0], seen[-1]) == ("known_flake", "broken_trunk")
    assert broken(project) == [("a0", "a1")]


def test_failing_first_on_every_commit_is_broken_if_it_once_passed_at_once(project):
    project.run(attempts("t", "P"), commit="a0")
    for number in range(1, 6):
        assert broken(project) == []
        project.run(attempts("t", "FP"), attempts("always", "FP"), commit=f"a{number}")
    assert broken(project) == [("a0", "a1")]


def test_failures_that_arrive_after_their_fix_are_not_broken(project):
    project.run(attempts("t", "P"), time="2025-03-02")
    project.run(attempts("t", "F"))
    project.run(attempts("t", "F"))
    assert broken(project) == []


@pytest.mark.parametrize(("version", "verdict"), [(0, "stale"), (1, "not_obeyed"), (None, "unknown")])
def test_ignored_is_said_once_with_its_cause(project, version, verdict):
    assert [decision["action"] for decision in disable(project, list_mode="skip")["decisions"]] == ["disable"]
    project.run(attempts("t", "S"), list_mode="skip")
    project.run(attempts("t", "P"), list_mode="skip", isolated="true")
    project.run(attempts("t", "P"), list_mode="skip", pr=1, fixes=1)
    project.run(attempts("t", "P"))
    version = version and project.get("/disabled")["version"]
    answers = [project.run(attempts("t", "P"), list_mode="skip", list_version=version) for _ in range(2)]
    assert [[decision["evidence"]["list"] for decision in answer["decisions"]] for answer in answers] == [[verdict], []]


def test_a_burst_of_quarantines_waits_for_a_person(project):
    project.configure(hold_quarantines=2)
    for name in "abcde":
        disable(project, name)
    assert (list(project.listed()), names(project.items("/held"))) == (["a", "b"], ["c", "d", "e"])
    assert causes(project.run(attempts("c", "F"), pr=1)) == {"c": "new"}
    project.call("POST", "/held/approve", {"ids": [3, 1]}).expect(404)
    project.call("POST", "/held/approve", {}).expect(422)
    project.call("POST", "/held/reject", {"ids": [4], "reason": "A real race"}).expect(200)
    approved = project.call("POST", "/held/approve", {"all": True}).expect(200)["items"]
    assert [(decision["action"], decision["name"]) for decision in approved] == [("disable", "c"), ("disable", "e")]
    assert causes(project.run(attempts("c", "F"), pr=1)) == {"c": "known_flake"}
    project.wait(hours=1)
    project.run(attempts("d", "FP"))
    assert "d" not in project.listed()
    project.run(attempts("d", "FP"))
    assert ("d" in project.listed(), project.items("/held")) == (True, [])


def test_advisory_mode_only_proposes(project):
    project.configure(advisory=True)
    disable(project)
    disable(project)
    assert (project.listed(), project.actions()) == ({}, [("held", "linux")])
    assert project.items("/held")[0]["waiting"][0]["why"] == "advisory"
    assert causes(project.run(attempts("t", "F"), pr=1)) == {"t": "new"}


def test_an_entry_closes_when_its_test_is_absent_for_thirty_days_with_runs(project):
    disable(project, "gone")
    disable(project, "skipped")
    project.call("POST", "/disabled", {"name": "left out by hand"}).expect(201)
    project.wait(days=100)
    for _ in range(31):
        assert "gone" in project.listed()
        project.wait(days=1)
        project.run(attempts("skipped", "S"), platform="rocm", list_mode="skip")
    assert list(project.listed()) == ["skipped", "left out by hand"]


def test_patterns_disable_a_whole_suite_or_file(project):
    entry = {"match": "pattern", "suite": "gpu.*", "platforms": ["linux"]}
    first, again = (project.call("POST", "/disabled", entry).expect(201) for _ in range(2))
    assert (first["id"], first["test_id"], first["name"], again["decisions"]) == (again["id"], None, "*", [])
    project.call("POST", "/disabled", {"match": "pattern", "file": "old/*"}).expect(201)
    project.call("POST", "/disabled", {"match": "pattern", "name": "*"}).expect(422)
    project.configure(never_disable=["vital*"])
    results = [attempts("a", "F", suite="gpu.Conv"), attempts("vital", "F", suite="gpu.Conv"), attempts("b", "F")]
    in_file = [{"name": "c", "status": "failed", "file": "old/c.py"}]
    assert causes(project.run(*results, in_file)) == {"a": "disabled", "vital": "new", "b": "new", "c": "disabled"}


def test_never_disable_ends_a_listing_and_keeps_it_off(project):
    disable(project)
    project.configure(never_disable=[{"suite": "Suite"}])
    disable(project)
    assert project.listed() == {}
    assert causes(project.run(attempts("t", "F"), pr=1)) == {"t": "new"}
    project.call("POST", "/disabled", {"suite": "Suite", "name": "t"}).expect(409)


def test_trunk_branches_and_platform_aliases(project):
    project.configure(trunk_branches=["release/*"], platform_aliases={"Ubuntu-*": "linux"})
    assert not disable(project, "u")["trunk"]
    project.run(attempts("t", "FP"), branch="release/2", platform="ubuntu-22.04")
    project.run(attempts("t", "FP"), branch="release/2", platform="ubuntu-24.04")
    assert project.listed(platform="ubuntu-latest") == {"t": ["linux"]}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"window_day": 7}, "Did you mean 'window_days'?"),
        ({"window_days": 0}, "a whole number from 1 to 3650"),
        ({"known_flake_chance": 3}, "'known_flake_chance' must be a number"),
        ({"release_min_passes": 2000}, "more than 'release_max_passes'"),
        ({"infrastructure_patterns": [{"name": "x", "pattern": "("}]}, "infrastructure_patterns[0]: 'pattern'"),
        ({"infrastructure_patterns": [{"name": "x", "pattern": "a|"}]}, "does not match everything"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(project, changes, words):
    assert words in project.call("PATCH", "/settings", changes | {"advisory": True}).expect(422)["detail"]
    assert project.get("/settings")["overrides"] == {}


def test_what_settings_shows_can_be_sent_back(project):
    project.configure(always_disable=[{"suite": "gpu.*"}], never_disable=["vital"], failure_budget=4)
    shown = project.get("/settings")["settings"]
    assert project.call("PUT", "/settings", shown).expect(200)["settings"] == shown


def test_the_api_overrides_the_config_file_which_overrides_the_defaults(start, tmp_path):
    config = tmp_path / "deflake.toml"
    config.write_text(
        "\ufeff[defaults]\nwindow_days = 7\n[projects.shop]\ndisable_flakes = 1\n"
        '[[projects.shop.always_disable]]\nsuite = "gpu.*"\nreason = "No GPU"\n'
    )
    server = start("--config", config)
    shop = Project(server, "shop")
    assert [item["reason"] for item in shop.items("/disabled")] == ["No GPU"]
    shop.call("DELETE", "/disabled/1").expect(409)
    assert Project(server, "other").get("/settings")["settings"]["window_days"] == 7
    assert shop.configure(disable_flakes=5, window_days=9)["disable_flakes"] == 5
    assert shop.configure(disable_flakes=None)["disable_flakes"] == 1
    server.stop()
    shop = Project(start(), "shop")
    assert (shop.listed(), shop.get("/settings")["overrides"]) == ({}, {"window_days": 9})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[defaults]\n\nwindow_day = 7\n", "line 3: Unknown field 'window_day'"),
        ("window_days = 7\n", "line 1: 'window_days' does not belong here"),
        ("[defaults]\nadvisory = yes\n", "line 2: "),
    ],
)
def test_a_mistake_in_the_config_file_is_named_with_its_line(tmp_path, text, words):
    (tmp_path / "c.toml").write_text(text)
    done = deflake("serve", "--config", "c.toml", "--listen", "127.0.0.1:0", cwd=tmp_path)
    assert (done.returncode, f"c.toml: {words}" in done.stderr) == (1, True), done.stderr
