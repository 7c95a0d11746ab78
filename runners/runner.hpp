#pragma once

#include "runners/plan.hpp"
#include "util/error.hpp"

namespace deflake::runners {

// How to ask for the version that is a run's default variant. One without a prefix gives none.
struct Runtime {
  std::string_view prefix;
  std::string_view program;
  std::string_view option;
  std::string_view version;  // A regular expression.
};

constexpr Runtime python_runtime{"py", "python3", "--version", R"(Python (\d+\.\d+))"};
constexpr Runtime node_runtime{"node", "node", "--version", R"(v(\d+))"};
constexpr Runtime java_runtime{"java", "java", "-version", R"(version "(?:1\.)?(\d+))"};

// All that is known of one runner. Each is described in the folder of its name, and listed in table.hpp.
struct Runner {
  std::string_view name;  // For --runner, and as a format of the disable list.
  std::string_view alias;

  std::vector<std::string_view> programs;  // Their names show it in a command.
  std::string_view subcommand;             // A word that must follow the program, if any.
  bool (*is_program)(const std::string& word, const Machine& machine) = nullptr;  // Where no name can show it.

  std::vector<std::string_view> producers;  // The dialects of its reports.
  Runtime runtime;
  // The runtime's program, where the command may use another than the one on the PATH.
  std::string (*find_runtime)(const Words& words, std::size_t runner_word, const Machine& machine) = nullptr;

  std::vector<std::string_view> fail_fast;  // Options that end a run at a failure, and leave no sign of that.
  bool repeats = false;                     // It can repeat tests within one process.
  // It is told to go on after failed tests, so any other exit code than 0 is a problem. Two cannot share a checkout.
  bool is_build_tool = false;

  // Turns the user's command into one that writes a report and runs the selected tests.
  Result<Plan> (*plan)(const Task& task) = nullptr;
  // For those who run it without the client: the filter or file with which it leaves these tests out.
  Result<std::string> (*skip_list)(std::span<const Test> tests) = nullptr;
  // A command for a person, which runs this test once.
  Words (*reproduce)(const Test& test) = nullptr;
  // Whether a test from a report of no known producer looks like one of its own.
  bool (*claims)(const Test& test) = nullptr;
};

}  // namespace deflake::runners
