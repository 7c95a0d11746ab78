#pragma once

#include <string>
#include <vector>

namespace deflake::client {

using Words = std::vector<std::string>;

// How to reach the server, and where to keep things for when it is down. Empty text stands for the default.
struct Options {
  std::string server;
  std::string project;
  std::string token;
  std::string cacert;
  std::string cache_dir;
  double timeout = 10;
};

}  // namespace deflake::client
