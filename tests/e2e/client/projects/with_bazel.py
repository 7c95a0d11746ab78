"""Bazel without its registry: the modules that it depends on are stand-ins, and the test rule is the project's own."""

from example import ALL, TOOLS, Change, Example

RULE = r"""
def _step_test(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    text = '#!/bin/sh\n%s\nexec "$STEP" %s\n' % (ctx.attr.before, ctx.attr.step)
    ctx.actions.write(script, text, is_executable = True)
    return DefaultInfo(executable = script)

step_test = rule(_step_test, test = True, attrs = {"step": attr.string(), "before": attr.string()})
"""
LOAD = 'load("//:rule.bzl", "step_test")\n'
CART = """
step_test(name = "flaky", step = "flaky")
step_test(name = "pass", step = "pass", size = "small")
step_test(name = "pass_more", step = "pass_more", tags = ["more"])
step_test(name = "a+b,c=d", step = "odd")
step_test(name = "last", step = "last", tags = ["exclusive"])
"""
MODULES = "rules_license buildozer platforms zlib protobuf rules_java rules_cc rules_python rules_shell apple_support"
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
STAND_INS = {
    "platforms/os/BUILD": PUBLIC
    + 'constraint_setting(name = "os")\n'
    + '[constraint_value(name = n, constraint_setting = ":os")\n'
    + ' for n in "linux windows macos osx freebsd openbsd".split(" ")]',
    "platforms/cpu/BUILD": PUBLIC
    + 'constraint_setting(name = "cpu")\n'
    + '[constraint_value(name = n, constraint_setting = ":cpu") for n in "x86_64 arm64 aarch64".split(" ")]',
    "platforms/host/BUILD": PUBLIC + 'platform(name = "host", constraint_values = ["//os:linux"])',
    "platforms/host/constraints.bzl": 'HOST_CONSTRAINTS = ["@platforms//os:linux"]',
    "rules_shell/shell/BUILD": "",
    "rules_shell/shell/sh_binary.bzl": "def sh_binary(name, **rest): native.filegroup(name = name)",
}


def prepare(shop):
    outside = shop.folder.parent
    stand_ins = {f"{name}/MODULE.bazel": f'module(name = "{name}")' for name in MODULES.split()} | STAND_INS
    for name, text in stand_ins.items():
        shop.write(f"../modules/{name}", text)
    options = [
        f"startup --output_user_root={outside}/bazel --max_idle_secs=300",
        "common --registry=file:///nowhere --lockfile_mode=off --incompatible_autoload_externally=",
        *(f"common --override_module={name}={outside}/modules/{name}" for name in MODULES.split()),
        "test --spawn_strategy=local --local_test_jobs=1 --nocache_test_results",
        *(f"test --test_env={name}" for name in ("STEP", "LOG", "FAULTS", "LD_LIBRARY_PATH")),
        "try-import %workspace%/more.bazelrc",
    ]
    shop.write(".bazelrc", "\n".join(options))
    # conda-forge's own `bazel` is a script that would start Java anew for each launch.
    (outside / "bin").mkdir()
    (outside / "bin/bazel").symlink_to(TOOLS / "bazel/bin/bazel-real")
    shop.environment |= {"LD_LIBRARY_PATH": TOOLS / "bazel/lib", "JAVA_HOME": TOOLS / "bazel/lib/jvm", "USER": "test"}
    shop.environment["PATH"] = f"{outside}/bin:{shop.environment['PATH']}"


EXAMPLE = Example(
    runner="bazel",
    command=["bazel", "test", "//..."],
    files={
        "MODULE.bazel": "",
        "BUILD": "",
        "rule.bzl": RULE,
        "cart/BUILD": LOAD + CART,
        "user/BUILD": LOAD + 'step_test(name = "flaky", step = "namesake")',
    },
    names={"pass": "pass", "odd": "a+b,c=d", "flaky": "flaky"},
    settings=Change({"more.bazelrc": "test --test_tag_filters=-more"}),
    fail_fast=Change({"more.bazelrc": "test --notest_keep_going"}),
    build_error=Change({"new/BUILD": "does not parse"}),
    own_reports=Change(words=["--build_event_json_file=events.json"]),
    reported={"events.json": '"FAILED"'},
    pollution=None,  # Each test has a process of its own.
    runs_at_base=False,
    is_slow=True,
    prepare=prepare,
    clean_up=lambda shop: shop.shell("bazel", "shutdown"),
)
pytestmark = EXAMPLE.mark


def test_its_own_retries_are_attempts(shop):
    assert shop.run(faults="flaky:once", command=[*shop.command, "--flaky_test_attempts=2"]) == sorted([*ALL, "flaky"])
    assert shop.attempts() == {"flaky": "FP"}


def test_a_cached_pass_clears_no_failure_of_its_commit(shop):
    cached = [*shop.command, "--cache_test_results"]
    with shop.without_history():
        shop.shell(*cached, FAULTS="")
        shop.take_log()
        shop.deflake("run", "--commit=a1", "--", *cached, FAULTS="")
        assert shop.take_log() == []
        shop.deflake("run", "--commit=a1", "--", *cached, FAULTS="pass:always", code=3)
        assert shop.project.items("/flaky") == []


def test_one_shard_that_passes_is_no_pass_and_its_cases_are_named(shop):
    report = (
        '<testsuite name=\\"s\\"><testcase name=\\"adds\\"><failure message=\\"off by one\\"/></testcase></testsuite>'
    )
    before = (
        f"touch $TEST_SHARD_STATUS_FILE; [ $TEST_SHARD_INDEX = 0 ] || {{ echo '{report}' >$XML_OUTPUT_FILE; exit 1; }}"
    )
    with shop.changed(
        Change({"z/BUILD": LOAD + f'step_test(name = "z", step = "z", shard_count = 2, before = "{before}")'})
    ):
        shop.run(green=False)
    assert shop.attempts() == {"z": "F"} and "adds: off by one" in shop.output


def test_a_listed_target_that_is_gone_is_no_error(shop):
    with shop.changed(Change({"cart/BUILD": LOAD + CART.replace('name = "flaky"', 'name = "steady"')})):
        assert shop.run("--skip-disabled", "--job=renamed") == ALL
