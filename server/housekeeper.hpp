#pragma once

#include <thread>

#include "service/service.hpp"

namespace deflake::server {

// Runs retention on a thread of its own, for as long as it lives.
class Housekeeper {
 public:
  explicit Housekeeper(const service::Service& service);

 private:
  std::jthread thread_;
};

}  // namespace deflake::server
