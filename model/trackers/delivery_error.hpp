#pragma once

#include <stdexcept>

#include "util/time.hpp"

namespace deflake {

// Outgoing work could not be done now. Its text is shown to a project's readers, so it holds no secret.
struct DeliveryError : std::runtime_error {
  enum class Reach { channel, task };

  explicit DeliveryError(const std::string& what, Reach its_reach = Reach::channel, TimePoint wait_until = {})
      : std::runtime_error{what}, reach{its_reach}, not_before{wait_until} {}

  Reach reach;
  TimePoint not_before;
};

}  // namespace deflake
