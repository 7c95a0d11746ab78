import pytest
from example import ALL, ODD, TOOLS, Change, Example

HEAD = """
package {}
import ("os"; "os/exec"; "testing")
func step(t *testing.T, name string) {{
    if exec.Command(os.Getenv("STEP"), name).Run() != nil {{ t.Error("no answer") }}
}}
"""
CART = f"""
func TestPass(t *testing.T) {{ Total(); step(t, "pass") }}
func TestPassMore(t *testing.T) {{ step(t, "pass_more") }}
func TestCart(t *testing.T) {{
    t.Run("{ODD}", func(t *testing.T) {{ step(t, "odd") }})
    t.Run("flaky", func(t *testing.T) {{ step(t, "flaky") }})
}}
func TestLast(t *testing.T) {{ step(t, "last") }}
"""
USER = 'func TestCart(t *testing.T) { t.Run("flaky", func(t *testing.T) { Name(); step(t, "namesake") }) }'


def prepare(shop):
    shop.environment |= {"GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "GOENV": str(shop.folder / "go.env")}
    shop.environment["PATH"] = f"{TOOLS}/conda/bin:{shop.environment['PATH']}"


EXAMPLE = Example(
    runner="go",
    command=["go", "test", "-vet=off", "-count", "1", "./..."],
    files={
        "go.mod": "module shop\ngo 1.21\n",
        "cart/cart.go": "package cart\nfunc Total() int { return 2 }\n",
        "cart/cart_test.go": HEAD.format("cart") + CART,
        "user/user.go": "package user\nfunc Name() int { return 2 }\n",
        "user/user_test.go": HEAD.format("user") + USER,
    },
    names={"pass": "TestPass", "odd": "TestCart/" + ODD.replace(" ", "_"), "flaky": "TestCart/flaky"},
    settings=Change({"go.env": "GOFLAGS=-skip=More\n"}),
    fail_fast=Change({"go.env": "GOFLAGS=-failfast\n"}),
    build_error=Change({"new/new_test.go": "package new\nfunc broken() { undefined() }"}),
    own_reports=Change(words=["-coverprofile=cover.out"]),
    pollution=("last", "pass"),
    shuffle=Change(words=["-shuffle=2"]),
    reported={"cover.out": "shop/user/user.go"},
    prepare=prepare,
)
pytestmark = EXAMPLE.mark


def with_test_main(body):
    head = 'package cart\nimport ("os"; "testing")\n'
    return Change({"cart/main_test.go": f"{head}func TestMain(m *testing.M) {{\n{body}\n}}"})


def test_a_check_in_test_main_that_waits_for_all_tests_to_pass(shop):
    with shop.changed(with_test_main('if m.Run() != 0 || os.Getenv("LEAK") != "" { os.Exit(1) }')):
        shop.run(faults="flaky:once")
        shop.run(faults="flaky:once", green=False, LEAK=1)
    with shop.changed(with_test_main("os.Exit(m.Run())")):
        assert shop.run(faults="flaky:once") == ALL


def test_skipping_keeps_one_profile_of_all_packages(shop):
    shop.run("--skip-disabled", command=[*shop.command, "-coverprofile", "cover.out"])
    lines = (shop.folder / "cover.out").read_text().splitlines()
    assert sorted(line.split(":")[0] for line in lines) == ["mode", "shop/cart/cart.go", "shop/user/user.go"]


def test_skipping_adds_to_the_stored_pattern(shop):
    with shop.changed(EXAMPLE.settings):
        assert shop.run("--skip-disabled", "--job", "fewer") == ["last", "namesake", "odd", "pass"]


@pytest.mark.parametrize("script", ["go test -count=1 $(go list ./...)", "go test -C cart -count=1 ../..."])
def test_a_script_keeps_its_own_flags(shop, script):
    with shop.changed(EXAMPLE.settings):
        assert shop.run_script(script, "--job", "fewer") == ALL[:-1]
    assert "GOFLAGS" not in shop.take_variables()


def test_a_package_that_is_named_by_its_files_is_retried(shop):
    command = ["go", "test", "-count=1", "cart/cart.go", "cart/cart_test.go"]
    with shop.without_history():
        assert shop.run("--retries", 1, faults="flaky:once", trunk=True, command=command).count("pass") == 1


@pytest.mark.parametrize("line", ['t.Error("bad total")', 't.Run("more", func(t *testing.T) { t.Error("bad total") })'])
def test_a_parent_that_fails_too_is_not_excused_with_its_subtest(shop, line):
    source = HEAD.format("cart") + CART.replace('    t.Run("flaky"', f'    {line}\n    t.Run("flaky"')
    with shop.changed(Change({"cart/cart_test.go": source})):
        shop.run(faults="flaky:once", green=False)


def test_subtests_that_a_flake_kept_from_starting_must_run(shop):
    later = 'if !t.Failed() { t.Run("later", func(t *testing.T) { step(t, "later") }) }\n}\nfunc TestLast'
    source = HEAD.format("cart") + CART.replace("}\nfunc TestLast", later)
    with shop.changed(Change({"cart/cart_test.go": source})):
        for _ in range(2):
            shop.run("--job=later", trunk=True)
        assert "later" in shop.run("--job=later", faults="flaky:once later:always", green=False)
