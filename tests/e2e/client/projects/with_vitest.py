import json

from example import Change, Example
from sources import CANNOT_LOAD, link_node_modules, node_files, node_names


def configured(**settings):
    return Change({"vitest.config.mjs": f"export default {json.dumps({'test': settings})}"})


HEAD = "import { spawnSync } from 'child_process'; import { test, describe } from 'vitest';"
EXAMPLE = Example(
    runner="vitest",
    command=["vitest", "run"],
    files=node_files(HEAD),
    names=node_names(" > "),
    settings=configured(testNamePattern="^(?!.*pass more)"),
    fail_fast=configured(bail=1),
    build_error=CANNOT_LOAD,
    own_reports=configured(reporters=["default", "json"], outputFile="results.json"),
    shuffle=Change(words=["--sequence.shuffle.tests", "--sequence.seed=5"]),
    reported={"results.json": '"numPendingTests":0'},
    prepare=link_node_modules,
)
pytestmark = EXAMPLE.mark


def test_an_unhandled_error_beside_the_flake_blocks(shop):
    source = HEAD + "test('late', async () => { Promise.reject(new Error('lost')); await new Promise(setImmediate); });"
    with shop.changed(Change({"late.test.js": source})):
        shop.run(faults="flaky:once", green=False)
    assert "outside any test" in shop.output
