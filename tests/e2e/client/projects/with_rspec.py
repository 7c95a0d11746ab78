import pytest
from example import ALL, ODD, Change, Example

HEAD = """
def step(name)
  raise 'no answer' unless system(ENV['STEP'], name)
end
"""
CART = f"""
RSpec.describe 'cart' do
  it('flaky') {{ step('flaky') }}
  it('pass') {{ step('pass') }}
  it('pass more', :more) {{ step('pass_more') }}
  it('{ODD}') {{ step('odd') }}
  it('last') {{ step('last') }}
end
"""
USER = "RSpec.describe 'cart' do\n  it('flaky') { step('namesake') }\nend\n"

EXAMPLE = Example(
    runner="rspec",
    command=["rspec"],
    files={"spec/cart_spec.rb": HEAD + CART, "spec/user_spec.rb": HEAD + USER},
    names={"pass": "cart pass", "odd": f"cart {ODD}", "flaky": "cart flaky"},
    settings=Change({".rspec": "--tag ~more"}),
    fail_fast=Change({".rspec": "--fail-fast"}),
    build_error=Change({"spec/new_spec.rb": "raise 'cannot load'"}),
    own_reports=Change({".rspec": "--format json --out all.json"}),
    reported={"all.json": '"example_count":6'},
    shuffle=Change(words=["--order", "rand:5"]),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(
    "fault",
    [
        "RSpec.describe('a') { after(:context) { raise 'no' }; it('b') {} }",
        "RSpec.configure { |config| config.after(:suite) { raise 'no' } }",
        "RSpec.describe('a') { it('b') { pending } }",
        "at_exit { exit 1 }",
        "Kernel.at_exit { exit 1 unless $! }",
        "RSpec.describe('z') { it('b') { exit 1 } }",
        "RSpec.describe('a') { it('b') { raise 'no' }; it('b') {} }",
    ],
)
def test_the_flake_hides_no_other_fault(shop, fault):
    with shop.changed(Change({"spec/z_spec.rb": fault})):
        shop.run("--retries=1", faults="flaky:once", green=False)


def test_an_example_without_a_description_is_retried_by_its_number(shop):
    spec = HEAD + "RSpec.describe('z') { it { step('first') }; it { step('second'); expect(1).to eq 1 } }"
    with shop.without_history(), shop.changed(Change({"spec/z_spec.rb": spec})):
        assert shop.run("--retries=1", faults="second:once", trunk=True) == sorted([*ALL, "first", "second", "second"])
        assert shop.attempts() == {"z (example 2)": "FP"}


def test_a_threshold_of_simplecov_decides_the_whole_run_and_no_retry(shop):
    helper = "require 'simplecov'; SimpleCov.start { minimum_coverage %d }; require_relative '../cart'"
    for least, green in (50, True), (100, False):
        files = {".rspec": "--require helper", "spec/helper.rb": helper % least, "cart.rb": "def unused\n  1\nend\n"}
        with shop.changed(Change(files)):
            shop.run("--retries=1", faults="flaky:once", green=green)


@pytest.mark.parametrize(("command", "launches"), [(["bundle", "exec", "rspec"], 1), (["bundle", "exec", "rake"], 2)])
def test_behind_bundler_and_rake(shop, command, launches):
    rakefile = "require 'rspec/core/rake_task'; RSpec::Core::RakeTask.new(:default)"
    with shop.changed(Change({"Gemfile": "gem 'rspec'\ngem 'rake'", "Gemfile.lock": "", "Rakefile": rakefile})):
        assert shop.run(faults="flaky:once", command=command).count("pass") == launches
        shop.run(faults="flaky:once last:always", command=command, green=False)


def test_a_suite_is_the_same_in_any_folder(work):
    """RSpec's own paths are absolute where the folder has a plus in its name."""
    work.folder /= "c++"
    work.write("spec/a_spec.rb", "RSpec.describe('a') { it('b') {} }")
    work.deflake("run", "--", "rspec")
    assert [(test["suite"], test["file"]) for test in work.project.items("/tests")] == [
        ("spec.a_spec", "spec/a_spec.rb")
    ]


def test_the_flake_hides_no_exit_handler_of_a_file_that_is_required_first(shop):
    with shop.changed(Change({".rspec": "--require helper", "spec/helper.rb": "at_exit { abort 'leaked' }"})):
        shop.run(faults="flaky:once", green=False)


def test_the_plugin_loads_no_library_for_the_examples(shop):
    with shop.changed(Change({"spec/z_spec.rb": "RSpec.describe('z') { it('a') { {}.to_json } }"})):
        shop.run(green=False)
        assert shop.attempts() == {"z a": "F"}
