"""Makes real numeric failures, and puts the line that deflake advises in place of the assertion."""

import subprocess
import sys
import xml.etree.ElementTree as ET

from harness import PATIENCE, clean_environment

HEAD = """
import os, unittest
import numpy as np, pytest
from math import inf, nan
{imports}
self = unittest.TestCase()
"""
TEST = """
def test_{name}():
    actual, expected = {values}
    if os.environ.get("WRONG"):
        actual = [3 * x + 1 for x in actual] if isinstance(actual, list) else 3 * actual + 1
    {assertion}
"""


def advice_by_test(project):
    return {
        test["name"].removeprefix("test_"): project.get(f"/tests/{test['id']}/history")["numeric"]
        for test in project.items("/tests")
    }


def failed_in(report):
    return {
        case.get("name").removeprefix("test_")
        for case in ET.parse(report).iter("testcase")
        if case.find("failure") is not None
    }


def run_python(folder, cases, imports, **variables):
    tests = (TEST.format(name=name, values=values, assertion=assertion) for name, (values, assertion) in cases.items())
    (folder / "test_numbers.py").write_text(HEAD.format(imports=imports) + "".join(tests))
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--junitxml=report.xml"]
    subprocess.run(command, cwd=folder, env=clean_environment(**variables), capture_output=True, timeout=PATIENCE)
    return failed_in(folder / "report.xml")


def apply_advice(project, folder, cases, hopeless, run):
    """`cases` and `hopeless` give each test its values and its assertion. Returns the advice."""
    assert run(folder, cases | hopeless) == {*cases, *hopeless}
    project.send((folder / "report.xml").read_bytes()).expect(201)
    advice = advice_by_test(project)
    assert {name for name, one in advice.items() if not one["helps"] and one["line"] is None} == set(hopeless)
    advised = {name: (values, advice[name]["line"]) for name, (values, _) in cases.items()}
    assert run(folder, advised) == set(), advised
    assert run(folder, advised, WRONG="1") == set(cases), advised
    return advice
