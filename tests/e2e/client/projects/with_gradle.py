from example import TOOLS, Change, Example
from sources import DOES_NOT_COMPILE, JAVA_FILES, JAVA_NAMES

BUILD = """
subprojects {
    apply plugin: 'java'
    dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
    test { outputs.upToDateWhen { false } }
}
project(':b').test.mustRunAfter(':a:test')
"""


def built_with(lines):
    return Change({"build.gradle": BUILD + lines})


def prepare(shop):
    shop.environment["GRADLE_USER_HOME"] = str(shop.folder.parent / "gradle")


EXAMPLE = Example(
    runner="gradle",
    command=[TOOLS / "conda/bin/gradle", "--offline", "test"],
    files=JAVA_FILES | {"settings.gradle": "include 'a', 'b'", "build.gradle": BUILD},
    names=JAVA_NAMES,
    settings=built_with("project(':a').test.exclude('**/MoreTest*')"),
    fail_fast=built_with("subprojects { test.failFast = true }"),
    build_error=DOES_NOT_COMPILE,
    own_reports=Change(),
    reported={"a/build/test-results/test/TEST-CartTest.xml": 'name="pass"'},
    runs_again=True,
    prepare=prepare,
    clean_up=lambda shop: shop.shell(shop.command[0], "--stop"),
)
pytestmark = EXAMPLE.mark


def test_no_later_task_runs_past_a_failure(shop):
    ship = "tasks.register('ship') { dependsOn ':a:test'; doLast { new File(rootDir, 'shipped').text = '' } }"
    with shop.changed(Change(built_with(ship).files, ["ship"])):
        shop.run("--retries", 1, faults="flaky:once namesake:always", green=False)
        assert not (shop.folder / "shipped").exists()
        shop.run(faults="flaky:once")
        assert (shop.folder / "shipped").exists()
