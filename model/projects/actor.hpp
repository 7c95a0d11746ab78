#pragma once

#include <string>

namespace deflake {

// Who made a request. What an untrusted actor uploads gets a verdict, but bears on no other run.
struct Actor {
  std::string name;
  bool trusted = false;
};

}  // namespace deflake
