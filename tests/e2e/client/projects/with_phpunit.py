import pytest
from example import ALL, ODD, Change, Example


def test_class(name, body):
    return rf"""<?php
namespace Shop;
class {name} extends \PHPUnit\Framework\TestCase {{
  private function step($name) {{
    $this->assertSame(0, proc_close(proc_open([getenv('STEP'), $name], [], $pipes)), 'no answer');
  }}
{body}
}}
"""


test_class.__test__ = False
CART = f"""
  public function testFlaky() {{ $this->step('flaky'); }}
  /** @dataProvider names */
  public function testOdd($name) {{ $this->step($name); }}
  public static function names() {{ return ['{ODD}/' => ['odd']]; }}
  public function testPass() {{ $this->step('pass'); }}
  /** @group more */
  public function testPassMore() {{ $this->step('pass_more'); }}
  public function testLast() {{ $this->step('last'); }}
"""


def configured(attributes="", inside=""):
    suites = '<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>'
    return {"phpunit.xml": f'<phpunit cacheResult="false" {attributes}>{suites}{inside}</phpunit>'}


EXAMPLE = Example(
    runner="phpunit",
    command=["phpunit"],
    files=configured()
    | {
        "tests/CartTest.php": test_class("CartTest", CART),
        "tests/UserTest.php": test_class("UserTest", "  public function testFlaky() { $this->step('namesake'); }"),
    },
    names={"pass": "testPass", "odd": f'testOdd with data set "{ODD}/"', "flaky": "testFlaky"},
    settings=Change(configured(inside="<groups><exclude><group>more</group></exclude></groups>")),
    fail_fast=Change(configured('stopOnFailure="true"')),
    build_error=Change({"tests/NewTest.php": "<?php does not parse"}),
    own_reports=Change(configured(inside='<logging><junit outputFile="out/all.xml"/></logging>')),
    reported={"out/all.xml": "<failure"},
    pollution=("last", "pass"),
    shuffle=Change(words=["--order-by=random", "--random-order-seed=5"]),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    ("body", "attributes"),
    [
        ("function testA() {}", 'failOnRisky="true"'),
        ("function testA() { exit(1); }", ""),
        ("function testA() { $this->step('a'); register_shutdown_function(fn() => exit(1)); }", ""),
        ("function testA() { $this->step('a'); } static function tearDownAfterClass(): void { 1 / 0; }", ""),
    ],
)
def test_the_flake_hides_no_other_fault(shop, body, attributes):
    with shop.changed(Change(configured(attributes) | {"tests/ZTest.php": test_class("ZTest", body)})):
        shop.run(faults="flaky:once", green=False)


@pytest.mark.parametrize("own", ["carttest", "/Cart(Test)?/"])
def test_skipping_keeps_the_users_own_filter(shop, own):
    log = shop.run("--skip-disabled", "--partial", command=["phpunit", "--filter", own])
    assert log == [step for step in ALL if step not in ("flaky", "namesake")]


def test_the_verdict_says_what_went_wrong(shop):
    shop.run(faults="last:always", green=False)
    assert "| no answer" in shop.output


def test_a_test_that_depends_on_the_flake_must_run(shop):
    dependant = "/** @depends testFlaky */ public function testNext() { $this->step('next'); }"
    with shop.changed(Change({"tests/CartTest.php": test_class("CartTest", CART + dependant)})):
        shop.run(faults="flaky:once next:always", green=False)
        shop.run(faults="flaky:always", green=False)
        assert "next" in shop.run("--skip-disabled")
        shop.run("--retries=1", faults="next:once", green=False)  # It is new, and flaky.
        assert shop.attempts() == {"testNext": "FP"} and "rerunning the command" not in shop.output


def test_a_class_that_once_fails_to_set_up_must_run_whole(shop):
    body = """
    static function setUpBeforeClass(): void {
      if (proc_close(proc_open([getenv('STEP'), 'set_up'], [], $pipes))) throw new \\Exception('no answer');
    }
    function testA() { $this->step('a'); }
    function testB() { $this->step('b'); }
    """
    with shop.without_history(), shop.changed(Change({"tests/ZTest.php": test_class("ZTest", body)})):
        assert "b" in shop.run("--retries=1", faults="set_up:once b:always", trunk=True, green=False)
