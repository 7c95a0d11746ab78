#pragma once

#include <memory>

#include "model/projects/settings.hpp"

namespace re2 {
class RE2;
}

namespace deflake::detectors {

std::span<const InfrastructurePattern> default_infrastructure_patterns();

// The project's patterns, and then the default ones.
class InfrastructureMatcher {
 public:
  explicit InfrastructureMatcher(const Settings& settings);
  ~InfrastructureMatcher();

  // The name of the first pattern found in a failure's text, or "".
  std::string match(std::string_view message, std::string_view trace);

 private:
  const Settings& settings_;
  std::vector<std::unique_ptr<re2::RE2>> own_;  // Compiled at the first failure.
};

bool is_excused_infrastructure(const std::string& name, const Settings& settings);

}  // namespace deflake::detectors
