#pragma once

#include <string>

namespace deflake {

// Who made a request. What an untrusted actor uploads gets a verdict, but is evidence for no one else.
struct Actor {
  std::string name;
  bool trusted = false;
};

}  // namespace deflake
