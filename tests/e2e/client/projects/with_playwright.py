import zipfile

from example import Change, Example
from sources import CANNOT_LOAD, link_node_modules, node_files, node_names


def configured(settings):
    return Change({"playwright.config.mjs": f"export default {{ {settings} }}"})


HEAD = """
const { spawnSync } = require('child_process'), { test } = require('@playwright/test'), { describe } = test;
"""
EXAMPLE = Example(
    runner="playwright",
    command=["playwright", "test", "--workers=1"],
    files=node_files(HEAD),
    names=node_names(" › "),
    settings=configured("grepInvert: /pass more/"),
    fail_fast=configured("maxFailures: 1"),
    build_error=CANNOT_LOAD,
    own_reports=configured("reporter: [['json', { outputFile: 'results.json' }], ['blob']]"),
    pollution=("pass", "odd"),
    reported={"results.json": "user.test.js"},
    leaks=("BROWSERSLIST_IGNORE_OLD_DATA",),  # Playwright sets it whenever it compiles a file, as it does our reporter.
    prepare=link_node_modules,
)
pytestmark = EXAMPLE.mark


def test_a_retry_leaves_the_blob_report(shop):
    with shop.changed(EXAMPLE.own_reports):
        shop.run("--retries", 1, faults="flaky:once")
    (blob,) = (shop.folder / "blob-report").glob("*.zip")
    assert b"user.test.js" in zipfile.ZipFile(blob).read("report.jsonl")


def test_namesakes_are_no_retries(shop):
    unnamed = configured("projects: [{ use: { locale: 'en' } }, { use: { locale: 'de' } }]").files
    for files, source in [
        (unnamed, "test('t', ({ locale }) => test.expect(locale).toBe('en'));"),
        ({}, "for (const title of ['t', 't ']) test(title, () => test.expect(title).toBe('t'));"),
    ]:
        with shop.changed(Change(files | {"new.test.js": HEAD + source}, ["new.test.js"])), shop.without_history():
            shop.run(green=False, trunk=True)
