#include "runners/reproduction.hpp"

#include <cmath>

#include "runners/table.hpp"

namespace deflake::runners {
namespace {

Words command_for(const Test& test, const std::string& producer) {
  if (const auto* runner = of_producer(producer); runner != nullptr && runner->reproduce != nullptr)
    return runner->reproduce(test);
  for (const auto& runner : all()) {
    if (runner.claims != nullptr && runner.claims(test)) return runner.reproduce(test);
  }
  return {"YOUR_TEST_COMMAND", test.selector.empty() ? test.name : test.selector};
}

}  // namespace

std::string reproduction_of(const Test& test, const std::string& producer, double failure_rate) {
  // So many runs show a failure 19 times in 20.
  const auto runs = std::ceil(std::log(0.05) / std::log1p(-std::clamp(failure_rate, 0.003, 0.5)) / 10) * 10;
  auto command = fmt::format("deflake stress --count {:.0f} --", runs);
  for (const auto& word : command_for(test, producer)) command.append(" ").append(shell_word(word));
  return command;
}

}  // namespace deflake::runners
