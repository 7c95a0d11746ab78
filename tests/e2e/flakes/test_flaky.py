import pytest
from harness import at, attempts, causes, names


@pytest.mark.parametrize("first, second", ["FP", "PF"])
def test_a_flake_across_runs_is_found_in_either_order(project, first, second):
    assert project.run(attempts("test_a", first), attempts("test_b", "P"), commit="abc")["flaky"] == []
    answer = project.run(attempts("test_a", second), commit="abc")
    assert names(answer["flaky"]) == ["test_a"]
    assert answer["verdict"]["ok"]
    (item,) = project.items("/flaky")
    assert (item["flaky_commits"], item["failures"], item["passes"], item["disabled"]) == (1, 1, 1, False)


@pytest.mark.parametrize("elsewhere", [{"commit": "def"}, {"platform": "mac"}, {"variant": "py3.9"}])
def test_outcomes_are_compared_only_on_one_commit_platform_and_variant(project, elsewhere):
    project.run(attempts("test_a", "P"), commit="abc")
    answer = project.run(attempts("test_a", "F"), **{"commit": "abc"} | elsewhere)
    assert causes(answer) == {"test_a": "new"}
    assert project.items("/flaky") == []


def test_a_skip_or_a_namesake_is_no_pass(project):
    answer = project.run(attempts("test_a", "FS"), attempts("test_a", "P", suite="Other"), commit="abc")
    assert answer["flaky"] == []
    assert project.run(attempts("test_a", "S"), commit="abc")["flaky"] == []


def test_one_failure_among_many_passes_is_one_flake(project):
    for letter in "PPPPPPPPPPFPPPPPPPPP":
        project.run(attempts("test_a", letter), commit="abc")
    (item,) = project.items("/flaky")
    assert (item["failures"], item["passes"], item["disabled"]) == (1, 19, False)


def test_a_late_run_can_add_a_flake(project):
    for letter, minute in [("F", 1), ("F", 3), ("P", 4)]:
        assert project.run(attempts("test_a", letter), commit="abc", time=at(minutes=minute))["decisions"] == []
    (decision,) = project.run(attempts("test_a", "P"), commit="abc", time=at(minutes=2))["decisions"]
    assert decision["action"] == "disable"


@pytest.mark.parametrize(
    "passing, failing",
    [({"job": "py3.12"}, {"job": "py3.9"}), ({"ci_run": 7, "attempt": 1}, {"ci_run": 7, "attempt": 1})],
)
def test_a_matrix_that_forgot_variant_hides_no_regression(project, passing, failing):
    for commit in ("abc", "def", "123"):
        project.run(attempts("test_a", "P"), commit=commit, **passing)
        answer = project.run(attempts("test_a", "F"), commit=commit, **failing)
        assert names(answer["flaky"]) == ["test_a"]
        assert "'variant'" in answer["warnings"][0]
        assert not answer["verdict"]["ok"]
        assert not project.run(attempts("test_a", "F"), commit=commit, **failing | {"attempt": 2})["verdict"]["ok"]
    assert project.listed() == {}


def test_the_passes_of_a_crashed_run_excuse_nothing(project):
    crashed = project.run(attempts("test_a", "P"), commit="abc", exit_code=139)
    assert crashed["verdict"]["problems"] == ["The runner died on signal 11 (exit code 139), so tests may not have run"]
    assert causes(project.run(attempts("test_a", "F"), commit="abc", exit_code=1)) == {"test_a": "new"}


def test_the_report_covers_the_last_days_of_the_project_worst_first(project):
    project.run(attempts("test_old", "FP"))
    project.wait(days=15)
    project.run(attempts("test_once", "FP"), attempts("test_twice", "FFP"))
    project.run(attempts("test_twice", "FP"))
    project.run(attempts("test_once", "FP"), platform="mac os")
    assert [(i["name"], i["platform"], i["failures"], i["disabled"]) for i in project.items("/flaky", limit=1)] == [
        ("test_twice", "linux", 3, True),
        ("test_once", "linux", 1, False),
        ("test_once", "mac os", 1, False),
    ]
    assert names(project.items("/flaky", platform="linux", since=at())) == ["test_twice", "test_old", "test_once"]


def test_a_mass_failure_is_left_out_of_the_report_and_disables_nothing(project):
    for _ in range(3):
        project.run(*(attempts(f"test_{n}", "FP", f"Lost device {n}") for n in range(20)))
    assert project.items("/flaky") == []
    assert len(project.items("/flaky", incidents="include")) == 20
    assert [incident["tests"] for incident in project.items("/incidents")] == [20, 20, 20]
    assert project.listed() == {}


def test_a_test_can_be_found_with_its_flakes(project):
    failure = {"name": "test_50%", "status": "failed", "message": "boom", "trace": "line 1\nline 2", "file": "a.py"}
    project.run([failure, {"name": "test_50%", "status": "passed"}], attempts("test_500", "P"))
    (found,) = project.items("/tests", q="TEST_50%")
    test = project.get(f"/tests/{found['id']}")
    assert (test["file"], test["sample"]) == ("a.py", {"message": "boom", "trace": "line 1\nline 2"})
    assert [flake["attempts"] for flake in test["flakes"]] == [["failed", "passed"]]


def test_a_commit_with_hundreds_of_runs_keeps_exact_counts(project):
    letters = ["F"] * 70 + ["P", "F", "F", "P"] * 40 + ["FP"]
    for attempt, letter in enumerate(letters, 1):
        answer = project.run(attempts("test_a", letter), commit="aaa", ci_run="1", attempt=attempt)
    (item,) = project.items("/flaky")
    assert (item["failures"], item["passes"], answer["verdict"]["ok"]) == (151, 81, True)
    assert len(project.get("/tests/1")["flakes"]) == 42
    assert project.get("/overview")["total"]["flaky_failures"] == 151
