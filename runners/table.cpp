#include "runners/table.hpp"

#include <stdexcept>

#include "runners/filters.hpp"
#include "util/embedded.hpp"

namespace deflake::runners {
namespace {

Words with_mocha(const Test& test) {
  return {"npx", "mocha", fmt::format("--grep=^{}$", regex_literal(test.selector.empty() ? test.name : test.selector))};
}

Words with_dotnet(const Test& test) {
  return {"dotnet", "test", "--filter", "FullyQualifiedName=" + test.selector.substr(0, test.selector.find('('))};
}

// Producers by whose names for tests no runner can select. They have no name, `plan` or `skip_list`.
std::span<const Runner> undriven() {
  static const std::vector<Runner> table{
      {.producers = {"Mocha"}, .runtime = node_runtime, .command_for = with_mocha},
      {.producers = {"node:test"}, .runtime = node_runtime},
      {.producers = {"TestNG"}, .usual_command = maven::runner().usual_command},
      {.producers = {"NUnit", "xUnit.net"}, .command_for = with_dotnet},
  };
  return table;
}

std::string names_where(bool (*holds)(const Runner& runner)) {
  Words found;
  for (const auto& runner : all()) {
    if (holds(runner)) found.emplace_back(runner.name);
  }
  return join(found, ", ");
}

}  // namespace

std::span<const Runner> all() {
#define DEFLAKE_DESCRIBE(folder) folder::runner(),
  static const std::vector<Runner> table{DEFLAKE_RUNNERS(DEFLAKE_DESCRIBE)};
#undef DEFLAKE_DESCRIBE
  return table;
}

std::string names() {
  return names_where([](const Runner& /*runner*/) { return true; });
}

std::string names_with_skip_lists() {
  return names_where([](const Runner& runner) { return runner.skip_list != nullptr; });
}

const Runner* named(std::string_view name) {
  const auto found = std::ranges::find(all(), name, &Runner::name);
  return found == all().end() ? nullptr : &*found;
}

const Runner* of_producer(std::string_view producer) {
  for (const auto table : {all(), undriven()}) {
    for (const auto& runner : table) {
      if (std::ranges::count(runner.producers, producer) > 0) return &runner;
    }
  }
  return nullptr;
}

const Runner* of_test(const Test& test, std::string_view producer) {
  if (const auto* runner = of_producer(producer)) return runner;
  const auto found = std::ranges::find_if(
      all(), [&](const Runner& runner) { return runner.claims != nullptr && runner.claims(test); });
  return found == all().end() ? nullptr : &*found;
}

std::string_view plugin(std::string_view file_name) {
  for (const auto& file : embedded_plugins()) {
    if (file.name == file_name) return file.content;
  }
  throw std::logic_error{"a runner's plugin is missing from the build"};
}

}  // namespace deflake::runners
