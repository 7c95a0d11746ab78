"""The tests that the examples of one language share."""

import json

from example import ODD, TOOLS, Change

JAVASCRIPT = """
const step = (name) => {
  if (spawnSync(process.env.STEP, [name]).status !== 0) throw new Error('no answer');
};
"""
CART = f"""
test('pass', () => step('pass'));
test('pass more', () => step('pass_more'));
describe('cart', () => {{
  test({json.dumps(ODD)}, () => step('odd'));
  test('flaky', () => step('flaky'));
}});
"""
LAST = "test('last', () => step('last'));\n"
USER = "describe('cart', () => { test('flaky', () => step('namesake')); });\n"
CANNOT_LOAD = Change({"new.test.js": "throw new Error('cannot load');"})


def node_files(head, cart=CART + LAST):
    return {"package.json": "{}", "cart.test.js": head + JAVASCRIPT + cart, "user.test.js": head + JAVASCRIPT + USER}


def node_names(between):
    return {"pass": "pass", "odd": f"cart{between}{ODD}", "flaky": f"cart{between}flaky"}


def link_node_modules(shop):
    (shop.folder / "node_modules").symlink_to(TOOLS / "node_modules")
    shop.environment["PATH"] += f":{TOOLS}/node_modules/.bin"


def java_class(name, **steps):
    """Each keyword is a method, which runs the step that it is given. They run in the order of their names."""
    methods = "".join(f'@Test public void {m}() throws Exception {{ step("{step}"); }}\n' for m, step in steps.items())
    return f"""
    import org.junit.*;
    @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
    public class {name} {{
      static void step(String name) throws Exception {{
        if (new ProcessBuilder(System.getenv("STEP"), name).start().waitFor() != 0) Assert.fail("no answer");
      }}
      {methods}
    }}
    """


# The module b needs a.
JAVA_FILES = {
    "a/src/test/java/CartTest.java": java_class("CartTest", **{"flaky": "flaky", "odd$": "odd", "pass": "pass"}),
    "a/src/test/java/MoreTest.java": java_class("MoreTest", passMore="pass_more"),
    "a/src/test/java/UserTest.java": java_class("UserTest", flaky="namesake"),
    "b/src/test/java/LastTest.java": java_class("LastTest", last="last"),
}
JAVA_NAMES = {"pass": "pass", "odd": "odd$", "flaky": "flaky"}
DOES_NOT_COMPILE = Change({"b/src/main/java/B.java": "class B { does not compile }"})

RUST = """
#![cfg(test)]
fn step(name: &str) {
    let status = std::process::Command::new(std::env::var("STEP").unwrap()).arg(name).status();
    assert!(status.unwrap().success(), "no answer");
}
"""
RUST_CART = """
#[test] fn flaky() { step("flaky"); }
#[test] fn last() { step("last"); }
#[test] fn pass() { step("pass"); }
#[test] fn pass_more() { step("pass_more"); }
mod cart { #[test] fn größe() { super::step("odd"); } }
"""
RUST_FILES = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "tests/cart.rs": RUST + RUST_CART,
    "tests/user.rs": RUST + '#[test] fn flaky() { step("namesake"); }',
}
RUST_NAMES = {"pass": "pass", "odd": "cart::größe", "flaky": "flaky"}

CPP = r"""
#include <cstdlib>
#include <string>
static int step(const std::string& name) { return system(("exec \"$STEP\" " + name).c_str()); }
"""
