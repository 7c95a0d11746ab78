"""The client around the runners that `make test` does not need. `make test-runners` installs them and runs this."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from workspace import check_adapter

TOOLS = Path(os.environ["DEFLAKE_RUNNERS"])
ODD = "a.*b [x] (y) $z|é"


@pytest.fixture
def work(work):
    work.environment["PATH"] += f":{TOOLS}/conda/bin"
    work.environment["LOG"] = str(work.folder / "log")
    return work


GO = """
package {}
import ("os"; "strings"; "testing")
func hit(name string) int {{
    log, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
    log.WriteString(name + "\\n")
    all, _ := os.ReadFile(os.Getenv("LOG"))
    return strings.Count(string(all), name)
}}
"""


def test_go(work):
    work.environment |= {
        "PATH": f"{TOOLS}/conda/bin:{work.environment['PATH']}",
        "GOTOOLCHAIN": "local",
        "CGO_ENABLED": "0",
    }
    work.write("go.mod", "module shop\ngo 1.21\n")
    work.write(
        "a/a_test.go",
        GO.format("a")
        + f"""
func TestPass(t *testing.T) {{ hit("pass") }}
func TestCart(t *testing.T) {{
    t.Run("{ODD}", func(t *testing.T) {{ hit("odd") }})
    t.Run("flaky", func(t *testing.T) {{ if hit("flaky") < 2 {{ t.Error("no") }} }})
}}""",
    )
    work.write("b/b_test.go", GO.format("b") + 'func TestPassMore(t *testing.T) { hit("pass_more") }')
    command = ["go", "test", "-count", "1", "./...", "-v"]
    check_adapter(work, command, "TestCart/flaky", ["TestPass", "TestCart/" + ODD.replace(" ", "_")])
    # A test of the same name in another package is another test.
    work.write("b/b_test.go", GO.format("b") + 'func TestPass(t *testing.T) { hit("namesake") }')
    work.write("log", "flaky\n")
    assert "--- PASS: TestPass" in work.deflake("run", "--skip-disabled", "--", *command)
    assert "namesake" in work.take_log()
    work.disable("TestCart/flaky")
    work.write("b/b_test.go", "package b\nfunc broken() { undefined() }")
    assert "shop/b" in work.deflake("run", "--", *command, code=1)
    work.write("a/b_test.go", "package a\nfunc broken() { undefined() }")
    assert "undefined" in work.deflake("rerun-disabled", "--", *command, code=1)


JAVASCRIPT = f"""
const hit = (name) => {{
  fs.appendFileSync(process.env.LOG, name + '\\n');
  return fs.readFileSync(process.env.LOG, 'utf8').split('\\n').filter((line) => line === name).length;
}};
test('pass', () => {{ hit('pass'); }});
test('pass more', () => {{ hit('pass_more'); }});
describe('cart', () => {{
  test({json.dumps(ODD)}, () => {{ hit('odd'); }});
  test('flaky', () => {{ if (hit('flaky') < 2) throw new Error('no'); }});
}});
"""


@pytest.mark.parametrize(
    ("command", "head", "between"),
    [
        ("jest", "const fs = require('fs');", " "),
        ("vitest", "import fs from 'fs'; import { test, describe } from 'vitest';", " > "),
        (
            "playwright test",
            "const fs = require('fs'), { test } = require('@playwright/test'), { describe } = test;",
            " › ",
        ),
    ],
    ids=["jest", "vitest", "playwright"],
)
def test_javascript(work, command, head, between):
    (work.folder / "node_modules").symlink_to(TOOLS / "node_modules")
    work.write("package.json", "{}")
    work.write("a.test.js", head + JAVASCRIPT)
    words = ["npx", "--no-install", *command.split()]
    check_adapter(work, words, f"cart{between}flaky", ["pass", f"cart{between}{ODD}"])
    work.disable(f"cart{between}flaky")
    if command != "jest":
        option = "{ test: { bail: 1 } }" if command == "vitest" else "{ maxFailures: 1 }"
        work.write(f"{command.split()[0]}.config.mjs", f"export default {option}")
        work.write("a.test.js", head + JAVASCRIPT + "test('real', () => { throw new Error('no'); });")
        work.deflake("run", "--", *words, code=1)
    work.write("b.test.js", "throw new Error('cannot load');")
    work.deflake("run", "--", *words, code=1)
    assert work.last_run()["verdict"]["problems"]


def test_nextest(work):
    work.write("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n')
    work.write(
        "src/lib.rs",
        """
        #![cfg(test)]
        use std::io::Write;
        fn hit(name: &str) -> usize {
            let path = std::env::var("LOG").unwrap();
            let mut log = std::fs::OpenOptions::new().append(true).create(true).open(&path).unwrap();
            log.write_all(format!("{name}\\n").as_bytes()).unwrap();
            std::fs::read_to_string(path).unwrap().matches(name).count()
        }
        #[test] fn flaky() { assert!(hit("flaky") > 1); }
        #[test] fn pass() { hit("pass"); }
        #[test] fn pass_more() { hit("pass_more"); }
        mod cart { #[test] fn größe() { super::hit("odd"); } }
        """,
    )
    check_adapter(work, ["cargo", "nextest", "run", "--offline", "-j1"], "flaky", ["pass", "cart::größe"])


JAVA = """
import java.nio.file.*;
import org.junit.*;
public class CartTest {
  static long hit(String name) throws Exception {
    Path log = Paths.get(System.getenv("LOG"));
    Files.write(log, (name + "\\n").getBytes(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    return Files.readAllLines(log).stream().filter(name::equals).count();
  }
  @Test public void pass() throws Exception { hit("pass"); }
  @Test public void passMore() throws Exception {
    hit("pass_more");
    if (System.getenv("CRASH") != null) Runtime.getRuntime().halt(9);
  }
  @Test public void odd$() throws Exception { hit("odd"); }
  @Test public void flaky() throws Exception { Assert.assertTrue(hit("flaky") > 1); }
}
"""


def check_build_tool(work, command):
    """The project has the modules a, with the tests, and then b."""
    work.write("a/src/test/java/CartTest.java", JAVA)
    work.write("b/src/main/java/B.java", "class B {}")
    check_adapter(work, command, "flaky", ["pass", "odd$"])
    work.disable("flaky")
    assert "disabled (excused)" in work.deflake("run", "--", *command)
    work.take_log()
    work.deflake("run", "--", *command, code=1, CRASH=1)
    work.take_log()
    work.write("b/src/main/java/B.java", "class B { does not compile }")
    assert "build failed outside its tests" in work.deflake("run", "--", *command, code=1)


def test_maven(work, tmp_path):
    plugins = Path("/usr/share/maven-repo/org/apache/maven/plugins")
    versions = "".join(
        f"<plugin><artifactId>{name}</artifactId>"
        f"<version>{max((plugins / name).glob('[0-9]*')).name}</version></plugin>"
        for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
    )
    name = "<groupId>shop</groupId><artifactId>all</artifactId><version>1</version>"
    pom = "<project><modelVersion>4.0.0</modelVersion>{}</project>"
    work.write(
        "pom.xml",
        pom.format(
            f"{name}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"
            "<properties><maven.compiler.release>11</maven.compiler.release></properties><dependencies><dependency>"
            "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>"
            f"<build><plugins>{versions}</plugins></build>"
        ),
    )
    for module in "ab":
        work.write(f"{module}/pom.xml", pom.format(f"<parent>{name}</parent><artifactId>{module}</artifactId>"))
    subprocess.run(["cp", "-rs", "/usr/share/maven-repo", tmp_path / "repository"], check=True)
    command = ["mvn", "-B", "--offline", f"-Dmaven.repo.local={tmp_path}/repository"]
    check_build_tool(work, [*command, "test"])
    assert "even if tests fail" in work.deflake("run", "--", *command, "deploy", code=2)


def test_gradle(work, tmp_path):
    work.environment["GRADLE_USER_HOME"] = str(tmp_path / "gradle")
    work.write("settings.gradle", "include 'a', 'b'")
    work.write(
        "build.gradle",
        """
        subprojects {
            apply plugin: 'java'
            dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
        }
        """,
    )
    gradle = [TOOLS / "conda" / "bin" / "gradle", "--offline"]
    try:
        check_build_tool(work, [*gradle, "test"])
    finally:
        subprocess.run([*gradle, "--stop"], env=work.variables({}), check=True)
