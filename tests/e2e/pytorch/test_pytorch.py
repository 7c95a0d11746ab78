"""PyTorch's list, reports and job names."""

import io
import json
import tarfile
from xml.sax.saxutils import quoteattr

import pytest
from harness import ROOT, Project, attempts, causes, names

ISSUES = "https://github.example/o/r/issues/"
LIST = {
    "test_add (__main__.TestOps)": ["12", ISSUES + "12", ["linux", "slow"]],
    "test_fork (__main__.TestProcess)": ["12", ISSUES + "12", ["mac"]],
    "test_jit (jit.test_core.TestCore)": ["34", ISSUES + "34", []],
}


def take_over(project, entries=LIST):
    return project.call("POST", "/disabled/import", entries).expect(200)


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, cases in files.items():
            data = f'<testsuites><testsuite name="pytest">{cases}</testsuite></testsuites>'.encode()
            member = tarfile.TarInfo("test-reports/python-pytest/" + name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def case(inside="", name="test_a"):
    return f'<testcase classname="TestJit" name="{name}" file="test_jit.py">{inside}</testcase>'


def attempts_in(answer):
    return [(item["variant"], "".join(word[0] for word in item["attempts"])) for item in answer["verdict"]["failures"]]


def test_a_list_comes_back_equal_in_both_forms(project):
    first = take_over(project)
    assert first["changed"] == 3
    local = {key: entry[1:] for key, entry in LIST.items()}
    assert (project.get("/disabled", format="pytorch"), project.get("/disabled", format="pytorch-local")) == (
        LIST,
        local,
    )
    assert take_over(project, json.dumps(local).encode("utf-8-sig")) == {
        "changed": 0,
        "unchanged": 3,
        "version": first["version"],
        "warnings": [],
    }
    assert list(project.get("/disabled", format="pytorch", fixes="12")) == ["test_jit (jit.test_core.TestCore)"]
    changed = LIST | {"test_add (__main__.TestOps)": ["13", ISSUES + "13", ["linux", "rocm"]]}
    assert (take_over(project, changed)["changed"], project.get("/disabled", format="pytorch")) == (1, changed)


@pytest.mark.parametrize("entry", [{"test_a": ["1", "u", []]}, {"test_a (A)": ["x", "u", []]}, {"test_a (A)": ["u"]}])
def test_a_bad_entry_is_named_and_nothing_is_imported(project, entry):
    assert "test_a" in project.call("POST", "/disabled/import", LIST | entry).expect(422)["detail"]
    assert project.listed() == {}


@pytest.mark.parametrize(
    "suite, name, platform, cause",
    [
        ("TestOps", "test_add", "linux", "disabled"),
        ("test.test_ops.TestOpsCUDA", "test_add_cuda_float32", "slow", "disabled"),
        ("TestOps", "test_add_bfloat16", "linux", "disabled"),
        ("TestProcess", "test_fork", "macos", "disabled"),
        ("TestOpsCUDA", "test_add_cuda", "linux", "new"),
        ("TestOps", "test_add_scalar", "linux", "new"),
        ("OtherTestOps", "test_add", "linux", "new"),
        ("TestOps", "test_add", "rocm", "new"),
    ],
)
def test_imported_entries_match_as_pytorch_does(project, suite, name, platform, cause):
    take_over(project)
    assert causes(project.run(attempts(name, "F", suite=suite), platform=platform)) == {name: cause}


def test_an_imported_entry_is_released_and_a_repeat_does_not_undo_that(project):
    take_over(project)

    def run(letters, platform="linux"):
        project.run(
            attempts("test_add", letters, suite="TestOps"),
            attempts("test_jit", letters, suite="TestCore"),
            platform=platform,
        )
        project.wait(days=2)

    run("S", "rocm")
    run("P" * 600)
    assert project.items("/disabled", progress="true")[0]["progress"][0]["passes"] == 600
    run("FP")
    run("FP")
    run("P" * 999)
    assert list(project.listed(platform="linux")) == ["test_add", "test_jit"]
    run("PP")
    assert (project.listed(platform="linux"), project.listed()["test_add"]) == ({}, ["slow"])
    assert take_over(project)["changed"] == 0
    run("P" * 999, "rocm")
    run("P", "rocm")
    assert list(project.listed()) == ["test_add", "test_fork"]


def test_a_proven_fix_releases_an_imported_entry(project):
    take_over(project)
    [issue] = [item["issue"] for item in project.items("/disabled") if item["name"] == "test_jit"]
    project.run(attempts("test_jit", "P" * 1000, suite="TestCore"), commit="fix", branch="topic", pr=3, fixes=issue)
    assert "test_jit" in project.listed(platform="linux")
    project.run(attempts("test_jit", "P", suite="TestCore"), merged_pr=3)
    assert "test_jit" not in project.listed(platform="linux")


def test_a_list_that_is_not_utf8_is_refused(project):
    body = '{"test_caf\xe9 (__main__.TestOps)": ["1", "", []]}'.encode("cp1252")
    assert "not UTF-8" in project.call("POST", "/disabled/import", body).expect(400)["detail"]
    assert project.listed() == {}


def test_what_pytorch_would_misread_is_left_out_with_a_warning(project):
    for name, platforms in [("test_a", ["tpu"]), ("test_b", ["tpu", "rocm"]), ("two words", []), ("test_c", [])]:
        project.call("POST", "/disabled", {"suite": "test.test_x.TestX", "name": name, "platforms": platforms}).expect(
            201
        )
    project.call("DELETE", "/disabled/4", platform="mac").expect(200)
    reply = project.call("GET", "/disabled", format="pytorch-local")
    platforms = {key: entry[1] for key, entry in reply.body.items()}
    assert list(platforms) == ["test_b (__main__.TestX)", "test_c (__main__.TestX)"]
    assert platforms["test_b (__main__.TestX)"] == ["rocm"]
    assert {"linux", "mac", "macos"} & set(platforms["test_c (__main__.TestX)"]) == {"linux"}
    first, second = reply.headers.get_all("Warning")
    assert "platforms tpu" in first and "two words" in second


def test_all_except_rocm_is_not_exported_as_a_platform_that_includes_rocm(project):
    project.call("POST", "/disabled", {"suite": "TestX", "name": "test_a"}).expect(201)
    project.call("DELETE", "/disabled/1", platform="rocm").expect(200)
    reply = project.call("GET", "/disabled", format="pytorch-local")
    assert {"linux", "rocm", "slow", "win"} & set(reply.body["test_a (__main__.TestX)"][1]) == {"win"}
    assert "Left out on linux" in reply.headers["Warning"]


def test_a_jobs_attempts_are_spread_over_files_and_invoking_files_are_variants(project):
    failed = case('<rerun message="no">t</rerun><rerun message="no">t</rerun><failure message="no"/>')
    files = {
        "test_jit/test_jit-00000000000000aa.xml": case(),
        "test_jit/test_jit-ffffffffffffff00.xml": failed,
        "test_jit_legacy/test_jit_legacy-0123456789abcdef.xml": failed,
    }
    answer = project.send(archive(files)).expect(201)
    assert attempts_in(answer) == [("test_jit", "fffp"), ("test_jit_legacy", "fff")]
    assert [failure["cause"] for failure in answer["verdict"]["failures"]] == ["flaky", "new"]


SUPPRESSED = case('<skipped type="XFAIL" message="expected failure: (None, None, None)"/>')


def counted(red, green):
    return case(f"""<skipped message={quoteattr(f'{{"flaky": True, "num_red": {red}, "num_green": {green}}}')}/>""")


@pytest.mark.parametrize(
    "cases, expected",
    [
        ([case(), counted(2, 1), SUPPRESSED, SUPPRESSED], "ffp"),
        (
            [
                case(),
                case('<failure message="no"/>'),
                counted(3, 1),
                SUPPRESSED,
                case('<error type="UnexpectedSuccess"/>'),
            ],
            "fffp",
        ),
        ([case('<failure message="no"/>'), SUPPRESSED, SUPPRESSED], "fff"),
        ([counted(2, 0)], "ff"),
    ],
)
def test_legacy_retries(project, cases, expected):
    answer = project.send(f"<testsuite>{''.join(cases)}</testsuite>").expect(201)
    assert (attempts_in(answer), answer["verdict"]["ok"]) == ([(None, expected)], "p" in expected)


def test_the_example_rules_place_pytorchs_jobs(start):
    project = Project(start("--config", ROOT / "deploy" / "pytorch.toml"), "pytorch")
    for job, expected in [
        ("pull / linux-jammy-py3.10 / test (default, 1, 5, large)", ("linux", "linux-jammy-py3.10/default", False)),
        ("rocm / linux-focal-rocm6 / test (default, 2, 6, gpu)", ("rocm", "linux-focal-rocm6/default", False)),
        ("pull / linux-jammy / test (dynamo_wrapped, 1, 3, x)", ("dynamo", "linux-jammy/dynamo_wrapped", False)),
        ("trunk / win-vs2022 / test (default, 1, 3, x, rerun_disabled_tests)", ("windows", "win-vs2022/default", True)),
        ("trunk / linux-cuda / test (slow, 1, 3, x)", ("slow", "linux-cuda/slow", False)),
        ("slow / linux-slow-gradcheck / test (default, 1, 8, x)", ("linux", "linux-slow-gradcheck/default", False)),
        ("lint", ("default", None, False)),
    ]:
        run = project.run(attempts("test_a", "P"), job=job, platform=None)
        assert (run["platform"], run["variant"], run["isolated"]) == expected
    assert project.run(attempts("test_a", "P"), job="pull / linux / x", platform="tpu")["platform"] == "tpu"
    take_over(project)
    assert names(project.items("/disabled", job="trunk / macos-py3 / test")) == ["test_fork", "test_jit"]
    assert (
        "'variant' must be"
        in project.call("PATCH", "/settings", {"job_rules": [{"job": "a", "variant": "\\1"}]}).expect(422)["detail"]
    )


def test_pytorch_is_never_told_to_skip_a_protected_test(project):
    project.configure(never_disable=["*_float64"])
    project.run(*(attempts(f"test_add_cpu_{dtype}", "P", suite="TestOpsCPU") for dtype in ("float32", "float64")))
    take_over(project)
    assert [key for key in project.get("/disabled", format="pytorch") if "add" in key] == [
        "test_add_cpu_float32 (__main__.TestOpsCPU)"
    ]
