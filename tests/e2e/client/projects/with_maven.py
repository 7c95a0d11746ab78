import subprocess
from pathlib import Path

from example import Change, Example
from sources import DOES_NOT_COMPILE, JAVA_FILES, JAVA_NAMES

REPOSITORY = Path("/usr/share/maven-repo")
PARENT = "<groupId>shop</groupId><artifactId>all</artifactId><version>1</version>"
POM = "<project><modelVersion>4.0.0</modelVersion>{}</project>"


def plugin(name, settings=""):
    versions = (REPOSITORY / f"org/apache/maven/plugins/maven-{name}-plugin").glob("[0-9]*")
    version = f"<version>{max(versions).name}</version>"
    return f"<plugin><artifactId>maven-{name}-plugin</artifactId>{version}{settings}</plugin>"


# Debian's Surefire waits ten seconds for each JVM that it forks.
def poms(surefire="", more="", forks=0):
    surefire += f"<forkCount>{forks}</forkCount>"
    plugins = (
        plugin("resources") + plugin("compiler") + plugin("surefire", f"<configuration>{surefire}</configuration>")
    )
    root = (
        f"{PARENT}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"
        "<properties><maven.compiler.release>11</maven.compiler.release></properties><dependencies><dependency>"
        "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>"
        f"<build><plugins>{plugins}{more}</plugins></build>"
    )
    modules = {
        f"{name}/pom.xml": POM.format(f"<parent>{PARENT}</parent><artifactId>{name}</artifactId>") for name in "ab"
    }
    return {"pom.xml": POM.format(root)} | modules


def prepare(shop):
    subprocess.run(["cp", "-rs", REPOSITORY, shop.folder.parent / "repository"], check=True)
    shop.command[1:1] = [f"-Dmaven.repo.local={shop.folder.parent}/repository"]
    shop.environment["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


EXAMPLE = Example(
    runner="maven",
    command=["mvn", "-B", "--offline", "test"],
    files=JAVA_FILES | poms(),
    names=JAVA_NAMES,
    settings=Change(poms("<excludes><exclude>**/MoreTest.java</exclude></excludes>")),
    fail_fast=Change(poms("<skipAfterFailureCount>1</skipAfterFailureCount>")),
    build_error=DOES_NOT_COMPILE,
    own_reports=Change(),
    pollution=("namesake", "pass"),
    shuffle=Change(words=["-Dsurefire.runOrder=reversealphabetical"]),
    reported={"a/target/surefire-reports/TEST-CartTest.xml": 'name="pass"'},
    runs_again=True,
    orders_across_suites=True,
    prepare=prepare,
)
pytestmark = EXAMPLE.mark


def test_no_later_goal_runs_past_a_failure(shop):
    jar = shop.folder / "a/target/a-1.jar"
    with shop.changed(Change(poms(more=plugin("jar")), ["package"])):
        shop.run("--retries", 1, faults="flaky:once namesake:always", green=False)
        assert not jar.exists()
        shop.run(faults="flaky:once")
        assert jar.exists()


def test_a_forked_jvm_that_dies_beside_the_flake_blocks(shop):
    with shop.changed(Change(poms(forks=1))):
        shop.run(faults="flaky:once pass:crash", green=False)
    assert "forked VM terminated" in shop.output
