#include "client/process.hpp"

namespace deflake::client {

std::optional<std::string> output_of(const Words& words, bool both) {
  std::string output;
  const auto ending = run_process({words}, {.output = [&](std::string_view piece) { output += piece; },
                                            .background = true,
                                            .is_overdue = is_past(Clock::now() + std::chrono::minutes{2}),
                                            .drops_errors = !both});
  return ending.code == 0 ? std::optional{std::string{trim(output)}} : std::nullopt;
}

}  // namespace deflake::client
