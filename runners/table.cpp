#include "runners/table.hpp"

#include <stdexcept>

#include "util/embedded.hpp"

namespace deflake::runners {

std::span<const Runner> all() {
#define DEFLAKE_DESCRIBE(folder) folder::runner(),
  static const std::vector<Runner> table{DEFLAKE_RUNNERS(DEFLAKE_DESCRIBE)};
#undef DEFLAKE_DESCRIBE
  return table;
}

std::string names() {
  Words found;
  for (const auto& runner : all()) found.emplace_back(runner.name);
  return join(found, ", ");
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

std::string_view plugin(std::string_view file_name) {
  for (const auto& file : embedded_plugins()) {
    if (file.name == file_name) return file.content;
  }
  throw std::logic_error{"a runner's plugin is missing from the build"};
}

}  // namespace deflake::runners
