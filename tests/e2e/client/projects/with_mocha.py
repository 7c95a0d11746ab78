import json

import pytest
from example import ALL, ODD, Change, Example
from sources import CANNOT_LOAD, JAVASCRIPT, USER, link_node_modules

HEAD = "const { spawnSync } = require('child_process'); const test = it;" + JAVASCRIPT
CART = f"""
describe('cart', () => {{
  test('flaky', () => step('flaky'));
  test('pass', () => step('pass'));
  test('pass more', () => step('pass_more'));
  test({json.dumps(ODD)}, () => step('odd'));
  test('last', () => step('last'));
}});
"""


def configured(**settings):
    return Change({".mocharc.json": json.dumps({"spec": "*.test.js", "timeout": 0, **settings})})


EXAMPLE = Example(
    runner="mocha",
    command=["mocha"],
    files={"package.json": "{}", "cart.test.js": HEAD + CART, "user.test.js": HEAD + USER} | configured().files,
    names={"pass": "cart pass", "odd": f"cart {ODD}", "flaky": "cart flaky"},
    settings=configured(grep="more", invert=True),
    fail_fast=configured(bail=True),
    build_error=CANNOT_LOAD,
    own_reports=configured(reporter="xunit", reporterOption=["output=all.xml"]),
    reported={"all.xml": 'tests="6"'},
    prepare=link_node_modules,
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    "fault",
    [
        "describe('z', () => { after(() => { throw new Error('no'); }); it('a', () => {}); });",
        "describe('z', () => { afterEach(() => { throw new Error('no'); }); it('a', () => {}); });",
        "describe('z', () => it('a', (done) => { done(); done(); }));",
        "describe('z', () => it('a', () => process.exit(1)));",
        "process.on('exit', () => process.exit(1));",
        "describe('z', () => it('a', () => { setTimeout(() => { throw new Error('late'); }, 200); }));",
        "describe('z', () => { it('a', () => { throw new Error('no'); }); it('a', () => {}); });",
    ],
)
def test_the_flake_hides_no_other_fault(shop, fault):
    with shop.changed(Change({"z.test.js": fault})):
        shop.run("--retries=1", faults="flaky:once", green=False)


@pytest.mark.parametrize("flags", [[], ["--parallel", "--jobs=2"], ["--expose-gc"]], ids=str)
def test_its_own_retries_are_attempts_and_it_selects_in_any_process(shop, flags):
    assert shop.run(faults="flaky:once", command=["mocha", "--retries=1", *flags]) == sorted([*ALL, "flaky"])
    assert shop.attempts() == {"cart flaky": "FP"}
    assert shop.run("--skip-disabled", faults="flaky:always", command=["mocha", *flags]) == ALL[1:]


@pytest.mark.parametrize(
    "rule",
    [
        "this.bail(true);",
        "let failed; afterEach(function () { failed ||= this.currentTest.state === 'failed'; });"
        "beforeEach(function () { if (failed) this.skip(); });",
    ],
    ids=["bail", "skip"],
)
@pytest.mark.parametrize("flags", [[], ["--parallel", "--jobs=2"]], ids=str)
def test_a_test_that_a_failure_keeps_from_running_must_run(shop, rule, flags):
    steps = f"describe('z', function () {{ {rule} it('a', () => step('a')); it('b', () => step('b')); }});"
    with shop.without_history(), shop.changed(Change({"z.test.js": HEAD + steps}, flags)):
        assert "b" in shop.run("--retries=1", faults="a:once b:always", trunk=True, green=False)


def with_scripts(**scripts):
    return Change({"package.json": json.dumps({"scripts": scripts})})


@pytest.mark.parametrize("command", [["npm", "test"], ["env", "threshold", "mocha"]], ids=str)
def test_a_program_around_it_decides_the_whole_run_and_no_retry(shop, command):
    """As a tool for coverage does, it fails unless all of its code has run."""
    shop.write("bin/threshold", '#!/bin/sh\n: >"$LOG.env"; "$@" || exit; [ -s "$LOG.env" ] && [ -z "$UNCOVERED" ]')
    (shop.folder / "bin/threshold").chmod(0o755)
    options = {"faults": "flaky:once", "command": command, "PATH": f"{shop.folder}/bin:{shop.environment['PATH']}"}
    with shop.changed(with_scripts(test="env threshold mocha")):
        assert shop.run("--retries=1", **options).count("pass") == 2
        shop.run("--retries=1", **options, green=False, UNCOVERED=1)


@pytest.mark.parametrize("script", ["npm run unit && ls .", "mocha && rm -rf .mocha"])
def test_a_script_that_ends_in_another_program_gets_no_arguments(shop, script):
    with shop.changed(with_scripts(test=script, unit="mocha")):
        assert shop.run(command=["npm", "test"]) == ALL
