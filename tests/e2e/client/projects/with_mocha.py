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
