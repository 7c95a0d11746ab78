import pytest
from example import ALL, Change, Example
from sources import CANNOT_LOAD, JAVASCRIPT, node_files, node_names

HEAD = "const { spawnSync } = require('child_process'); const { after, describe, test } = require('node:test');"
FILES = node_files(HEAD)

EXAMPLE = Example(
    runner="node",
    command=["node", "--test", "--test-concurrency=1"],
    files=FILES,
    names=node_names(" "),
    settings=Change({"cart.test.js": FILES["cart.test.js"].replace("test('pass more'", "test.skip('pass more'")}),
    fail_fast=None,
    build_error=CANNOT_LOAD,
    own_reports=Change(words=["--test-reporter=junit", "--test-reporter-destination=all.xml"]),
    reported={"all.xml": "<failure"},
    pollution=("pass", "odd"),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    "fault",
    [
        "describe('z', () => { after(() => { throw new Error('no'); }); test('a', () => {}); });",
        "after(() => { throw new Error('no'); });",
        "test('z', async (t) => { await t.test('a', () => { throw new Error('no'); }); });",
        "test('z', () => process.exit(0));",
        "process.on('exit', () => { throw new Error('no'); });",
        "test('z', () => { process.exitCode = 3; });",
        "test('z', () => { process.exitCode = 1; });",
        "process.exitCode = 1;",
        "test('z', () => { setTimeout(() => { throw new Error('late'); }, 200); });",
        "test('z', () => { throw new Error('no'); }); test('z', () => {});",
    ],
)
def test_the_flake_hides_no_other_fault_of_its_file(shop, fault):
    with shop.changed(Change({"cart.test.js": FILES["cart.test.js"] + fault})):
        shop.run(faults="flaky:once", green=False)


def test_a_module_with_subtests_is_retried_alone(shop):
    module = """
    import test from 'node:test';
    import { execFileSync } from 'node:child_process';
    test('other', () => { execFileSync(process.env.STEP, ['other']); });
    test('outer', (t) => t.test('inner', () => { execFileSync(process.env.STEP, ['inner']); }));
    """
    with shop.without_history(), shop.changed(Change({"z.test.mjs": module})):
        assert shop.run("--retries=1", faults="inner:once", trunk=True) == sorted([*ALL, "other", "inner", "inner"])
        assert shop.attempts() == {"outer": "FP"}


def test_a_test_that_a_helper_declares_is_retried_in_its_own_file(shop):
    helper = HEAD + JAVASCRIPT + "module.exports = (name) => test('shared', () => step(name));"
    files = {"shared.js": helper} | {f"{name}.test.js": f"require('./shared')('{name}');" for name in "yz"}
    with shop.without_history(), shop.changed(Change(files)):
        assert shop.run("--retries=1", faults="z:once", trunk=True) == sorted([*ALL, "y", "z", "z"])


def test_a_plain_script_is_a_test(work):
    work.write("a.test.js", "require('assert').ok(!process.env.BROKEN);")
    work.deflake("run", "--", "node", "--test")
    assert work.last_run()["counts"]["passed"] == 1
    work.deflake("run", "--", "node", "--test", code=1, BROKEN=1)


def test_its_coverage_has_no_file_of_ours(shop):
    shop.run(command=[*shop.command, "--experimental-test-coverage"])
    assert "all files" in shop.output and "deflake_node" not in shop.output
