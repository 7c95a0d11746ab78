"""The API behind the pages: harm, ranking, history, comparison, owners, merges and CSV."""

import csv
import io
import shlex

import pytest
from harness import Project, attempts, causes, deflake, names


def timed(results, seconds, **more):
    return [result | {"duration": seconds} | more for result in results]


def off_by(absolute, relative=0.001):
    return (
        f"Tensor-likes are not close!\nGreatest absolute difference: {absolute} at index (1,) (up to 1e-05 allowed)\n"
        f"Greatest relative difference: {relative} at index (1,) (up to 1.3e-06 allowed)"
    )


def history(project, name, **query):
    test = next(test for test in project.items("/tests", q=name) if test["name"] == name)
    return project.get(f"/tests/{test['id']}/history", **query)


def table(project, path, **query):
    reply = project.call("GET", path, format="csv", **query)
    assert "attachment" in reply.headers["Content-Disposition"]
    return list(csv.DictReader(io.StringIO(reply.expect(200).removeprefix("\ufeff"), newline="")))


def harm(item):
    return item["flaky_failures"], item["builds_failed"], item["seconds_lost"]


def test_harm_is_counted_once_a_rerun_shows_the_flake(project):
    steady = timed(attempts("test_steady", "P"), 100)
    project.run(steady, timed(attempts("test_a", "F"), 5), commit="aaa")
    assert harm(project.get("/overview")["total"]) == (0, 0, 0)
    project.run(steady, timed(attempts("test_a", "P"), 1), commit="aaa")
    project.run(steady, timed(attempts("test_a", "P"), 1), commit="aaa")
    project.run(steady, timed(attempts("test_b", "FP"), 2), timed(attempts("test_real", "F"), 1), pr=1)

    total = project.get("/overview")["total"]
    assert (total["runs"], total["failed_runs"], harm(total)) == (4, 2, (2, 1, 5 + 105 + 2 + 0))
    ranked = {item["name"]: harm(item) for item in project.items("/ranking")}
    assert list(ranked.items())[0] == ("test_a", (1, 1, 110))
    assert "test_real" not in ranked


def test_a_build_is_saved_only_where_the_runner_would_have_failed(project):
    project.run(attempts("test_a", "FP"))
    project.run(attempts("test_a", "FP"))
    assert project.get("/overview")["total"]["builds_saved"] == 0
    project.run(attempts("test_a", "F"))
    project.run(attempts("test_a", "FP"), exit_code=1)
    assert project.get("/overview")["total"]["builds_saved"] == 2


def test_the_trend_and_silent_platforms(project):
    project.run(attempts("test_a", "P"), platform="mac")
    for letters in ("FP", "P"):
        for _ in range(12):
            project.run(attempts("test_a", letters))
        project.wait(days=14)
    overview = project.get("/overview")
    assert (overview["trend"], len(overview["days"]), overview["previous"]["flaky_failures"]) == ("better", 14, 12)
    assert {item["platform"]: item["behind"] for item in overview["platforms"]} == {"linux": False, "mac": True}
    assert project.get("/overview", days=100)["trend"] is None


def test_untrusted_runs_do_no_harm(guarded):
    project = Project(guarded, "p")
    project.run(attempts("test_a", "P"))
    Project(guarded.grant("upload_untrusted"), "p").run(attempts("test_a", "FP"), platform="mac", commit="fff")
    assert (project.items("/ranking"), project.get("/overview")["total"]["runs"]) == ([], 1)
    assert [row["platform"] for row in history(project, "test_a")["platforms"]] == ["linux"]


def test_a_family_shows_which_values_fail(project):
    sets = [(kind, size) for kind in ("half", "double") for size in (1, 2)]
    results = [attempts(f"test_add[{kind}-{size}]", "FP" if kind == "half" else "P") for kind, size in sets]
    project.run(*results, attempts("test_add_more[half-1]", "P"))
    (item,) = project.items("/ranking")
    values = {value["value"]: (value["failing"], value["tests"]) for value in item["family"]["values"]}
    assert (item["name"], item["family"]["tests"]) == ("test_add", 4)
    assert values == {"half": (2, 2), "double": (0, 2), "1": (1, 2), "2": (1, 2)}
    assert len(project.items("/ranking", unfold="true", limit=1)) == 2


def test_filters(project):
    project.call("PUT", "/owners", "/gpu/ @org/gpu\n").expect(200)
    for _ in range(2):
        project.run(timed(attempts("test_kernel", "FP"), 1, file="gpu/test_k.py"), platform="rocm")
    project.run(timed(attempts("test_login", "FP"), 1, file="web/test_l.py"))
    for query, expected in [
        ({"platform": "linux"}, ["test_login"]),
        ({"owner": "org/GPU"}, ["test_kernel"]),
        ({"owner": "none"}, ["test_login"]),
        ({"state": "disabled"}, ["test_kernel"]),
        ({"q": "WEB login"}, ["test_login"]),
        ({"sort": "recent"}, ["test_login", "test_kernel"]),
    ]:
        assert names(project.items("/ranking", **query)) == expected
    assert [item["owners"] for item in project.items("/disabled", owner="@org/gpu")] == [["@org/gpu"]]
    assert "one of flaky" in project.call("GET", "/ranking", state="odd").expect(400)["detail"]


def test_a_tests_history(project):
    steady = timed(attempts("test_before", "PP"), 9)
    project.run(steady, timed(attempts("test_a", "P"), 1.5), commit="aaa")
    project.run(steady, attempts("test_a", "S"), commit="aaa", platform="mac")
    for commit in ("bbb", "ccc"):
        project.run(attempts("test_a", "FP"), attempts("test_b", "FP"), commit=commit, log_url="https://ci.example/1")
    project.run(attempts("test_a", "F", "KeyError: x"), commit="ddd", pr=4)

    found = history(project, "test_a")
    linux, mac = found["platforms"]
    assert [cell["state"] for cell in linux["cells"]] == ["passed", "flaky", "flaky", "failed"]
    assert [cell["state"] for cell in mac["cells"]] == ["skipped", "absent", "absent", "absent"]
    assert (linux["cells"][0]["duration"], linux["failures"], linux["executions"]) == (1.5, 2, 5)
    assert 0 < linux["rate_low"] < 0.4 < linux["rate_high"] < 1
    assert (found["began"]["how"], found["began"]["commit"], names(found["fails_with"])) == ("flaky", "bbb", ["test_b"])
    example = found["signatures"][0]["examples"][0]
    assert [group["failures"] for group in found["signatures"]] == [2, 1]
    assert (example["log_url"], example["run_ok"]) == ("https://ci.example/1", True)
    assert len(history(project, "test_a", trunk="true")["commits"]) == 3


def test_older_commits_and_a_breakage(project):
    for number in range(45):
        project.run(attempts("test_a", "P" if number < 42 else "F"), commit=f"c{number}")
    found = history(project, "test_a")
    assert (found["began"]["how"], found["began"]["commit"], found["began"]["last_good"]) == ("broken", "c42", "c41")
    assert len(history(project, "test_a", before=found["older"])["commits"]) == 45 - len(found["commits"]) == 5
    assert [item["first_bad"] for item in project.get("/overview")["broken"]] == ["c42"]


def test_the_command_to_reproduce_keeps_a_name_as_one_word(project):
    name = "test_a[it's $(x) `y`]"
    project.run(timed(attempts(name, "FP"), 1, selector="tests/test_a.py::" + name))
    words = shlex.split(history(project, name)["reproduce"])
    assert (words[:2], words[2].endswith(name), words[-2:]) == (["deflake", "reproduce"], True, ["--", "pytest"])


@pytest.mark.parametrize(
    "message, advice",
    [
        (off_by(0.0024), "of 0.003, or a relative one of 0.002, would have covered 2 of its 3 failures. Only a100"),
        (off_by(0.0024, 7), "An absolute tolerance of 0.003 would have covered"),
        (off_by("nan"), "No tolerance will help: it has given NaN or infinity on a100"),
        ("assert 3.5 == 1.0 ± 0.1", "No tolerance will help: the error on a100 is as large as the values"),
    ],
)
def test_advice_on_tolerances(project, message, advice):
    project.run(attempts("test_a", "P"))
    project.run(attempts("test_a", "FP", off_by(0.0005)), platform="a100")
    project.run(attempts("test_a", "FP", message), platform="a100")
    project.run(attempts("test_a", "F", off_by(1e6, 1e6)), pr=3)
    assert advice in history(project, "test_a")["numeric"]["advice"]


def test_platforms_side_by_side(project):
    def suite(file, statuses):
        return [{"name": f"{file}_{n}", "file": f"test/{file}.py", "status": s} for n, s in enumerate(statuses)]

    project.configure(failure_budget=2)
    for platform, status in (("alpha", "failed"), ("beta", "passed")):
        fsdp = suite("dist/fsdp/test_a", [status] * 2) + suite("dist/fsdp/test_b", [status] * 2)
        project.run(fsdp, suite("test_jit", ["error", "passed"]), commit="aaa", platform=platform, shard="1/2")
        project.run(attempts("test_c", "FP", suite="C"), commit="aaa", platform=platform, shard="2/2")
    project.run(suite("test_jit", ["passed"]), commit="bbb", platform="beta")

    found = project.get("/compare")
    alpha, beta = found["columns"]
    assert found["summary"] == "alpha has 5 failures and beta has 1. The difference is in dist/fsdp: 4 against 0."
    assert [alpha["total"][kind] for kind in ("failures", "errors", "everywhere", "only_here", "flaky")] == [
        4,
        1,
        1,
        4,
        1,
    ]
    assert (alpha["within_budget"], beta["within_budget"], beta["commit"]) == (False, True, "aaa")
    assert project.get("/compare", runs="1+2,3+4")["files"][0]["cells"][0]["failed"] == 2
    markdown = project.get("/compare", format="markdown")
    assert "| `test_jit` | 2 tests, 1 error (1 everywhere) |" in markdown and "| 3 over | within |" in markdown
    assert table(project, "/compare")[0]["cells.alpha.only_here"] == "2"
    assert "no run 99" in project.call("GET", "/compare", runs="1,99").expect(404)["detail"]


def test_bare_totals_compare_and_a_rerun_replaces_them(project):
    for failures in (99, 12):
        project.send(f"test_jit (2661 total tests, failures={failures}, errors=7)", commit="aaa").expect(201)
    assert project.get("/compare")["files"][0]["cells"][0]["summary"] == "2,661 tests, 12 failures, 7 errors"


def test_the_client_uploads_codeowners(project, tmp_path):
    (tmp_path / ".github").mkdir()
    (tmp_path / "web").mkdir()
    text = "# Owners\r\n* @all\r\n/web/tests/ @web zoë@example.com\r\nnonsense here\r\n"
    (tmp_path / ".github" / "CODEOWNERS").write_bytes(text.encode("utf-16"))
    server = ["--server", project.server.url, "--project", project.path.rpartition("/")[2]]
    done = deflake("owners", "--root", "web", *server, cwd=tmp_path / "web")
    assert (done.returncode, "2 rules" in done.stdout, "Line 4" in done.stderr) == (0, True, True), done.stderr
    project.run(timed(attempts("test_a", "P"), 1, file="tests/test_a.py"))
    assert project.get("/tests/1")["owners"] == ["@web", "zoë@example.com"]
    project.call("PUT", "/owners", "<html>Not found</html>").expect(422)
    assert project.get("/owners")["rules"] == 2


def test_a_renamed_test_keeps_its_history_and_quarantine(project):
    for _ in range(2):
        project.run(attempts("test_old", "FP"))
    project.run(attempts("test_new", "P"))
    entry = project.items("/disabled")[0]["id"]
    server = ["--server", project.server.url, "--project", project.path.rpartition("/")[2]]
    assert deflake("merge", "test_old", "test_new", *server).returncode == 0

    assert [(item["id"], item["name"]) for item in project.items("/disabled")] == [(entry, "test_new")]
    assert [cell["state"] for cell in history(project, "test_new")["platforms"][0]["cells"]] == [
        "flaky",
        "flaky",
        "passed",
    ]
    assert [(item["name"], item["flaky_failures"]) for item in project.items("/ranking")] == [("test_new", 2)]
    assert [item["action"] for item in project.items("/decisions", test=2, newest_first="true")] == ["merge", "disable"]
    assert causes(project.run(attempts("test_new", "F"))) == {"test_new": "known_flake"}
    assert causes(project.run(attempts("test_new", "F", "KeyError: x"), pr=1)) == {"test_new": "new"}
    assert "already merged" in project.call("POST", "/tests/2/merge", {"into": 1}).expect(409)["detail"]

    project.wait(days=1)
    project.run(attempts("test_new", "P" * 500))
    project.wait(days=2)
    project.run(attempts("test_new", "P" * 500))
    assert project.listed() == {}


def test_merging_two_listed_tests_leaves_one_entry(project):
    for name, platform in [("test_old", "mac"), ("test_new", "linux")] * 2:
        project.run(attempts(name, "FP"), platform=platform)
    project.call("POST", "/tests/1/merge", {"into": 2}).expect(200)
    assert project.listed() == {"test_new": ["linux", "mac"]}


def test_many_are_enabled_together_or_not_at_all(project):
    ids = [project.call("POST", "/disabled", {"name": name}).expect(201)["id"] for name in "abc"]
    project.call("POST", "/disabled/enable", {"ids": [ids[0], 99]}).expect(404)
    assert len(project.call("POST", "/disabled/enable", {"ids": ids[:2]}).expect(200)["items"]) == 2
    assert list(project.listed()) == ["c"]


def test_csv_has_every_page_and_its_cells_stay_text(project):
    risky = ["=1+1", "+x", "-x", "@x", "1e5", "3/4", "007", "TRUE", "Mar-1", "10:30 AM", "#N/A"]
    project.run([{"name": name, "status": "passed"} for name in [*risky, 'a,"b"\nc', *map("t{}".format, range(1000))]])
    rows = table(project, "/tests")
    assert (len(rows), names(rows[:12])) == (1012, ["'" + name for name in risky] + ['a,"b"\nc'])
    project.run(attempts("test_a", "F"), commit="aaa", job="unit")
    assert [(row["job"], row["cause"]) for row in table(project, "/commits/aaa")] == [("unit", "new")]
    project.call("GET", "/tests", format="xml").expect(400)


def test_a_family_fails_a_build_once(project):
    for letters in "FP":
        project.run(*(timed(attempts(f"test_a[{n}]", letters), 10) for n in range(3)), commit="aaa")
    assert [harm(item) for item in project.items("/ranking")] == [(3, 1, 30 + 30)]


def test_an_incomplete_column_is_not_within_the_budget(project):
    project.configure(failure_budget=5)
    for platform in "ab":
        project.run(attempts("test_a", "F"), commit="aaa", platform=platform, shard="1/2" if platform == "a" else None)
        project.run(attempts("test_b", "P"), commit="bbb", platform=platform, partial="true")
    found = project.get("/compare")
    assert [(column["total"]["failed"], column["within_budget"]) for column in found["columns"]] == [
        (1, False),
        (1, True),
    ]
    assert "But a is incomplete" in found["summary"]


def test_an_old_name_is_judged_as_its_successor(project):
    for _ in range(3):
        project.run(attempts("test_old", "F"))
    project.call("POST", "/disabled", {"suite": "Suite", "name": "test_old"}).expect(201)
    project.run(attempts("test_new", "P"))
    project.call("POST", "/tests/1/merge", {"into": 2}).expect(200)
    assert project.get("/overview")["broken"] == []
    assert causes(project.run(attempts("test_old", "F", "KeyError"), pr=1)) == {"test_old": "disabled"}
    for number in range(2, 6):
        project.run(attempts("test_old", "FP", "KeyError"), pr=number)
    assert list(project.listed()) == ["test_new"]


def test_two_runs_of_one_commit_keep_their_own_counts(project):
    def run(failing, message):
        results = (attempts(f"t{n}", "FP"[n not in failing], message(n), f"Suite{n % 2}") for n in range(500))
        return project.run(*results, commit="aaa")["id"]

    project.configure(failure_budget=190)
    first = run(range(437), lambda n: "NCCL error" if n < 200 else "KeyError")
    runs = f"{first},{run(range(252, 445), lambda _: 'KeyError')}"
    found = project.get("/compare", runs=runs)
    assert [(one["total"]["failed"], one["within_budget"]) for one in found["columns"]] == [(437, False), (193, False)]
    assert [(one["fails"], one["only_in"], one["tests"]) for one in found["differences"]] == [
        ("only_here", "linux (run 1)", 252),
        ("only_here", "linux (run 2)", 8),
        ("everywhere", None, 185),
    ]
    here = found["differences"][0]
    assert [(one["message"], len(one["test_ids"])) for one in here["failures"]] == [
        ("NCCL error", 200),
        ("KeyError", 52),
    ]
    assert [(one["suite"], len(one["test_ids"])) for one in here["suites"]] == [("Suite0", 126), ("Suite1", 126)]
    rows = {row["name"]: row for row in table(project, "/compare/tests", runs=runs)}
    assert (len(rows), rows["t440"]["only_in"], rows["t440"]["outcomes.linux (run 1).outcome"]) == (
        445,
        "linux (run 2)",
        "passed",
    )


def test_a_test_that_never_passed_blames_no_commit(project):
    project.run(attempts("test_a", "F"), attempts("test_b", "P"), commit="aaa")
    for commit in ("bbb", "ccc"):
        project.run(attempts("test_a", "F"), attempts("test_b", "F"), commit=commit)
    assert {one["name"]: one["last_good"] for one in project.get("/overview")["broken"]} == {
        "test_a": None,
        "test_b": "aaa",
    }
    assert "no commit is known to be at fault" in project.items("/decisions", test=1)[0]["reason"]


def test_the_rate_leaves_out_repeats_alone_and_a_branchs_own_breakage(project):
    project.run(attempts("test_a", "FP"))
    project.run(attempts("test_a", "p" * 50), isolated="true")
    project.run(attempts("test_a", "FF", "KeyError"), pr=1)
    (row,) = history(project, "test_a")["platforms"]
    assert (row["rate"], row["executions_alone"], row["failures_on_branches"]) == (0.5, 50, 2)


def test_a_search_puts_the_exact_name_first_and_has_every_page(project):
    project.run(*(attempts(f"test_pay_{n}", "P", suite="tests.test_cart") for n in range(1200)))
    project.run(attempts("test_pay", "P", suite="tests.test_shop"), attempts("test_pay", "P", suite="tests.test_cart"))
    found = names(project.items("/tests", q="test_pay", limit=500))
    assert (found[:2], len(found), len(set(found))) == (["test_pay"] * 2, 1202, 1201)
    (found,) = project.items("/tests", q="FAILED tests/test_cart.py::test_pay - assert 1 == 2")
    assert (found["suite"], found["name"]) == ("tests.test_cart", "test_pay")


def test_a_number_or_a_short_hash_names_a_landmark(project):
    project.run(attempts("test_a", "P"), commit="abcdef" + "0" * 34, head="123456" + "f" * 34, pr=77)
    project.call("POST", "/disabled", {"suite": "Suite", "name": "test_a", "issue": 77}).expect(201)
    for text, kinds in {
        "#77": ["pull", "entry"],
        "ABCDEF0": ["commit"],
        "123456f": ["commit"],
        "1": ["run"],
        "x": [],
    }.items():
        assert [one["kind"] for one in project.items("/landmarks", q=text)] == kinds


def test_an_overdue_entry_stands_out_and_stays(project):
    project.configure(quarantine_max_days=30)
    for _ in range(2):
        project.run(attempts("test_old", "FP"))
    project.call("POST", "/disabled", {"suite": "Suite", "name": "test_new"}).expect(201)
    assert {one["name"]: one["overdue"] for one in project.items("/disabled", progress="true")} == {
        "test_old": True,
        "test_new": False,
    }
    assert (project.get("/overview")["overdue"], names(project.items("/ranking", sort="age"))) == (
        1,
        ["test_old", "test_new"],
    )
    assert project.run(attempts("test_old", "F"), pr=1)["verdict"]["ok"]


def test_an_owners_weeks(project):
    project.call("PUT", "/owners", "a.py @a\nb.py @b\nc.py @idle\n").expect(200)
    for _ in range(2):
        project.run(timed(attempts("test_a", "FP"), 1, file="a.py"), timed(attempts("test_b", "FP"), 1, file="b.py"))
    for _ in range(2):
        project.wait(days=7)
        project.run(timed(attempts("test_a", "P" * 500), 1, file="a.py"))
    weeks = project.get("/owners/report", owner="@a")["weeks"]
    assert [(week["brought_in"], week["fixed"]) for week in weeks[-4:]] == [(0, 0), (1, 0), (0, 0), (0, 1)]
    assert [(one["owner"], one["listed"]) for one in project.items("/owners/summary")] == [
        ("@b", 1),
        ("@a", 0),
        ("@idle", 0),
    ]


def test_held_entries_are_filtered_and_paged(project):
    project.configure(advisory=True)
    for platform in ["linux", "mac"] * 2:
        project.run(*(attempts(f"test_{platform}_{n}", "FP") for n in range(3)), platform=platform)
    assert names(project.items("/held", platform="mac", limit=2)) == [f"test_mac_{n}" for n in range(3)]
    assert (names(project.items("/held", q="LINUX_1")), project.items("/held", owner="@nobody")) == (
        ["test_linux_1"],
        [],
    )


@pytest.mark.parametrize(
    "path, column",
    [
        ("/disabled", "reason"),
        ("/held", "name"),
        ("/decisions", "action"),
        ("/incidents", "message"),
        ("/flaky", "suite"),
        ("/ranking", "seconds_lost"),
        ("/runs/1", "cause"),
        ("/commits/aaa", "job"),
        ("/compare/tests", "fails"),
        ("/channels", "name"),
    ],
)
def test_an_empty_csv_has_its_header(project, path, column):
    project.run(attempts("test_a", "P"), commit="aaa")
    (header,) = csv.reader(io.StringIO(project.get(path, format="csv").removeprefix("\ufeff")))
    assert column in header


def test_the_advice_says_whose_doing_a_red_change_is(project):
    def advice(pr, *results, **run):
        project.run(*results, pr=pr, log_url="https://ci.example/7", **run)
        return project.get(f"/pulls/{pr}", advice="true")["advice"]

    project.run(attempts("test_a", "P"))
    assert advice(1, attempts("test_a", "P"))["steps"] == []
    assert advice(2, attempts("test_a", "F", "OSError: No space left on device"))["blame"] == "elsewhere"
    assert advice(3, attempts("test_a", "P"), exit_code=139)["blame"] == "unknown"
    assert advice(4, attempts("test_a", "P"), shard="1/2")["steps"][0]["kind"] == "waiting"
    found = advice(5, attempts("test_0", "F", "OSError: No space left on device"), attempts("test_a", "F", "KeyError"))
    first = found["steps"][0]
    assert (found["blame"], first["message"], first["log_url"]) == ("change", "KeyError", "https://ci.example/7")
    assert "Suite::test_a" in first["command"] and "advice" not in project.get("/pulls/5")


def test_settings_from_the_terminal(project):
    def settings(*words):
        return deflake("settings", *words, "--server", project.server.url, "--project", project.path.rpartition("/")[2])

    assert "Changed by anonymous" in settings("window_days=7", "trunk_branches=main, release/*").stdout
    assert project.get("/settings")["overrides"] == {"window_days": 7, "trunk_branches": ["main", "release/*"]}
    assert "How long a flake counts. Default: 14" in settings("window_days").stdout
    assert "window_days = 14" in settings("--reset", "window_days").stdout
    assert "quarantine_max_days" in settings().stdout
    for words, complaint in {
        "window_days=soon": "whole number",
        "windw_days=1": "window_days",
        "nothing": "no setting",
    }.items():
        assert (done := settings(words)).returncode != 0 and complaint in done.stderr
