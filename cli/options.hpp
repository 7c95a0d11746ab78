#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/runs/parameters.hpp"

namespace deflake::cli {

using Words = std::vector<std::string>;

// What the client commands' flags say. Each command has only some of them: see flags.cpp.
struct Options {
  std::string server;
  std::string project;
  std::string token;
  std::string cacert;
  std::string cache_dir;
  double timeout = 10;

  Parameters run;  // The run's parameters that were given. An empty one turns its detection off.
  Words reports;
  Words command;  // What follows "--".
  std::string runner;
  std::int64_t retries = 0;
  double budget_minutes = 30;

  std::int64_t count = 100;
  std::int64_t jobs = 1;
  std::optional<std::int64_t> max_failures;

  std::string test;
  std::optional<std::string> suite;
  std::string file;
  std::string successor;
  std::string root;
  Words platforms;
  std::string reason;
  std::string until;
  std::optional<std::int64_t> issue;
  std::string token_name;
  std::string role;
  std::int64_t token_id = 0;

  bool skip_disabled = false;
  bool gate = false;
  bool compare = false;
  bool pattern = false;
  bool all_projects = false;
  bool json = false;
};

}  // namespace deflake::cli
