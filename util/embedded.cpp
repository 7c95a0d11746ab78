#include "util/embedded.hpp"

#include <stdexcept>

namespace deflake {

std::string_view embedded_helper(std::string_view name) {
  for (const auto& file : embedded_helpers()) {
    if (file.name == name) return file.content;
  }
  throw std::logic_error{"a runner's helper is missing from the build"};
}

}  // namespace deflake
