import sys
from dataclasses import replace

import pytest
from example import ALL, Change, Example

HEAD = """
import os, subprocess, unittest
def step(name):
    assert subprocess.run([os.environ["STEP"], name]).returncode == 0, "no answer"
"""
CART = """
class Cart(unittest.TestCase):
    def test_flaky(self): step("flaky")
    def test_pass(self): step("pass")
    def test_pass_more(self): step("pass_more")
    def test_größe(self): step("odd")
class Till(unittest.TestCase):
    def test_last(self): step("last")
"""
USER = """
class Cart(unittest.TestCase):
    def test_flaky(self): step("namesake")
"""
WITHOUT_MORE = """
def load_tests(loader, tests, pattern):
    return unittest.TestSuite(test for suite in tests for test in suite if "more" not in test.id())
"""
MANAGE = """
import os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)
"""
SETTINGS = 'SECRET_KEY = "k"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}}\n'

EXAMPLE = Example(
    runner="unittest",
    command=[sys.executable, "-m", "unittest"],
    files={"test_cart.py": HEAD + CART, "test_user.py": HEAD + USER},
    names={"pass": "test_pass", "odd": "test_größe", "flaky": "test_flaky"},
    settings=Change({"test_cart.py": HEAD + CART + WITHOUT_MORE}),
    fail_fast=Change(words=["-f"]),
    build_error=Change({"test_new.py": "import nothing"}),
    own_reports=None,
    reported={},
    pollution=("last", "pass"),
)
DJANGO = replace(
    EXAMPLE,
    kind="django",
    command=[sys.executable, "manage.py", "test"],
    files={
        name: text.replace("unittest.TestCase", "__import__('django.test').test.TestCase")
        for name, text in EXAMPLE.files.items()
    }
    | {"manage.py": MANAGE, "settings.py": SETTINGS},
    fail_fast=Change(words=["--failfast"]),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    "fault",
    [
        "class A(unittest.TestCase):\n  @classmethod\n  def tearDownClass(cls): 1 / 0\n  def test_a(self): pass",
        "class A(unittest.TestCase):\n  @unittest.expectedFailure\n  def test_a(self): pass",
        "class A(unittest.TestCase):\n  def test_a(self):\n    with self.subTest(1): 1 / 0",
        "class A(unittest.TestCase):\n  def test_a(self): os._exit(1)",
        "import atexit; atexit.register(os._exit, 1)",
    ],
)
def test_the_flake_hides_no_other_fault(shop, fault):
    with shop.changed(Change({"test_z.py": HEAD + fault})):
        shop.run(faults="flaky:once", green=False)


def test_a_sitecustomize_of_the_project_still_runs(shop):
    with shop.changed(Change({"own/sitecustomize.py": "import os; os.environ['SEEN'] = 'yes'"})):
        shop.run(PYTHONPATH="own")
    assert {"SEEN": "yes", "PYTHONPATH": "own"}.items() <= shop.take_variables().items()


def test_djangos_parallel_workers_are_recorded_and_selected(shop):
    command = [*DJANGO.command, "--parallel=2"]
    with shop.changed(Change(DJANGO.files)):
        assert shop.run("--skip-disabled", faults="flaky:always", command=command) == ALL[1:]
        assert shop.last_run()["counts"]["passed"] == 5


def test_a_django_runner_of_the_projects_own_must_succeed(shop):
    runner = """
    from django.test.runner import DiscoverRunner
    class Strict(DiscoverRunner):
        def run_tests(self, *labels, **options): return super().run_tests(*labels, **options) + 1
    """
    with shop.changed(Change(DJANGO.files | {"strict.py": runner})):
        shop.run(faults="flaky:once", green=False, command=[*DJANGO.command, "--testrunner=strict.Strict"])


@pytest.mark.parametrize(
    "body",
    [
        "os.chdir(folder := tempfile.mkdtemp()); os.rmdir(folder)",
        "mock.patch('builtins.open').start(); mock.patch('os.getcwd').start()",
        "assert subprocess.call([sys.executable, '-m', 'unittest', 'nothing'], env=COPY)",
    ],
)
def test_what_passes_bare_passes(shop, body):
    head = HEAD + "import sys, tempfile\nfrom unittest import mock\nCOPY = dict(os.environ)\n"
    with shop.changed(Change({"test_z.py": f"{head}class A(unittest.TestCase):\n  def test_a(self): {body}"})):
        shop.run()


def test_a_check_in_manage_py_decides_the_whole_run_and_no_retry(shop):
    check = 'sys.exit(open(os.environ["LOG"]).read().split()[-1] == "flaky" or "UNCOVERED" in os.environ)'
    with shop.changed(Change(DJANGO.files | {"manage.py": MANAGE + check})):
        assert shop.run("--retries=1", faults="flaky:once", command=DJANGO.command).count("pass") == 2
        shop.run("--retries=1", faults="flaky:once", command=DJANGO.command, green=False, UNCOVERED=1)
