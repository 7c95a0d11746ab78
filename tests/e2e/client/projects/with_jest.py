import json
import re
import subprocess

from example import TOOLS, Change, Example
from sources import CANNOT_LOAD, link_node_modules, node_files, node_names


def configured(**settings):
    return Change({"jest.config.json": json.dumps(settings)})


HEAD = "const { spawnSync } = require('child_process');"
EXAMPLE = Example(
    runner="jest",
    command=["jest", "--runInBand"],
    files=node_files(HEAD),
    names=node_names(" "),
    settings=configured(testNamePattern="^(?!pass more)"),
    fail_fast=configured(bail=1),
    build_error=CANNOT_LOAD,
    own_reports=Change(words=["--json", "--outputFile=results.json"]),
    shuffle=Change(words=["--randomize", "--seed=5"]),
    reported={"results.json": '"numPendingTests":0'},
    prepare=link_node_modules,
)
pytestmark = EXAMPLE.mark


def test_a_coverage_threshold_behind_the_flake_decides(shop):
    files = {"cart.js": "exports.total = () => 2;", "a.test.js": "test('a', () => { require('./cart').total(); });"}
    change = configured(collectCoverage=True, coverageThreshold={"global": {"functions": 100}})
    with shop.changed(Change(change.files | files)):
        shop.run(faults="flaky:once")
        with shop.changed(Change({"cart.js": files["cart.js"] + "exports.unused = () => 3;"})):
            shop.run(faults="flaky:once", green=False)


def test_a_script_of_the_package_is_the_bare_runner_only_if_it_is_nothing_else(shop):
    for script, launches in ("jest", 1), ("jest && true", 2):
        with shop.changed(Change({"package.json": json.dumps({"scripts": {"test": script}})})):
            assert shop.run("--runner=jest", faults="flaky:once", command=["npm", "test"]).count("pass") == launches


def test_the_base_runs_its_own_workspaces(work):
    """The change makes a package of the repository fail one time in three."""
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test"]
    work.write("package.json", "{}")
    work.write("packages/mail/index.js", "module.exports = true;")
    work.write("a.test.js", "test('sends', () => expect(require('@shop/mail')).toBe(true));")
    for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "Base"], ["tag", "base"]:
        subprocess.run([*git, *words], cwd=work.folder, check=True)
    (work.folder / "node_modules/@shop").mkdir(parents=True)
    (work.folder / "node_modules/@shop/mail").symlink_to("../../packages/mail")
    count = "const fs = require('fs'), log = process.env.LOG; fs.appendFileSync(log, '.');"
    work.write("packages/mail/index.js", count + "module.exports = fs.readFileSync(log).length % 3 != 1;")
    flags = "--retries=1", "--pr=1", "--base=base", "--vet-budget=600"
    variables = {"LOG": work.folder / "log", "PATH": f"{work.environment['PATH']}:{TOOLS}/conda/bin"}
    said = work.deflake("run", *flags, "--", TOOLS / "node_modules/.bin/jest", "-i", code=1, **variables)
    assert re.search(r"here, 0 of \d+ at the base", said), said
