"""Debian's python3-torch as the client. `make test-torch` installs it."""

import functools
import json
import subprocess

from advice import apply_advice, run_python
from harness import PATIENCE, attempts, clean_environment, deflake, names

TESTS = """
from torch.testing._internal.common_utils import TestCase, run_tests

class TestSample(TestCase):
    tries = 0
    def test_flaky(self):
        TestSample.tries += 1
        self.assertGreater(TestSample.tries, 1)
    def test_flaky_too(self): pass
    def test_elsewhere(self): pass

class OtherTests(TestCase):
    def test_flaky(self): pass

run_tests()
"""


def run_torch(folder, reports, *flags):
    variables = {"PYTORCH_RETRY_TEST_CASES": "1", "PYTORCH_OVERRIDE_FLAKY_SIGNAL": "1"}
    command = ["/usr/bin/python3", "test_sample.py", "--save-xml", f"{reports}/python-unittest", *flags]
    done = subprocess.run(
        command, cwd=folder, env=clean_environment(**variables), capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return "".join(path.read_text() for path in (folder / reports).rglob("*.xml"))


def test_torch_skips_exactly_what_its_own_flakes_put_on_the_list(project, tmp_path):
    (tmp_path / "test_sample.py").write_text(TESTS)
    (tmp_path / "expecttest.py").write_text(
        "import unittest\nACCEPT = False\nclass TestCase(unittest.TestCase): pass\n"
    )
    where = ["--server", project.server.url, "--project", project.path.rpartition("/")[2], "--cache-dir", tmp_path]
    for commit in ("aaa", "bbb"):
        run_torch(tmp_path, commit)
        done = deflake("upload", *where, "--commit", commit, "--branch", "main", commit, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    for _ in range(2):
        project.run(attempts("test_elsewhere", "FP", suite="TestSample"), platform="tpu", time=None)
    assert names(project.items("/disabled")) == ["test_flaky", "test_elsewhere"]

    (tmp_path / "list.json").write_text(json.dumps(project.get("/disabled", format="pytorch-local")))
    report = run_torch(tmp_path, "listed", "--import-disabled-tests", "list.json")
    cases = report.split("<testcase ")[1:]
    skipped = [case.split('"')[1:4:2] for case in cases if "Test is disabled because" in case]
    assert (len(cases), skipped) == (4, [["TestSample", "test_flaky"]])


def test_the_advice_on_tolerances_applies(project, tmp_path):
    close = "torch.testing.assert_close(actual, expected)"
    product = "(lambda a, b: ((a.{0}().float() @ b.{0}().float()).{0}().float(), a @ b))(*torch.randn(2, 512, 512))"
    cases = {
        "half": (product.format("half"), close),
        "bfloat": (product.format("bfloat16"), close),
        "zero": ("torch.tensor([1e-3, 1.001]), torch.tensor([0, 1.0])", close),
        "relative": ("torch.tensor([1e-6, 1e6 + 500]), torch.tensor([0, 1e6])", close),
        "scalar": ("1.003, 1.0", close),
    }
    hopeless = {"inf": ("torch.tensor([2, 1.1]), torch.tensor([inf, 1])", close), "wrong": ("5.0, 2.0", close)}
    apply_advice(
        project, tmp_path, cases, hopeless, functools.partial(run_python, imports="import torch; torch.manual_seed(0)")
    )
